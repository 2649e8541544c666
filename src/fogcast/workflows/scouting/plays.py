"""One side's play in one game, reduced to what scouting compares."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fogcast.game import Game, Scenario, Side
from fogcast.game.game import CARRIER

MOST_OPENING_MOVES = 3  # stages of a side's own


@dataclass(frozen=True, eq=False)
class Play:
    """Pieces are the side's listed ones, and a *move* is a stage in which the side may move."""

    id: str
    result: str | None  # "won", "drawn" or "lost"
    ends: np.ndarray  # [moves, pieces] flat hex as each move ends; negative if it is not in play, or the game is over
    riding: np.ndarray  # [moves, pieces] bool
    routes: list[list[int]]  # for each piece, the flat hexes that it entered under its own power in the opening
    shots: int | None  # that the side fired; None where the game has none on record


class Seat:
    """One side of a scenario: what its plays have in common."""

    def __init__(self, scenario: Scenario, side: Side) -> None:
        self.scenario, self.side, self.board = scenario, side, scenario.board
        roster = scenario.rosters[side]
        self.pieces = [piece for piece in roster.pieces if piece.listed]
        self.columns = roster.columns[np.array([piece.listed for piece in roster.pieces], bool)]
        self.stages = np.array([stage for stage in range(1, scenario.stages + 1) if scenario.moves(side, stage)], int)
        before_contact = int(np.count_nonzero(self.stages < min(scenario.contact, scenario.stages / 2 + 1)))
        is_real_time = scenario.ticks_per_stage is not None  # its stages are short
        self.opening = max(before_contact if is_real_time else min(before_contact, MOST_OPENING_MOVES), 1)  # moves
        self.opening_until = int(self.stages[: self.opening].max(initial=1))  # the opening's last stage
        twins = defaultdict(list)
        for index, piece in enumerate(self.pieces):
            twins[piece.kind].append(index)
        self.twins = list(twins.values())  # pieces of one kind may swap their parts

    def play(self, game: Game) -> Play:
        last_frames = np.searchsorted(game.stage, self.stages, side="right") - 1
        hexes, riding = game.hexes[:, self.columns], game.attributes[:, self.columns, CARRIER] >= 0
        ends = np.where((self.stages <= game.stage[-1])[:, None], hexes[last_frames], -1)
        in_opening = game.stage <= self.opening_until
        routes = []
        for track, rides in zip(hexes[in_opening].T, riding[in_opening].T):
            afoot = track[np.flatnonzero(rides).max(initial=-1) + 1 :]  # since it was last carried
            walked = afoot[afoot >= 0]
            routes.append(walked[np.diff(walked, prepend=-1) != 0].tolist())
        shots = int(np.isin(game.shots[:, 1], self.columns).sum()) if len(game.shots) else None
        result = {None: None, "draw": "drawn", self.side: "won"}.get(game.winner, "lost")
        return Play(game.id, result, ends, riding[last_frames], routes, shots)

    def gaps(self, first: Sequence[Play], second: Sequence[Play], moves: slice) -> np.ndarray:
        """[first, second, moves, pieces] hexes from a piece in one play to the nearest of its kind in the other.

        NaN where either play has none in play.
        """
        ours, theirs = (np.array([play.ends[moves] for play in plays]) for plays in (first, second))
        gaps = np.full((len(first), *theirs.shape), np.nan, np.float32)
        for twins in self.twins:
            here = ours[:, None][..., twins]
            for twin in twins:
                there = theirs[None, :, :, twin, None]
                apart = np.where((here >= 0) & (there >= 0), self.board.distance(here, there), np.nan)
                gaps[..., twins] = np.fmin(gaps[..., twins], apart)
        return gaps


def record(plays: Sequence[Play]) -> dict[str, int]:
    results = [play.result for play in plays]
    return {"games": len(plays)} | {result: results.count(result) for result in ("won", "drawn", "lost")}


def spread(items: Sequence, most: int) -> list:
    """At most so many, evenly spaced."""
    return [items[number * len(items) // min(most, len(items))] for number in range(min(most, len(items)))]
