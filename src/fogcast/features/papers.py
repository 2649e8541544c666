"""The papers' features: 19 planes and 300 bits in, and their labels. Sizes are AAGWS's; they follow the scenario."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fogcast.belief.knowledge import Perspective
from fogcast.game import DESTROYED, SIDES, Game, Observation, PieceState, Roster, Scenario, Side, other
from fogcast.model.action_labels import ACTIONS

PIECE_BITS = 23
HIDDEN = -3  # in `Frames.enemy`


class Layout(NamedTuple):
    """The sizes that a network needs. The smaller side is padded with pieces that are always destroyed."""

    pieces: int
    rows: int
    cols: int
    classes: int
    bits: int

    @classmethod
    def of(cls, scenario: Scenario) -> "Layout":
        pieces = max(map(len, scenario.rosters.values()))
        bits = scenario.stages + 2 * len(scenario.objectives) + 2 * pieces * PIECE_BITS
        return cls(pieces, scenario.board.rows, scenario.board.cols, len(scenario.classes), bits)

    @property
    def hexes(self) -> int:
        return self.rows * self.cols

    @property
    def actions(self) -> int:
        """Each piece's, and then one for none."""
        return self.pieces * len(ACTIONS) + 1

    @property
    def piece_planes(self) -> int:
        """Colour, own pieces and enemy pieces come first; then sight and the map."""
        return 1 + 2 * self.pieces

    @property
    def planes(self) -> int:
        return self.piece_planes + self.classes + 4


class Frames(NamedTuple):
    """Observations, packed. `planes` unpacks them when a batch needs it."""

    colour: np.ndarray  # [...] 0 red, 1 blue
    own: np.ndarray  # [..., pieces] flat hex, or DESTROYED
    enemy: np.ndarray  # [..., pieces] flat hex, DESTROYED or HIDDEN
    hidden: np.ndarray  # [..., classes, hexes / 8] bits, set where a piece would not be seen
    vector: np.ndarray  # [..., bits] bool

    @classmethod
    def stack(cls, frames: Sequence["Frames"]) -> "Frames":
        return cls(*(np.stack(arrays) for arrays in zip(*frames)))


def _piece_bits(bits: np.ndarray, roster: Roster, states: dict[str, PieceState]) -> None:
    """Fill [pieces, PIECE_BITS]. An attribute that is not known leaves its bits at zero."""
    carrying = {state.carrier for state in states.values()}
    for name, state in states.items():
        row, aboard = bits[roster.index[name]], state.carrier is not None
        row[:4] = True, state.marching, state.concealed, state.suppressed
        row[7:10] = state.moved, state.fired, aboard or name in carrying
        row[22] = aboard
        for value, first, count in ((state.fatigue, 4, 3), (state.strength, 10, 4), (state.points, 14, 8)):
            if value is not None:
                row[first + min(int(value), count - 1)] = True


def encode(viewer: Perspective, layout: Layout, observation: Observation) -> Frames:
    scenario = viewer.scenario
    hexes, bits = np.full((2, layout.pieces), DESTROYED, np.int32), np.zeros((2, layout.pieces, PIECE_BITS), bool)
    living = [
        place
        for place, piece in enumerate(viewer.enemy.pieces)
        if piece.name not in observation.destroyed and piece.arrives <= max(observation.stage, 1)
    ]
    hexes[1, living], bits[1, living, 0] = HIDDEN, True
    for index, (roster, states) in enumerate(((viewer.own, observation.own), (viewer.enemy, observation.seen))):
        hexes[index, [roster.index[name] for name in states]] = [
            viewer.board.flat(state.hex) for state in states.values()
        ]
        _piece_bits(bits[index], roster, dict(states))
    holders = observation.objectives or [None] * len(scenario.objectives)
    held = np.array([holder == side for holder in holders for side in SIDES], bool)
    vector = np.concatenate([np.arange(1, scenario.stages + 1) == observation.stage, held, bits.ravel()])
    hidden = np.packbits(viewer.watched(observation) == 0, axis=-1)
    return Frames(np.array(SIDES.index(viewer.side), np.int8), hexes[0], hexes[1], hidden, vector)


def planes(scenario: Scenario, layout: Layout, frames: Frames) -> np.ndarray:
    """[frames, planes, rows, cols] for frames [frames], laid out channels-last in memory."""
    board, count, pieces = scenario.board, len(frames.colour), layout.pieces
    first_map = layout.piece_planes + layout.classes
    # Copying one template for each distinct colour and set of hidden pieces is far faster than strided writes.
    keys, which = np.unique(np.column_stack([frames.colour, frames.enemy == HIDDEN]), axis=0, return_inverse=True)
    templates = np.zeros((len(keys), board.size, layout.planes), np.float32)
    templates[:, :, 0] = keys[:, :1]
    templates[:, :, 1 + pieces : layout.piece_planes] = keys[:, None, 1:] / board.size
    maps = [board.height / max(board.height.max(), 1), board.cover, board.road, board.has("open") & ~board.road]
    templates[:, :, first_map:] = np.stack(maps, axis=1)
    result = templates[which.ravel()]
    places = np.concatenate([frames.own, frames.enemy], axis=1)
    frame, piece = np.nonzero(places >= 0)
    result[frame, places[frame, piece], 1 + piece] = 1
    hidden = np.unpackbits(frames.hidden, axis=-1, count=board.size)
    for index in range(layout.classes):
        result[:, :, layout.piece_planes + index] = hidden[:, index]
    return result.reshape(count, board.rows, board.cols, -1).transpose(0, 3, 1, 2)


def location_labels(scenario: Scenario, layout: Layout, game: Game, side: Side) -> np.ndarray:
    """[frames, pieces] each enemy's true flat hex, or DESTROYED for any that is not on the map."""
    truth = np.maximum(game.hexes[:, scenario.rosters[other(side)].columns], DESTROYED)
    return np.pad(truth, ((0, 0), (0, layout.pieces - truth.shape[1])), constant_values=DESTROYED)


def result_label(game: Game) -> int:
    return {"red": 1, "blue": -1}.get(game.winner or "", 0)
