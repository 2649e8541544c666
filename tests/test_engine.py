import io
import json
import subprocess
import sys
from dataclasses import replace

import jsonschema
import pytest

from fogcast import Tracker, observe
from fogcast.engine.games import MAX_GAMES
from fogcast.engine.protocol import OPERATIONS, request_schema
from fogcast.engine.server import MAX_LINE, Engine
from support import ROOT, SMALL, board_of, corridor, request_of, run

SCHEMA = jsonschema.Draft202012Validator(request_schema())


def as_json(value):
    return json.loads(json.dumps(value))


def ask(engine, **request):
    return as_json(engine.answer(json.dumps(request).encode()))


def served(tracker, *requests):
    lines = [each if isinstance(each, bytes) else json.dumps(each).encode() for each in requests]
    replies = io.BytesIO()
    Engine(tracker).serve(io.BytesIO(b"\n".join(lines)), replies)
    return [json.loads(line) for line in replies.getvalue().splitlines()]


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
        ({"op": "observe", "miaosuan": {"operators": 3}}, "miaosuan.operators"),
        ({"op": "sample", "count": 10**9}, "count"),
        ({"op": "new", "side": "green"}, "side"),
        ({"op": "new"}, "side"),
        ({"op": "new", "side": "red", "scenario": "no-such-file.toml"}, "scenario"),
        ({"op": "new", "side": "red", "scenario": "x" * 4000}, "scenario"),
        ({"op": "new", "side": "red", "board": "basic.json"}, "board"),
        ({"op": "new", "miaosuan": {"faction": 0}}, "miaosuan.basic_data"),
        (GOOD | {"stage": 4, "seen": {"tank": {"hex": [9, 1], "strength": 10_000}}}, "seen.tank.strength"),
        (GOOD | {"stage": 5, "numbered": True}, "numbered"),
        ({"op": "forecast", "stages": 0}, "stages"),
        ({"op": "forecast", "ticks": 5}, "ticks"),
        ({"op": "exposure", "piece": "truck"}, "piece"),
        ({"op": "danger", "piece": "tank", "hexes": [[0, 20]]}, "hexes"),
        ({"op": "chance_in", "hexes": [3, 4]}, "hexes"),
        ({"op": "route", "piece": "tank", "to": [20, 0]}, "to"),
        ({"op": "reach", "piece": "scout"}, "hex"),
        ({"op": "copy"}, "to"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_names_its_field_and_changes_nothing(small, bad, field):
    tracker, new, after = Tracker(small, model="rules"), {"op": "new", "side": "red"}, GOOD | {"stage": 4}
    *_, error, reply = served(tracker, new, GOOD, bad, after)
    assert error["field"] == field and field in error["error"]
    assert reply == served(tracker, new, GOOD, after)[-1]


def test_games_are_apart(small, small_games):
    tracker = Tracker(small_games)
    game = next(small_games.games("test"))
    told = {side: observe(small, game, side).observations[:25] for side in ("red", "blue")}
    requests = [{"op": "new", "game": side, "side": side} for side in told]
    requests += [
        request_of(each, game=side, grid=True, top=0) for pair in zip(*told.values()) for side, each in zip(told, pair)
    ]
    requests += [{"op": "forecast", "game": "blue", "top": 2}, {"op": "sample", "game": "blue", "count": 3, "seed": 1}]
    requests += [{"op": "end", "game": "red"}, {"op": "sample", "game": "red"}, {"op": "version", "id": [1, "é"]}]
    assert all(SCHEMA.is_valid(as_json(request)) for request in requests)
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


def test_the_process_ends_with_its_input_and_prints_only_replies():
    done = run(
        "engine", "--scenario", SMALL, input='{"op": "new", "side": "red", "id": "红"}\r\n\r\n' + json.dumps(GOOD)
    )
    first, second = map(json.loads, done.stdout.splitlines())
    assert first["id"] == "红" and len(second["pieces"]["tank"]["top"]) == 10


def test_the_published_schema_is_current():
    assert json.loads((ROOT / "docs" / "engine.schema.json").read_text(encoding="utf-8")) == request_schema()
    SCHEMA.check_schema(request_schema())


SEEN = {"stage": 3, "own": {"tank": {"hex": [9, 8]}}, "seen": {"truck": {"hex": [9, 10]}}}
EVERY_OP = [
    {"op": "new", "game": "other", "side": "red", "opponent": None},
    {"op": "observe", **SEEN, "top": 2, "grid": False, "tick": 1, "destroyed": [], "objectives": [None]},
    {"op": "observe", **SEEN, "visible": {"vehicle": [1]}, "shots": [], "hits": [], "contacts": []},
    {"op": "observe", **SEEN, "wounds": [], "remaining": 9},
    {"op": "forecast", "stages": 2},
    {"op": "sample", "count": 2, "seed": 1, "forecast": True},
    {"op": "chance_in", "hexes": [[9, 10]], "piece": "tank"},
    {"op": "exposure", "piece": "tank", "hexes": [[9, 10]]},
    {"op": "danger", "piece": "tank", "forecast": {"stages": 1}},
    {"op": "targets", "count": 2, "radius": 1},
    {"op": "scouting", "piece": "tank", "count": 2},
    {"op": "route", "piece": "tank", "to": [3, 3], "caution": 0.5, "numbered": False},
    {"op": "win_chance"},
    {"op": "next_actions", "count": 2},
    {"op": "in_sight", "piece": "tank"},
    {"op": "path_costs", "piece": "tank", "hex": [3, 3]},
    {"op": "reach", "piece": "truck", "side": "blue"},
    {"op": "copy", "to": "other"},
    {"op": "end"},
    {"op": "version", "id": 1},
]
SCRAPS = [None, True, 0, 2.0, 0.5, -1, 10**30, "true", "3", "tank", [], [3, 3], [[3, 3]], [["tank", "tank"]], {}]


@pytest.mark.parametrize("sound", EVERY_OP, ids=lambda request: request["op"])
def test_what_the_schema_refuses_the_engine_refuses_and_nothing_stops_it(small, sound):
    assert {request["op"] for request in EVERY_OP} == set(OPERATIONS)
    engine = Engine(Tracker(small, model="rules"))
    changes = [{key: value} for key in sound if key != "op" for value in SCRAPS]
    for change in [{}, *changes]:
        ask(engine, op="new", side="red"), ask(engine, op="observe", top=0, **SEEN)
        reply = ask(engine, **sound | change)
        assert change or "error" not in reply
        assert "error" in reply or SCHEMA.is_valid(sound | change), change


def test_each_op_gives_what_the_tracker_does(small):
    tracker = Tracker(small, model="rules")
    engine = Engine(tracker.copy())
    ask(engine, op="new", side="red"), ask(engine, op="observe", **SEEN)
    now, ahead, later = tracker.update(SEEN), tracker.forecast(), tracker.forecast(2)
    for asked, belief in ((False, now), (True, ahead), ({"stages": 2}, later)):
        expected = [
            ({"op": "exposure", "piece": "tank"}, {"grid": belief.exposure("tank").ravel().tolist()}),
            ({"op": "chance_in", "hexes": [[9, 10], [9, 11]]}, {"chance": belief.chance_in([(9, 10), (9, 11)])}),
            ({"op": "chance_in", "hexes": [[9, 9]], "piece": "truck"}, {"chance": belief["truck"].chance_in([(9, 9)])}),
            ({"op": "targets", "count": 3, "radius": 1}, {"hexes": belief.targets(3, 1)}),
            ({"op": "scouting", "piece": "tank"}, {"hexes": belief.scouting("tank", 5)}),
            ({"op": "route", "piece": "tank", "to": [2, 17]}, belief.route("tank", (2, 17))._asdict()),
        ]
        for request, reply in expected:
            assert ask(engine, **request, forecast=asked) == as_json(reply)
        danger = ask(engine, op="danger", piece="tank", hexes=[[9, 9], [8, 12]], forecast=asked)["values"]
        assert danger == pytest.approx(belief.danger("tank")[[9, 8], [9, 12]], abs=1e-5) and danger[0] > 0
    assert ask(engine, op="win_chance") == {"chance": tracker.win_chance()}
    assert ask(engine, op="next_actions")["actions"] == [action._asdict() for action in tracker.next_actions(3)]
    assert ask(engine, op="reach", piece="tank") == as_json({"hexes": tracker.reach("tank")})


def test_answers_come_in_the_platforms_form_on_request():
    listed = corridor(board=board_of(["." * 12] * 3), numbering="miaosuan")
    pieces = tuple(replace(piece, name=name) for piece, name in zip(listed.pieces, ("0", "30400")))
    engine = Engine(Tracker(listed.replace(pieces=pieces), model="rules"))
    ask(engine, op="new", side="red")
    reply = ask(engine, op="observe", stage=3, own={"0": {"hex": 208}}, seen={"30400": {"hex": 210}}, numbered=True)
    assert reply["pieces"]["30400"]["top"] == [[210, 1.0]]
    assert ask(engine, op="sample", numbered=True) == {"worlds": [{"30400": 210}]}
    assert ask(engine, op="sample") == {"worlds": [{"30400": [2, 10]}]}
    assert ask(engine, op="route", piece=0, to=206, caution=0, numbered=True)["path"] == [208, 207, 206]
    assert ask(engine, op="route", piece=0, to=206, caution=0)["path"] == [[2, 8], [2, 7], [2, 6]]
    assert ask(engine, op="chance_in", hexes=[210], piece=30400) == {"chance": 1.0}
    assert ask(engine, op="reach", piece=0, hex=200, numbered=True)["hexes"][:3] == [[200, 0], [100, 1], [201, 1]]
    assert ask(engine, op="in_sight", piece=0, hex=0, numbered=True) == {
        "classes": {"vehicle": [0, 1, 2, 100, 101, 200, 201]}
    }


def test_in_real_time_a_forecast_with_no_horizon_is_for_the_end_of_the_stage():
    engine = Engine(Tracker(corridor(length=30, turns=("both",), ticks_per_stage=60), model="rules"))
    ask(engine, op="new", side="red")
    ask(engine, op="observe", stage=2, tick=115, own={}, seen={"b": {"hex": [0, 20]}})
    assert ask(engine, op="forecast") == ask(engine, op="forecast", ticks=5) != ask(engine, op="forecast", stages=1)
    assert ask(engine, op="forecast", stages=1) == ask(engine, op="forecast", ticks=60)


def test_a_copy_goes_its_own_way():
    engine = Engine(Tracker(corridor(), model="rules"))
    ask(engine, op="new", side="red"), ask(engine, op="copy", to=7)
    assert "pieces" in ask(engine, op="observe", game=7, stage=5, own={})
    assert ask(engine, op="observe", stage=1, own={}, top=1)["pieces"]["b"]["top"][0][:2] == [0, 11]


def test_many_games_in_turn_answer_as_each_would_alone(small):
    engine, alone = Engine(Tracker(small, model="rules")), []
    for game in range(20):
        ask(engine, op="new", game=game, side="red")
        ask(engine, op="observe", game=game, stage=3, own={"tank": {"hex": [game, 14]}})
        alone.append(ask(engine, op="targets", game=game))
    assert [ask(engine, op="targets", game=game) for game in range(20)] == alone != alone[::-1]


def test_each_game_may_bring_its_scenario(small_games, tmp_path):
    engine, file = Engine(Tracker(corridor(), model="rules")), tmp_path / "mine.toml"
    file.write_text(SMALL.read_text())
    for game, scenario in enumerate([None, str(file), str(file), str(small_games.path)]):
        assert ask(engine, op="new", game=game, side="red", scenario=scenario)["ok"]
    assert [ask(engine, op="version", game=game)["cols"] for game in range(4)] == [12, 20, 20, 20]
    assert engine.games[1].tracker.scenario is engine.games[2].tracker.scenario
    assert set(ask(engine, game=1, **GOOD)["pieces"]) == {"tank", "truck", "squad"}
    file.write_text(SMALL.read_text().replace("truck", "lorries"))
    ask(engine, op="new", game=1, side="red", scenario=str(file))
    assert set(ask(engine, game=1, **GOOD)["pieces"]) == {"tank", "lorries", "squad"}
    for game in range(4):
        ask(engine, op="end", game=game)
    assert engine.games.used == 0


def test_games_past_the_budget_of_memory_are_refused():
    scenario = corridor(board=board_of(["." * 100] * 100))
    engine = Engine(Tracker(scenario, model="rules"), budget=8)
    replies = [ask(engine, op="new", game=game, side="red") for game in range(40)]
    fitted = sum("ok" in reply for reply in replies)
    assert 1 < fitted < 40 and replies[-1]["field"] == "game" and "8 MB" in replies[-1]["error"]
    assert ask(engine, op="copy", game=0, to="more")["field"] == "to"
    recruits = {f"new{number}": {"hex": [0, 1], "kind": "tank"} for number in range(20)}
    assert "budget" in ask(engine, op="observe", game=0, stage=3, own={}, seen=recruits)["error"]
    assert list(ask(engine, op="observe", game=0, stage=2, own={})["pieces"]) == ["b"]
    assert ask(engine, op="new", game=0, side="blue")["ok"]  # it replaces one
    assert ask(engine, op="end", game=1)["ok"] and ask(engine, op="copy", game=0, to="more")["ok"]


def test_the_most_games_fit_the_budget_on_the_built_in_scenario(built_in):
    engine = Engine(Tracker(built_in, model="rules"))
    ask(engine, op="new", game=0, side="red")
    assert all("ok" in ask(engine, op="copy", game=0, to=game) for game in range(1, MAX_GAMES))
    assert "limit" in ask(engine, op="new", game="more", side="red")["error"]


@pytest.mark.parametrize("model", ["rules", None])
def test_the_largest_values_that_are_taken_jam_nothing(model):
    largest = {"hex": [15, 17], "strength": 100, "points": 1000, "fatigue": 100}
    hits = [{"shooter": "tank1", "target": "tank2", "loss": 100}] * 50
    first = {"own": {"tank1": largest}, "seen": {"ifv1": largest}, "hits": hits, "shots": [["tank1", "tank1"]] * 500}
    requests = [{"op": "new", "side": "red"}, {"op": "observe", "stage": 4, "tick": 10**9, **first}]
    requests += [{"op": "observe", "stage": stage, "own": {}} for stage in (7, 8)]
    requests += [{"op": op} for op in ("forecast", "sample", "win_chance", "next_actions")]
    replies = served(Tracker(model=model), *requests)
    assert [reply for reply in replies if "error" in reply] == []
    assert 0 <= replies[-2]["chance"] <= 1


def test_the_example_client_runs():
    output = subprocess.check_output([sys.executable, ROOT / "examples" / "engine_client.py"], text=True)
    assert "ifv2 (15, 19) 100%" in output
