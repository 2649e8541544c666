"""What is scored, and how one prediction did."""

from collections.abc import Sequence

import numpy as np

from fogcast.belief import Predictor, beliefs_at
from fogcast.belief.belief import rank_of
from fogcast.game import Game, Scenario, Side, View, other

LEAST_PROBABILITY = 1e-12  # keeps the log loss finite for a predictor that rules out the truth
OUTCOME = np.dtype(
    [
        ("game", "i4"),
        ("piece", "i2"),  # place in `Scenario.pieces`
        ("stage", "i2"),
        ("rank", "i4"),  # of the true hex, from 1
        ("nll", "f4"),
        ("distance", "i2"),  # from the likeliest hex to the true one
        ("confidence", "f4"),  # the likeliest hex's probability
        ("ahead", "f4"),  # the probability held by hexes that rank before the true one
        ("remembered", "?"),  # whether the opponent has earlier games
    ]
)


def scored_frames(scenario: Scenario, game: Game, side: Side) -> np.ndarray:
    """[frames] bool: scored frames of the viewer's own stages, the warm-up included."""
    return game.scored & game.own_stage(scenario, side)


def targets(scenario: Scenario, game: Game, side: Side, view: View) -> np.ndarray:
    """[frames, enemy pieces] bool: hidden, in a scored frame, and still alive when the stage ends."""
    frames = scored_frames(scenario, game, side)
    frames[np.flatnonzero(frames)[: scenario.warm_up]] = False
    alive = game.hexes[:, scenario.rosters[other(side)].columns] >= 0
    return frames[:, None] & alive & alive[game.stage_end()] & ~view.seen


def ranks(chances: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """[rows] the rank, from 1, of each true hex in chances [rows, hexes]. Ties go to the hex that comes first."""
    return np.array([rank_of(row, hex) for row, hex in zip(chances, truth.tolist())], np.int32)


def score_view(
    predictor: Predictor,
    scenario: Scenario,
    game: Game,
    side: Side,
    view: View,
    sight: str,
    history: Sequence[Game] = (),
) -> np.ndarray:
    """[targets] of OUTCOME."""
    columns = scenario.rosters[other(side)].columns
    frames, pieces = np.nonzero(targets(scenario, game, side, view))
    truth = game.hexes[frames, columns[pieces]]
    outcomes = np.zeros(len(frames), OUTCOME)
    outcomes["piece"], outcomes["stage"] = columns[pieces], game.stage[frames]
    wanted, starts = np.unique(view.at_frame[frames], return_index=True)
    state = predictor.start(side, sight=sight, history=history)
    likeliest = np.zeros(len(frames), np.intp)
    spans = map(slice, starts, [*starts[1:], len(frames)])
    for span, belief in zip(spans, beliefs_at(predictor, state, view.observations, wanted.tolist())):
        chances, rows = belief.probabilities[pieces[span]], outcomes[span]
        right = chances[np.arange(len(rows)), truth[span]][:, None]
        rows["rank"], higher = ranks(chances, truth[span]), chances > right
        tied = rows["rank"] - 1 - [np.count_nonzero(each) for each in higher]
        rows["ahead"] = np.einsum("rh,rh->r", chances, higher.astype(np.float32)) + tied * right[:, 0]
        rows["nll"] = -np.log(np.maximum(right[:, 0], LEAST_PROBABILITY))
        rows["confidence"], likeliest[span] = chances.max(axis=1), chances.argmax(axis=1)
    outcomes["distance"] = scenario.board.distance(likeliest, truth)
    return outcomes
