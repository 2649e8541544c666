"""Nothing that a side cannot know may change its observations or its beliefs.

Each property is also run against a door with a leak planted in it, and must fail there.
"""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fogcast
from fogcast.game import DESTROYED, SIDES, observe, other
from fogcast.game.game import CARRIER, CONCEALED, STRENGTH
from support import final_state


def hidden_cells(scenario, game, side):
    """[frames, pieces] bool"""
    hidden = np.zeros(game.hexes.shape, bool)
    hidden[:, scenario.rosters[other(side)].columns] = ~observe(scenario, game, side).seen
    return hidden & (game.hexes != DESTROYED)


def move_unseen(scenario, game, side, rng):
    hidden = hidden_cells(scenario, game, side)
    moved = replace(game, hexes=np.where(hidden, rng.integers(scenario.board.size, size=hidden.shape), game.hexes))
    return replace(game, hexes=np.where(hidden_cells(scenario, moved, side), moved.hexes, game.hexes))


def change_hidden_attributes(scenario, game, side, rng):
    attributes, hidden = game.attributes.copy(), hidden_cells(scenario, game, side)
    attributes[hidden, :CARRIER] = rng.integers(2, size=(hidden.sum(), CARRIER))
    attributes[hidden, CARRIER] = -1
    attributes[..., CONCEALED] = np.maximum(attributes[..., CONCEALED], game.attributes[..., CONCEALED])
    return replace(game, attributes=attributes)


def change_result(scenario, game, side, rng):
    return replace(game, winner="red" if game.winner != "red" else "blue")


def add_hidden_moves(scenario, game, side, rng):
    frames = np.sort(np.concatenate([np.arange(len(game)), rng.integers(len(game), size=30)]))
    arrays = {name: getattr(game, name)[frames] for name in ("stage", "scored", "hexes", "attributes", "holders")}
    shots = np.column_stack([np.searchsorted(frames, game.shots[:, 0]), game.shots[:, 1:]])
    return move_unseen(scenario, replace(game, shots=shots, **arrays), side, rng)


def change_future(scenario, game, side, rng):
    future = game.stage > HORIZON
    hexes = np.where(future[:, None], rng.integers(-1, scenario.board.size, size=game.hexes.shape), game.hexes)
    return replace(game, hexes=hexes, shots=game.shots[~future[game.shots[:, 0]]])


HORIZON = 6  # observations are compared up to this stage
CHANGES = [move_unseen, change_hidden_attributes, change_result, add_hidden_moves, change_future]


def door(scenario, game, side):
    return [each for each in observe(scenario, game, side).observations if each.stage <= HORIZON]


def check(change, door, scenario, seed, side):
    game = next(fogcast.simulate(scenario, 1, seed))
    changed = change(scenario, game, side, np.random.default_rng(seed))
    assert door(scenario, game, side) == door(scenario, changed, side)
    return game, changed


@pytest.mark.parametrize("change", CHANGES)
@given(seed=st.integers(0, 10**6), side=st.sampled_from(SIDES))
def test_observations_and_beliefs_do_not_change(change, small, small_run, seed, side):
    games = check(change, door, small, seed, side)
    predictor = fogcast.load_model(small_run, small).predictor
    first, second = (predictor.belief(final_state(predictor, side, door(small, game, side))) for game in games)
    np.testing.assert_array_equal(first.probabilities, second.probabilities)


@pytest.mark.parametrize("change", CHANGES[:4])
def test_nor_in_real_games(change, aagws):
    for game in map(aagws.game, aagws.ids("val")[:4]):
        changed = change(aagws.scenario, game, "red", np.random.default_rng(0))
        assert observe(aagws.scenario, game, "red").observations == observe(aagws.scenario, changed, "red").observations


def _with_tick(secret):
    return lambda scenario, game, side: [replace(each, tick=secret(game)) for each in door(scenario, game, side)]


def _one_a_frame(scenario, game, side):
    view = observe(scenario, game, side)
    return [view.observations[index] for index in view.at_frame[game.stage <= HORIZON]]


PLANTED = {
    move_unseen: _with_tick(lambda game: int(game.hexes[0].sum())),
    change_hidden_attributes: _with_tick(lambda game: int(game.attributes[0, :, STRENGTH].sum())),
    change_result: _with_tick(lambda game: int(game.winner == "red")),
    add_hidden_moves: _one_a_frame,
    change_future: _with_tick(lambda game: int(game.hexes[-1].sum())),
}


@pytest.mark.parametrize("change", CHANGES)
def test_each_property_catches_a_planted_leak(change, small):
    with pytest.raises(AssertionError):
        check(change, PLANTED[change], small, 3, "red")
