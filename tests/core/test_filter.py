"""What the filter makes of contacts, passengers, shots and damage, on boards small enough to list every world."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fogcast.belief import contacts
from fogcast.belief.contacts import Claims
from fogcast.belief.rules import Rules
from fogcast.board import Sight
from fogcast.game import Contact, Hit, Observation, Piece, PieceState, Scenario, Shot, Weapon
from support import board_of, final_state

SCOUT = Piece("scout", "red", "scout", (0, 0))


def row_of(length, *enemies, reach=2, hides_passengers=False, **changes):
    sight = Sight(ranges={"vehicle": reach}, concealment_halves=False, hides_passengers=hides_passengers)
    return Scenario("row", board_of(["." * length]), (SCOUT, *enemies), sights={"game": sight}, **changes)


def at(stage, col, seen=None, **more):
    states = {
        name: each if isinstance(each, PieceState) else PieceState((0, each)) for name, each in (seen or {}).items()
    }
    return Observation(stage, {"scout": PieceState((0, col))}, states, **more)


def after(scenario, *observations):
    rules = Rules(scenario)
    return rules.belief(final_state(rules, "red", observations))


@given(st.data())
def test_contacts_agree_with_a_list_of_all_worlds(data):
    kinds = ["tank", "tank", "truck"]
    zones = [sorted(data.draw(st.sets(st.integers(1, 7), min_size=2, max_size=5))) for _ in kinds]
    pieces = [Piece(f"p{n}", "blue", kinds[n], tuple((0, col) for col in zone)) for n, zone in enumerate(zones)]
    truth, named = [data.draw(st.sampled_from(zone)) for zone in zones], data.draw(st.booleans())

    def shown(world):
        return sorted((col, kind if named else None) for col, kind in zip(world, kinds) if col <= 3)

    worlds = [world for world in itertools.product(*zones) if shown(world) == shown(truth)]
    reported = [Contact((0, col), kind) for col, kind in shown(truth)]
    belief = after(row_of(8, *pieces, reach=3), at(1, 0, contacts=reported))
    for number, piece in enumerate(pieces):
        expected = np.bincount([world[number] for world in worlds], minlength=8) / len(worlds)
        np.testing.assert_allclose(belief[piece.name].flat, expected, atol=1e-3)
    assert all(belief.chance_in([contact.hex]) == pytest.approx(1) for contact in reported)
    assert {tuple(world[piece.name][1] for piece in pieces) for world in belief.sample(40, 1)} <= set(worlds)


def test_a_contact_that_still_stands_is_not_news_again():
    near = Piece("near", "blue", "gun", ((0, 2), (0, 5)), movement=0)
    far = Piece("far", "blue", "gun", ((0, 2), (0, 5), (0, 6), (0, 7)), movement=0)
    looks = [at(stage, 0, contacts=[Contact((0, 2))]) for stage in range(1, 8)]
    for count in (1, 7):  # 3 worlds against 1
        assert after(row_of(8, near, far), *looks[:count])["near"].flat[2] == pytest.approx(3 / 4, abs=2e-3)


def test_a_contact_that_has_gone_from_sight_is_still_nearby():
    lorry = Piece("lorry", "blue", "lorry", movement=2)
    belief = after(row_of(40, lorry), at(1, 0), at(2, 0, contacts=[Contact((0, 2))]), at(2, 0), at(3, 0))
    assert belief["lorry"].flat[3:5].sum() > 0.99


def test_many_contacts_are_shared_out_nearly_as_the_exact_sums_do(monkeypatch):
    rng = np.random.default_rng(0)
    arguments = np.arange(6), rng.random((12, 6)) ** 4, rng.random(12)
    exact = Claims(*arguments).shares
    monkeypatch.setattr(contacts, "EXACT_UP_TO", 5)
    approximate = Claims(*arguments)
    np.testing.assert_allclose(approximate.shares, exact, atol=0.05)
    assert all(len(set(world)) == 6 and min(world) >= 0 for world in approximate.draw(20, rng).tolist())


TRUCK = Piece("truck", "blue", "truck", (0, 3), movement=2)
SQUAD = Piece("squad", "blue", "squad", (0, 3), travel="foot", movement=1, carriers=("truck",))


def test_a_passenger_stays_with_a_carrier_that_we_see_has_not_unloaded():
    looks = [at(stage, 0, {"truck": 3}) for stage in range(1, 16)]
    assert after(row_of(12, TRUCK, SQUAD, reach=5, hides_passengers=True), *looks)["squad"].flat[3] > 0.999


@pytest.mark.parametrize("stage", [1, 2, 3])
def test_and_dies_with_it(stage):
    looks = [at(each, 0, {"truck": 3}) for each in range(1, stage + 1)]
    scenario = row_of(12, TRUCK, SQUAD, reach=5, hides_passengers=True)
    for later in (stage, stage + 2):
        assert "squad" not in after(
            scenario, *looks, at(stage, 0, destroyed=["truck"]), at(later, 0, destroyed=["truck"])
        )


def test_where_we_cannot_know_alive_agrees_with_a_list_of_all_worlds():
    """Before the loss, each of the squad's worlds is aboard the truck, or on foot on some hex."""
    scenario = row_of(12, replace(TRUCK, start=(0, 8), movement=0), replace(SQUAD, start=(0, 8)), hides_passengers=True)
    rules = Rules(scenario)
    before = final_state(rules, "red", [at(1, 0), at(3, 0)]).stage.start
    aboard = before.aboard(1)
    on_foot = (1 - aboard) * before.alone[1]
    assert 0.5 < aboard < 0.95
    lost = [at(1, 0), at(3, 0, destroyed=["truck"])]
    assert after(scenario, *lost)["squad"].alive == pytest.approx(1 - aboard, abs=1e-5)
    searched = after(scenario, *lost, at(3, 6, destroyed=["truck"]))["squad"]  # sees hexes 4 to 8
    assert searched.alive == pytest.approx(on_foot[9] / (on_foot[9] + aboard), abs=1e-5)
    assert searched.top(1)[0][:2] == (0, 9)


def test_a_reinforcement_is_not_in_play_until_it_arrives():
    scenario = row_of(12, Piece("reserve", "blue", "tank", ((0, 1), (0, 9)), movement=1, arrives=5))
    waiting = after(scenario, at(1, 0), at(4, 0))["reserve"]
    assert waiting.alive == 0 and waiting.flat[1] == pytest.approx(0.5, abs=1e-3)
    arrived = after(scenario, at(1, 0), at(4, 0), at(5, 0))["reserve"]
    assert arrived.alive == 1 and arrived.flat[9] > 0.999


SNIPER = Piece("sniper", "blue", "sniper", ranges={"vehicle": 6})


@pytest.mark.parametrize("stage", [1, 2])
def test_a_shot_confines_a_hidden_shooter(stage):
    fired = at(stage, 10, shots=[Shot("sniper", "scout")])
    assert after(row_of(30, SNIPER), fired)["sniper"].flat[[4, 5, 6, 7, 13, 14, 15, 16]].sum() > 0.99
    short = row_of(30, SNIPER, weapons=(Weapon("sniper", "scout", range=3, hit=0.5),))
    assert after(short, fired)["sniper"].flat[[7, 13]].sum() > 0.99


def test_damage_adds_up_while_a_piece_is_hidden():
    scenario, hit = row_of(12, replace(TRUCK, start=(0, 8))), Hit("scout", "truck", 1)
    twice = [at(1, 0, hits=[hit]), at(1, 0, hits=[hit]), at(3, 0, hits=[hit])]
    assert after(scenario, *twice)["truck"].strength == 1
    assert "truck" not in after(scenario, *twice, at(3, 0, hits=[hit, hit]))


def test_a_piece_that_has_stayed_put_tends_to_stay():
    def still_there(stages_watched):
        scenario = row_of(30, replace(TRUCK, start=(0, 12)), stages=30)
        looks = [at(stage, 10, {"truck": 12}) for stage in range(1, stages_watched + 1)]
        return after(scenario, *looks, at(stages_watched, 0), at(stages_watched + 6, 0))["truck"].flat[12]

    assert still_there(15) > 0.4 > still_there(1)


def test_a_piece_that_is_not_where_it_had_to_be_is_near_and_on_land():
    scenario = row_of(30, replace(TRUCK, start=(0, 12), movement=0), reach=1)
    scenario = scenario.replace(board=board_of(["." * 10 + "~" + "." * 19]))
    chances = after(scenario, at(1, 11))["truck"].flat
    assert chances[13:18].sum() > 0.9 and chances[10] == 0
