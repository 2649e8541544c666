"""The quick ways of working out moves, against slow and plain ones."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import floyd_warshall

from fogcast.belief import spreading
from fogcast.belief.piece import likeliest
from fogcast.belief.spreading import Block, MoveTable
from fogcast.board.movement import Movement
from fogcast.board.reach import BLOCK, Reach
from support import board_of

HEXES, CELLS = 2 * BLOCK + 7, 30
SEEDS = st.integers(0, 10**6)


def random_table(rng):
    """A table, and the same as a dense array [cells, hexes]."""
    dense = (rng.random((CELLS, HEXES)) * (rng.random((CELLS, HEXES)) < 0.2)).astype(np.float32)

    def block(number):
        part = dense[:, number * BLOCK : (number + 1) * BLOCK].T
        origins, cells = part.nonzero()
        return Block(origins.searchsorted(range(len(part) + 1)).tolist(), cells.astype(np.int32), part[origins, cells])

    return MoveTable(HEXES, CELLS, block), dense


@pytest.mark.parametrize("cached_moves", [0, 10**6])
def test_spreading_does_not_depend_on_what_was_spread_before(cached_moves, monkeypatch):
    monkeypatch.setattr(spreading, "CACHED_MOVES", cached_moves)
    rng = np.random.default_rng(0)
    table, dense = random_table(rng)
    for share in (1, 0.05, 0.5, 0.9, 0.5):
        origins = np.flatnonzero(rng.random(HEXES) < share)
        for some in (origins, origins[1:], origins[::3], origins):
            weights = rng.random(len(some)).astype(np.float32)
            np.testing.assert_allclose(table.spreader(some)(weights), dense[:, some] @ weights, rtol=1e-5)


def random_movement(rng):
    cost = rng.choice([1, 1, 2, 3, 7, np.inf], 8 * 9).astype(np.float32)
    return Movement(replace(board_of(["." * 9] * 8), cost=cost), "vehicle")


@given(SEEDS, st.sampled_from([0.5, 2, 3, 4.5]))
def test_in_real_time_a_first_step_may_be_all_but_over(seed, points):
    movement = random_movement(np.random.default_rng(seed))
    costs, reach = floyd_warshall(movement.graph), Reach(movement, points, real_time=True)
    for origin, neighbours in enumerate(movement.board.neighbours):
        after_first = costs[[origin, *neighbours[np.isfinite(movement.steps[origin])]]].min(axis=0)
        hexes = np.flatnonzero((costs[origin] <= points) | (after_first < points))
        cost, after_first = costs[origin, hexes], after_first[hexes]
        in_time = np.where(cost <= points, 1, (points - after_first) / np.maximum(cost - after_first, 1e-9))
        moves = reach.of(origin)
        assert moves.hexes.tolist() == hexes.tolist()
        np.testing.assert_allclose(moves.cost, cost)
        np.testing.assert_allclose(moves.in_time, in_time, atol=1e-3)


def test_a_barred_hex_cuts_a_corridor_only_while_it_is_barred():
    reach, start = Reach(Movement(board_of(["." * 8]), "vehicle"), 4), np.array([1])
    for barred, reached in ((3, [0, 1, 2]), (0, [1, 2, 3, 4, 5]), (3, [0, 1, 2])):
        assert np.flatnonzero(reach.from_any(start, np.arange(8) == barred)).tolist() == reached
    assert np.flatnonzero(reach.from_any(start)).tolist() == [0, 1, 2, 3, 4, 5]


@given(SEEDS, st.integers(1, 700), st.sampled_from([1, 5, 40]))
def test_the_likeliest_hexes_are_those_of_a_full_sort(seed, count, sharpness):
    chances = (np.random.default_rng(seed).integers(0, 30, 600) / 30) ** sharpness  # with many ties, and zeros
    chances = (chances / chances.sum()).astype(np.float32)
    ranked = sorted(np.flatnonzero(chances).tolist(), key=lambda hex: (-chances[hex], hex))
    assert likeliest(chances, count).tolist() == ranked[:count]
