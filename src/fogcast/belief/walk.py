"""How a piece moves: a random walk, hex by hex."""

import copy
import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fogcast.belief.knowledge import Move, Perspective, normalised
from fogcast.board import Travel
from fogcast.game import Roster, Scenario
from fogcast.model.gait import Gait
from fogcast.model.habits import Habits

MOST_STEPS = 16


@dataclass(frozen=True)
class Constants:
    """Fitted on the AAGWS training games by `scripts/fit_rules.py`. `stay` and `halt` are log-odds."""

    pull: float = 1.34  # towards objectives, for each point of cost saved
    near: float = 4.06  # hexes within which an objective holds a piece rather than pulls it
    stay: float = -2.41  # that a vehicle does not move in a stage
    stay_on_foot: float = 0.92  # added for infantry
    stay_near: float = 1.63  # added at an objective
    halt: float = -4.54  # that a moving piece stops on the hex that it has reached
    halt_near: float = 1.4  # added at an objective
    cover: float = 1.8  # added to both in town or woods
    dismount: float = -1.55  # log-odds that a passenger goes on foot in a stage
    dismount_near: float = 2.12  # added at an objective
    stray: float = (
        -4.61
    )  # log of the share that ends anywhere near an objective, as a march or a fault in the record can
    range: float = 1.5  # the longest walk, in multiples of a piece's movement points
    crossing: float = 0.05  # the chance of passing through a watched hex unseen


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return (1 / (1 + np.exp(-logits))).astype(np.float32)


class Walk:
    def __init__(self, scenario: Scenario, constants: Constants) -> None:
        self.scenario, self.constants = scenario, constants
        board, goals = scenario.board, scenario.objective_hexes
        distance = board.distances_from(goals).min(axis=0) if goals else np.full(board.size, np.inf)
        near = np.exp(-distance / constants.near)
        halt = _sigmoid(constants.halt + constants.halt_near * near + constants.cover * board.cover)
        self._ride = _sigmoid(-constants.dismount - constants.dismount_near * near)
        passable = np.isfinite(board.cost) | any(piece.travel == "air" for piece in scenario.pieces)
        self.anywhere = normalised((passable * (np.exp(-distance / (2 * constants.near)) + 0.01)).astype(np.float32))
        self.gaits: dict[Travel, Gait] = {}
        for travel in {"vehicle", *(piece.travel for piece in scenario.pieces)}:
            movement = scenario.movement(travel).unhurried
            stay = constants.stay + constants.stay_near * near + constants.cover * board.cover
            stay = _sigmoid(stay + constants.stay_on_foot * (travel == "foot"))
            to_goal = np.minimum(movement.costs_to(*goals), 1e6) if goals else np.zeros(board.size)
            saved = np.clip(to_goal[:, None] - to_goal[board.neighbours], -2, 2)
            # A hex that costs three is entered a third as often.
            weights = normalised(np.exp(constants.pull * (1 - near[:, None]) * saved) / movement.steps)
            step = movement.matrix(weights.astype(np.float32)).T.tocsc()
            self.gaits[travel] = Gait(step, stay, halt, np.zeros((2, board.size), np.float32))
        self.from_hex = lru_cache(256)(self._from_hex)

    def taught(self, habits: Habits, roster: Roster) -> "Walk":
        """The walk of one side's pieces, which takes the steps that `habits` records."""
        walk, travels = copy.copy(self), np.array([piece.travel for piece in roster.pieces])
        walk.gaits = {each: gait.taught(habits, roster.kind[travels == each]) for each, gait in self.gaits.items()}
        walk.from_hex = lru_cache(256)(walk._from_hex)
        return walk

    def _walked(
        self, sources: np.ndarray, travel: Travel, points: list[float], passing: np.ndarray, under_way: list[bool]
    ) -> np.ndarray:
        """[pieces, hexes] after a stage, from sources of that shape, for pieces with `points` [pieces] of movement."""
        gait, steps = self.gaits[travel], [min(math.ceil(each * self.constants.range), MOST_STEPS) for each in points]
        ended = sources.copy()
        for row, most, started in zip(ended, steps, under_way):
            if most:
                row *= gait.halt if started else gait.stay  # a piece that we saw on its way has already chosen to move
        stops = passing * gait.halt
        # [hexes, pieces] from here, as the sparse product wants them.
        ended, moving, stops, goes = (each.T.copy() for each in (ended, sources - ended, stops, passing - stops))
        for step in range(1, max(steps) + 1):
            moving = gait.step @ moving
            ended += moving * stops
            moving *= goes
            for piece, most in enumerate(steps):
                if most == step:
                    ended[:, piece] += moving[:, piece]
                    moving[:, piece] = 0
        return ended.T

    def _from_hex(self, travel: Travel, points: float, hex: int) -> np.ndarray:
        """[hexes] where a piece that was seen moving through `hex` ends."""
        source = np.zeros((1, self.scenario.board.size), np.float32)
        source[0, hex] = 1
        return self._walked(source, travel, [points], np.ones_like(source), [True])[0]

    def advance(self, move: Move, pieces: list[int], known: dict[int, int]) -> np.ndarray:
        """[enemy pieces, hexes] at the end of `move`, before what is seen afterwards. Only `pieces` are worked out."""
        viewer: Perspective = move.during.viewer
        roster, sources = viewer.enemy, move.sources()
        result = sources.copy()
        riding = {}  # passenger -> its carrier, and the chance that it stays aboard
        living = move.during.living()
        for piece in pieces:
            carriers = [carrier for carrier in roster.carriers[piece] if carrier in living]
            if carriers and piece not in move.during.seen:
                carrier, together = move.companion(piece, carriers, sources)
                aboard = together * self._ride
                riding[piece] = carrier, float(aboard.sum())
                sources[piece] = np.maximum(sources[piece] - aboard, 0)
        crossing = np.float32(self.constants.crossing)
        passing = crossing + (1 - crossing) * viewer.miss(move.during.watched, move.during.seen)
        for travel in self.gaits:
            group = [
                piece for piece in pieces if roster.pieces[piece].travel == travel and piece not in move.during.seen
            ]
            if group:
                points = [roster.pieces[piece].movement for piece in group]
                under_way = [piece in move.during.sighted for piece in group]
                result[group] = self._walked(sources[group], travel, points, passing[group], under_way)
        for piece, (carrier, chance) in riding.items():
            if carrier in known:
                result[piece, known[carrier]] += chance
            else:
                result[piece] += chance * normalised(result[carrier])
        stray = np.float32(math.exp(self.constants.stray))
        return result + stray * self.anywhere
