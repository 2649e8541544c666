"""Who is in play, and whole worlds drawn from a belief."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fogcast.belief import Belief
from fogcast.board import Board, Sight
from fogcast.errors import FogcastError
from fogcast.game import DESTROYED, UNKNOWN, WAITING, Contact, Objective, Observation, Piece, PieceState, Scenario

near = pytest.approx
LAKE = 5  # of eight hexes in a row; we stand on hex 0, and see hex 1


def tank(name, **about):
    return Piece(name, "blue", "tank", **about)


def belief_of(enemies, weights, rules=None, known=None, stage=1, rows=1, **more):
    cost = np.where(np.arange(8 * rows) == LAKE, np.inf, 1)
    board = Board(rows, 8, np.isinf(cost) * 4, np.zeros(8 * rows), np.zeros(8 * rows), cost)
    sights = {"game": Sight(ranges={"vehicle": 1}, concealment_halves=False)}
    scenario = Scenario("lake", board, (Piece("r", "red", "tank"), *enemies), **{"sights": sights} | (rules or {}))
    return Belief(scenario, "red", Observation(stage, {"r": PieceState((0, 0))}, **known or {}), weights, **more)


def on(*hexes):
    return np.bincount(hexes, minlength=8)


def test_who_is_named_and_who_is_in_play():
    enemies = [tank("12"), tank("late", arrives=3), tank("secret", listed=False), tank("dead")]
    belief = belief_of(enemies, np.ones((4, 8)), known={"destroyed": ["dead"]})
    assert list(belief) == ["12", "late"]
    assert belief.alive.tolist() == [1, 0, 0, 0]
    assert belief.probabilities.sum(axis=1).tolist() == near([1, 1, 1, 0])
    assert belief[np.uint8(12)].alive == belief[12.0].alive == 1
    assert None not in belief
    assert belief.draw(1).hexes[0, 1:].tolist() == [WAITING, WAITING, DESTROYED]
    with pytest.raises(KeyError, match="unknown piece 'secret'; choose from 12, late"):
        belief["secret"]
    later = belief_of(enemies, np.ones((4, 8)), known={"seen": {"secret": PieceState((0, 1), strength=2)}}, stage=3)
    assert later.alive.tolist() == [1, 1, 1, 1]
    assert later["secret"].strength == 2


def test_answers_about_all_enemies_are_weighted_by_alive():
    belief = belief_of([tank("a")], [on(2, 3)], alive=[0.4])
    assert belief["a"].top(1) == [(0, 2, 0.5)]
    assert belief.chance_in([(0, 2)]) == near(0.2)
    assert np.mean(["a" in world for world in belief.sample(4000, seed=0)]) == near(0.4, abs=0.03)


def test_the_floor_is_in_the_probabilities_but_never_drawn():
    belief = belief_of([tank("a")], [on(2)], floor=on(7)[None] * 0.25)
    assert belief["a"].top(9) == [(0, 2, near(0.8)), (0, 7, near(0.2))]
    assert {world["a"] for world in belief.sample(100, seed=0)} == {(0, 2)}


@pytest.mark.parametrize(
    ("weights", "more", "message"),
    [
        ([on(2) - 0.01], {}, "negative"),
        ([-on(2)], {}, "negative"),
        ([on(2) + np.inf], {}, "infinite"),
        ([on(2)], {"alive": [1.5]}, "alive"),
        ([on(2)], {"alive": [1, 1]}, "alive"),
        ([on(2)], {"strength": [np.nan]}, "strength"),
    ],
)
def test_impossible_numbers_are_refused(weights, more, message):
    with pytest.raises(FogcastError, match=message):
        belief_of([tank("a")], weights, **more)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_weights_may_be_on_any_scale(scale):
    assert belief_of([tank("a")], [on(2, 2, 2, 3) * scale])["a"].top(9) == [(0, 2, 0.75), (0, 3, 0.25)]


def test_with_no_weight_a_piece_is_wherever_it_could_stand_unseen():
    assert belief_of([tank("a")], [on()])["a"].flat.tolist() == near([0, 0, 0.2, 0.2, 0.2, 0, 0.2, 0.2])


def test_stacking_rules_out_worlds_and_leaves_the_others_as_likely_as_each_other():
    belief = belief_of([tank("a"), tank("b")], [on(2, 3), on(2, 4)], {"stacking": 1})
    shares = Counter(map(tuple, belief.draw(6000, seed=0).hexes.tolist()))
    assert shares == near({(2, 4): 2000, (3, 2): 2000, (3, 4): 2000}, abs=150)


def test_pieces_that_the_belief_crowds_onto_one_hex_stand_near_it():
    drawn = belief_of([tank("a"), tank("b"), tank("c")], [on(3)] * 3, {"stacking": 1}).draw(20, seed=0)
    assert np.sort(drawn.hexes).tolist() == [[2, 3, 4]] * 20


def test_a_passenger_aboard_neither_counts_for_stacking_nor_needs_ground_to_stand_on():
    enemies = [tank("lift", travel="air"), tank("rider", travel="foot", carriers=("lift",))]
    drawn = belief_of(enemies, [on(LAKE, 6)] * 2, {"stacking": 1}).draw(50, seed=0)
    assert set(map(tuple, drawn.hexes.tolist())) == {(LAKE, LAKE), (6, 6)}
    assert drawn.carrier.tolist() == [[UNKNOWN, 0]] * 50


def test_a_hidden_passenger_may_be_in_a_carrier_that_we_see():
    rules = {"sights": {"game": Sight(ranges={"vehicle": 1}, hides_passengers=True)}}
    enemies, known = [tank("a"), tank("rider", carriers=("a",))], {"seen": {"a": PieceState((0, 1))}}
    belief = belief_of(enemies, [on(1), on(1, 1, 1, 6)], rules, known)
    assert np.mean(belief.draw(4000, seed=0).carrier[:, 1] == 0) == near(0.75, abs=0.03)
    assert belief.targets(5) == [(0, 6, 0.25)]


def test_with_objectives_pieces_stray_together_and_each_keeps_its_own_chances():
    weights = np.random.default_rng(0).random((2, 32)) * (np.arange(32) > 8)
    belief = belief_of([tank("a"), tank("b")], weights, {"objectives": (Objective((0, 3)),)}, rows=4)
    hexes = belief.draw(20_000, seed=0).hexes
    for drawn, piece in zip(hexes.T, belief.values()):
        assert np.bincount(drawn, minlength=32) / 20_000 == near(piece.flat, abs=0.008)
    assert np.corrcoef(hexes.T // 8)[0, 1] > 0.1
    assert np.corrcoef(hexes.T % 8)[0, 1] > 0.1


@given(st.integers(0, 10**6), st.integers(1, 2))
def test_no_world_breaks_a_rule(seed, stacking):
    rng = np.random.default_rng(seed)
    enemies = [tank("a"), tank("b"), tank("c"), tank("rider", carriers=("a", "b"))]
    weights, alive = rng.random((4, 8)) * (rng.random((4, 8)) < 0.3), rng.choice([0.5, 1], 4)
    for world in belief_of(enemies, weights, {"stacking": stacking}, alive=alive).sample(30, seed):
        assert all(enemy.name in world for enemy, chance in zip(enemies, alive) if chance == 1)
        assert not {col for _, col in world.values()} & {0, 1, LAKE}
        if "rider" in world and world["rider"] in (world.get("a"), world.get("b")):
            del world["rider"]
        assert max(Counter(world.values()).values(), default=0) <= stacking


def test_a_contact_is_there_even_for_a_predictor_that_ignores_it():
    belief = belief_of([tank("a")], [on(6, 7)], known={"contacts": [Contact((0, 3))]})
    assert belief.chance_in([(0, 3)]) == 1
    assert belief.targets(1) == [(0, 3, 1)]
