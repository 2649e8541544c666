"""What happens in a replay, boiled down to each frame's changes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from fogcast.board import Board, Hex
from fogcast.errors import FogcastError, fault
from fogcast.formats.miaosuan.frames import frames_in
from fogcast.game import DESTROYED, SIDES, WAITING, Piece, PieceState, Side
from fogcast.game.miaosuan.fields import Record
from fogcast.game.miaosuan.files import naming
from fogcast.game.miaosuan.frame import (
    Operator,
    read_holders,
    read_judgements,
    read_operators,
    read_score,
    read_tick,
)
from fogcast.game.miaosuan.kinds import kind_of
from fogcast.game.miaosuan.scenario import piece_of
from fogcast.game.scenario import MAX_ROSTER

NO_PIECES = "frames with no pieces, left out"
GAP = "pieces missing from some frames, kept where they were"


class Step(NamedTuple):
    """One frame. Pieces are numbered as in `Transcript.pieces`."""

    tick: int
    changes: dict[int, PieceState | int]  # the new state, or DESTROYED, or WAITING for one that merged into another
    carriers: dict[int, int]  # of the changed pieces that are aboard
    holders: dict[Hex, Side | None]
    shots: list[tuple[int, int, int]]  # shooter, target, loss


@dataclass
class Transcript:
    board: Board
    first: Record
    last: Record
    pieces: list[Piece] = field(default_factory=list)  # only those of the first frame have a start
    steps: list[Step] = field(default_factory=list)
    mended: Counter[str] = field(default_factory=Counter)
    _numbers: dict[str, int] = field(default_factory=dict)  # id -> the latest piece to bear it
    _uses: Counter[str] = field(default_factory=Counter)  # how many pieces have borne each id
    _present: dict[str, Operator] = field(default_factory=dict)  # in the latest frame
    _missing: dict[str, Step] = field(default_factory=dict)  # where each left, if nothing there bore out its death

    def add(self, frame: Record) -> None:
        tick, is_first = read_tick(frame), not self.steps
        if not is_first and tick < self.steps[-1].tick:
            raise fault("time.cur_step", f"goes back from {self.steps[-1].tick} to {tick}")
        now = self._operators(frame)
        holders = read_holders(frame, self.board) or ({} if is_first else self.steps[-1].holders)
        step = Step(tick, {}, {}, holders, [])
        for id in [id for id in now if id not in self._present]:
            self._arrive(now[id], now)
        for id, operator in now.items():
            if id not in self._present or operator.state != self._present[id].state:
                step.changes[self._numbers[id]] = operator.state
                if operator.state.carrier in self._numbers:
                    step.carriers[self._numbers[id]] = self._numbers[operator.state.carrier]
        if is_first or tick != self.steps[-1].tick:
            self._note_shots(frame, step)
        for id in self._present.keys() - now.keys():
            self._leave(self._present[id], now, frame, step)
        self.steps.append(step)
        self._present, self.last = now, frame

    def _operators(self, frame: Record) -> dict[str, Operator]:
        now = {operator.name: operator for operator in read_operators(frame, self.board)}
        if frame.get("passengers") is None:
            for id, rider in self._present.items():
                if id not in now and rider.field == "passengers" and rider.state.carrier in now:
                    now[id] = rider._replace(state=rider.state._replace(hex=now[rider.state.carrier].state.hex))
        return now

    def _arrive(self, operator: Operator, now: dict[str, Operator]) -> None:
        id = operator.name
        piece = piece_of(operator, list(now.values()))
        left_at = self._missing.pop(id, None)
        if left_at:
            before = self.pieces[self._numbers[id]]
            if (before.side, before.kind) == (piece.side, piece.kind):
                del left_at.changes[self._numbers[id]]
                self.mended[GAP] += 1
                return
        if len(self.pieces) >= MAX_ROSTER:
            raise fault("operators", f"the game has more than the limit of {MAX_ROSTER:,} pieces")
        self._uses[id] += 1
        name = id if self._uses[id] == 1 else f"{id}.{self._uses[id]}"  # the platform may give a freed id out again
        self._numbers[id] = len(self.pieces)
        start = None if self.steps else operator.state.hex
        self.pieces.append(replace(piece, name=name, start=start))

    def _note_shots(self, frame: Record, step: Step) -> None:
        for shooter, target, loss, _, guide in read_judgements(frame):
            # A shot says that its shooter saw the target, and for a guided missile it was the guide that did.
            seer = guide if guide in self._numbers else shooter
            if seer in self._numbers and target in self._numbers:
                step.shots.append((self._numbers[seer], self._numbers[target], loss))

    def _leave(self, operator: Operator, now: dict[str, Operator], frame: Record, step: Step) -> None:
        number, carrier = self._numbers[operator.name], self._present.get(operator.state.carrier or "")
        if self._merged(operator, now) or (carrier and carrier.name not in now and self._merged(carrier, now)):
            step.changes[number] = WAITING
            return
        step.changes[number] = DESTROYED
        score_before, score = (read_score(each, operator.side, "remain") for each in (self.last, frame))
        score_fell = score is not None and score_before is not None and score < score_before
        if not score_fell and not any(target == number and loss for _, target, loss in step.shots):
            self._missing[operator.name] = step

    def _merged(self, gone: Operator, now: dict[str, Operator]) -> bool:
        """Whether a piece of its kind has just gained strength, or appeared, on its hex."""
        for id, heir in now.items():
            if (heir.side, heir.state.hex) == (gone.side, gone.state.hex):
                before = self._present.get(id)
                grew = before is None or (heir.state.strength or 0) > (before.state.strength or 0)
                if grew and kind_of(heir.given).name == kind_of(gone.given).name:
                    return True
        return False


def transcribe(path: Path, board: Board, map_id: int | None) -> Transcript:
    mended: Counter[str] = Counter()
    frames = _with_pieces(frames_in(path), mended)
    opening = list(islice(frames, 2))
    if not opening:
        raise FogcastError(f"{path}: holds no frames with pieces; a replay's frames each have `operators` and `time`")
    ticks = []
    for place, frame in opening:
        with naming(place):
            ticks.append(read_tick(frame))
    # The first frame often has the last tick's number on the starting positions.
    if ticks[0] > ticks[-1]:
        del opening[0]
    first = opening[0][1]
    if not is_played_on(first, map_id):
        raise FogcastError(f"{path}: it was played on map {first['terrain_id']}, but the map given is {map_id}")
    transcript = Transcript(board, first, first, mended=mended)
    for place, frame in chain(opening, frames):
        with naming(place):
            transcript.add(frame)
    return transcript


def is_played_on(frame: Record, map_id: int | None) -> bool:
    """True where either does not say. Map 9601 is map 96 with roadblocks."""
    played = frame.get("terrain_id")
    if not isinstance(played, int) or map_id is None:
        return True
    return played == map_id or max(played, map_id) // 100 == min(played, map_id) > 9


def _with_pieces(frames: Iterator[tuple[str, Record]], mended: Counter[str]) -> Iterator[tuple[str, Record]]:
    """An empty frame is a fault of the recording, unless its score says that both sides are wiped out."""
    for place, frame in frames:
        with naming(place):
            wiped_out = frame.get("operators") == [] and all(read_score(frame, side, "remain") == 0 for side in SIDES)
        if frame.get("operators") or wiped_out:
            yield place, frame
        else:
            mended[NO_PIECES] += 1
