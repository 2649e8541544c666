"""Checking recorded games against their scenario's rules."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from .game import CARRIER, WAITING, Game, own_stages
from .in_reach import in_reach
from .pieces import SIDES
from .scenario import Scenario

Rule = Literal["reach", "immobile", "turn", "terrain", "stacking", "carrier", "entry"]
Fault = tuple[int, int, Rule]  # frame, column and rule
NO_CARRIER = -1


class Breach(NamedTuple):
    game: str  # its id
    frame: int
    stage: int
    column: int  # the piece's place in `Scenario.pieces`
    rule: Rule
    origin: int  # the flat hex on which it began the stage, or entered
    hex: int


def breaches(scenario: Scenario, *games: Game) -> list[Breach]:
    """In order of game and time, and at most one for each piece, stage and rule.

    A game lists places, not paths, so each piece has the benefit of the cheapest path and of any carrier at hand.
    """
    referee = _Referee(scenario, games)
    found: dict[tuple[int, int, Rule], Breach] = {}
    for frame, column, rule in sorted(referee.faults()):
        game = referee.game_of[frame]
        breach = Breach(
            game=games[game].id,
            frame=frame - int(referee.first_frames[game]),
            stage=int(referee.stage[frame]),
            column=column,
            rule=rule,
            origin=int(referee.origins[frame, column]),
            hex=int(referee.hexes[frame, column]),
        )
        found.setdefault((int(referee.stages_begun[frame]), column, rule), breach)
    return list(found.values())


def _faults_at(where: np.ndarray, rule: Rule) -> list[Fault]:
    """`where` is [frames, pieces] bool."""
    frames, columns = np.nonzero(where)
    return [(frame, column, rule) for frame, column in zip(frames.tolist(), columns.tolist())]


class _Referee:
    """The games' frames end to end, since short games are slow one by one. Arrays are [frames, pieces] unless said."""

    def __init__(self, scenario: Scenario, games: tuple[Game, ...]) -> None:
        self.scenario = scenario
        self.game_of = np.repeat(np.arange(len(games)), [len(game) for game in games])  # [frames]
        self.new_game = np.diff(self.game_of, prepend=-1) > 0  # [frames] bool
        self.first_frames = np.flatnonzero(self.new_game)  # [games]
        self.stage = np.concatenate([game.stage for game in games])  # [frames]
        opens = self.new_game | (np.diff(self.stage, prepend=0) > 0)
        self.stages_begun = np.cumsum(opens)  # [frames] in all the games so far
        self.closes = np.append(opens[1:], True)  # [frames] bool: the last of its stage

        self.hexes = np.concatenate([game.hexes for game in games])
        self.before = self._previous(self.hexes)
        self.in_play = self.hexes >= 0
        self.moved = self.in_play & (self.before >= 0) & (self.hexes != self.before)
        self.carriers = self._carriers(np.concatenate([game.attributes[:, :, CARRIER] for game in games]))
        self.aboard = self.carriers != NO_CARRIER
        self.origins = self._origins(opens)

    def _previous(self, values: np.ndarray) -> np.ndarray:
        """The frame before each, in its own game; a first frame stands for itself."""
        return values[np.arange(len(values)) - ~self.new_game]

    def _carriers(self, recorded: np.ndarray) -> np.ndarray:
        """The column of each piece's carrier.

        A piece on its carrier's hex is taken to ride if it was set up there, or if its game records no carriers.
        """
        rides = self.in_play & (recorded >= 0)
        records_none = ~np.logical_or.reduceat(rides.any(axis=1), self.first_frames)[self.game_of]  # [frames]
        may_ride = self.in_play & (records_none[:, None] | (self.hexes == self.hexes[self.first_frames[self.game_of]]))
        carriers = np.full(recorded.shape, NO_CARRIER, np.int16)
        for roster in self.scenario.rosters.values():
            for rider, possible in zip(roster.columns, roster.carriers):
                for carrier in roster.columns[list(possible)]:
                    carriers[may_ride[:, rider] & (self.hexes[:, rider] == self.hexes[:, carrier]), rider] = carrier
                carriers[rides[:, rider], rider] = roster.columns[recorded[rides[:, rider], rider]]
        return carriers

    def _origins(self, opens: np.ndarray) -> np.ndarray:
        """The hex on which each piece began the stage or, if that was later, came on to the map."""
        entered = self.in_play & (self.before < 0)
        frames = np.arange(len(opens), dtype=np.int32)[:, None]
        latest = np.maximum.accumulate(np.where(opens[:, None] | entered, frames, 0), axis=0)
        return np.take_along_axis(np.where(entered, self.hexes, self.before), latest, axis=0)

    def faults(self) -> list[Fault]:
        carriers_hexes = np.take_along_axis(self.hexes, self.carriers, axis=1)
        strayed = self.closes[:, None] & self.aboard & (carriers_hexes != self.hexes)
        barred = self._barred()
        newly_barred = barred & (self.new_game[:, None] | ~self._previous(barred) | self.moved)
        return [
            *_faults_at(newly_barred, "terrain"),
            *_faults_at(strayed, "carrier"),
            *self._moves(self.moved & ~barred),
            *self._entries(),
            *self._stacks(),
        ]

    def _barred(self) -> np.ndarray:
        """Where a piece stands on a hex that it cannot enter."""
        barred = self.in_play & ~self.aboard
        for column, piece in enumerate(self.scenario.pieces):
            barred[:, column] &= np.isinf(self.scenario.board.entry_cost(piece.travel)[self.hexes[:, column]])
        return barred

    def _moves(self, moved: np.ndarray) -> Iterator[Fault]:
        pieces = self.scenario.pieces
        may_move = np.zeros(moved.shape, bool)
        for side in SIDES:
            may_move[:, self.scenario.rosters[side].columns] = own_stages(self.scenario, side, self.stage)[:, None]
        on_its_own = moved & (~self.aboard | (self.carriers != self._previous(self.carriers)))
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
        if not piece.carriers:
            return False
        roster, reach = self.scenario.rosters[piece.side], self.scenario.reach(piece)
        origin, hex = int(self.origins[frame, column]), int(self.hexes[frame, column])
        in_stage = slice(*self.stages_begun.searchsorted(self.stages_begun[frame] + np.array([0, 1])))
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
            if not piece.listed:
                continue
            frames = np.flatnonzero(self.in_play[:, column])
            frames = frames[np.diff(self.game_of[frames], prepend=-1) > 0]  # the first in each game
            reach, starts = self.scenario.reach(piece), list(map(self.scenario.board.flat, piece.starts))
            # Where a game sets its pieces up is its own affair.
            for frame in frames[~self.new_game[frames] | (piece.arrives > 1)].tolist():
                hex = int(self.hexes[frame, column])
                from_a_start = not starts or hex in starts or any(reach.allows(start, hex) for start in starts)
                if self.stage[frame] < piece.arrives or not (from_a_start or self.aboard[frame, column]):
                    yield frame, column, "entry"

    def _stacks(self) -> Iterator[Fault]:
        """The pieces that came, in a stage, to a hex that is overfull as the stage ends."""
        if self.scenario.stacking is None:
            return
        ends = np.flatnonzero(self.closes)
        hexes = np.where(self.aboard[ends], WAITING, self.hexes[ends])  # [stages, pieces]
        came = (self.stage[ends] == 1)[:, None] | (hexes != np.roll(hexes, 1, axis=0))
        side = np.array([SIDES.index(piece.side) for piece in self.scenario.pieces])
        stack = (np.arange(len(ends))[:, None] * len(SIDES) + side) * self.scenario.board.size + hexes
        standing = hexes >= 0
        _, which, heights = np.unique(stack[standing], return_inverse=True, return_counts=True)
        overfull = np.zeros(hexes.shape, bool)
        overfull[standing] = heights[which] > self.scenario.stacking
        for stage, column, rule in _faults_at(overfull & came, "stacking"):
            yield int(ends[stage]), column, rule
