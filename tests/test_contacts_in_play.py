"""Contacts, shots and immobile pieces after the enemy has moved, for the learnt model as for the rules."""

import numpy as np
import pytest

from fogcast import Tracker
from fogcast.board import Board, Sight
from fogcast.game import Objective, Piece, Scenario

pytestmark = pytest.mark.parametrize("model", ["rules", "belief"])
ROWS, COLS = 9, 21


def tracker(model, *enemies, turns=("red", "blue"), sight=2):
    board = Board(ROWS, COLS, *np.zeros((3, ROWS * COLS)), np.ones(ROWS * COLS))
    scout = Piece("scout", "red", "scout", (4, 0), ranges={"vehicle": 2})
    sights = {"game": Sight(ranges={"vehicle": sight})}
    return Tracker(
        Scenario("plain", board, (scout, *enemies), (Objective((8, 9)),), 20, turns, sights=sights), "red", model
    )


def blue(name, start, movement):
    return Piece(name, "blue", name, start, movement=movement)


def at(stage, **news):
    return {"stage": stage, "own": {"scout": {"hex": (4, 0)}}, **news}


@pytest.mark.parametrize("turns", [("red", "blue"), ("both",)])
@pytest.mark.parametrize("looked_first", [False, True])
@pytest.mark.parametrize("stage", [4, 5])
def test_a_contact_in_plain_view_is_the_piece_that_could_get_there(model, turns, looked_first, stage):
    game = tracker(model, blue("fast", (4, 12), 6), blue("slow", (4, 9), 1), blue("gun", (4, 3), 0), turns=turns)
    game.update(at(stage if looked_first else 1))
    belief = game.update(at(stage, contacts=[(4, 1)]))
    assert belief["fast"].grid[4, 1] > 0.999
    assert belief["gun"].grid[4, 3] > 0.999
    assert {world["gun"] for world in belief.sample(50, seed=1)} == {(4, 3)}


def test_a_contact_that_was_glimpsed_is_the_piece_that_could_get_there(model):
    game = tracker(model, blue("fast", (4, 10), 9), blue("slow", (4, 4), 1))
    game.update(at(2, contacts=[(4, 1)]))
    belief = game.update(at(3))
    assert belief["fast"].grid[:, :7].sum() > 0.99


def test_immobile_pieces_agree_with_a_list_of_all_worlds(model):
    """Of the 8 worlds, 4 have one piece on the contact's hex: `a` in 3 of them, and `b` in 1."""
    game = tracker(model, blue("a", ((4, 1), (0, 9)), 0), blue("b", ((4, 1), (8, 9), (8, 10), (8, 20)), 0))
    belief = game.update(at(9, contacts=[(4, 1)]))
    assert belief["a"].grid[4, 1] == pytest.approx(0.75, abs=1e-3)
    assert belief["b"].grid[8, [9, 10, 20]] == pytest.approx([0.25] * 3, abs=1e-3)


@pytest.mark.parametrize("stage", [6, 7])
def test_a_hidden_shooter_is_where_it_could_have_fired_from(model, stage):
    game = tracker(model, blue("tank", (4, 9), 3), sight=4)
    belief = game.update(at(stage, shots=[{"shooter": "tank", "target": "scout"}]))
    board = game.scenario.board
    in_range = board.distances_from(board.flat((4, 0))) <= 4
    assert belief["tank"].flat[in_range].sum() > 0.999
    assert all(in_range[board.flat(world["tank"])] for world in belief.sample(1000, seed=1))


def test_a_shot_at_a_piece_that_has_since_moved_does_not_carry_the_shooter_off(model):
    game = tracker(model, blue("tank", (4, 18), 1), turns=("both",))
    game.update({"stage": 1, "own": {"scout": {"hex": (4, 16)}}, "seen": {"tank": {"hex": (4, 18)}}})
    belief = game.update(at(1, shots=[{"shooter": "tank", "target": "scout"}]))
    assert belief["tank"].grid[:, 17:].sum() > 0.999


@pytest.mark.parametrize("stage", [4, 5])
def test_a_passenger_in_sight_gives_its_carrier_away(model, stage):
    squad = Piece("squad", "blue", "squad", (4, 6), travel="foot", movement=1, carriers=("truck",))
    game = tracker(model, blue("truck", (4, 6), 4), squad)
    belief = game.update(at(stage, seen={"squad": {"hex": (4, 2), "carrier": "truck"}}))
    assert belief["truck"].grid[4, 2] > 0.999
    assert {world["truck"] for world in belief.sample(50, seed=1)} == {(4, 2)}


@pytest.mark.parametrize("stage", [4, 5])
def test_a_contact_that_we_destroy_is_not_put_down_to_a_survivor(model, stage):
    game = tracker(model, blue("near", (4, 6), 3), blue("far", (4, 20), 1))
    game.update(at(stage, contacts=[(4, 2)]))
    for later in (stage, 7):
        assert game.update(at(later, destroyed=["near"]))["far"].grid[:, 17:].sum() > 0.999


@pytest.mark.parametrize("named_in", [4, 5])
def test_a_contact_that_is_then_named_is_not_put_down_to_another(model, named_in):
    game = tracker(model, blue("one", (4, 7), 3), blue("two", (4, 7), 3))
    game.update(at(4, contacts=[(4, 2)]))
    game.update(at(named_in, seen={"one": {"hex": (4, 1)}}))
    assert game.update(at(5, seen={"one": {"hex": (4, 1)}}))["two"].grid[:, 6:].sum() > 0.3
