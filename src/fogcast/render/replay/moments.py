"""A side's key moments: turning points, losses, surprises and reckless moves.

Each is chosen by a fixed rule from what had happened by then, so the list so far says nothing of what is to come.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fogcast.game import SIDES, Scenario, Side
from fogcast.render import names
from fogcast.render.replay.course import Course
from fogcast.render.replay.events import NOWHERE, SURPRISING, Event
from fogcast.render.replay.moves import RecklessMove

TURNING = 0.1  # a change of the win chance, since the stage began or since the last turning point
MOST_REASONS = 3  # for a turning point; the latest
KINDS = ("reckless", "surprise", "loss", "kill", "fall", "rise")  # in their order within a stop


class Moment(NamedTuple):
    stop: int
    told: int  # the first stop at which the side could know of it
    kind: str  # one of KINDS
    title: str
    text: str
    hexes: Sequence[int] = ()  # to bring into view
    piece: int = NOWHERE  # the piece that it is about
    path: Sequence[int] = ()  # the way that a reckless move took
    better: Sequence[int] = ()  # the way that it could have taken


def turning_points(win: np.ndarray, stage: np.ndarray) -> Iterator[tuple[int, int]]:
    """Where `win` [steps] swings: the step that it swung from, and the step at which it had swung far enough."""
    since = 0
    for step in range(1, len(win)):
        if stage[step] != stage[step - 1]:
            since = step - 1
        if abs(win[step] - win[since]) >= TURNING:
            yield since, step
            since = step


class Reviewer:
    """Words `side`'s key moments for one `course`: the truth, or what it `known`."""

    def __init__(self, scenario: Scenario, side: Side, known: Course, course: Course, events: Sequence[Event]) -> None:
        self.scenario, self.side, self.known, self.course = scenario, side, known, course
        self.events_at = {stop: list(group) for stop, group in itertools.groupby(events, lambda event: event.stop)}

    def moments(self, win: np.ndarray, holders: np.ndarray, moves: Sequence[RecklessMove]) -> list[Moment]:
        """`win` is [steps], and `holders` is [steps, objectives]."""
        moments = [self._reckless(move) for move in moves]
        for stop, events in self.events_at.items():
            moments += self._from_events(stop, events)
        losses = {moment.stop: place for place, moment in enumerate(moments) if moment.kind in ("loss", "kill")}
        for since, step in turning_points(win, self.known.stage):
            swing = f"{win[since]:.0%} → {win[step]:.0%}"
            if (place := losses.get(self._stop(step))) is not None:  # the loss is the turning point
                moments[place] = moments[place]._replace(title=f"{moments[place].title}; win chance {swing}")
            else:
                stop, kind = self._stop(step), "rise" if win[step] > win[since] else "fall"
                moments.append(Moment(stop, stop, kind, f"Win chance {swing}", *self._reasons(since, step, holders)))
        return sorted(moments, key=lambda moment: (moment.stop, KINDS.index(moment.kind)))

    def _stop(self, step: int) -> int:
        return int(self.course.stop_at[self.known.frames[step]])

    def _titles(self, events: Sequence[Event]) -> str:
        titles = [names.piece_title(self.scenario.pieces[event.piece]) for event in events]
        return " and ".join(titles) if len(titles) <= 2 else f"{titles[0]} and {len(titles) - 1} more"

    def _from_events(self, stop: int, events: Sequence[Event]) -> Iterator[Moment]:
        losses = [event for event in events if event.kind == "loss"]
        surprises = [event for event in events if event.kind == "surprise"]
        groups = {
            ("surprise", "Surprised by"): [event for event in surprises if event.nearby < SURPRISING],
            ("loss", "Lost"): [event for event in losses if self.scenario.pieces[event.piece].side == self.side],
            ("kill", "Destroyed"): [event for event in losses if self.scenario.pieces[event.piece].side != self.side],
        }
        origins = [event.origin for event in events if event.origin >= 0]
        for (kind, verb), group in groups.items():
            if group:
                hexes = [event.hex for event in group if event.hex >= 0] + origins
                text = "\n".join(event.text for event in group)
                yield Moment(stop, stop, kind, f"{verb} {self._titles(group)}", text, hexes, group[0].piece)

    def _reasons(self, since: int, step: int, holders: np.ndarray) -> tuple[str, list[int]]:
        """What changed the score over a swing, in words, and where."""
        reasons, hexes = [], []
        for stop in range(self._stop(since) + 1, self._stop(step) + 1):
            for event in self.events_at.get(stop, []):
                if event.hits or event.kind == "loss":
                    reasons.append(event.text)
                    hexes.append(event.hex)
        for objective in np.flatnonzero(holders[step] != holders[since]).tolist():
            hexes.append(self.scenario.objective_hexes[objective])
            taker = SIDES[holders[step, objective]] if holders[step, objective] >= 0 else "nobody"
            reasons.append(f"The objective at {names.place_name(self.scenario, hexes[-1])} goes to {taker}.")
        text = "\n".join(reasons[-MOST_REASONS:]) or "Nothing was hit or taken: it is the position, and the time left."
        return text, [hex for hex in hexes[-MOST_REASONS:] if hex >= 0]

    def _reckless(self, found: RecklessMove) -> Moment:
        move, name = found.move, names.piece_title(self.scenario.pieces[found.move.column])
        # Until the stage is over, the piece might have gone on.
        next_stage = int(np.searchsorted(self.known.stage, self.known.stage[move.arrived], side="right"))
        told = self._stop(next_stage) if next_stage < len(self.known) else len(self.course)
        goal = names.place_name(self.scenario, move.path[-1])
        text = f"Its way to {goal} was {found.seen:.0%} likely to be seen; the green way, {found.better_seen:.0%}."
        hexes, title = move.path + found.better_path, f"Exposed move by {name}"
        stop = self._stop(move.arrived)
        return Moment(stop, told, "reckless", title, text, hexes, move.column, move.path, found.better_path)
