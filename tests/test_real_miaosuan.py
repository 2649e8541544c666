"""The platform's own maps, scenarios, tables and replays. With `-s`, the figures in the manual are printed."""

import json
import zipfile
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
import pytest

from fogcast import Dataset, Scenario, Tracker
from fogcast.board import ALWAYS, Vision
from fogcast.game import SIDES
from fogcast.game.miaosuan.scenario import make_scenario, open_map
from fogcast.workflows.importing import import_games

KEPT = (
    "obj_id", "color", "cur_hex", "type", "sub_type", "blood", "max_blood", "value", "move_state", "car", "on_board",
    "see_enemy_bop_ids", "unioning",
)  # fmt: skip


class Replay(NamedTuple):
    scenario: Scenario
    frames: list
    trackers: dict  # by model, so that games of one scenario share what has been worked out of its map


def frames_of(path):
    """By a route of its own, not the importer's."""

    def slim(record):
        return {key: record[key] for key in KEPT} if "cur_hex" in record else record

    with zipfile.ZipFile(path) as archive:
        members = [archive.read(name) for name in archive.namelist()]
    if len(members) == 1:
        return json.loads(members[0].decode("gbk"), object_hook=slim)[2:]
    return [json.loads(member, object_hook=slim) for member in members[1:]]


@pytest.fixture(scope="module")
def replays(real_data):
    """The five in which nothing splits, then the one in which everything does."""
    old, sdk = real_data / "miaosuan", real_data / "miaosuan-sdk"
    plain = Scenario.from_miaosuan(old / "map_53/basic.json", old / "2010431153.json")
    splitting = Scenario.from_miaosuan(sdk / "maps/map_123/basic.json", sdk / "scenarios/1231.json")
    shared, own = ({name: Tracker(each, model=name) for name in ("rules", "last-seen")} for each in (plain, splitting))
    found = [Replay(plain, frames_of(path), shared) for path in sorted(old.glob("replays/*.zip"))]
    return [*found, Replay(splitting, frames_of(next(sdk.glob("replays/*.zip"))), own)]


def test_every_map_and_scenario_loads(real_data):
    sdk = real_data / "miaosuan-sdk"
    maps = {path.parent.name: open_map(json.loads(path.read_bytes()))[0] for path in sdk.glob("maps/*/basic.json")}
    paths = list(sdk.glob("scenarios/*.json"))
    assert (len(maps), len(paths)) == (14, 42)
    for path in paths:
        content, id = json.loads(path.read_bytes()), path.stem
        its_map = maps.get(f"map_{id[-4:]}") or maps.get(f"map_{id[-2:]}") or maps["map_123"]
        scenario = make_scenario(its_map, content)
        assert len(scenario.pieces) == len(content["operators"])
        assert not any(piece.kind.startswith("type") for piece in scenario.pieces)
    short_keys = maps["map_212"].board
    assert [short_keys.has(name).sum() for name in ("open", "woods", "town", "water")] == [1059, 675, 673, 93]


@pytest.mark.parametrize(("number", "least"), [(83, 0.95), (92, 0.94), (212, 0.995)])
def test_our_line_against_the_platforms_table(real_data, number, least):
    folder = real_data / f"miaosuan-sdk/maps/map_{number}"
    (board, sight, _), table = open_map(folder / "basic.json")
    ours, theirs = Vision(board, sight), Vision(board, sight, table=table)
    origins = range(0, board.size, 23)
    for name, flight in (("ground", False), ("air to ground", True)):
        both = either = blocked = wrongly_sure = 0
        for origin in origins:
            lines, truth = ours.lines(origin, 25, flight), theirs.lines(origin, 25, flight).hexes
            agreed = np.isin(lines.hexes, truth)
            both, either = both + agreed.sum(), either + len(truth) + (~agreed).sum()
            blocked, wrongly_sure = blocked + (~agreed).sum(), wrongly_sure + (~agreed & lines.sure).sum()
        clear = both + blocked
        print(f"map {number}, {name}: {both / either:.3f}; blocked {blocked / clear:.4f}, {wrongly_sure / clear:.4f}")
        assert flight or (both / either > least and wrongly_sure / clear < 0.002)
    if number == 83:
        data = np.load(folder / "83see.npz")["data"][0].reshape(board.size, board.size)
        for origin in origins:
            in_range = board.distances_from(origin) <= np.where(board.cover, 12, 25)
            np.testing.assert_array_equal(theirs.levels(origin, theirs.ranges, False)[0] > 0, data[origin] & in_range)


def test_sight_agrees_with_the_engines_verdicts(replays):
    for name, games in (("map 53", replays[:5]), ("map 123", replays[5:])):
        scenario, verdicts = games[0].scenario, {}
        board, tank = scenario.board, scenario.pieces[0]
        for frame in (frame for game in games for frame in game.frames):
            for eye in frame["operators"]:
                for target in frame["operators"]:
                    pair = eye["cur_hex"], target["cur_hex"], target["type"] == 1, target["move_state"] == 4
                    if eye["color"] != target["color"] and pair not in verdicts:
                        origin, aim = (board.flat(divmod(hex, 100)) for hex in pair[:2])
                        level = scenario.watched_by(tank, origin, "game")[int(pair[2]), aim]
                        verdicts[pair] = level > pair[3], target["obj_id"] in eye["see_enemy_bop_ids"], level == ALWAYS
        ours, theirs, sure = np.array(list(verdicts.values())).T
        print(f"{name}: {sum(ours == theirs)} of {len(ours)} pairs; {sum(ours & theirs)} of {sum(theirs)} sightings")
        assert (ours == theirs).mean() >= 0.985 and ours[theirs].mean() >= 0.85 and theirs[sure].mean() >= 0.98


def as_seen_by(frame, color):
    own = [each for each in frame["operators"] if each["color"] == color]
    seen = {enemy for each in own for enemy in each["see_enemy_bop_ids"]}
    return frame | {
        "operators": own + [each for each in frame["operators"] if each["obj_id"] in seen],
        "passengers": [each for each in frame["passengers"] if each["color"] == color],
    }


def enemies(frame, color):
    return {str(each["obj_id"]): each for each in frame["operators"] + frame["passengers"] if each["color"] != color}


def fates(frames, color):
    """The tick at which each enemy was killed, and at which each first split or merged."""
    killed, split, score = {}, {}, f"{SIDES[1 - color]}_remain"
    for earlier, frame in pairwise(frames):
        before, now, tick = enemies(earlier, color), enemies(frame, color), frame["time"]["cur_step"]
        if frame["scores"][score] < earlier["scores"][score]:
            killed |= dict.fromkeys(before.keys() - now.keys(), tick)
        else:
            for name, piece in before.items():
                if name not in now or now[name]["blood"] != piece["blood"]:
                    split.setdefault(name, tick)
    return killed, split


@pytest.mark.parametrize("every", [1, 5])
@pytest.mark.parametrize("number", range(6))
def test_the_dead_leave_the_belief_and_the_living_stay(replays, number, every):
    scenario, frames, trackers = replays[number]
    if every == 1 and number < 5:
        frames = frames[:1000]  # the last death in these is at tick 940
    for color in (0, 1):
        tracker, (killed, split) = trackers["rules"].new_game(SIDES[color]), fates(frames, color)
        dead_weight = all_weight = 0
        for frame in frames[::every]:
            tick, observation = frame["time"]["cur_step"], as_seen_by(frame, color)
            belief = tracker.update(observation)
            alive = dict(zip(belief.roster.names, belief.alive.tolist()))
            dead_weight += sum(alive.get(name, 0) for name, when in killed.items() if when <= tick)
            all_weight += sum(alive.values())
            assert all(belief[name].seen for name in enemies(observation, color))
            for name in scenario.rosters[SIDES[1 - color]].names:
                assert alive[name] > 0.5 or tick >= min(killed.get(name, 1801), split.get(name, 1801))
        print(f"replay {number}, {SIDES[color]}, every {every}: the dead hold {dead_weight / all_weight:.4f}")
        assert dead_weight < 0.01 * all_weight


def test_through_splits_the_tracker_beats_last_seen(replays):
    _, frames, trackers = replays[5]
    for color in (0, 1):
        chances = {"rules": [], "last-seen": []}
        for model, given in chances.items():
            tracker = trackers[model].new_game(SIDES[color])
            for frame in frames[::10]:
                observation = as_seen_by(frame, color)
                belief = tracker.update(observation)
                seen = {each["cur_hex"] for each in enemies(observation, color).values()}
                held = {each["cur_hex"] for each in enemies(frame, color).values()} - seen
                given += [belief.chance_in([hex]) for hex in held]
        means = {model: np.mean(given) for model, given in chances.items()}
        losses = {model: -np.log(np.maximum(given, 1e-9)).mean() for model, given in chances.items()}
        print(f"{SIDES[color]}: mean chance {means}, log loss {losses}")
        assert means["rules"] > means["last-seen"] and losses["rules"] < losses["last-seen"]


def test_rules_beat_last_seen_at_top_1(replays):
    right = {"rules": [], "last-seen": []}
    for (_, frames, trackers), color, model in product(replays[:5], (0, 1), right):
        tracker = trackers[model].new_game(SIDES[color])
        for frame in frames[::60]:
            belief = tracker.update(as_seen_by(frame, color))
            hidden = {name: each["cur_hex"] for name, each in enemies(frame, color).items() if not belief[name].seen}
            right[model] += [belief[name].top(1)[0][:2] == divmod(hex, 100) for name, hex in hidden.items()]
    assert np.mean(right["rules"]) > np.mean(right["last-seen"]) + 0.1


def test_the_split_replay_imports_whole(real_data, replays, tmp_path):
    sdk = real_data / "miaosuan-sdk"
    import_games([sdk / "replays"], tmp_path / "d", board=sdk / "maps/map_123/basic.json")
    dataset, (scenario, frames, _) = Dataset(tmp_path / "d"), replays[5]
    game = dataset.game(dataset.ids()[0])
    survivors = {piece.name: int(hex) for piece, hex in zip(dataset.scenario.pieces, game.hexes[-1]) if hex >= 0}
    last = enemies(frames[-1], 0) | enemies(frames[-1], 1)
    assert survivors == {name: each["cur_hex"] for name, each in last.items()}  # the map has 100 columns
    assert len(survivors) == 16 and len(game.shots) == sum(len(frame["judge_info"]) for frame in frames) == 24
    assert dataset.scenario.fingerprint == scenario.fingerprint


def test_a_replay_of_the_older_layout_imports_onto_its_scenario(real_data, replays, tmp_path):
    old = real_data / "miaosuan"
    path = min(old.glob("replays/*.zip"))
    import_games([path], tmp_path / "d", board=old / "map_53/basic.json")
    dataset = Dataset(tmp_path / "d")
    game = dataset.game(path.stem)
    assert dataset.scenario.fingerprint == replays[0].scenario.fingerprint
    assert (len(game), game.winner, str(game.started)) == (1801, "blue", "2021-06-28 17:25:01")


def test_a_first_observation_leaves_an_enemy_to_look_for(real_data):
    example = json.loads((real_data / "miaosuan/observation_example.json").read_bytes())
    scenario = Scenario.from_miaosuan(real_data / "miaosuan/map_53/basic.json", example)
    belief = Tracker(scenario, model="rules").update(example)
    values = [piece.value for piece in belief.roster.pieces]
    assert len(belief.observation.own) == 34
    assert belief.alive @ (belief.strength * values) == pytest.approx(example["scores"]["blue_remain"], rel=1e-3)
