"""A stage summary: what one side's observations have shown so far."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from fogcast.board import ALWAYS
from fogcast.game import Observation, PieceState, Scenario, Side, other

# The chance of missing a piece on a hex, by how well it is watched. The middle one is the chance that it is concealed.
MISS = np.array([1.0, 0.1, 0.0], np.float32)


class Perspective:
    """One side of a scenario under one sight: the part of every predictor's state that never changes."""

    def __init__(self, scenario: Scenario, side: Side, sight: str) -> None:
        self.scenario, self.side, self.sight = scenario, side, sight
        self.board = scenario.board
        self.own, self.enemy = scenario.rosters[side], scenario.rosters[other(side)]
        self.hides_passengers = scenario.vision(sight).sight.hides_passengers
        self.blind = np.zeros((len(scenario.classes), self.board.size), np.uint8)

    def enemy_moves(self, stage: int) -> bool:
        return self.scenario.moves(other(self.side), stage)

    def watched(self, observation: Observation) -> np.ndarray:
        """[classes, hexes] how well each hex is watched: as the caller says, or else by the scenario's sight."""
        levels, given, cols = self.blind.copy(), observation.visible or {}, self.board.cols
        if len(given) < len(levels):
            for name, piece in observation.own.items():
                if piece.carrier is None or not self.hides_passengers:
                    observer = self.own.pieces[self.own.index[name]]
                    from_here = self.scenario.watched_by(observer, piece.hex[0] * cols + piece.hex[1], self.sight)
                    np.maximum(levels, from_here, out=levels)
        for name, hexes in given.items():
            row = levels[self.scenario.classes.index(name)]
            row[:] = 0
            row[np.asarray(hexes, np.intp)] = ALWAYS
        return levels

    def miss(self, levels: np.ndarray, sighted: Mapping[int, int]) -> np.ndarray:
        """[enemy pieces, hexes] the chance that a piece there goes unseen. `sighted` is piece -> flat hex."""
        miss = MISS.take(levels)[self.enemy.sight_class]
        if self.hides_passengers:
            for rider, carriers in enumerate(self.enemy.carriers):
                miss[rider, [sighted[carrier] for carrier in carriers if carrier in sighted]] = 1
        return miss


class Sighting(NamedTuple):
    hex: int
    came_from: int  # the different hex at which it was seen before, or -1
    entered: int  # the hex at which it was first seen in that stage
    stage: int
    tick: int | None
    state: PieceState


class Knowledge(NamedTuple):
    """Enemy pieces are numbered as in their roster. Nothing in here is ever changed in place."""

    viewer: Perspective
    stage: int
    observation: Observation  # the latest, perhaps of an earlier stage
    observed: bool  # whether this stage has had an observation
    watched: np.ndarray  # [classes, hexes] now
    cleared: np.ndarray  # [classes, hexes] the best that each hex has been watched in this stage
    seen: dict[int, int]  # piece -> hex, in sight now
    sighted: dict[int, int]  # piece -> its latest hex, for pieces seen in this stage
    last: dict[int, Sighting]  # over the whole game
    shots: tuple[tuple[int, int], ...]  # (shooter, the hex fired at) in this stage

    @classmethod
    def first(cls, viewer: Perspective) -> "Knowledge":
        return cls(viewer, 1, Observation(1, {}), False, viewer.blind, viewer.blind, {}, {}, {}, ())

    def blank(self, stage: int) -> "Knowledge":
        """A later stage, in which nothing has been observed yet."""
        blind = self.viewer.blind
        return Knowledge(self.viewer, stage, self.observation, False, blind, blind, {}, {}, self.last, ())

    def note(self, observation: Observation) -> "Knowledge":
        """Add an observation, of this stage or a later one."""
        if observation.stage != self.stage:
            return self.blank(observation.stage).note(observation)
        viewer, board = self.viewer, self.viewer.board
        seen, last = {}, dict(self.last)
        for name, state in observation.seen.items():
            piece = viewer.enemy.index[name]
            seen[piece] = hex = board.flat(state.hex)
            before = last.get(piece)
            came_from = -1 if before is None else before.came_from if before.hex == hex else before.hex
            entered = before.entered if before and before.stage == self.stage else hex
            last[piece] = Sighting(hex, came_from, entered, self.stage, observation.tick, state)
        shots = self.shots
        for shooter, target in observation.shots[len(shots) :]:
            # A destroyed target is no longer in the observation; it was where we last had it.
            hit = observation.own.get(target) or self.observation.own.get(target)
            shots += ((viewer.enemy.index[shooter], board.flat(hit.hex) if hit else -1),)
        watched = viewer.watched(observation)
        cleared = np.maximum(self.cleared, watched)
        return Knowledge(
            viewer, self.stage, observation, True, watched, cleared, seen, self.sighted | seen, last, shots
        )

    @property
    def enemy_moves(self) -> bool:
        return self.viewer.enemy_moves(self.stage)

    @property
    def known(self) -> dict[int, int]:
        """piece -> hex, where that is certain: while the enemy cannot move, all that this stage has shown."""
        return self.seen if self.enemy_moves else self.sighted

    def miss(self) -> np.ndarray:
        """[enemy pieces, hexes] the chance that a piece there would have gone unseen, on the same terms."""
        return self.viewer.miss(self.watched if self.enemy_moves else self.cleared, self.known)

    def living(self) -> list[int]:
        destroyed = self.observation.destroyed
        return [piece for piece, name in enumerate(self.viewer.enemy.names) if name not in destroyed]


class Move(NamedTuple):
    """A finished stage in which the enemy could move."""

    origin: np.ndarray  # [enemy pieces, hexes] where they were when it began
    before: Knowledge  # the stage before it
    during: Knowledge

    def sources(self) -> np.ndarray:
        """[enemy pieces, hexes] where the unseen part of each piece's move began."""
        return pinned(self.origin, self.during.sighted)

    def companion(self, piece: int, choices: list[int], sources: np.ndarray) -> tuple[int, np.ndarray]:
        """Which of `choices` `piece` most likely set out with, and [hexes] the chance of that from each hex."""
        # Together is where the two shared probability: at the sighting, if the piece was seen on its way.
        basis = sources if piece in self.during.sighted else self.origin
        shared = np.minimum(basis[piece], basis[choices])
        best = int((shared.sum(axis=1) + 0.05 * (np.arange(len(choices)) == 0)).argmax())  # the first wins a near tie
        return choices[best], shared[best]


def pinned(probabilities: np.ndarray, places: Mapping[int, int]) -> np.ndarray:
    """A copy of [pieces, hexes] in which the pieces of `places` are certain."""
    result = probabilities.copy()
    for piece, hex in places.items():
        result[piece] = 0
        result[piece, hex] = 1
    return result


def normalised(weights: np.ndarray) -> np.ndarray:
    """Each row summing to 1; a row of zeros stays so."""
    return weights / np.maximum(weights.sum(axis=-1, keepdims=True), np.float32(1e-30))
