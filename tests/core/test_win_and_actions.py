"""Win chance and next action, on a game small enough to follow by hand."""

import io
import math
from dataclasses import replace

import numpy as np
import pytest

from fogcast.board import Board, Sight
from fogcast.errors import FogcastError
from fogcast.game import Hit, Objective, Observation, Piece, PieceState, Recorder, Scenario, observe
from fogcast.model.action_labels import ACTIONS, action_between, action_labels, action_names
from fogcast.model.actions import NextActions
from fogcast.model.choices import fitted
from fogcast.model.standing import enemy_force, objectives_held, own_force
from fogcast.model.trail import Trail
from fogcast.model.win import WinChance

near = pytest.approx
BOARD = Board(3, 11, np.zeros(33), np.zeros(33), np.zeros(33), np.ones(33))
PIECES = tuple(
    Piece(name, side, "tank", (1, col), movement=2, value=value)
    for side, col in (("red", 1), ("blue", 9))
    for name, value in (("a", 10), ("b", 5))
)
SIGHTS = {"game": Sight(ranges={"vehicle": 2})}
SCENARIO = Scenario("field", BOARD, PIECES, (Objective((1, 5), 40),), stages=6, sights=SIGHTS)
OURS = {"a": PieceState((1, 1)), "b": PieceState((1, 1))}


def trail_of(*observations, side="red"):
    trail = Trail.first(side)
    for observation in observations:
        trail = trail.then(observation)
    return trail


def game_of(steps, winner="red"):
    """Red's `steps` in stage 1, each a piece's place and the flat hex that it enters."""
    record = Recorder(SCENARIO)
    record.open_stages(1)
    record.frame()
    for piece, hex in steps:
        record.hexes[piece] = hex
        record.frame()
    record.open_stages(6)
    return record.game("game", winner=winner)


def test_the_forces_as_one_side_knows_them():
    miss, hit = Hit("a", "a", 0), Hit("b", "a", 1)
    story = [
        Observation(1, OURS, hits=[miss, hit]),
        Observation(1, OURS, hits=[miss, hit], objectives=["red"]),  # the same shots, told again
        Observation(2, OURS | {"b": PieceState((1, 1), strength=1)}, hits=[hit]),
    ]
    assert own_force(SCENARIO, trail_of(*story)) == (45, 30 + 5, 2, [12, 12])
    assert enemy_force(SCENARIO, trail_of(*story)) == (45, 10 + 15, 2, [20, 20])
    assert objectives_held(SCENARIO, trail_of(*story), "red") == 40
    # What we see of a piece replaces what we had added up.
    story.append(Observation(3, {"a": OURS["a"]}, {"a": PieceState((1, 3), strength=2)}, destroyed=["b"]))
    assert own_force(SCENARIO, trail_of(*story)) == (45, 30, 1, [12])
    assert enemy_force(SCENARIO, trail_of(*story)) == (45, 20, 1, [14])


def test_win_chance_is_the_logistic_of_its_weighted_inputs():
    arrays = {"win_inputs": np.array(["objectives, late", "pieces, early"]), "win_weights": np.array([2.0, 1.0])}
    trail = trail_of(Observation(5, OURS, destroyed=["a"], objectives=["red"]))
    # Three quarters are played; 40 of the 40 + 45 + 15 points at stake are ours; two pieces face one.
    log_odds = 2 * 0.75 * 0.4 + 0.25 * math.log(2.5 / 1.5)
    assert WinChance.from_arrays(SCENARIO, arrays).chance(trail) == near(1 / (1 + math.exp(-log_odds)))


def test_a_fit_finds_the_odds_that_were_counted():
    inputs, outcomes = np.tile([[1.0], [0.0]], (4, 1, 1)), np.array([[1, 0]] * 3 + [[0, 1]])
    assert fitted(inputs, True, outcomes, np.zeros(1), 1e-9) == near([math.log(3)], abs=1e-3)
    assert fitted(inputs, True, outcomes, np.full(1, -2.0), 1e9) == near([-2])


@pytest.mark.parametrize("stage", [1, 3, 6])
def test_with_no_games_every_gain_raises_the_chance_and_every_loss_lowers_it(stage):
    def chance(own=OURS, **known):
        return WinChance(SCENARIO).chance(trail_of(Observation(stage, own, **known)))

    assert chance() == near(0.5, abs=0.15)
    assert chance() < chance(hits=[Hit("a", "a", 1)]) < chance(destroyed=["a"]) < chance(destroyed=["a", "b"])
    assert chance(objectives=["blue"]) < chance() < chance(objectives=["red"])
    assert chance({}) < chance({"b": OURS["b"]}) < chance()
    assert chance({}) < 0.03 < 0.97 < chance(destroyed=["a", "b"])


def test_games_teach_which_side_is_favoured_and_more_games_teach_more():
    def chance(games, side="red"):
        return WinChance(SCENARIO, lambda: games).chance(Trail.first(side))

    lost = game_of([], winner="blue")
    assert 0.2 > chance([lost] * 100) < chance([lost]) < chance([])
    assert chance([lost]) > 0.3
    assert chance([lost] * 100, "blue") > 0.8
    assert chance([replace(lost, winner=None)] * 9) == chance([])
    assert chance([replace(lost, winner="draw")] * 100) == near(0.5, abs=0.02)


def test_action_labels():
    game = game_of([(1, 13), (1, 3), (0, 20)])  # b goes east and north-east, and a jumps
    assert action_labels(SCENARIO, game, "red").tolist() == [28, 14, 15, 13, 28] + [28] * 5
    before = Observation(1, OURS)
    assert action_between(SCENARIO, "red", before, Observation(1, OURS, hits=[Hit("b", "a", 0)])) == 14 + 8
    assert action_between(SCENARIO, "red", before, Observation(2, OURS | {"a": PieceState((1, 2))})) == 28


@pytest.mark.parametrize("layout", ["odd-r", "even-q"])
def test_steps_are_named_as_they_lie_on_the_map(layout):
    board = replace(BOARD, layout=layout)
    for name, hex in zip(action_names(board), board.neighbours[16]):
        east, south = np.sign(np.round(board.centres[hex] - board.centres[16], 3)).astype(int)
        assert name == "move " + ["", "S", "N"][south] + ["", "E", "W"][east]


def test_next_actions_are_what_players_did():
    west, south_west = game_of([(1, 11)]), game_of([(1, 23)])
    actions = NextActions(SCENARIO, lambda: [west] * 30 + [south_west] * 10)
    opening, moved = observe(SCENARIO, west, "red").observations[:2]
    first, second = actions.top(trail_of(opening), 2)
    assert first == ("b", "move W", near(0.75, abs=0.07))
    assert second == ("b", "move SW", near(0.25, abs=0.07))
    assert actions.top(trail_of(opening, moved), 1) == [(None, "none", near(1, abs=0.07))]


def test_with_no_games_a_piece_that_is_under_way_goes_on():
    actions = NextActions(SCENARIO)
    trail = trail_of(Observation(1, OURS), Observation(1, OURS | {"a": PieceState((1, 2))}))
    assert actions.top(trail, 1)[0][:2] == ("a", "move E")
    assert actions.probabilities(trail).sum() == near(1)
    only_b = actions.probabilities(trail_of(Observation(2, {"b": PieceState((0, 0))})))  # for our next stage
    assert only_b[: len(ACTIONS)].sum() == only_b[len(ACTIONS) + ACTIONS.index("move W")] == 0
    assert only_b[-1] < 0.5
    assert actions.top(trail_of(Observation(6, OURS))) == [(None, "none", 1)]  # we have no stage left


def answer(learner, trail):
    return learner.chance(trail) if isinstance(learner, WinChance) else learner.top(trail, 5)


@pytest.mark.parametrize("kind", [WinChance, NextActions])
def test_they_learn_once_when_first_asked_and_are_saved_as_plain_arrays(kind):
    calls = []
    learner = kind(SCENARIO, lambda: calls.append(1) or [game_of([(1, 11)])] * 3)
    trail = learner.update(learner.start("red"), Observation(1, OURS))
    larger = learner.on(SCENARIO.joined_by(Piece("unseen", "blue", "tank")))
    assert not calls
    assert answer(larger, trail) == answer(learner, trail) != answer(kind(SCENARIO), trail)
    assert calls == [1]
    file = io.BytesIO()
    np.savez(file, **learner.arrays())
    file.seek(0)
    assert answer(kind.from_arrays(SCENARIO, np.load(file, allow_pickle=False)), trail) == answer(learner, trail)
    with pytest.raises(FogcastError, match="lacks"):
        kind.from_arrays(SCENARIO, {})
