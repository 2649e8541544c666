"""A shooter that moves on, contacts that share a hex, and steps that search only empty ground."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fogcast.belief.rules import Rules
from fogcast.board import Sight
from fogcast.game import Contact, Observation, Piece, PieceState, Scenario, Shot
from support import board_of, final_state

# From column 10 the scout sees 8 to 12, and the sniper can hit it from 4 to 16.
SNIPER = Piece("sniper", "blue", "sniper", (0, 16), movement=4, ranges={"vehicle": 6})
FIRED = {"shots": [Shot("sniper", "scout")]}
TRUCK = Piece("truck", "blue", "truck", ((0, 2), (0, 7), (0, 8), (0, 9)), movement=2)
SQUAD = replace(TRUCK, name="squad", kind="squad", travel="foot", movement=1, carriers=("truck",))
TANKS = [Piece(f"tank{number}", "blue", "tank", ((0, 2), (0, 12 + number))) for number in range(3)]


def row_of(*enemies, hides_passengers=False, **changes):
    sight = Sight(ranges={"vehicle": 2}, concealment_halves=False, hides_passengers=hides_passengers)
    scout = Piece("scout", "red", "scout", (0, 0))
    return Scenario("row", board_of(["." * 30]), (scout, *enemies), sights={"game": sight}, **changes)


def at(stage, col, **more):
    return Observation(stage, {"scout": PieceState((0, col))}, **more)


def after(scenario, *observations):
    rules = Rules(scenario)
    return rules.belief(final_state(rules, "red", observations))


def test_with_no_clock_a_shooter_may_have_gone_on_by_the_next_look():
    scenario, looks = row_of(SNIPER, turns=("both",)), [at(1, 10), at(1, 10, **FIRED), at(1, 9, **FIRED)]
    assert after(scenario, *looks[:2])["sniper"].flat[13:17].sum() > 0.99
    later = after(scenario, *looks)["sniper"].flat
    assert later[17:21].min() > 0.01
    assert later[21:].sum() < 1e-3  # past its four steps from the start


def test_in_real_time_it_gets_further_as_ticks_pass():
    scenario = row_of(SNIPER, turns=("both",), ticks_per_stage=40)
    looks = [at(1, 10, tick=0), at(1, 10, tick=4, **FIRED)]

    def chances(tick):
        return after(scenario, *looks, at(1, 10, tick=tick, **FIRED))["sniper"].flat

    assert chances(4)[13:17].sum() > 0.99
    assert chances(6)[17] > 0.005 and chances(6)[18:].sum() < 1e-3  # a step takes 10 ticks, and one may be under way
    assert chances(36)[17:21].min() > 0.01


def test_a_shooter_that_cannot_move_in_this_stage_stays_confined():
    sniper = replace(SNIPER, start=((0, 16), (0, 17)))
    assert after(row_of(sniper), at(1, 10, **FIRED), at(1, 9, **FIRED))["sniper"].flat[16] > 0.99


@pytest.mark.parametrize("turns", [("red", "blue"), ("both",)])
@pytest.mark.parametrize("count", [1, 300])
def test_two_contacts_on_a_hex_for_one_are_a_carrier_and_its_passenger(turns, count):
    scenario = row_of(*TANKS, TRUCK, SQUAD, stacking=1, turns=turns)
    belief = after(scenario, at(1, 0, contacts=[Contact((0, 2))] * 2))
    for world in belief.sample(count, seed=0):
        assert {name for name, place in world.items() if place == (0, 2)} == {"truck", "squad"}
    if len(turns) == 2:  # in the middle of a move, tanks may be passing each other
        assert belief["squad"].flat[2] > 0.99 and belief["truck"].flat[2] > 0.99


def test_a_contact_on_the_hex_of_a_carrier_in_sight_is_its_passenger():
    look = at(1, 0, seen={"truck": PieceState((0, 2))}, contacts=[Contact((0, 2))])
    assert after(row_of(*TANKS, TRUCK, SQUAD, stacking=1), look)["squad"].flat[2] > 0.99


@given(st.lists(st.integers(0, 29), min_size=2, max_size=8), st.booleans())
def test_a_belief_does_not_depend_on_which_were_asked_for_before(columns, hides_passengers):
    scenario = row_of(TRUCK, SQUAD, SNIPER, hides_passengers=hides_passengers)
    rules = Rules(scenario)
    states = [final_state(rules, "red", [at(1, 0), at(3, 0)])]
    for column in columns:
        states.append(rules.update(states[-1], at(3, column)))
    for state in states + states[::-1]:
        np.testing.assert_array_equal(rules.belief(state).probabilities, Rules(scenario).belief(state).probabilities)
