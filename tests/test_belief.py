import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fogcast import Belief, FogcastError, Observation, PieceState
from fogcast.game import Piece
from support import corridor

BASE = corridor(length=6, reach=1)
RIDER = Piece(name="rider", side="blue", kind="foot", start=(0, 5), carriers=("b",))
SCENARIO = BASE.replace(pieces=(*BASE.pieces, RIDER, Piece(name="lone", side="blue", kind="tank", start=(0, 5))))
WEIGHTS = [[0, 0, 2, 5, 3, 0], [0, 0, 2, 3, 1, 4], [0, 0, 1, 1, 1, 1]]


def belief_of(weights=WEIGHTS, **known):
    return Belief(SCENARIO, "red", Observation(1, {"r": PieceState((0, 0))}, **known), np.array(weights))


def test_top_rank_and_region():
    piece = belief_of()["b"]
    assert [(row, col, round(chance, 6)) for row, col, chance in piece.top(9)] == [
        (0, 3, 0.5),
        (0, 4, 0.3),
        (0, 2, 0.2),
    ]
    assert piece.top(0) == []
    assert [piece.rank((0, col)) for col in range(6)] == [4, 5, 3, 1, 2, 6]
    assert [len(piece.region(share)) for share in (0, 0.5, 0.51, 0.8, 0.81, 1)] == [0, 1, 2, 2, 3, 3]
    assert [col for _, col, _ in belief_of()["lone"].top(2)] == [2, 3]


def test_chance_that_any_enemy_is_in_a_set():
    belief = belief_of()
    # At hex 3 the rider is only ever with its carrier; at hex 5 it is alone.
    assert belief.chance_in([(0, 3)]) == pytest.approx(1 - 0.5 * 0.75)
    assert belief.chance_in([(0, 5), (0, 5)]) == pytest.approx(1 - 0.6 * 0.75)
    assert belief.chance_in([]) == 0
    assert belief["b"].chance_in([(0, 2), (0, 3)]) == pytest.approx(0.7)
    with pytest.raises(FogcastError, match="off the"):
        belief.chance_in([(1, 0)])


@given(st.lists(st.integers(1, 9), min_size=12, max_size=12), st.sets(st.integers(2, 5)))
def test_worlds_agree_with_the_belief(numbers, cols):
    belief = belief_of(np.pad(np.reshape(numbers, (3, 4)), ((0, 0), (2, 0))))
    worlds = np.array([[col for _, col in world.values()] for world in belief.sample(4000, seed=0)])
    for index, piece in enumerate(belief.values()):
        np.testing.assert_allclose(np.bincount(worlds[:, index], minlength=6) / 4000, piece.flat, atol=0.035)
    assert np.mean(worlds[:, 0] == worlds[:, 1]) == pytest.approx(
        np.minimum(belief["b"].flat, belief["rider"].flat).sum(), abs=0.035
    )
    assert np.isin(worlds, list(cols)).any(axis=1).mean() == pytest.approx(
        belief.chance_in((0, col) for col in cols), abs=0.035
    )


def test_worlds_keep_a_passenger_aboard_and_nobody_in_sight():
    worlds = belief_of([[9, 9, 1, 2, 3, 0]] * 3, destroyed=["lone"]).sample(200, seed=1)
    assert all(set(world) == {"b", "rider"} and world["b"] == world["rider"] and world["b"][1] > 1 for world in worlds)
    assert belief_of().sample(5, seed=2) == belief_of().sample(5, seed=2) != belief_of().sample(5, seed=3)


def test_no_weight_at_all_means_anywhere_unseen_and_nan_is_refused():
    np.testing.assert_allclose(belief_of(np.zeros((3, 6)))["b"].flat, [0, 0, 0.25, 0.25, 0.25, 0.25], atol=1e-6)
    with pytest.raises(FogcastError, match="NaN"):
        belief_of(np.full((3, 6), np.nan))


def test_it_draws_itself_in_a_notebook():
    assert belief_of()._repr_png_().startswith(b"\x89PNG")
    assert "b: (0, 3) 50%" in repr(belief_of())
