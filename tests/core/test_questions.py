"""Each question that a belief answers, on cases worked out by hand and against sums over every hex."""

import tracemalloc
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fogcast.belief import Belief
from fogcast.board import LAYOUTS, Board, Sight
from fogcast.errors import FogcastError
from fogcast.game import Contact, Observation, Piece, PieceState, Scenario, Weapon

TERRAIN = {".": (0, 1.0), "w": (1, 2.0), "~": (4, np.inf)}  # symbol -> code, cost
# It hits half the time at any range up to 1, and then takes 1 or 2 strength, equally often.
GUN = Weapon("vehicle", "vehicle", range=1, hit=0.5, losses=(1, 1), per_hex=0, in_cover=0)
near = pytest.approx


def scenario_of(rows, enemies="ab", sight=2, layout="odd-r", conceals=False, movement=3, **rules):
    codes, costs = zip(*(TERRAIN[symbol] for row in rows for symbol in row))
    flat = np.zeros(len(codes))
    board = Board(len(rows), len(rows[0]), codes, flat, flat, costs, layout=layout)
    theirs = [Piece(enemy, "blue", "tank") if isinstance(enemy, str) else enemy for enemy in enemies]
    pieces = (Piece("7", "red", "tank", movement=movement), *theirs)
    sights = {"game": Sight(ranges={"vehicle": sight}, concealment_halves=conceals)}
    return Scenario("case", board, pieces, sights=sights, **{"weapons": (GUN,)} | rules)


def belief_of(scenario, *places, ours=None, known=None, **more):
    """`places` are each enemy's {flat hex: weight}."""
    weights = np.zeros((len(places), scenario.board.size))
    for row, place in zip(weights, places):
        row[list(place)] = list(place.values())
    observation = Observation(1, {"7": ours or PieceState((0, 0))}, **known or {})
    return Belief(scenario, "red", observation, weights, **more)


CORRIDOR = scenario_of(["." * 10])
TWO = {4: 0.25, 8: 0.75}, {6: 0.5, 9: 0.5}


def test_exposure():
    # a sees hexes 2-6 a quarter of the time and 6-9 otherwise; b sees 4-8 or 7-9.
    expected = [0, 0, 0.25, 0.25, 0.625, 0.625, 1, 1, 1, 1 - 0.25 * 0.5]
    belief = belief_of(CORRIDOR, *TWO)
    assert belief.exposure("7").tolist() == [near(expected)]
    assert belief.exposure(np.int64(7), [4, 2]).tolist() == near([0.625, 0.25])
    assert belief_of(CORRIDOR, *TWO, alive=[0.4, 1]).exposure("7")[0, 4] == near(1 - 0.9 * 0.5)
    assert belief_of(CORRIDOR, *TWO, known={"destroyed": ["a", "b"]}).exposure("7").max() == 0


def test_exposure_counts_enemies_in_sight_unless_asked_not_to():
    belief = belief_of(CORRIDOR, *TWO, known={"seen": {"a": PieceState((0, 2))}})
    assert belief.exposure("7")[0, 4] == 1
    assert belief.exposure("7", hidden_only=True)[0, 4] == near(0.5)


def test_a_passenger_is_no_second_pair_of_eyes():
    scenario = scenario_of(["." * 10], ["a", Piece("rider", "blue", "foot", carriers=("a",))])
    belief = belief_of(scenario, TWO[0], TWO[0])
    assert belief.exposure("7")[0, 3] == near(0.25)
    assert belief.exposure("7", independent=True)[0, 3] == near(1 - 0.75**2)
    assert belief.danger("7")[0, 3] == near(0.25 * 0.5 * 1.5)
    assert belief.targets(1) == [(0, 8, near(0.75))]


def test_a_concealed_piece_is_seen_only_from_near_where_it_stands():
    scenario = scenario_of(["." * 10], "a", sight=4, conceals=True)
    belief = belief_of(scenario, {4: 0.25, 6: 0.75}, ours=PieceState((0, 2), concealed=True))
    assert belief.exposure("7")[0, 1:4].tolist() == near([0.25, 0.25, 1])
    assert belief.exposure("7", [2]).tolist() == near([0.25])


def test_danger():
    # At hex 5, a is in range a quarter of the time and b half; a shot takes 0.75 on average. Both may hit for 2, with
    # a chance of 1/16 * 1/8, and the piece has only 3 to lose.
    belief = belief_of(CORRIDOR, *TWO)
    assert belief.danger("7")[0, [2, 3, 5]].tolist() == near([0, 0.25 * 0.75, 0.75 * 0.75 - 1 / 128], abs=1e-6)
    weak = belief_of(CORRIDOR, *TWO, ours=PieceState((0, 0), strength=1))
    assert weak.danger("7", [5]).tolist() == near([1 - (1 - 0.125) * (1 - 0.25)])
    assert belief_of(scenario_of(["." * 10], weapons=()), *TWO).danger("7").max() == 0


def test_targets():
    belief = belief_of(CORRIDOR, *TWO)
    assert belief.targets(9) == [(0, 8, 0.75), (0, 6, 0.5), (0, 9, 0.5), (0, 4, 0.25)]
    assert belief.targets(3, radius=1) == [(0, 7, near(0.875)), (0, 8, near(0.875)), (0, 9, near(0.875))]
    assert belief.targets(1, radius=10**9) == [(0, 0, 1)]
    assert belief_of(CORRIDOR, *TWO, known={"seen": {"a": PieceState((0, 2))}}).targets(1) == [(0, 6, 0.5)]


def test_scouting():
    # From hex 2 it would see as far as hex 4, and from 3 as far as 5; hex 4, which would show b, is out of reach.
    belief = belief_of(CORRIDOR, {4: 0.25, 5: 0.5, 8: 0.25}, {6: 0.5, 9: 0.5}, alive=[0.8, 1])
    assert belief.scouting("7", 9) == [(0, 3, near(0.6)), (0, 2, near(0.2)), (0, 0, 0), (0, 1, 0)]
    tired = belief_of(CORRIDOR, *TWO, ours=PieceState((0, 0), points=2))
    assert tired.scouting("7", 1) == [(0, 2, 0.25)]


def test_only_a_better_look_finds_a_piece_on_a_hex_that_is_watched_already():
    scenario = scenario_of(["." * 10], "a", sight=4, conceals=True)
    found = {col: enemies for _, col, enemies in belief_of(scenario, {4: 0.5, 5: 0.5}).scouting("7", 9)}
    assert found == near({0: 0, 1: 0.45, 2: 0.5 + 0.45, 3: 1})


#  S . . . G     The enemy may be on E, from where it sees the two hexes above it. Woods cost 2.
#   w ~ E ~ .
#  . ~ ~ ~ .
#   . . . . .
def test_route():
    scenario = scenario_of([".....", "w~.~.", ".~~~.", "....."], "a", sight=1, movement=6)
    detour = [(0, 0), (1, 0), (2, 0), (3, 0), (3, 1), (3, 2), (3, 3), (2, 4), (1, 4), (0, 4)]
    belief = belief_of(scenario, {7: 1}, alive=[0.75])
    assert belief.route("7", (0, 4), caution=0) == ([(0, col) for col in range(5)], 4, near(0.75))
    assert belief.route("7", (0, 4)) == (detour, 10, 0)  # 10 against 4 + 2 * 0.75 * 6
    assert belief_of(scenario, {7: 1}, alive=[0.25]).route("7", (0, 4)).cost == 4  # 10 against 4 + 2 * 0.25 * 6
    assert belief.route("7", (0, 0)) == ([(0, 0)], 0, 0)
    blocked = belief_of(scenario, {7: 1}, known={"seen": {"a": PieceState((0, 1))}})
    assert blocked.route("7", (0, 4), caution=0).path == detour
    with pytest.raises(FogcastError, match="no path"):
        belief.route("7", (1, 1))


def test_no_route_takes_a_step_that_the_piece_can_never_pay_for():
    with pytest.raises(FogcastError, match="no path"):
        belief_of(scenario_of([".w...."], "a", movement=1), {5: 1}).route("7", (0, 2))


def test_a_contact_is_one_enemy_for_sure_and_its_twin_is_elsewhere():
    either = SimpleNamespace(
        hexes=np.array([2]),
        shares=np.array([[0.25], [0.75]]),
        draw=lambda count, rng: (rng.random((count, 1)) < 0.75).astype(int),
    )
    known = {"contacts": [Contact((0, 2))]}
    belief = belief_of(CORRIDOR, {2: 0.25, 8: 0.75}, {2: 0.75, 9: 0.25}, known=known, claims=either)
    assert belief.chance_in([(0, 2)]) == 1
    assert belief.chance_in([(0, 8), (0, 9)]) == near(1)
    assert belief.exposure("7")[0].tolist() == near([1, 1, 1, 1, 1, 0, 0.75, 1, 1, 1])
    assert belief.danger("7", [3]).tolist() == near([0.75])
    assert belief.targets(3) == [(0, 2, 1), (0, 8, near(0.75)), (0, 9, near(0.25))]
    worlds = {tuple(world.values()) for world in belief.sample(100, seed=0)}
    assert worlds == {((0, 2), (0, 9)), ((0, 8), (0, 2))}


def test_a_contact_that_no_piece_can_be_sees_and_fires_all_the_same():
    nobody = SimpleNamespace(
        hexes=np.array([1]), shares=np.zeros((2, 1)), draw=lambda count, _: np.full((count, 1), -1)
    )
    belief = belief_of(CORRIDOR, *TWO, known={"contacts": [Contact((0, 1))]}, claims=nobody)
    assert belief.exposure("7", [0]).tolist() == [1]
    assert belief.danger("7", [0]).tolist() == near([0.75])
    assert belief.chance_in([(0, 4)]) == near(0.25)


@pytest.mark.parametrize(
    ("ask", "field"),
    [
        (lambda belief: belief.exposure("a"), "piece"),
        (lambda belief: belief.danger(None), "piece"),
        (lambda belief: belief.exposure("7", [10]), "hexes"),
        (lambda belief: belief.exposure("7", [(0, 1)]), "hexes"),
        (lambda belief: belief.targets(-1), "count"),
        (lambda belief: belief.targets(1, 0.5), "radius"),
        (lambda belief: belief.route("7", (1, 0)), "to"),
        (lambda belief: belief.route("7", (0, 1), float("nan")), "caution"),
        (lambda belief: belief.route("7", (0, 1), "1"), "caution"),
        (lambda belief: belief.chance_in(None), "hexes"),
    ],
)
def test_a_bad_question_names_its_field(ask, field):
    with pytest.raises(FogcastError) as raised:
        ask(belief_of(CORRIDOR, *TWO))
    assert raised.value.field == field


def random_belief(seed, layout, rows=7, cols=8):
    rng = np.random.default_rng(seed)
    terrain = rng.choice(list("...w"), (rows, cols))
    scenario = scenario_of(list(map("".join, terrain)), sight=3, layout=layout, weapons=None)
    weights = rng.random((2, rows * cols)) ** 8
    return Belief(scenario, "red", Observation(1, {"7": PieceState((0, 0))}), weights, forecast=True)


@given(st.integers(0, 10**6), st.sampled_from(LAYOUTS), st.integers(0, 9))
def test_answers_equal_sums_over_every_hex(seed, layout, radius):
    belief = random_belief(seed, layout)
    scenario, board, chances = belief.scenario, belief.scenario.board, belief.probabilities
    hexes = np.arange(board.size)
    sees = np.array([scenario.watched_by(scenario.pieces[1], hex, "game")[0] > 0 for hex in range(board.size)])
    exposure = 1 - (1 - chances @ sees).prod(axis=0)
    assert belief.exposure("7").ravel() == near(exposure, abs=1e-5)
    assert belief.exposure("7", hexes[::3]) == near(exposure[::3], abs=1e-5)
    assert belief.danger("7", hexes[::3]) == near(belief.danger("7").ravel()[::3], abs=1e-5)
    for row, col, enemies in belief.scouting("7", 99):
        assert enemies == near(chances.sum(axis=0) @ sees[board.flat((row, col))], abs=1e-5)
    within = 1 - (1 - chances @ (board.distances_from(hexes) <= radius)).prod(axis=0)
    for row, col, chance in belief.targets(board.size, radius):
        assert chance == near(within[board.flat((row, col))], abs=1e-5)
    direct, careful = (belief.route("7", (6, 7), caution) for caution in (0, 5))
    assert direct.cost == scenario.movement("vehicle").costs_from(0)[-1] <= careful.cost
    assert careful.seen <= direct.seen + 1e-5
    path = [board.flat(place) for place in careful.path]
    assert all(board.distance(*step) == 1 for step in pairwise(path))
    assert careful.cost == board.cost[path[1:]].sum()
    assert careful.seen == near(1 - (1 - chances @ sees[:, path[1:]].any(axis=1)).prod(), abs=1e-5)


def test_a_wide_belief_on_a_large_map_is_thinned_with_little_error_or_memory():
    scenario = scenario_of(["." * 150] * 150, "a", sight=4)
    weights = np.exp(-scenario.board.distances_from([75 * 150 + 75]) / 3)
    belief = Belief(scenario, "red", Observation(1, {"7": PieceState((0, 0))}), weights)
    tracemalloc.start()
    exposure = belief.exposure("7").ravel()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < scenario.board.size**2 / 8  # less than one bit for each pair of hexes
    hexes = 75 * 150 + np.arange(60, 80)
    assert exposure[hexes] == near(belief.exposure("7", hexes), abs=0.002)
