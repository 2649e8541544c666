"""How each prediction of a hidden piece's hex did."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from fogcast.belief import Belief, Predictor, beliefs_at
from fogcast.board import Board
from fogcast.errors import FogcastError
from fogcast.evaluation.targets import LEAST_PROBABILITY, per_move_targets, targets
from fogcast.game import Game, Scenario, Side, View, other

BLOCK_CELLS = 2**17  # probabilities that are judged together: few enough to stay in the processor's cache
WHEN = [  # the outcomes of every task begin with these
    ("game", "i4"),  # place among the games scored
    ("viewer", "i1"),  # place in SIDES
    ("remembered", "?"),  # whether the opponent has earlier games
    ("frame", "i4"),
    ("stage", "i2"),
]
RANKED = [  # how the truth ranks among the choices
    ("better", "i4"),  # choices that are likelier than the true one
    ("tied", "i4"),  # choices that are just as likely, the true one included
    ("probability", "f4"),  # of the true one
]
OUTCOME = np.dtype(
    [
        *WHEN,
        *RANKED,
        ("piece", "i2"),  # place in `Scenario.pieces`
        ("hex", "i4"),  # the true one
        ("papers", "?"),  # whether the papers' protocol scores it
        ("per_move", "?"),  # whether the once-a-move protocol does
        ("ahead", "f4"),  # the probability that the likelier hexes hold
        ("confidence", "f4"),  # the likeliest hex's probability
        ("distance", "f4"),  # from the likeliest hex to the true one; the mean, where several are likeliest
    ]
)


def blank_outcomes(dtype: np.dtype, game: Game, frames: np.ndarray) -> np.ndarray:
    outcomes = np.zeros(len(frames), dtype)
    outcomes["frame"], outcomes["stage"] = frames, game.stage[frames]
    return outcomes


def hits(outcomes: np.ndarray, k: int) -> np.ndarray:
    """[outcomes] the chance that the true hex is among the first k, if hexes that tie are put in a random order."""
    return np.clip((k - outcomes["better"]) / outcomes["tied"], 0, 1)


def covered(outcomes: np.ndarray, share: float) -> np.ndarray:
    """[outcomes] the chance, on the same terms, that the smallest region which holds `share` has the true hex."""
    still_needed = share * (1 - 1e-6) - outcomes["ahead"]  # in float32, five times 0.1 may fall short of 0.5
    tied_inside = np.ceil(still_needed / np.maximum(outcomes["probability"], LEAST_PROBABILITY))
    return np.clip(tied_inside / outcomes["tied"], 0, 1)


def mean_rank(outcomes: np.ndarray) -> np.ndarray:
    """[outcomes] from 1; hexes that tie share the mean of their ranks."""
    return outcomes["better"] + (outcomes["tied"] + 1) / 2


def log_loss(outcomes: np.ndarray) -> np.ndarray:
    return -np.log(np.maximum(outcomes["probability"], LEAST_PROBABILITY), dtype=float)


def _count(marks: np.ndarray) -> np.ndarray:
    """[rows] for bool [rows, hexes]; several times as fast as a sum."""
    return np.bitwise_count(np.packbits(marks, axis=1)).sum(axis=1, dtype=np.int32)


def compare(chances: np.ndarray, truth: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """Fill in how `truth` [rows] ranks in `chances` [rows, choices]. Returns [rows, choices] bool: what is likelier."""
    given = chances[np.arange(len(chances)), truth][:, None]
    likelier = chances > given
    outcomes["probability"] = given[:, 0]
    outcomes["better"], outcomes["tied"] = _count(likelier), _count(chances == given)
    return likelier


def _judge(board: Board, chances: np.ndarray, outcomes: np.ndarray) -> None:
    """Fill in `outcomes` [rows] from the predictions for them, `chances` [rows, hexes]."""
    truth = outcomes["hex"]
    likelier = compare(chances, truth, outcomes)
    outcomes["ahead"] = np.vecdot(chances, likelier.astype(np.float32))
    likeliest = chances.argmax(axis=1)
    outcomes["confidence"] = confidence = chances[np.arange(len(chances)), likeliest]
    outcomes["distance"] = board.distance(likeliest, truth)
    at_top = chances == confidence[:, None]
    sharing = _count(at_top)
    if len(shared := np.flatnonzero(sharing > 1)):
        hexes, which = np.unique(truth[shared], return_inverse=True)
        distances = board.distances_from(hexes).astype(np.float32)[which]
        outcomes["distance"][shared] = np.vecdot(distances, at_top[shared].astype(np.float32)) / sharing[shared]


def states_at(
    predictor: Any, side: Side, view: View, sight: str, history: Sequence[Game], frames: np.ndarray
) -> Iterator[Any]:
    """The predictor's state at each of the ascending `frames`."""
    state, told = predictor.start(side, sight=sight, history=history), 0
    for index in view.at_frame[frames].tolist():
        for observation in view.observations[told : index + 1]:
            state = predictor.update(state, observation)
        told = index + 1
        yield state


def checked_beliefs(
    predictor: Predictor, side: Side, view: View, sight: str, history: Sequence[Game], wanted: np.ndarray
) -> Iterator[Belief]:
    """The belief after each of the view's observations at the ascending indices `wanted`."""
    state = predictor.start(side, sight=sight, history=history)
    for _, belief in zip(wanted, beliefs_at(predictor, state, view.observations, wanted.tolist()), strict=True):
        if not isinstance(belief, Belief) or belief.side != side:
            raise FogcastError(f"{type(predictor).__name__}.belief must return a Belief for {side}, the side it is on")
        yield belief


def score_view(
    predictor: Predictor,
    scenario: Scenario,
    game: Game,
    side: Side,
    view: View,
    sight: str,
    history: Sequence[Game] = (),
) -> np.ndarray:
    """[targets] of OUTCOME: those of both protocols, in order of frame."""
    papers, per_move = targets(scenario, game, side, view), per_move_targets(scenario, game, side, view)
    frames, pieces = np.nonzero(papers | per_move)
    outcomes = blank_outcomes(OUTCOME, game, frames)
    outcomes["piece"] = scenario.rosters[other(side)].columns[pieces]
    outcomes["hex"] = game.hexes[frames, outcomes["piece"]]
    outcomes["papers"], outcomes["per_move"] = papers[frames, pieces], per_move[frames, pieces]

    wanted, counts = np.unique(view.at_frame[frames], return_counts=True)
    ends = np.cumsum(counts).tolist()
    waiting, judged = [], 0
    for start, end, belief in zip([0, *ends], ends, checked_beliefs(predictor, side, view, sight, history, wanted)):
        waiting.append(belief.probabilities[pieces[start:end]])
        if (end - judged) * scenario.board.size >= BLOCK_CELLS or end == len(outcomes):
            _judge(scenario.board, np.concatenate(waiting), outcomes[judged:end])
            waiting, judged = [], end
    return outcomes
