import copy
from dataclasses import replace

import numpy as np
import pytest

import fogcast
from fogcast import PieceState, Shot, Tracker, observe
from fogcast.belief.walk import HALTS
from fogcast.board import Sight
from fogcast.evaluation.targets import targets
from fogcast.game import DESTROYED, Objective, Piece, Recorder
from support import board_of, corridor, game_of


def test_an_observation_comes_with_each_stage_and_each_visible_change():
    scenario = corridor()
    game = game_of(scenario, [(1, 1, 11), (2, 1, 9), (2, 1, 5), (2, 1, 3), (2, 1, 4), (4, 1, 5)])
    view = observe(scenario, game, "red")
    told = [(each.stage, each.own["r"].hex[1], each.seen and each.seen["b"].hex[1]) for each in view.observations]
    assert told == [(1, 0, {}), (1, 1, {}), (2, 1, {}), (2, 1, 3), (2, 1, {}), (3, 1, {}), (4, 1, {})]
    assert view.at_frame.tolist() == [0, 1, 2, 2, 2, 3, 4, 5, 6, 6]


def test_a_shot_names_the_shooter_but_not_its_hex():
    scenario = corridor()
    record = Recorder(scenario)
    record.open_stages(2)
    record.shot(1, 0, 3)
    record.destroy(0)
    game = record.game("g")
    red, blue = (observe(scenario, game, side).observations[-1] for side in ("red", "blue"))
    assert (red.own, red.seen, red.shots) == ({}, {}, (Shot("b", "r"),))
    assert (blue.destroyed, blue.shots) == (("r",), ())


@pytest.mark.parametrize(("hides", "seen"), [(False, {"b", "rider"}), (True, {"b"})])
def test_passengers_in_sight(hides, seen):
    base = corridor(length=3)
    rider = Piece(name="rider", side="blue", kind="foot", start=(0, 2), carriers=("b",))
    scenario = base.replace(
        pieces=(*base.pieces, rider), sights={"game": Sight(ranges={"vehicle": 2}, hides_passengers=hides)}
    )
    record = Recorder(scenario)
    record.attributes[2, -1] = 0
    record.open_stages(1)
    (observation,) = observe(scenario, record.game("g"), "red").observations
    assert set(observation.seen) == seen
    assert Tracker(scenario, model="rules").update(observation)["rider"].top(1)[0][:2] == (0, 2)


def test_both_sides_move_at_once():
    scenario = corridor(turns=("both",))
    game = game_of(scenario, [(1, 2, 9), (2, 4, 7), (2, 5, 7), (2, 4, 7), (3, 3, 8), (3, 3, DESTROYED)])
    for side in ("red", "blue"):
        assert {each.stage for each in observe(scenario, game, side).observations} == {1, 2, 3}
    # Blue is in sight in one of stage 2's frames, and is not scored in stage 3, in which it is destroyed.
    assert np.flatnonzero(targets(scenario, game, "red", observe(scenario, game, "red"))).tolist() == [1, 3, 5]

    tracker = Tracker(scenario, model="rules")
    beliefs = [tracker.update(each) for each in observe(scenario, game, "red").observations]
    found, lost = beliefs[4]["b"], beliefs[5]["b"]
    assert found.seen and found.top(1) == [(0, 7, 1.0)]
    # It spent both its points on coming from hex 9 or beyond, so it is still on hex 7, which we just watched.
    assert not lost.seen and lost.grid[0, 7] > 0.999

    # With points left it can move in our stage too, so it is not pinned.
    red, blue = scenario.pieces
    faster = scenario.replace(pieces=(red, replace(blue, movement=3)))
    tracker = Tracker(faster, model="rules")
    lost = [tracker.update(each) for each in observe(faster, game, "red").observations][5]["b"]
    assert not lost.seen and HALTS < lost.grid[0, 7] < 0.99 and lost.grid[0, 8] > 0.01 and lost.grid[0, 6] == 0


def test_the_fingerprint_covers_the_game_and_not_its_names_or_sight():
    base = corridor()
    red, blue = base.pieces
    same = [
        base.replace(name="other", warm_up=3),
        base.replace(sights={"game": Sight(ranges={"vehicle": 9})}),
        base.replace(pieces=(replace(red, **{"name": "x", "kind": "y"}), blue)),
        copy.deepcopy(base),
    ]
    different = [
        base.replace(stages=7),
        base.replace(turns=("both",)),
        base.replace(board=board_of(["w" + "." * 11])),
        base.replace(board=board_of(["." * 12], ["1" + "0" * 11])),
        base.replace(objectives=(Objective((0, 5)),)),
        base.replace(pieces=(replace(red, **{"start": (0, 1)}), blue)),
    ]
    assert {each.fingerprint for each in same} == {base.fingerprint}
    assert len({each.fingerprint for each in [base, *different]}) == 7


def test_bare_keeps_only_hexes():
    full = fogcast.Observation(1, {"r": PieceState((0, 0), strength=2)}, objectives=["red"], shots=[Shot("b", "r")])
    assert full.bare() == fogcast.Observation(1, {"r": PieceState((0, 0))})
