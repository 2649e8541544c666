"""A side's beliefs and sight, step by step, and how they compare with the truth."""

from typing import Any, NamedTuple

import numpy as np

from fogcast.belief import Belief
from fogcast.belief.knowledge import Perspective
from fogcast.evaluation.targets import LEAST_PROBABILITY
from fogcast.game import WAITING
from fogcast.render import names, style
from fogcast.render.packing import Blocks, tracks
from fogcast.render.replay.course import Course

MANY_PIECES = 24
NO_BELIEF = -1  # in place of an offset: the piece is not thought to be in play


class Heat:
    """What the page draws as heat and shade. It is packed by stage, and unpacked as the user gets there."""

    def __init__(self, viewer: Perspective, known: Course) -> None:
        self.viewer = viewer
        listed = sum(piece.listed for piece in viewer.scenario.pieces)
        # The page shows a lower chance as "under" this. A large game keeps only what the heat map draws.
        self.least = style.FAINTEST / (1 if listed > MANY_PIECES else 10)
        self.stages = [Blocks() for _ in range(int(known.stage[-1]))]
        self.sight = np.zeros(len(known), np.int32)  # [steps] the offset of its bits
        # [steps, enemy pieces] the offset of its block; its likeliest hex; that hex's chance; the chance it is in play
        self.guesses = np.zeros((4, len(known), len(viewer.enemy)), np.int32)
        self._latest: dict[int, tuple[np.ndarray, tuple[int, int, int]]] = {}  # by piece: its chances, as stored
        self._stage = 0

    def note(self, belief: Belief, steps: slice) -> None:
        """`belief` is shown throughout `steps`, which lie in one stage."""
        if belief.observation.stage != self._stage:
            self._stage, self._latest = belief.observation.stage, {}
        blocks = self.stages[self._stage - 1]
        watched = self.viewer.watched(belief.observation) > 0
        self.sight[steps] = blocks.add(np.packbits(watched, axis=1).tobytes())
        stored = [(NO_BELIEF, 0, 0)] * len(belief.roster)
        for name in belief:
            piece = belief.roster.index[name]
            stored[piece] = self._store(blocks, piece, belief.probabilities[piece])
        self.guesses[:3, steps] = np.reshape(stored, (-1, 3)).T[:, None]
        self.guesses[3, steps] = names.rounded_chance(belief.alive)

    def _store(self, blocks: Blocks, piece: int, chances: np.ndarray) -> tuple[int, int, int]:
        """The offset of its block, its likeliest hex and that hex's chance, for `chances` [hexes]."""
        if piece in self._latest and np.array_equal(self._latest[piece][0], chances):
            return self._latest[piece][1]
        likeliest = int(chances.argmax())
        hexes = np.flatnonzero(chances >= self.least) if chances[likeliest] >= self.least else np.array([likeliest])
        rounded = names.rounded_chance(chances[hexes])
        stored = blocks.add_values(hexes, rounded), likeliest, int(rounded.max())
        self._latest[piece] = chances, stored
        return stored

    def for_page(self) -> dict[str, Any]:
        return {
            "least": int(names.rounded_chance(self.least)),
            "stages": [blocks.packed() for blocks in self.stages],
            "sight": self.sight.tolist(),
            "guesses": tracks(*self.guesses),
        }


class Sighting(NamedTuple):
    """An enemy comes into sight."""

    frame: int
    column: int
    hex: int
    chance: float | None  # what that hex had at the step before; None if it was not thought to be hidden then
    nearby: float  # the same, with the six hexes around it


class Verdicts:
    """The chance that a side gave to where each enemy piece turned out to be."""

    def __init__(self, viewer: Perspective, known: Course, truth: Course) -> None:
        self.board, self.enemy, self.known = viewer.board, viewer.enemy, known
        self.true_hexes = truth.hexes[:, self.enemy.columns]  # [frames, enemy pieces]
        known_hexes = known.hexes[:, self.enemy.columns]
        self.hidden = (self.true_hexes >= 0) & (known_hexes[known.stop_at] == WAITING)  # [frames, enemy pieces]
        self.chance = np.zeros(self.true_hexes.shape, np.float32)  # [frames, enemy pieces] of a hidden one's true hex
        self.rank = np.zeros(self.true_hexes.shape, np.int32)  # likewise; 0 where there is no belief about it
        self.sightings: list[Sighting] = []
        in_sight = known_hexes >= 0
        self._appears = in_sight[1:] & ~in_sight[:-1]  # [steps - 1, enemy pieces] at the next step

    def note(self, belief: Belief, steps: slice) -> None:
        """`belief` is shown throughout `steps`."""
        self._rank_true_hexes(belief, steps)
        for offset, piece in np.argwhere(self._appears[steps]).tolist():
            step, column = steps.start + offset + 1, int(self.enemy.columns[piece])
            hex, thought = int(self.known.hexes[step, column]), belief.get(self.enemy.names[piece])
            frame, around = int(self.known.frames[step]), self.board.neighbours[hex]
            if thought and not thought.seen:
                chance = float(thought.flat[hex])
                nearby = chance + float(thought.flat[around[around >= 0]].sum())
                self.sightings.append(Sighting(frame, column, hex, chance, nearby))
            else:
                self.sightings.append(Sighting(frame, column, hex, None, 0))

    def _rank_true_hexes(self, belief: Belief, steps: slice) -> None:
        first, end = np.searchsorted(self.known.stop_at, [steps.start, steps.stop]).tolist()
        hexes, hidden = self.true_hexes[first:end], self.hidden[first:end]
        # Under one belief, a piece's rank changes only as it moves or goes out of sight.
        fresh = hidden.copy()
        fresh[1:] &= (hexes[1:] != hexes[:-1]) | ~hidden[:-1]
        for offset, piece in np.argwhere(fresh).tolist():
            if thought := belief.get(self.enemy.names[piece]):
                hex = hexes[offset, piece]
                self.chance[first + offset : end, piece] = thought.flat[hex]
                self.rank[first + offset : end, piece] = thought.rank(self.board.unflat(hex))

    def surprise(self) -> np.ndarray:
        """[frames] the mean of -ln p(true hex) over the hidden pieces."""
        judged = self.hidden & (self.rank > 0)
        nats = -np.log(np.maximum(self.chance, LEAST_PROBABILITY), dtype=np.float64)
        return (nats * judged).sum(axis=1) / np.maximum(judged.sum(axis=1), 1)

    def for_page(self) -> dict[str, Any]:
        return {
            "ranks": tracks(self.rank, names.rounded_chance(self.chance)),
            "surprise": self.surprise().round(2).tolist(),
        }
