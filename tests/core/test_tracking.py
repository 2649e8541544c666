"""The core's tracker, on maps small enough to work out by hand."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from fogcast.belief import Belief
from fogcast.belief.numbered import NumberedBelief
from fogcast.belief.rules import Rules
from fogcast.errors import FogcastError
from fogcast.game import Observation, PieceState
from fogcast.live.tracker import LiveTracker
from support import board_of, corridor

OWN = {"r": PieceState((0, 0))}


def tracker_on(scenario, predictor=None):
    return LiveTracker(scenario, SimpleNamespace(name="mine", predictor=predictor or Rules(scenario)))


def furthest(belief):
    """The lowest column that the enemy may have come to, floor aside."""
    return int(np.flatnonzero(belief["b"].flat > 1e-3)[0])


def test_a_forecast_looks_as_many_moves_ahead_as_it_is_asked_to():
    tracker = tracker_on(corridor())
    tracker.update(Observation(1, OWN))
    assert [furthest(each) for each in (tracker.belief, tracker.forecast(), tracker.forecast(2))] == [11, 9, 7]
    tracker.update(Observation(3, OWN))
    assert furthest(tracker.forecast(2)) < 7


def test_in_real_time_a_forecast_looks_ticks_ahead():
    tracker = tracker_on(corridor(length=30, turns=("both",), ticks_per_stage=60))
    tracker.update(Observation(2, OWN, {"b": PieceState((0, 20))}, tick=119))
    stays = [tracker.forecast(ticks=ticks)["b"].grid[0, 20] for ticks in (1, 30, 120)]
    assert stays[0] > 0.9 and stays[0] > stays[1] > stays[2]
    assert tracker.forecast()["b"].grid[0, 20] < stays[1]  # a whole stage, though this one has a tick left
    with pytest.raises(FogcastError, match="not both"):
        tracker.forecast(2, ticks=5)


def test_a_wild_tick_is_refused_and_so_cannot_block_the_true_ones():
    tracker = tracker_on(corridor(turns=("both",), ticks_per_stage=60))
    with pytest.raises(FogcastError, match="long past stage 2"):
        tracker.update(Observation(2, OWN, tick=100_000))
    assert tracker.update(Observation(2, OWN, tick=100)).observation.tick == 100


class Plain:
    """All that a predictor must have, and a forecast with no horizon."""

    def __init__(self, scenario):
        self.scenario = scenario

    def start(self, side, sight="game", history=()):
        return Observation(1, {})

    def update(self, state, observation):
        return observation

    def belief(self, state):
        return Belief(self.scenario, "red", state, np.ones((1, 12)))

    def forecast(self, state):
        return self.belief(state)


def test_a_plain_predictor_serves_as_far_as_it_can(caplog):
    tracker = tracker_on(corridor(), Plain(corridor()))
    assert tracker.forecast()["b"].flat == pytest.approx(1 / 12)
    with pytest.raises(FogcastError, match="forecasts only"):
        tracker.forecast(2)
    belief = tracker.update(Observation(1, OWN, {"c": PieceState((0, 1), kind="tank")}))
    assert belief["c"].seen and belief["b"].top(1)[0][:2] == (0, 11) and "Using `rules`" in caplog.text


def test_sight_costs_and_reach():
    tracker = tracker_on(corridor(board=board_of(["..w.t..~...."]), reach=4))
    tracker.update(Observation(1, {"r": PieceState((0, 1))}))
    assert tracker.path_costs("r")[0].tolist() == [1, 0, 2, 3, 6, 7, 8, *[np.inf] * 5]
    assert tracker.reach("r") == [(0, 1, 0), (0, 0, 1), (0, 2, 2)]
    assert tracker.reach("b", (0, 9), side="blue") == [(0, 9, 0), (0, 8, 1), (0, 10, 1), (0, 11, 2)]
    assert np.flatnonzero(tracker.in_sight("r")["vehicle"]).tolist() == [0, 1, 2]  # the wood blocks the rest
    tracker.path_costs("r")[:] = 0
    assert tracker.path_costs("r")[0, 0] == 1
    with pytest.raises(FogcastError, match="not in the latest observation"):
        tracker.reach("b", side="blue")


def test_a_belief_answers_in_the_platforms_form():
    listed = corridor(board=board_of(["." * 12] * 3), numbering="miaosuan")
    pieces = (replace(listed.pieces[0], name="0"), replace(listed.pieces[1], name="30400", start=(2, 11)))
    plain = tracker_on(listed.replace(pieces=pieces)).update({"stage": 1, "own": {0: {"hex": 205}}})
    belief = NumberedBelief(plain)
    assert list(belief) == [30400] and belief[30400].alive == 1 and belief[30400].region(0.9) == [211]
    assert belief[30400].top(1) == [(211, pytest.approx(1, abs=1e-3))]
    assert belief.targets(1) == [(211, pytest.approx(1, abs=1e-3))]
    assert belief.sample(1) == [{30400: 211}] and belief.route(0, 203, caution=0).path == [205, 204, 203]
    assert belief.chance_in([211]) == plain.chance_in([(2, 11)]) > 0.99
    with pytest.raises(FogcastError, match="no numbers"):
        NumberedBelief(tracker_on(corridor()).belief)
