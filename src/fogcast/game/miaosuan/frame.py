"""What we read of a scenario, a replay's frame or a bot's observation. An enemy's `move_path` never gets in."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import Any, NamedTuple

from ...board import Board, Hex
from ..observation import PieceState
from ..pieces import MAX_STRENGTH, SIDES, Side
from .fields import Record, amount, as_hex, as_record, each, hex_at, integer, optional, section, within
from .kinds import OFF_THE_MAP

MARCHING, CONCEALED = 1, 4  # of `move_state`
MAX_TICK = 10**6
# In a judgement's `type`: shells, guided missiles and mines. The shooter of these need not see its target.
NOT_DIRECT = ("间瞄", "引导", "雷场")


class Operator(NamedTuple):
    """A piece in a frame."""

    name: str
    side: Side
    state: PieceState
    field: str  # the list that it came from
    place: int  # in that list
    given: Record


class Judgement(NamedTuple):
    """A shot, or a mine."""

    shooter: str | None
    target: str | None
    loss: int
    is_direct: bool
    guide: str | None  # the piece that saw the target for a guided missile


def name_at(record: Record, key: str) -> str | None:
    id = optional(record, key)
    return None if id is None else str(id)


def read_tick(frame: Record) -> int:
    clock = section(frame, "time", required=True)
    with within("time"):
        return integer(clock, "cur_step", 0, MAX_TICK)


def read_operators(frame: Record, board: Board) -> list[Operator]:
    """The pieces on the map, then those aboard."""
    operators = each(frame, "operators", partial(_operator, board, "operators", count()), required=True)
    operators += each(frame, "passengers", partial(_operator, board, "passengers", count()))
    return [operator for operator in operators if operator]


def _operator(board: Board, field: str, places: Iterator[int], value: Any) -> Operator | None:
    given, place = as_record(value), next(places)
    if optional(given, "type") == OFF_THE_MAP:
        return None
    move_state, suppression = optional(given, "move_state"), optional(given, "keep")
    concealed = None if move_state is None else move_state == CONCEALED
    # Scenario files list passengers among the operators. `car` alone says nothing: it may be 0 for none.
    is_aboard = field == "passengers" or optional(given, "on_board")
    in_fort = optional(given, "in_fort")
    state = PieceState(
        hex_at(given, "cur_hex", board),
        strength=optional(given, "blood", 0, MAX_STRENGTH),
        marching=None if move_state is None else move_state == MARCHING,
        concealed=True if in_fort else concealed,
        suppressed=None if suppression is None else suppression > 0,
        fatigue=optional(given, "tire", 0, MAX_STRENGTH),
        carrier=name_at(given, "car") if is_aboard and not in_fort else None,
    )
    return Operator(str(integer(given, "obj_id")), SIDES[integer(given, "color", 0, 1)], state, field, place, given)


def read_judgements(frame: Record) -> list[Judgement]:
    return each(frame, "judge_info", _judgement)


def _judgement(value: Any) -> Judgement:
    given = as_record(value)
    loss = optional(given, "damage" if "damage" in given else "final_damage", -MAX_STRENGTH, MAX_STRENGTH)
    shooter, guide = name_at(given, "att_obj_id"), name_at(given, "guide_obj_id")
    label = given.get("type")
    if isinstance(label, str) and any(word in label for word in (*NOT_DIRECT, "直瞄")):
        is_direct = "直瞄" in label
    else:
        is_direct = guide is None and given.get("align_status") is None
    is_direct = is_direct and shooter is not None
    # A loss of -1 is a miss.
    return Judgement(
        shooter, name_at(given, "target_obj_id"), max(loss or 0, 0), is_direct, None if is_direct else guide
    )


def read_holders(frame: Record, board: Board) -> dict[Hex, Side | None]:
    """Who holds each objective."""

    def holder(value: Any) -> tuple[Hex, Side | None]:
        city = as_record(value)
        flag = optional(city, "flag")
        return hex_at(city, "coord", board), SIDES[flag] if flag in (0, 1) else None

    return dict(each(frame, "cities", holder))


def read_score(frame: Record, side: Side, name: str) -> float | None:
    """Such as "remain", which is value times strength, summed."""
    scores = section(frame, "scores")
    with within("scores"):
        return amount(scores, f"{side}_{name}")


def read_roadblocks(frame: Record, board: Board) -> tuple[Hex, ...] | None:
    """None if the frame does not say."""
    landmarks = section(frame, "landmarks")
    if landmarks.get("roadblocks") is None:
        return None
    with within("landmarks"):
        return tuple(sorted(set(each(landmarks, "roadblocks", partial(as_hex, grid=board)))))
