"""The conformance test that every `Predictor` passes, and what each should say in a case worked out by hand."""

from dataclasses import replace

import numpy as np
import pytest

import fogcast
from fogcast import Observation, PieceState, Tracker, observe
from fogcast.belief import Predictor, beliefs_at
from fogcast.belief.baselines import Histogram, HistogramBlind
from fogcast.belief.knowledge import Perspective
from fogcast.belief.positions import count_positions
from fogcast.game import Objective
from fogcast.networks.build import window_network
from fogcast.networks.window_predictor import WindowPredictor
from fogcast.registry.settings import NETWORKS, settings_for
from support import corridor, final_state, game_of

USING_SIGHT = ["uniform", "last-seen", "histogram", "rules", "belief"]
ALL = [*USING_SIGHT, "histogram-blind", "own_models:NearObjectives", "own_models:StageNet", *list(NETWORKS)[1:]]


@pytest.fixture
def predictor(request, small, small_games, small_run):
    name = request.param
    if name in list(NETWORKS)[1:] or name.endswith("Net"):
        settings = settings_for(name)
        return WindowPredictor(small, window_network(name, settings, small).eval(), settings.window)
    return fogcast.load_model(small_run if name == "belief" else name, small, small_games).predictor


@pytest.mark.parametrize("side", ["red", "blue"])
@pytest.mark.parametrize("predictor", ALL, indirect=True)
def test_conformance(predictor, side, small, small_games):
    assert isinstance(predictor, Predictor)
    game = next(game for game in small_games.games() if (game.hexes[-1] < 0).any())
    observations = observe(small, game, side).observations
    states = [predictor.start(side)]
    predictor.belief(states[0])
    first_answers = []
    for observation in observations:
        states.append(predictor.update(states[-1], observation))
        belief = predictor.belief(states[-1])
        first_answers.append(belief.probabilities.copy())
        assert set(belief) == set(belief.roster.names) - set(observation.destroyed)
        for name, piece in belief.items():
            assert (
                piece.grid.shape == (20, 20)
                and piece.flat.min() >= 0
                and piece.flat.sum() == pytest.approx(1, abs=1e-4)
            )
            assert piece.seen == (name in observation.seen)
            assert not piece.seen or piece.grid[observation.seen[name].hex] == 1
    batched = beliefs_at(predictor, states[0], observations, range(len(observations)))
    for state, observation, answer, together in zip(states[1:], observations, first_answers, batched):
        np.testing.assert_array_equal(predictor.belief(state).probabilities, answer, "a later update changed a state")
        repeated = predictor.belief(predictor.update(state, observation))
        np.testing.assert_array_equal(repeated.probabilities, answer, "a repeat changed the belief")
        np.testing.assert_allclose(together.probabilities, answer, atol=1e-5)


@pytest.mark.parametrize("predictor", USING_SIGHT, indirect=True)
def test_hexes_in_full_view_are_ruled_out_and_the_truth_never_is(predictor, small, small_games):
    viewer = Perspective(small, "red", "game")
    for game in small_games.games("test"):
        view = observe(small, game, "red")
        for frame, belief in enumerate(beliefs_at(predictor, predictor.start("red"), view.observations, view.at_frame)):
            for name, piece in belief.items():
                index = belief.roster.index[name]
                assert piece.flat[game.hexes[frame, belief.roster.columns[index]]] > 0
                in_full_view = viewer.watched(belief.observation)[belief.roster.sight_class[index]] == 2
                assert piece.seen or not piece.flat[in_full_view].any()


def at(stage, col, seen=None):
    return Observation(stage, {"r": PieceState((0, col))}, {} if seen is None else {"b": PieceState((0, seen))})


def test_uniform():
    np.testing.assert_allclose(
        Tracker(corridor(), model="uniform").update(at(1, 0))["b"].flat, [0] * 3 + [1 / 9] * 9, rtol=1e-6
    )


def test_histograms():
    scenario = corridor()
    games = [game_of(scenario, [(2, 0, end), (3, 1, end)]) for end in (9, 9, 7, 4)]
    counts = np.array([0, 0, 0, 0, 1, 0, 0, 1, 0, 2, 0, 0]) + 0.01

    def after(kind, *observations):
        predictor = kind(scenario, count_positions(scenario, games))
        return predictor.belief(final_state(predictor, "red", observations))["b"].flat

    np.testing.assert_allclose(after(HistogramBlind, at(3, 3)), counts / 4.12, rtol=1e-5)
    # Hexes 1 to 5 were seen empty earlier in the stage, and hex 0 is now.
    np.testing.assert_allclose(after(Histogram, at(3, 3), at(3, 0)), counts * (np.arange(12) > 5) / 3.06, rtol=1e-5)
    assert after(Histogram, at(3, 3, seen=5), at(3, 0))[5] == 1
    # In the enemy's stage only present sight counts.
    assert after(Histogram, at(4, 3), at(4, 0))[4] > 0


def test_last_seen_falls_off_from_the_sighting():
    tracker = Tracker(corridor(), model="last-seen")
    tracker.update(at(1, 4, seen=6))
    flat = tracker.update(at(3, 0))["b"].flat
    assert flat.argmax() == 6 and flat[5] == flat[7] > flat[8] > flat[9] and flat[2] == 0


def test_rules_walk_towards_the_objective_and_not_far():
    scenario = corridor(length=30, objectives=(Objective((0, 2)),))
    tracker = Tracker(scenario, model="rules")
    tracker.update(at(1, 20, seen=21))
    tracker.update(at(1, 0))
    flat = tracker.update(at(3, 0))["b"].flat
    assert flat[16:27].sum() > 0.9 and flat[18:21].sum() > 3 * flat[22:25].sum()


def test_rules_know_that_a_piece_crossing_our_sight_would_have_been_seen():
    scenario = corridor(length=30, reach=1, objectives=(Objective((0, 2)),))
    red, blue = scenario.pieces
    scenario = scenario.replace(pieces=(red, replace(blue, movement=8)))

    def beyond_us(watched_the_move):
        tracker = Tracker(scenario, model="rules")
        for stage in (1, 2, 3) if watched_the_move else (1, 3):
            belief = tracker.update(at(stage, 25))
        return belief["b"].flat[15:24].sum()

    # It would very likely have come this way. Watching cuts the odds to 8%, the chance of slipping through unseen.
    unwatched, watched = beyond_us(False), beyond_us(True)
    assert unwatched > 0.5 > watched
    assert watched / (1 - watched) == pytest.approx(0.08 * unwatched / (1 - unwatched), rel=0.02)


@pytest.mark.parametrize("predictor", ["rules", "belief"], indirect=True)
def test_a_passenger_follows_its_carrier(predictor, small):
    own = {"tank": PieceState((9, 0))}
    truck = PieceState((11, 19))
    seen = {"truck": truck, "squad": truck._replace(carrier="truck")}
    found = replace(Observation(3, own), seen={"truck": PieceState((10, 16))})
    belief = predictor.belief(final_state(predictor, "red", [Observation(1, own, seen), Observation(2, own), found]))
    assert belief["squad"].top(1)[0][:2] == (10, 16)
