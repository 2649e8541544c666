import io
import json
import subprocess
import sys

import jsonschema
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fogcast
from fogcast import FogcastError, Observation, PieceState, Tracker, observe
from fogcast.engine.protocol import request_schema
from fogcast.engine.server import MAX_LINE, Engine
from support import ROOT, SMALL, request_of, run

OWN = {"tank": PieceState((9, 0))}


@pytest.fixture(params=["rules", None], ids=["rules", "default"])
def tracker(request, small_games):
    return Tracker(small_games, model=request.param)


def served(tracker, *requests):
    lines = [each if isinstance(each, bytes) else json.dumps(each).encode() for each in requests]
    replies = io.BytesIO()
    Engine(tracker).serve(io.BytesIO(b"\n".join(lines)), replies)
    return [json.loads(line) for line in replies.getvalue().splitlines()]


PLACES = st.tuples(st.integers(0, 19), st.integers(0, 19)).map(PieceState)
VISIBLE = st.one_of(
    st.none(), st.sampled_from([0, 1, 200, 400]).map(lambda n: {"vehicle": range(n), "infantry": range(n)})
)
ANYTHING = st.builds(
    Observation,
    stage=st.integers(1, 12),
    own=st.dictionaries(st.sampled_from(["tank", "scout"]), PLACES),
    seen=st.dictionaries(st.sampled_from(["tank", "squad"]), PLACES),
    destroyed=st.sampled_from([(), ("truck",)]),
    visible=VISIBLE,
    objectives=st.sampled_from([None, ["blue"], [None]]),
    shots=st.sampled_from([(), (fogcast.Shot("tank", "scout"),)]),
    tick=st.none(),
)


@given(observations=st.lists(ANYTHING, min_size=1, max_size=8))
def test_it_survives_anything_that_play_can_bring(tracker, observations):
    """Joining late, skipped stages, pieces that teleport, and sight that is not ours."""
    tracker = tracker.new_game("red")
    for observation in sorted(observations, key=lambda each: each.stage):
        for belief in (tracker.update(observation), tracker.forecast()):
            assert all(np.isfinite(piece.flat).all() and abs(piece.flat.sum() - 1) < 1e-4 for piece in belief.values())
        assert len(tracker.belief.sample(2)) == 2


def test_no_unseen_hex_is_ruled_out(tracker):
    tracker.update(Observation(3, OWN, {"tank": PieceState((0, 0))}))  # far beyond its reach
    belief = tracker.update(Observation(5, OWN, visible={"vehicle": [5, 6], "infantry": []}))
    assert np.flatnonzero(belief["tank"].flat == 0).tolist() == [5, 6] and belief["squad"].flat.min() > 0
    assert belief["tank"].chance_in((row, col) for row in range(8) for col in range(8)) > 0.3  # twice its area


def test_a_piece_that_vanishes_from_a_watched_hex_may_be_anywhere_unseen(tracker):
    visible = {"vehicle": [181], "infantry": []}
    tracker.update(Observation(3, OWN, {"tank": PieceState((9, 1))}, visible=visible))
    assert np.flatnonzero(tracker.update(Observation(3, OWN, visible=visible))["tank"].flat == 0).tolist() == [181]


def test_a_copy_goes_its_own_way(tracker):
    before = tracker.update(Observation(3, OWN)).probabilities.copy()
    assert tracker.copy().update(Observation(5, OWN, {"tank": PieceState((5, 5))}, ["truck"]))["tank"].seen
    np.testing.assert_array_equal(tracker.update(Observation(3, OWN)).probabilities, before)


def test_the_callers_containers_may_be_reused(tracker):
    seen = {"tank": PieceState((9, 2))}
    tracker.update(Observation(3, OWN, seen))
    seen.clear()
    assert tracker.belief.observation.seen


def test_a_forecast_beats_the_present_belief_at_the_next_stage(tracker, small, small_games):
    gain = []
    for game in small_games.games("test"):
        following, view = tracker.new_game("red"), observe(small, game, "red")
        for observation, after in zip(view.observations, view.observations[1:]):
            now = following.update(observation)
            if after.stage > observation.stage and observation.stage in (1, 3):
                truth = game.hexes[np.flatnonzero(game.stage == after.stage)[-1], 2]
                gain.append(
                    np.log(following.forecast().probabilities[0, truth] + 1e-6)
                    - np.log(now.probabilities[0, truth] + 1e-6)
                )
    assert np.mean(gain) > 2


def test_remembering_an_opponent_helps(built_in, tmp_path):
    games = [game for game in fogcast.simulate(built_in, 150, seed=77, workers=1) if game.blue_player == "style3"]
    fogcast.dataset.write_dataset(tmp_path / "h", built_in, games[2:], "simulator")
    template = Tracker(built_in, history=tmp_path / "h")

    def log_chance(opponent):
        total = 0
        for game in games[:2]:
            tracker, view = template.new_game("red", opponent), observe(built_in, game, "red")
            for frame in np.flatnonzero(np.diff(game.stage, prepend=0))[:7]:
                belief = tracker.update(view.observations[view.at_frame[frame]])
                total += np.log(belief.probabilities[np.arange(6), game.hexes[frame, 6:]] + 1e-9).sum()
        return total

    assert template.new_game("red", "style3").remembered == len(games) - 2
    assert log_chance("style3") > log_chance(None) == log_chance("a stranger")


def test_falling_back_to_rules_says_why(small, caplog):
    assert Tracker(small).model.name == "rules" and "no shipped model fits" in caplog.text
    with pytest.raises(FogcastError, match="cannot use a history"):
        Tracker(model="rules", history=ROOT / "tests" / "data" / "v1" / "dataset")


GOOD = {"op": "observe", "stage": 3, "own": {"tank": {"hex": [9, 0]}}}


@pytest.mark.parametrize(
    ("bad", "field"),
    [
        (b'{"op": "observe", ', "request"),
        (b"[" * 5000, "request"),
        (b"\xff\xfe", "request"),
        (b"[]", "request"),
        (b" " * (MAX_LINE + 5) + b"{}", "request"),
        ({"op": "peek"}, "op"),
        ({"op": ["observe"]}, "op"),
        (GOOD | {"game": "other"}, "game"),
        (GOOD | {"stage": 2}, "stage"),
        (GOOD | {"stage": 13}, "stage"),
        (GOOD | {"stage": "5"}, "stage"),
        (GOOD | {"stage": 5, "own": {"tnak": {"hex": [0, 0]}}}, "own.tnak"),
        (GOOD | {"stage": 5, "own": {"tank": {"hex": [0, 20]}}}, "own.tank.hex"),
        (GOOD | {"own": {"tank": {"hex": [-1, 0]}}}, "own.tank.hex"),
        (GOOD | {"own": {"tank": {}}}, "own.tank.hex"),
        (GOOD | {"seen": {"scout": {"hex": [0, 0]}}}, "seen.scout"),
        (GOOD | {"seen": {"squad": {"hex": [0, 0], "carrier": "bus"}}}, "seen.squad.carrier"),
        (GOOD | {"destroyed": ["tank", "bus"]}, "destroyed"),
        (GOOD | {"objectives": ["red", "red"]}, "objectives"),
        (GOOD | {"visible": {"vehicle": [400]}}, "visible.vehicle"),
        (GOOD | {"visible": {"vehicle": [10**30]}}, "visible.vehicle"),
        (GOOD | {"visible": {"boat": []}}, "visible.boat"),
        (GOOD | {"sen": {}}, "sen"),
        (GOOD | {"top": -1}, "top"),
        ({"op": "observe", "miaosuan": {"operators": [{}]}}, "miaosuan.operators.0.obj_id"),
        ({"op": "sample", "count": 10**9}, "count"),
        ({"op": "new", "side": "green"}, "side"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_names_its_field_and_changes_nothing(small, bad, field):
    tracker, new, after = Tracker(small, model="rules"), {"op": "new", "side": "red"}, GOOD | {"stage": 4}
    *_, error, reply = served(tracker, new, GOOD, bad, after)
    assert error["field"] == field and field in error["error"]
    assert reply == served(tracker, new, GOOD, after)[-1]


def test_games_are_apart_and_every_op_answers(tracker, small, small_games):
    game = next(small_games.games("test"))
    told = {side: observe(small, game, side).observations[:25] for side in ("red", "blue")}
    requests = [{"op": "new", "game": side, "side": side} for side in told]
    requests += [
        request_of(each, game=side, grid=True, top=0) for pair in zip(*told.values()) for side, each in zip(told, pair)
    ]
    requests += [{"op": "forecast", "game": "blue", "top": 2}, {"op": "sample", "game": "blue", "count": 3, "seed": 1}]
    requests += [{"op": "end", "game": "red"}, {"op": "sample", "game": "red"}, {"op": "version", "id": [1, "é"]}]
    for request in requests:
        jsonschema.validate(json.loads(json.dumps(request)), request_schema())
    *_, last, forecast, sample, ended, gone, version = served(tracker, *requests)
    blue = tracker.new_game("blue")
    for observation in told["blue"][: min(map(len, told.values()))]:
        belief = blue.update(observation)
    assert last["pieces"] == {
        name: {"seen": each.seen, "alive": each.alive, "top": [], "grid": each.flat.tolist()}
        for name, each in belief.items()
    }
    assert forecast["pieces"]["tank"]["top"] == [list(each) for each in blue.forecast()["tank"].top(2)]
    assert sample["worlds"] == json.loads(json.dumps(belief.sample(3, 1)))
    assert ended == {"ok": True} and gone["field"] == "game" and version["id"] == [1, "é"] and version["protocol"] == 1


def test_a_dictionary_is_an_observation_too(tracker):
    plain = Observation(3, OWN, objectives=["blue"])
    expected = tracker.copy().update(plain).probabilities
    np.testing.assert_array_equal(
        tracker.update({"stage": 3, "own": GOOD["own"], "objectives": ["blue"]}).probabilities, expected
    )


def test_the_process_ends_with_its_input_and_prints_only_replies():
    done = run(
        "engine", "--scenario", SMALL, input='{"op": "new", "side": "red", "id": "红"}\r\n\r\n' + json.dumps(GOOD)
    )
    first, second = map(json.loads, done.stdout.splitlines())
    assert first["id"] == "红" and len(second["pieces"]["tank"]["top"]) == 10 and "rules" in done.stderr


def test_the_published_schema_is_current():
    assert json.loads((ROOT / "docs" / "engine.schema.json").read_text(encoding="utf-8")) == request_schema()
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"op": "observe", "stage": 1}, request_schema())


@pytest.mark.parametrize(
    ("arguments", "expected"), [(["engine_client.py"], "ifv2 (15, 19) 100%"), (["bot.py", "2"], "win rate")]
)
def test_the_examples_run(arguments, expected):
    assert expected in subprocess.check_output([sys.executable, *arguments], cwd=ROOT / "examples", text=True)
