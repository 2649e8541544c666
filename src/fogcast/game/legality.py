"""Checking a recorded game against its scenario's rules."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from .game import CARRIER, WAITING, Game
from .in_reach import in_reach
from .pieces import SIDES
from .scenario import Scenario

Rule = Literal["reach", "immobile", "turn", "terrain", "stacking", "carrier", "entry"]
NO_CARRIER = -1


class Breach(NamedTuple):
    frame: int
    stage: int
    column: int  # the piece's place in `Scenario.pieces`
    rule: Rule
    origin: int  # the flat hex on which it began the stage, or entered
    hex: int


def breaches(scenario: Scenario, game: Game) -> list[Breach]:
    """In order of time, and at most one for each piece, stage and rule.

    A game lists places, not paths, so each piece has the benefit of the cheapest path and of any carrier at hand.
    """
    referee = _Referee(scenario, game)
    found: dict[tuple[int, int, Rule], Breach] = {}
    for frame, column, rule in sorted(referee.faults()):
        stage = int(game.stage[frame])
        origin, hex = int(referee.origins[frame, column]), int(game.hexes[frame, column])
        found.setdefault((stage, column, rule), Breach(frame, stage, column, rule, origin, hex))
    return list(found.values())


Fault = tuple[int, int, Rule]  # frame, column and rule


def _faults_at(where: np.ndarray, rule: Rule) -> list[Fault]:
    """`where` is [frames, pieces] bool."""
    if not where.any():
        return []
    frames, columns = np.nonzero(where)
    return [(frame, column, rule) for frame, column in zip(frames.tolist(), columns.tolist())]


class _Referee:
    """Every array here is [frames, pieces]."""

    def __init__(self, scenario: Scenario, game: Game) -> None:
        self.scenario, self.game = scenario, game
        self.hexes = game.hexes
        self.before = np.concatenate([game.hexes[:1], game.hexes[:-1]])
        self.in_play = self.hexes >= 0
        self.entered = self.in_play & (self.before < 0)
        self.moved = self.in_play & (self.before >= 0) & (self.hexes != self.before)
        self.carriers = self._carriers()
        self.aboard = self.carriers != NO_CARRIER
        self.origins = self._origins()

    def _carriers(self) -> np.ndarray:
        """The column of each piece's carrier. In a game that records none, a piece on its carrier's hex may ride."""
        recorded = np.where(self.in_play, self.game.attributes[:, :, CARRIER], NO_CARRIER)
        carriers = np.full(recorded.shape, NO_CARRIER)
        any_recorded = (recorded >= 0).any()
        for roster in self.scenario.rosters.values():
            if any_recorded and len(roster):
                places = recorded[:, roster.columns]
                carriers[:, roster.columns] = np.where(places >= 0, roster.columns[places], NO_CARRIER)
                continue
            for rider, possible in zip(roster.columns, roster.carriers):
                for place in possible:
                    carrier = roster.columns[place]
                    together = self.in_play[:, rider] & (self.hexes[:, rider] == self.hexes[:, carrier])
                    carriers[together, rider] = carrier
        return carriers

    def _origins(self) -> np.ndarray:
        """The hex on which each piece began the stage or, if that was later, came on to the map."""
        begins = self.game.opening()[:, None] | self.entered
        latest = np.maximum.accumulate(np.where(begins, np.arange(len(self.game))[:, None], 0), axis=0)
        return np.take_along_axis(np.where(self.entered, self.hexes, self.before), latest, axis=0)

    def faults(self) -> list[Fault]:
        at_stage_end = (self.game.stage_end() == np.arange(len(self.game)))[:, None]
        carriers_hexes = np.take_along_axis(self.hexes, self.carriers, axis=1)
        strayed = at_stage_end & self.aboard & (carriers_hexes != self.hexes)
        barred = self._barred()
        return [
            *_faults_at(barred, "terrain"),
            *_faults_at(strayed, "carrier"),
            *self._moves(self.moved & ~barred),
            *self._entries(),
            *self._stacks(),
        ]

    def _barred(self) -> np.ndarray:
        """Where a piece comes to stand on a hex that it cannot enter."""
        barred = np.zeros(self.hexes.shape, bool)
        travels = np.array([piece.travel for piece in self.scenario.pieces])
        for travel in {piece.travel for piece in self.scenario.pieces}:
            barred |= (travels == travel) & ~self.scenario.board.passable(travel)[self.hexes]
        barred &= self.in_play & ~self.aboard
        barred[1:] &= ~barred[:-1] | self.moved[1:]
        return barred

    def _moves(self, moved: np.ndarray) -> Iterator[Fault]:
        pieces = self.scenario.pieces
        may_move = np.zeros(moved.shape, bool)
        for side in SIDES:
            may_move[:, self.scenario.rosters[side].columns] = self.game.own_stage(self.scenario, side)[:, None]
        on_its_own = moved.copy()
        on_its_own[1:] &= ~self.aboard[1:] | (self.carriers[1:] != self.carriers[:-1])
        yield from _faults_at(on_its_own & ~may_move, "turn")

        reaches = [self.scenario.reach(piece) for piece in pieces]
        for reach in set(reaches):
            frames, columns = np.nonzero(on_its_own & may_move & [each is reach for each in reaches])
            too_far = ~in_reach(reach, self.origins[frames, columns], self.hexes[frames, columns])
            for frame, column in zip(frames[too_far].tolist(), columns[too_far].tolist()):
                if not self._had_a_lift(frame, column):
                    yield frame, column, "reach" if pieces[column].movement else "immobile"

    def _had_a_lift(self, frame: int, column: int) -> bool:
        """Whether some carrier could have picked the piece up in this stage, and set it down in reach of its hex."""
        piece = self.scenario.pieces[column]
        roster, reach = self.scenario.rosters[piece.side], self.scenario.reach(piece)
        origin, hex = int(self.origins[frame, column]), int(self.hexes[frame, column])
        in_stage = np.flatnonzero(self.game.stage == self.game.stage[frame])
        for place in roster.carriers[roster.index[piece.name]]:
            carrier = roster.columns[place]
            track = {*self.before[in_stage, carrier].tolist(), *self.hexes[in_stage, carrier].tolist()}
            stops = [stop for stop in track if stop >= 0]
            boardings = [stop for stop in stops if reach.allows(origin, stop)]
            if boardings and any(reach.allows(stop, hex) for stop in stops):
                return True
            # It may also have got off between two of the carrier's listed hexes.
            if any(self.scenario.reach(roster.pieces[place]).allows(stop, hex) for stop in boardings):
                return True
        return False

    def _entries(self) -> Iterator[Fault]:
        """A piece first comes on no earlier than it `arrives`, and no further than one move from a `start`."""
        for column, piece in enumerate(self.scenario.pieces):
            if not piece.listed or (piece.arrives == 1 and self.hexes[0, column] != WAITING):
                continue
            frame = int(self.in_play[:, column].argmax())
            hex = int(self.hexes[frame, column])
            if hex < 0:
                continue
            reach, starts = self.scenario.reach(piece), list(map(self.scenario.board.flat, piece.starts))
            from_a_start = not starts or hex in starts or any(reach.allows(start, hex) for start in starts)
            if self.game.stage[frame] < piece.arrives or not (from_a_start or self.aboard[frame, column]):
                yield frame, column, "entry"

    def _stacks(self) -> Iterator[Fault]:
        """The pieces that came, in a stage, to a hex that is overfull as the stage ends."""
        if self.scenario.stacking is None:
            return
        ends = np.unique(self.game.stage_end())
        hexes = np.where(self.aboard[ends], WAITING, self.hexes[ends])  # [stages, pieces]
        came = np.ones(hexes.shape, bool)
        came[1:] = hexes[1:] != hexes[:-1]
        side = np.array([SIDES.index(piece.side) for piece in self.scenario.pieces])
        stack = (np.arange(len(ends))[:, None] * len(SIDES) + side) * self.scenario.board.size + hexes
        standing = hexes >= 0
        _, which, heights = np.unique(stack[standing], return_inverse=True, return_counts=True)
        overfull = np.zeros(hexes.shape, bool)
        overfull[standing] = heights[which] > self.scenario.stacking
        for stage, column, rule in _faults_at(overfull & came, "stacking"):
            yield int(ends[stage]), column, rule
