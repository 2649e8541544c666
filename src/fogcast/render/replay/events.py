"""Sightings, shots and losses, in words. Only what a course holds is told, so a side's account gives nothing away."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from fogcast.game import DESTROYED, Game, Scenario, Side
from fogcast.render import names
from fogcast.render.replay.course import Course
from fogcast.render.replay.heat import Sighting, Verdicts

SURPRISING = 0.05  # a piece that comes into sight on a hex that had less than this
NOWHERE = -1
ORDER = ("sighting", "surprise", "shot", "loss")  # within a stop


class Event(NamedTuple):
    stop: int
    kind: str  # one of ORDER
    piece: int  # the one that is sighted, fires, or is lost
    hex: int  # where it is sighted, where the shot lands, or where it is lost; negative if that is not known
    text: str
    origin: int = NOWHERE  # the hex that a shot comes from; negative if that is not known
    hits: bool = False
    nearby: float = 0  # the chance that a sighted piece had on its hex and the six around it
    rank: int = 0  # of a hidden shooter's hex, just before; only the truth has it


class LoggedShot(NamedTuple):
    frame: int
    shooter: int
    target: int
    loss: int


def _chances(chance: float, nearby: float) -> str:
    """A piece that drives into our sight had next to nothing on that hex, so its neighbours say more."""
    around = f" ({names.percent(nearby)} with its neighbours)" if nearby - chance >= SURPRISING else ""
    return names.percent(chance) + around


class Chronicle:
    """The events of one `course`, with the chances that `side` gave."""

    def __init__(self, scenario: Scenario, game: Game, side: Side, course: Course, verdicts: Verdicts) -> None:
        self.scenario, self.side, self.course, self.verdicts = scenario, side, course, verdicts
        self.has_shots = len(game.shots) > 0
        self.shots = [LoggedShot(*row) for row in course.shots.tolist()]
        self.shots_at: dict[tuple[int, int], list[LoggedShot]] = defaultdict(list)  # by stop and target
        for shot in self.shots:
            self.shots_at[self._stop(shot.frame), shot.target].append(shot)
        self.sightings_of: dict[int, list[Sighting]] = defaultdict(list)
        for sighting in verdicts.sightings:
            self.sightings_of[sighting.column].append(sighting)

    def events(self) -> list[Event]:
        destroyed = self.course.hexes == DESTROYED
        lost = np.argwhere(destroyed[1:] & ~destroyed[:-1]).tolist()
        events = [
            *map(self._sighting, self.verdicts.sightings),
            *map(self._shot, self.shots),
            *(self._loss(stop + 1, column) for stop, column in lost),
        ]
        return sorted(events, key=lambda event: (event.stop, ORDER.index(event.kind)))

    def _stop(self, frame: int) -> int:
        return int(self.course.stop_at[frame])

    def _hex_before(self, stop: int, column: int) -> int:
        """Where a piece was as the things that `stop` shows began to happen; negative if that is not known."""
        before = int(self.course.hexes[max(stop - 1, 0), column])
        # An enemy that has only now come into sight may have fired from somewhere else.
        may_have_hidden = self.course is self.verdicts.known and not self._is_own(column)
        return before if before >= 0 or may_have_hidden else int(self.course.hexes[stop, column])

    def _is_own(self, column: int) -> bool:
        return self.scenario.pieces[column].side == self.side

    def _name(self, column: int) -> str:
        piece = self.scenario.pieces[column]
        return f"{piece.side} {names.piece_title(piece)}"

    def _at(self, hex: int) -> str:
        return f" at {names.place_name(self.scenario, hex)}" if hex >= 0 else ", unseen"

    def _sighting(self, sighting: Sighting) -> Event:
        text = f"{self._name(sighting.column)} is sighted{self._at(sighting.hex)}"
        kind = "sighting"
        if sighting.chance is not None:
            text += f", which had {_chances(sighting.chance, sighting.nearby)}"
            kind = "surprise" if sighting.chance < SURPRISING else kind
        stop = self._stop(sighting.frame)
        return Event(stop, kind, sighting.column, sighting.hex, f"{text}.", nearby=round(sighting.nearby, 4))

    def _shot(self, shot: LoggedShot) -> Event:
        stop = self._stop(shot.frame)
        origin, target_hex = (self._hex_before(stop, column) for column in (shot.shooter, shot.target))
        target = self._name(shot.target) + self._at(target_hex)
        if shot.loss:
            deed = f"hits {target}{'' if target_hex >= 0 else ','} for {shot.loss}"
        elif self.course.hexes[stop, shot.target] == DESTROYED and not self._fatal_shot(stop, shot.target):
            deed = f"fires at {target}; its effect was not recorded"
        else:
            deed = f"misses {target}"
        text = f"{self._name(shot.shooter)} {deed}. {self._source(shot)}"
        return Event(stop, "shot", shot.shooter, target_hex, text, origin, shot.loss > 0, rank=self._hidden_rank(shot))

    def _fatal_shot(self, stop: int, column: int) -> LoggedShot | None:
        return next((shot for shot in reversed(self.shots_at.get((stop, column), [])) if shot.loss), None)

    def _hidden_rank(self, shot: LoggedShot) -> int:
        """How a hidden enemy's hex ranked just before it fired; 0 if it was in sight, or this course cannot say."""
        if self._is_own(shot.shooter) or self.course is self.verdicts.known:
            return 0
        frame, piece = self._judged(shot)
        return int(self.verdicts.rank[frame, piece]) if self.verdicts.hidden[frame, piece] else 0

    def _judged(self, shot: LoggedShot) -> tuple[int, int]:
        """The place of an enemy shooter in the verdicts' arrays, just before it fired."""
        return max(shot.frame - 1, 0), self.verdicts.enemy.index[self.scenario.pieces[shot.shooter].name]

    def _source(self, shot: LoggedShot) -> str:
        """A sentence: where the shot came from, and what chance that hex had."""
        origin = self._hex_before(self._stop(shot.frame), shot.shooter)
        if origin < 0:
            return "The shooter was unseen."
        place = names.place_name(self.scenario, origin)
        if self._is_own(shot.shooter):
            return f"It fired from {place}."
        if rank := self._hidden_rank(shot):
            chance = names.percent(self.verdicts.chance[self._judged(shot)])
            return f"It fired unseen from {place}, which had {chance} just before (rank {rank})."
        if self.course is not self.verdicts.known and self.verdicts.hidden[self._judged(shot)]:
            return f"It fired unseen from {place}; {self.side} did not know that it was in play."
        return f"It fired from {place}{self._how_it_was_seen(shot, origin)}."

    def _how_it_was_seen(self, shot: LoggedShot, origin: int) -> str:
        earlier = [each for each in self.sightings_of[shot.shooter] if each.frame < shot.frame]
        if not earlier or earlier[-1].chance is None:
            return ", in plain sight"
        sighting, chances = earlier[-1], _chances(earlier[-1].chance, earlier[-1].nearby)
        sighted, fired = self.course.stage[[self._stop(sighting.frame), self._stop(shot.frame)]]
        if sighted < fired:
            return f", in plain sight since stage {sighted}"
        if sighting.hex == origin:
            return f", which had {chances} just before it was sighted there"
        return f"; it had come into sight at {names.place_name(self.scenario, sighting.hex)}, which had {chances}"

    def _loss(self, stop: int, column: int) -> Event:
        hex, carrier = self._hex_before(stop, column), int(self.course.carrier[stop - 1, column])
        lost = f"{self._name(column)} is destroyed{self._at(hex)}"
        if shot := self._fatal_shot(stop, column):
            text = f"{lost}{'' if hex >= 0 else ','} by {self._name(shot.shooter)}. {self._source(shot)}"
        elif carrier >= 0 and self.course.hexes[stop, carrier] == DESTROYED:
            text = f"{lost}, aboard {self._name(carrier)}."
        elif self.has_shots:
            text = f"{lost}. The cause was not recorded."
        else:
            text = f"{lost}. This game's shots were not recorded."
        return Event(stop, "loss", column, hex, text)
