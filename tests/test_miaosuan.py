"""Following a game from a bot's observations. Red is ours, and sees 25 hexes along an open strip of 70."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fogcast import FogcastError, Scenario, Tracker
from miaosuan_files import (
    ARTILLERY,
    DRONE,
    IFV,
    INFANTRY,
    MUNITION,
    TANK,
    UNMANNED,
    flat_map,
    frame,
    operator,
    shot,
)

US = operator(1, 0, 100)
FORT = 12


def tracking(*enemies, us=US, **more):
    return Tracker(Scenario.from_miaosuan(flat_map(), frame(0, us, *enemies, **more)), model="rules")


def alive(belief):
    return {name: round(piece.alive, 2) for name, piece in belief.items()}


def test_beliefs_spread_with_ticks():
    tracker = tracking(operator(2, 1, 140))
    still = [tracker.update(frame(tick, US))["2"].grid[1, 40] for tick in (10, 30, 55, 600)]
    assert 1 > still[0] > still[1] > still[2] > still[3]


def test_what_a_bot_cannot_know_reaches_no_belief():
    tracker, beliefs = tracking(operator(2, 1, 124)), []
    for secrets in ({}, {"move_path": [125, 126], "passenger_ids": [8], "see_enemy_bop_ids": [1], "target_state": 4}):
        branch = tracker.copy()
        branch.update(frame(5, US, operator(2, 1, 124, **secrets)))
        beliefs.append(branch.update(frame(70, US)).probabilities)
    np.testing.assert_array_equal(*beliefs)


@pytest.mark.parametrize("number", [np.uint8, np.int64, float, str])
def test_numbers_come_in_any_type(number):
    enemy = {key: number(value) for key, value in operator(2, 1, 124).items() if key != "name"}
    belief = tracking(operator(2, 1, 124)).update(frame(number(61), US, enemy))
    assert belief["2"].top(1) == [(1, 24, 1)] and belief.observation.stage == 2


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"time": {}}, "time.cur_step"),
        ({"operators": None}, "operators"),
        ({"operators": [US, operator(2, 1, 999)]}, "operators.1.cur_hex"),
        ({"operators": [US | {"blood": 1.5}]}, "operators.0.blood"),
        ({"operators": [US, operator(9, 1, 110, value=float("nan"))]}, "operators.1.value"),
        ({"passengers": [{"obj_id": 5, "cur_hex": 100}]}, "passengers.0.color"),
        ({"judge_info": [shot(1, 2, "all")]}, "judge_info.0.damage"),
        ({"scores": {"blue_remain": "n/a"}}, "scores.blue_remain"),
    ],
)
def test_a_bad_observation_names_its_field(changes, field):
    with pytest.raises(FogcastError) as error:
        tracking(operator(2, 1, 140)).update(frame(1, US) | changes)
    assert error.value.field == f"miaosuan.{field}"


def test_an_empty_observation_kills_nobody():
    assert alive(tracking(operator(2, 1, 140)).update(frame(9, scores={}))) == {"2": 1}


@pytest.mark.parametrize("sub_type", [ARTILLERY, FORT])
def test_artillery_and_forts_stay_put(sub_type):
    tracker = tracking(operator(2, 1, 140, sub_type, basic_speed=36))
    assert tracker.update(frame(900, US))["2"].grid[1, 40] > 0.999


def test_a_drone_clears_only_two_hexes():
    drone = operator(1, 0, 137, DRONE)
    grid = tracking(operator(2, 1, 140), us=drone).update(frame(59, drone))["2"].grid
    assert grid[1, 39] == 0 and grid[1, 40] > 0.01


def test_a_fort_may_hide_a_piece_on_a_hex_in_full_view():
    fort = operator(3, 1, 110, FORT)
    tracker = tracking(operator(2, 1, 110), fort)
    for tick in range(0, 400, 20):
        belief = tracker.update(frame(tick, US, fort))
    assert belief["2"].top(1)[0][:2] == (1, 10)


def test_a_roadblock_that_is_built_in_play_holds_vehicles_back():
    tracker = tracking(operator(2, 1, 140))
    wall = {"roadblocks": [42, 142, 242, 342]}
    for tick in range(0, 400, 20):
        belief = tracker.update(frame(tick, US, landmarks=wall))
    assert belief["2"].grid[:, 42].sum() == 0 and belief["2"].grid[:, 43:].sum() < 0.001


@pytest.mark.parametrize(("type", "is_shot"), [("直瞄射击", True), ("间瞄射击", False), ("引导射击", False)])
def test_only_direct_fire_says_that_the_shooter_sees_us(type, is_shot):
    belief = tracking(operator(2, 1, 160)).update(frame(5, US, judge_info=[shot(2, 1, 0, type)]))
    assert bool(belief.observation.shots) == is_shot


def test_shots_and_mines_add_up():
    tracker, mine = tracking(operator(2, 1, 140)), {"target_obj_id": 2, "final_damage": 2, "type": "雷场裁决"}
    for _ in range(2):  # the same tick twice is not two mines
        assert tracker.update(frame(5, US, judge_info=[mine]))["2"].strength == 1
    assert not tracker.update(frame(70, US, judge_info=[shot(1, 2, 1)]))


def test_a_munition_runs_out():
    tracker = tracking(operator(2, 1, 140, MUNITION))
    tracker.update(frame(300, US, operator(2, 1, 101, MUNITION, alive_remain_time=50)))
    assert "2" in tracker.update(frame(349, US)) and "2" not in tracker.update(frame(350, US))


CARRIER = operator(2, 1, 124, IFV, value=8)
COMPANY = (
    CARRIER,
    operator(3, 1, 124, INFANTRY, value=4, launcher=2),
    operator(4, 1, 160, UNMANNED, value=5, launcher=2),
    operator(5, 1, 124, MUNITION, value=0, car=2, on_board=1),
    operator(6, 1, 160, TANK, value=10),
)  # 81 points


@pytest.mark.parametrize(
    ("score", "left"), [(81, "23456"), (42, "36"), (30, "6"), (51, "2345")], ids=["away", "on foot", "aboard", "other"]
)
def test_the_score_tells_who_died_in_frames_that_we_missed(score, left):
    tracker = tracking(*COMPANY)
    tracker.update(frame(5, US, CARRIER, blue_remain=81))
    chances = alive(tracker.update(frame(10, US, blue_remain=score)))
    assert "".join(name for name, chance in chances.items() if chance > 0.5) == left
    assert all(chance > 0.9 or chance < 0.1 for chance in chances.values())


def test_with_no_score_a_carrier_still_takes_its_company_with_it():
    tracker = tracking(*COMPANY)
    tracker.update(frame(5, US, CARRIER))
    chances = alive(tracker.update(frame(6, US, judge_info=[shot(1, 2, 3)])))
    assert chances.pop("3", 0) < 0.1 and chances == {"6": 1}


def test_a_death_that_two_could_have_died_is_settled_by_seeing_one():
    tracker = tracking(operator(2, 1, 130), operator(3, 1, 160))
    tracker.update(frame(1, US, blue_remain=60))
    belief = tracker.update(frame(2, US, blue_remain=30))
    assert belief.alive @ belief.strength == pytest.approx(3)
    assert alive(tracker.update(frame(200, US, operator(2, 1, 125), blue_remain=30))) == {"2": 1}


def test_a_new_id_takes_its_share_from_where_it_could_have_come():
    tracker = tracking(operator(2, 1, 127), operator(3, 1, 165), operator(4, 1, 127, IFV, value=8))
    tracker.update(frame(100, US, blue_remain=84))
    belief = tracker.update(frame(120, US, operator(7, 1, 125, blood=1), blue_remain=84))
    assert [belief[name].strength for name in "2347"] == pytest.approx([2, 3, 3, 1], abs=0.05)
    assert set(alive(belief).values()) == {1}
    all_tanks = [operator(id, 1, 120 + id % 4, blood=2) for id in (8, 9, 10)]
    assert set(tracker.update(frame(900, US, *all_tanks, blue_remain=84))) == {"4", "8", "9", "10"}


@pytest.mark.parametrize("model", ["rules", "general"])
def test_an_id_that_is_given_out_again_takes_its_new_kind(model):
    tracker = Tracker(tracking(operator(2, 1, 140)).scenario, model=model)
    tracker.update(frame(1, US, operator(7, 1, 124, IFV), operator(8, 1, 110, INFANTRY)))
    tracker.update(frame(100, US, operator(7, 1, 110, INFANTRY)))
    grid = tracker.update(frame(130, US))["7"].grid
    assert grid[:, 9:13].sum() > 0.99  # it went on foot, and only infantry could hide there


@pytest.mark.parametrize("model", ["rules", "general"])
def test_what_has_split_from_a_piece_in_sight_is_still_looked_for(model):
    tracker = Tracker(tracking(operator(2, 1, 127)).scenario, model=model)
    tracker.update(frame(100, US, blue_remain=30))
    parent = operator(2, 1, 125, blood=1)
    for tick in (130, 200):
        belief = tracker.update(frame(tick, US, parent, blue_remain=30))
        assert (belief[-1].alive, belief[-1].strength) == (1, 2) and belief[-1].grid[:, 12:40].sum() > 0.95
    assert set(tracker.update(frame(210, US, parent, operator(7, 1, 124, blood=2), blue_remain=30))) == {"2", "7"}


def test_a_hit_that_we_missed_is_not_taken_for_a_split():
    tracker = tracking(operator(2, 1, 127))
    tracker.update(frame(100, US, blue_remain=10))
    assert set(tracker.update(frame(130, US, operator(2, 1, 125, blood=1), blue_remain=10))) == {"2"}


def test_a_merge_in_sight_ends_the_piece_that_vanished():
    halves = operator(2, 1, 120, blood=1), operator(3, 1, 120, blood=2)
    tracker = tracking(*halves, operator(4, 1, 126))
    tracker.update(frame(1, US, *halves, blue_remain=60))
    assert alive(tracker.update(frame(2, US, operator(3, 1, 120), blue_remain=60))) == {"3": 1, "4": 1}


@pytest.mark.parametrize("score", [None, 90])
def test_a_first_observation_never_means_no_enemy(score):
    tracker = tracking(blue_remain=score)
    belief = tracker.update(frame(0, US, blue_remain=score))
    assert len(belief) == (3 if score else 1) and belief.chance_in([(row, 50) for row in range(4)]) > 0.005
    belief = tracker.update(frame(99, US, operator(7, 1, 120), blue_remain=score))
    assert belief.alive.sum() == pytest.approx(3 if score else 1.05, abs=0.01)


sightings = st.dictionaries(st.integers(2, 9), st.integers(1, 4), max_size=3)  # id -> strength


@given(st.lists(st.tuples(sightings, st.integers(0, 25)), min_size=1, max_size=6))
def test_the_belief_never_holds_more_than_the_score(ticks):
    tracker, score = tracking(*COMPANY), 81
    for number, (seen, fall) in enumerate(ticks):
        score = max(score - fall, 0)
        kinds = {each["obj_id"]: each["sub_type"] for each in COMPANY}
        enemies = [operator(id, 1, 101, kinds.get(id, TANK), blood) for id, blood in seen.items()]
        belief = tracker.update(frame(40 * number, US, *enemies, blue_remain=score))
        points = belief.alive * belief.strength * [piece.value for piece in belief.roster.pieces]
        assert points.sum() <= max(score, points[list(belief.seen)].sum()) + 0.01
        assert all(belief[id].seen for id in seen)


def test_a_large_roster_is_worked_out_over_several_ticks_to_the_same_end():
    tanks = [operator(id, 1, 140 + id) for id in range(2, 15)]
    carriers = [operator(20, 1, 240, IFV), operator(21, 1, 240, INFANTRY, launcher=20), operator(22, 1, 260, DRONE)]
    paced, at_once = tracking(*tanks, *carriers), tracking(*tanks, *carriers)
    at_once.model.predictor.paces = False
    at_once = at_once.new_game("red")
    for tick in range(0, 200, 3):
        seen = [operator(2, 1, 125)] if 130 < tick < 140 else []
        newcomer = [operator(30, 0, 100)] if tick > 62 else []
        beliefs = [tracker.update(frame(tick, US, *newcomer, *seen)) for tracker in (paced, at_once)]
        if tick % 60 > 5:
            np.testing.assert_allclose(*(belief.probabilities for belief in beliefs), atol=0.02)
    np.testing.assert_allclose(paced.forecast().probabilities, at_once.forecast().probabilities, atol=0.02)
    assert beliefs[0]["22"].grid[2, 60] < 0.5
