"""Importing replays."""

import zipfile
from datetime import datetime

import numpy as np
import pytest

from fogcast import Dataset, FogcastError
from fogcast.formats.miaosuan import frames as streaming
from fogcast.game import DESTROYED, WAITING
from fogcast.workflows.importing import import_games
from miaosuan_files import IFV, INFANTRY, frame, operator, shot, write_replay
from support import assert_same_game


def march(ticks=130):
    """A red IFV drives east with infantry aboard, and a blue tank waits."""
    frames = []
    for tick in range(ticks):
        hex = 100 + tick // 20
        rider = operator(3, 0, hex, INFANTRY, car=1)
        frames.append(frame(tick, operator(1, 0, hex, IFV), operator(2, 1, 129), passengers=[rider]))
    return frames


def imported(folder, frames, name="game.zip", **saving):
    write_replay(folder / "in" / name, frames, **saving)
    import_games([folder / "in"], folder / "out")
    dataset = Dataset(folder / "out")
    return dataset.scenario, dataset.game(dataset.ids()[0])


def test_ticks_become_frames_and_a_misnumbered_first_frame_goes(tmp_path):
    frames = march()
    _, game = imported(tmp_path, [frames[0] | {"time": {"cur_step": 1800}}, frames[0], *frames])
    assert game.tick.tolist() == list(range(130)) and game.tick[game.scored].tolist() == [0, 60, 120]
    assert game.hexes[game.scored, 0].tolist() == [70, 73, 76]


@pytest.mark.parametrize(
    "saving",
    [{"one_file": False}, {"encoding": "utf-8-sig"}, {"encoding": "utf-16"}, {"encoding": "utf-8", "indent": 2}],
)
def test_every_layout_and_encoding_gives_one_game(tmp_path, monkeypatch, saving):
    _, plain = imported(tmp_path / "plain", march())
    monkeypatch.setattr(streaming, "CHUNK", 301)  # so that frames, and characters, straddle the chunks
    assert_same_game(plain, imported(tmp_path / "other", march(), **saving)[1])


@pytest.mark.parametrize("tick", [50, 129])
@pytest.mark.parametrize("fault", [{"operators": [], "passengers": []}, {"operators": None}, {"passengers": None}])
def test_an_empty_frame_or_a_missing_key_kills_nobody(tmp_path, tick, fault):
    frames = march()
    frames[tick] = {key: value for key, value in (frames[tick] | fault).items() if value is not None}
    _, game = imported(tmp_path, frames)
    assert (game.hexes >= 0).all() and game.hexes[-1].tolist() == [76, 76, 99]


def test_a_piece_that_drops_out_of_some_frames_lives(tmp_path):
    frames = march()
    for tick in (50, 51):
        del frames[tick]["operators"][1]
    assert (imported(tmp_path, frames)[1].hexes[:, 2] == 99).all()


def test_splits_merges_deaths_and_shots_under_new_ids(tmp_path):
    red = operator(1, 0, 100)
    halves = operator(2, 1, 110, blood=2), operator(7, 1, 110, blood=1)
    frames = [
        frame(0, red, operator(2, 1, 110)),
        frame(1, red, *halves),
        frame(2, red, *halves, judge_info=[shot(7, 1, -1)]),
        frame(3, red, operator(7, 1, 110)),
        frame(4, red, operator(7, 1, 110, blood=2), operator(2, 1, 110, blood=1)),
        frame(5, red, operator(7, 1, 110, blood=2), judge_info=[shot(1, 2, 1)]),
    ]
    scenario, game = imported(tmp_path, frames, "replay_1770632023.25.zip")
    assert [(piece.name, piece.listed) for piece in scenario.pieces[1:]] == [("2", True), ("7", False), ("2.2", False)]
    assert game.hexes[:, 1:].T.tolist() == [
        [80, 80, 80, WAITING, WAITING, WAITING],
        [WAITING, 80, 80, 80, 80, 80],
        [WAITING, WAITING, WAITING, WAITING, 80, DESTROYED],
    ]
    assert game.shots.tolist() == [[2, 2, 0, 0], [5, 0, 3, 1]]
    assert game.started == datetime(2026, 2, 9, 10, 13, 43)


def test_replays_of_one_name_stay_two_games(tmp_path):
    paths = [write_replay(tmp_path / folder / "replay.zip", march(ticks)) for folder, ticks in (("a", 70), ("b", 130))]
    import_games(paths, tmp_path / "out", board=tmp_path / "a/basic.json")
    dataset = Dataset(tmp_path / "out")
    assert sorted(len(dataset.game(id)) for id in dataset.ids()) == [70, 130]


def test_a_table_beside_the_map_goes_into_the_dataset(tmp_path):
    table = np.random.default_rng(0).integers(0, 2, (10, 4, 70, 4, 70), np.int32)
    (tmp_path / "in").mkdir()
    np.savez_compressed(tmp_path / "in/7see.npz", data=table)
    (tmp_path / "in/cost.pickle").write_bytes(b"never opened")
    scenario, _ = imported(tmp_path, march())
    seen = scenario.watched_by(scenario.pieces[0], 70, "game")[0] > 0
    np.testing.assert_array_equal(seen, (table[0, 1, 0].ravel() > 0) & (scenario.board.distances_from(70) <= 25))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"[" + b" " * 40 * 2**20, "unpacks to more than 16 MB"),
        (b"[" * 100_000, "recursion limit"),
        (b'[{"operators": [', "cut short"),
        (b"[3]", "expected a dictionary"),
        (b'{"note": 1}', "holds no frames with pieces"),
        (b'{"operators": [{"obj_id": 1, "color": 0}], "time": {"cur_step": 0}}', "operators.0.cur_hex: it is missing"),
    ],
    ids=range(6),
)
def test_a_bad_replay_names_its_file_and_the_cause(tmp_path, content, message):
    path = write_replay(tmp_path / "in/game.zip", [])
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("a.json", content)
    with pytest.raises(FogcastError, match=f"game.zip.*{message}"):
        import_games([path.parent], tmp_path / "out")
