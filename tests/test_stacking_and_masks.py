"""Beliefs keep to the stacking limit, and take hexes and seeds as bots hold them."""

import numpy as np
import pytest

from fogcast import FogcastError, Tracker
from fogcast.board import Board, Sight
from fogcast.game import Piece, Scenario

ROWS, COLS = 9, 21
ON_FOOT = {"travel": "foot", "seen_as": "infantry"}


def third_stage(model="rules", **rules):
    pieces = (
        Piece("scout", "red", "scout", (4, 0)),
        Piece("truck", "blue", "truck", (4, 8), movement=2),
        Piece("gun", "blue", "gun", (3, 8), movement=0, seen_as="infantry"),
        Piece("walker", "blue", "walker", (4, 9), movement=1, **ON_FOOT),
        Piece("rider", "blue", "rider", (4, 8), movement=1, carriers=("truck",), **ON_FOOT),
    )
    board = Board(ROWS, COLS, *np.zeros((3, ROWS * COLS)), np.ones(ROWS * COLS))
    sights = {"game": Sight(ranges={"vehicle": 20, "infantry": 1})}
    tracker = Tracker(Scenario("plain", board, pieces, sights=sights, **rules), model=model)
    return tracker.update({"stage": 3, "own": {"scout": {"hex": (4, 0)}}, "seen": {"truck": {"hex": (4, 8)}}})


@pytest.mark.parametrize("model", ["rules", "belief"])
def test_a_hidden_piece_is_on_no_full_hex_unless_it_rides_there(model):
    belief = third_stage(model, stacking=1)
    assert belief["walker"].chance_in([(4, 8), (3, 8)]) < 1e-4
    assert belief["rider"].grid[4, 8] > 0.5
    assert belief["gun"].grid[3, 8] > 0.999
    assert third_stage(model, stacking=2)["walker"].chance_in([(4, 8), (3, 8)]) > 0.02


@pytest.mark.parametrize("kind", [bool, np.uint8, float])
@pytest.mark.parametrize("form", [np.asarray, np.ravel, np.ndarray.tolist, lambda mask: mask.ravel().tolist()])
def test_a_mask_is_not_read_as_the_hexes_numbered_0_and_1(kind, form):
    mask = np.zeros((ROWS, COLS), kind)
    mask[4, 8] = 1
    assert third_stage(numbering="miaosuan")["truck"].chance_in(form(mask)) == 1


def test_a_seed_is_any_whole_number_from_0():
    belief = third_stage()
    assert belief.sample(3, seed=2.0) == belief.sample(3, seed=np.uint8(2)) == belief.sample(3, seed=2)
    for seed in (-1, 0.5, "two"):
        with pytest.raises(FogcastError, match="seed"):
            belief.sample(1, seed)
