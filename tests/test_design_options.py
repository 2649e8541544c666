"""What a design's hedge and switches do to the learnt model, and what it works out while the enemy is moving."""

from dataclasses import replace

import numpy as np
import pytest

from fogcast import load_model
from fogcast.belief.rules import Rules
from fogcast.game import Observation, Piece, PieceState, Scenario
from fogcast.model.counts import Counts
from fogcast.model.designs import GENERAL
from fogcast.model.learnt import Learnt
from fogcast.model.network import Network, layer_shapes
from fogcast.simulator import simulate
from support import board_of, final_state

PIECES = Piece("scout", "red", "tank", (0, 0), ranges={"vehicle": 2}), Piece("tank", "blue", "tank", (4, 9))
FIELD = Scenario("field", board_of(["." * 12] * 6), PIECES, stages=6)
WAITING = [Observation(stage, {"scout": PieceState((0, 0))}) for stage in (1, 2, 3)]


def general(counts=None, **changes):
    network = load_model("general", FIELD).predictor.network
    return Learnt(FIELD, Network(replace(network.design, **changes), network.weights), counts)


def after(predictor, observations=WAITING):
    return predictor.belief(final_state(predictor, "red", observations)).foreseen


@pytest.fixture(scope="module")
def four_games():
    return Counts.of(FIELD, list(simulate(FIELD, 4, workers=1)))


def test_a_hedge_mixes_the_networks_answer_with_the_rules(four_games):
    by_rules = after(Rules(FIELD))
    for counts, share in ((None, 0.8), (four_games, 0.5)):
        by_network = after(general(counts, hedge=(0, 0), repeats=False))
        assert np.abs(by_network - by_rules).sum() > 0.05
        expected = share * by_rules + (1 - share) * by_network
        np.testing.assert_allclose(after(general(counts, hedge=(0.8, 0.2), repeats=False)), expected, atol=1e-6)


@pytest.mark.parametrize("switched_off", [(), ("gaits",)])
def test_switching_off_gaits_silences_the_counted_steps(four_games, switched_off):
    # The shipped network has dropped some of these inputs, so this is the design that training begins with.
    design, weights = replace(GENERAL, switched_off=switched_off), {}
    for layer, shape in layer_shapes(design).items():
        weights[f"{layer}.weight"], weights[f"{layer}.bias"] = np.zeros(shape, "float32"), np.zeros(shape[0], "float32")
    predictor = Learnt(FIELD, Network(design, weights), four_games)
    inputs = final_state(predictor, "red", WAITING).stage.inputs.inputs
    assert inputs.components[list(design.guesses).index("usual_on_route")].any() == (not switched_off)
    assert inputs.hints[design.ground.index("entries_of_its_side")].any() == (not switched_off)


def test_asking_in_the_middle_of_a_move_changes_nothing_later(four_games):
    asked = general(four_games)
    state = asked.start("red")
    for observation in WAITING:
        state = asked.update(state, observation)
        belief = asked.belief(state)
    np.testing.assert_array_equal(belief.foreseen, after(general(four_games)))
