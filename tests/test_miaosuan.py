import json
import zipfile

import numpy as np
import pytest

import fogcast
from fogcast import Dataset, FogcastError, Scenario, Tracker
from fogcast.engine.server import Engine
from fogcast.game import SIDES
from fogcast.workflows.importing import import_games
from support import assert_same_game, run

MAP = {"ele_grade": 20, "map_data": [[{"elev": 40, "cond": 0, "roads": [0] * 6}] * 30] * 4}


def operator(obj_id, color, cur_hex, **more):
    return (
        {"obj_id": obj_id, "color": color, "cur_hex": cur_hex, "type": 2, "sub_type": 0, "blood": 3, "name": "坦克"}
        | {"observe_distance": {"1": 2, "2": 4}}
        | more
    )


def state(tick, *operators, **more):
    return {"operators": list(operators), "time": {"cur_step": tick}, **more}


@pytest.fixture
def tracker():
    return Tracker(Scenario.from_miaosuan(MAP, state(0, operator(1, 0, 100), operator(2, 1, 129))), model="rules")


def test_beliefs_spread_with_ticks(tracker):
    tracker.update(state(5, operator(1, 0, 110), operator(2, 1, 114)))
    still = [tracker.update(state(tick, operator(1, 0, 105)))["2"].grid[1, 14] for tick in (10, 30, 55)]
    assert 1 > still[0] > still[1] > still[2] > tracker.update(state(600, operator(1, 0, 105)))["2"].grid[1, 14]


def test_an_enemys_planned_path_reaches_no_belief(tracker):
    beliefs = []
    for path in ([], [115, 116]):
        branch = tracker.copy()
        branch.update(state(5, operator(1, 0, 110), operator(2, 1, 114, move_path=path)))
        beliefs.append(branch.update(state(70, operator(1, 0, 105))).probabilities)
    np.testing.assert_array_equal(*beliefs)


def test_an_unknown_enemy_joins_and_a_shot_one_leaves(tracker):
    tracker.update(state(70, operator(1, 0, 110)))
    before = tracker.copy()
    assert tracker.update(state(71, operator(1, 0, 110), operator(7, 1, 112, blood=1)))["7"].seen
    assert set(before.belief) == {"2"} and set(tracker.copy().update(state(200, operator(1, 0, 100)))) == {"2", "7"}
    shot = {"att_obj_id": 1, "target_obj_id": 7, "damage": 1}
    assert set(tracker.update(state(72, operator(1, 0, 110), judge_info=[shot]))) == {"2"}


def test_the_engine_takes_the_platforms_dictionary(tracker):
    engine = Engine(tracker)
    engine.answer(b'{"op": "new", "side": "red"}')
    good, bad = (
        engine.answer(json.dumps({"op": "observe", "miaosuan": state(3, operator(1, 0, hex))}).encode())
        for hex in (100, 999)
    )
    assert good["pieces"]["2"]["top"][0][:2] == (1, 29) and bad["field"] == "miaosuan.operators.0.cur_hex"


def write_replay(folder, layout):
    frames = [state(tick, operator(1, 0, 100 + tick // 20), operator(2, 1, 129)) for tick in range(130)]
    frames.insert(0, frames[0] | {"time": {"cur_step": 1800}})
    folder.mkdir()
    (folder / "basic.json").write_text(json.dumps(MAP))
    with zipfile.ZipFile(folder / "game.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        members = (
            {"game.json": frames}
            if layout == "list"
            else {f"game/{number}.json": frame for number, frame in reversed([*enumerate(frames)])}
        )
        for name, content in members.items():
            archive.writestr(name, json.dumps(content, ensure_ascii=False).encode("gbk"))
    return folder


def test_both_zip_layouts_give_one_game(tmp_path):
    for layout in ("list", "files"):
        import_games([write_replay(tmp_path / layout, layout)], tmp_path / f"{layout}-out")
    first, second = (Dataset(tmp_path / f"{layout}-out").game("game") for layout in ("list", "files"))
    assert_same_game(first, second)
    assert first.tick.tolist() == list(range(130)) and first.tick[first.scored].tolist() == [0, 60, 120]
    assert first.hexes[first.scored, 0].tolist() == [30, 33, 36]


def test_input_past_the_limits_is_refused(tmp_path):
    folder = write_replay(tmp_path / "in", "list")
    with (
        zipfile.ZipFile(folder / "game.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("a.json", "w") as member,
    ):
        for _ in range(257):
            member.write(b" " * 2**20)
    with pytest.raises(FogcastError, match="unpacks to more than"):
        import_games([folder], tmp_path / "d")
    with zipfile.ZipFile(folder / "game.zip", "w") as archive:
        archive.writestr("a.json", "[" * 100_000)
    with pytest.raises(FogcastError, match="recursion limit"):
        import_games([folder], tmp_path / "d")
    with pytest.raises(FogcastError, match="at most 256"):
        Scenario.from_miaosuan(MAP | {"map_data": MAP["map_data"] * 100}, state(0))


@pytest.fixture(scope="module")
def replays(real_data, tmp_path_factory):
    path = tmp_path_factory.mktemp("miaosuan") / "d"
    assert import_games([real_data / "miaosuan"], path).written.added == 5
    return Dataset(path)


def raw_frames(real_data, game_id):
    with zipfile.ZipFile(real_data / "miaosuan/replays" / f"{game_id}.zip") as archive:
        return json.loads(archive.read(archive.namelist()[0]).decode("gbk"))[2:]


def test_sight_agrees_with_the_platform(replays, real_data):
    scenario, verdicts = replays.scenario, {}
    pieces = {piece.name: piece for piece in scenario.pieces}
    for game_id in replays.ids():
        for frame in raw_frames(real_data, game_id):
            ground = [each for each in frame["operators"] if each["type"] != 3]
            for eye, target in ((a, b) for a in ground for b in ground if a["color"] != b["color"]):
                pair = (eye["cur_hex"], target["cur_hex"], target["type"], target["move_state"] == 4)
                if pair not in verdicts:
                    origin, aim = (scenario.board.flat(divmod(hex, 100)) for hex in pair[:2])
                    ours = (
                        scenario.watched_by(pieces[str(eye["obj_id"])], origin, "game")[int(target["type"] == 1), aim]
                        > pair[3]
                    )
                    verdicts[pair] = ours, target["obj_id"] in eye["see_enemy_bop_ids"]
    ours, theirs = np.array(list(verdicts.values())).T
    print(f"{(ours == theirs).sum()} of {len(ours)} pairs; {(ours & theirs).sum()} of {theirs.sum()} sightings")
    assert len(ours) > 1000 and (ours == theirs).mean() >= 0.985 and ours[theirs].mean() >= 0.85


def as_seen_by(frame, color):
    own = [each for each in frame["operators"] if each["color"] == color]
    seen = {enemy for each in own for enemy in each["see_enemy_bop_ids"]}
    passengers = [each for each in frame["passengers"] if each["color"] == color]
    return frame | {
        "operators": own + [each for each in frame["operators"] if each["obj_id"] in seen],
        "passengers": passengers,
    }


def test_tick_by_tick_rules_beat_last_seen(replays, real_data):
    losses = {"rules": [], "last-seen": []}
    for number, game_id in enumerate(replays.ids()):
        color = number % 2
        trackers = {name: Tracker(replays.scenario, SIDES[color], name) for name in losses}
        for frame in raw_frames(real_data, game_id):
            truth = {
                str(each["obj_id"]): divmod(each["cur_hex"], 100) for each in frame["operators"] + frame["passengers"]
            }
            for name, tracker in trackers.items():
                belief = tracker.update(as_seen_by(frame, color))
                assert all(piece in belief for piece in belief.roster.names if piece in truth)
                losses[name] += [
                    -np.log(max(piece.grid[truth[key]], 1e-12))
                    for key, piece in belief.items()
                    if not piece.seen and key in truth
                ]
    print({name: np.mean(each) for name, each in losses.items()})
    assert np.mean(losses["rules"]) < np.mean(losses["last-seen"]) - 1


def test_the_scenario_file_and_the_sample_observation(real_data):
    folder = real_data / "miaosuan"
    scenario = Scenario.from_miaosuan(folder / "map_53/basic.json", folder / "2010431153.json")
    assert (scenario.board.rows, scenario.board.cols) == (92, 77) and scenario.rosters["blue"].pieces[4].carriers == (
        "10100",
        "10101",
    )
    example = json.loads((folder / "observation_example.json").read_bytes())
    for tracker in (
        Tracker(Scenario.from_miaosuan(folder / "map_53/basic.json", example), model="rules"),
        Tracker(scenario, model="rules"),
    ):
        tracker.update(example)
        assert len(tracker.observation.own) == 34


def test_replays_train_and_show(replays, tmp_path):
    fogcast.train(replays, "belief", tmp_path / "run", settings={"epochs": 6})
    naive, learnt = fogcast.evaluate(replays, ["last-seen", str(tmp_path / "run")])
    assert learnt["nll"] < naive["nll"]
    run("view", replays.path, "--game", "1", "--model", tmp_path / "run", "--out", tmp_path / "v.html", "--no-open")
    assert (tmp_path / "v.html").stat().st_size < 5e6
