"""From the dictionary that a bot gets each tick to an `Observation`."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from fogcast.errors import FogcastError
from fogcast.formats.miaosuan.scenario import make_piece
from fogcast.formats.miaosuan.schema import STATE, Operator, State
from fogcast.game import SIDES, UNKNOWN, Observation, PieceState, Scenario, Shot, Side, other
from fogcast.validation import invalid

MARCHING, CONCEALED = 1, 4  # of `move_state`


def piece_state(operator: Operator, aboard: bool) -> PieceState:
    move_state, keep, car = operator.get("move_state"), operator.get("keep"), operator.get("car")
    return PieceState(
        divmod(operator["cur_hex"], 100),
        strength=operator.get("blood"),
        marching=None if move_state is None else move_state == MARCHING,
        concealed=None if move_state is None else move_state == CONCEALED,
        suppressed=None if keep is None else keep > 0,
        fatigue=operator.get("tire"),
        carrier=str(car) if aboard and car is not None else None,
    )


def holder_flags(scenario: Scenario, state: State) -> list[int]:
    """Who holds each objective: a place in SIDES, or UNKNOWN."""
    flags = {divmod(city["coord"], 100): city.get("flag", UNKNOWN) for city in state.get("cities", [])}
    return [flag if (flag := flags.get(goal.hex, UNKNOWN)) in (0, 1) else UNKNOWN for goal in scenario.objectives]


def read_observation(
    scenario: Scenario, side: Side, given: Mapping[str, Any], previous: Observation | None
) -> tuple[Scenario, Observation]:
    """The observation, and the scenario: a larger one if `given` has pieces that its roster lacks.

    The platform does not list destroyed enemies. One counts as destroyed once our shots have taken the strength that
    it was last seen with.
    """
    try:
        state = STATE.validate_python(given)
    except ValidationError as error:
        fault = invalid(error)
        raise FogcastError(f"miaosuan.{fault}", f"miaosuan.{fault.field}" if fault.field else "miaosuan") from None
    pieces: dict[Side, dict[str, PieceState]] = {"red": {}, "blue": {}}
    joining = []
    for key, operators in (("operators", state["operators"]), ("passengers", state.get("passengers", []))):
        for number, operator in enumerate(operators):
            name, its_side, place = (
                str(operator["obj_id"]),
                SIDES[operator["color"]],
                piece_state(operator, key == "passengers"),
            )
            if not scenario.board.contains(place.hex):
                field = f"miaosuan.{key}.{number}.cur_hex"
                raise FogcastError(f"{field}: {operator['cur_hex']} is off the map", field)
            if name not in scenario.rosters[its_side].index and name not in pieces[its_side]:
                joining.append(make_piece(operator, (), started=False))
            pieces[its_side][name] = place
    if joining:
        try:
            scenario = scenario.replace(pieces=(*scenario.pieces, *joining))
        except FogcastError as error:
            raise FogcastError(f"miaosuan.operators: {error}", "miaosuan.operators") from None

    tick, own, enemy = state["time"]["cur_step"], scenario.rosters[side], scenario.rosters[other(side)]
    stage, seen = scenario.stage_of(tick), pieces[other(side)]
    shots = list(previous.shots) if previous and previous.stage == stage else []
    damage: dict[str, int] = {}
    for judgement in state.get("judge_info", []) if not previous or previous.tick != tick else []:
        shooter, target = str(judgement.get("att_obj_id")), str(judgement.get("target_obj_id"))
        if shooter in enemy.index and target in own.index:
            shots.append(Shot(shooter, target))
        elif target in enemy.index:
            damage[target] = damage.get(target, 0) + (judgement.get("damage") or 0)
    destroyed = set(previous.destroyed if previous else ())
    for name, loss in damage.items():
        last = previous.seen.get(name) if previous else None
        if loss >= ((last and last.strength) or enemy.pieces[enemy.index[name]].strength):
            destroyed.add(name)
    holders = tuple(None if flag == UNKNOWN else SIDES[flag] for flag in holder_flags(scenario, state))
    return scenario, Observation(
        stage, pieces[side], seen, tuple(sorted(destroyed - set(seen))), holders, None, tuple(shots), tick
    )
