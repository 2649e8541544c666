"""The AAGWS importers and the download, on files made here."""

import json
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

import fogcast
from aagws_files import (
    journeys,
    log_of,
    position,
    start_rows,
    write_csv,
    write_feature_files,
    write_map,
    write_raw_tables,
)
from commands import command
from fogcast import Dataset, FogcastError, PieceState, observe
from fogcast.dataset import splits
from fogcast.formats.aagws.raw import Filters
from fogcast.formats.aagws.scenario import make_scenario, position_to_hex, read_board
from fogcast.workflows import download
from fogcast.workflows.importing import import_games
from support import assert_same_game

FEATURES = "data/feature_data/feature_CNN_GRU"
ID = "2020 01-05 推演室1"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A folder in the authors' layout, its scenario and its games."""
    root = tmp_path_factory.mktemp("authors")
    write_map(root / "data/map/map83.csv")
    scenario = make_scenario(read_board(root / "data/map/map83.csv"))
    games = [
        replace(game, id=f"2020 01-05 推演室{number}")
        for number, game in zip((1, 2, 3, 10), fogcast.simulate(scenario, 4))
    ]
    for game in games:
        write_feature_files(root / FEATURES, scenario, game)
    return root, scenario, games


@pytest.fixture
def copy(original, tmp_path):
    return shutil.copytree(original[0], tmp_path / "copy")


def test_positions():
    assert position_to_hex(80048) == (16, 24) and position_to_hex(100049) == (21, 24)


def test_the_truth_is_rebuilt_from_the_two_views(original, tmp_path):
    root, _, games = original
    assert import_games([root], tmp_path / "d").written.added == 4
    for game in games:
        read = Dataset(tmp_path / "d").game(game.id)
        assert read.scored.sum() == game.scored.sum()
        for ours, theirs in zip(journeys(read), journeys(game)):
            assert [step for step in ours if step[1] >= 0] == [step for step in theirs if step[1] >= 0]


@pytest.mark.parametrize("damage", [lambda path: path.write_bytes(path.read_bytes()[:200]), lambda path: path.unlink()])
def test_one_bad_game_is_skipped_and_named(copy, tmp_path, damage):
    path = next((copy / FEATURES).glob("*室2_*blue2red@S.npz"))
    damage(path)
    report = import_games([copy], tmp_path / "d")
    assert report.written.added == 3 and len(report.skipped) == 1 and path.name in report.skipped[0]


def test_a_pickle_in_a_feature_file_is_not_loaded(copy, tmp_path):
    np.savez(next((copy / FEATURES).glob("*@G.npz")), format=np.array([{}], object))
    assert "a pickle, which is never loaded" in import_games([copy], tmp_path / "d").skipped[0]


def resave(path, change):
    sparse.save_npz(path, change(sparse.load_npz(path)))


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[content.index(b"indptr.npy") - 200] ^= 0xFF  # near the end of the member before it
    path.write_bytes(content)


def without_row(matrix):
    matrix = matrix.tolil()
    matrix[3] = 0
    return matrix.tocsc()


@pytest.mark.parametrize(
    ("kinds", "damage", "message"),
    [
        ("S", lambda path: resave(path, lambda matrix: sparse.csc_array(matrix.shape)), "row 1, plane 1"),
        ("S", lambda path: resave(path, lambda matrix: matrix * 0.0), "row 1, plane 1"),
        ("S", lambda path: resave(path, without_row), "row 4, plane 1"),
        ("S", lambda path: resave(path, lambda matrix: matrix * np.nan), "NaN"),
        ("G", lambda path: resave(path, lambda matrix: sparse.csc_array(matrix.shape)), "row 1, stage"),
        ("SG", lambda path: resave(path, without_row), "row 4, stage"),
        ("S", flip_a_byte, "damaged"),
    ],
)
def test_missing_values_in_a_feature_file_destroy_nothing(copy, tmp_path, kinds, damage, message):
    for path in (copy / FEATURES).glob(f"*室2_*red2blue@[{kinds}].npz"):
        damage(path)
    report = import_games([copy], tmp_path / "d")
    assert report.written.added == 3 and "室2_" in report.skipped[0] and message in report.skipped[0]


def test_feature_files_saved_another_way_give_the_same_games(original, copy, tmp_path):
    for number, path in enumerate((copy / FEATURES).iterdir()):
        matrix = sparse.load_npz(path).astype(np.float32)
        sparse.save_npz(path, matrix.tocsr() if number % 2 else matrix, compressed=number % 3 == 0)
    import_games([original[0]], tmp_path / "first")
    import_games([copy], tmp_path / "second")
    for first, second in zip(Dataset(tmp_path / "first").games(), Dataset(tmp_path / "second").games(), strict=True):
        assert_same_game(first, second)


def test_games_of_one_name_in_two_folders_are_both_imported(original, tmp_path):
    root, scenario, games = original
    for folder, game in zip("ab", games):
        write_feature_files(tmp_path / folder, scenario, replace(game, id=ID, winner="red"))
    report = import_games([tmp_path / "a", tmp_path / "b"], tmp_path / "d", root / "data/map/map83.csv")
    assert Dataset(tmp_path / "d").ids() == [ID, f"{ID} (2)"] and "Different games have the id" in report.notes[0]


def test_end_tables_that_lack_a_piece_do_not_overrule_the_result(original, tmp_path):
    root, scenario, games = original
    write_feature_files(tmp_path / "in", scenario, replace(games[0], winner="blue"))
    write_csv(tmp_path / "in/object1.csv", start_rows(scenario, ID)[:6])  # red's alone
    report = import_games([tmp_path / "in"], tmp_path / "d", root / "data/map/map83.csv")
    assert Dataset(tmp_path / "d").game(ID).winner == "blue" and any("lack a piece" in each for each in report.mended)


def test_a_missing_map_and_an_empty_folder_are_named(copy, tmp_path):
    (copy / "data/map/map83.csv").unlink()
    with pytest.raises(FogcastError, match=r"map83\.csv"):
        import_games([copy], tmp_path / "d")
    with pytest.raises(FogcastError, match="map: no games found"):
        import_games([copy / "data/map"], tmp_path / "d")
    assert not (tmp_path / "d").exists()


def action(stage, time, column, origin, end=None, **fields):
    hexes = {
        "ObjPos": position(origin[0] * 51 + origin[1]),
        "ObjNewPos": position((end or origin)[0] * 51 + (end or origin)[1]),
    }
    return {"StageID": stage, "TimeID": time, "ObjID": 100 + column, **hexes, "ObjStep": 0} | fields


EIGHT_KINDS = [
    action(1, 9, 4, (18, 7), ObjInto=102),
    action(1, 8, 2, (18, 7), ObjPass=1),
    action(1, 7, 2, (18, 7), (16, 23), ObjSon=104, ObjStep=2, ObjPass=1),
    action(1, 7, 2, (16, 23), (16, 24), ObjSon=104, ObjStep=1),
    action(1, 6, 2, (16, 24), CityTake=1),
    action(2, 9, 6, (15, 40), AttackID=1, TarID=102, TarLost=1, TarBlood=2, TarKeep=2),
    action(3, 9, 2, (16, 24), ObjKeepCancel=1, ObjKeep=2),
    action(3, 8, 4, (16, 24), ObjOut=102),
    action(3, 7, 4, (16, 24), ObjHide=1),
    action(4, 9, 6, (15, 40), AttackID=2, TarID=102, TarLost=2, TarBlood=0),
]


def import_log(original, folder, logs, encoding="utf-8", **options):
    write_raw_tables(folder / "raw", original[1], logs, encoding)
    return import_games([folder / "raw"], folder / "d", original[0] / "data/map/map83.csv", **options), Dataset(
        folder / "d"
    )


def test_all_eight_kinds_of_action(original, tmp_path):
    _, dataset = import_log(
        original, tmp_path, {ID: EIGHT_KINDS + EIGHT_KINDS[:3]}
    )  # with rows repeated, and in reverse
    assert dataset.scenario.fingerprint == original[1].fingerprint
    game = dataset.game(ID)
    view = observe(dataset.scenario, game, "red")
    after = [view.observations[index] for index in view.at_frame[game.scored]]
    ifv, infantry = ([each.own.get(name, PieceState(None)) for each in after] for name in ("ifv1", "infantry1"))
    assert [each.hex for each in infantry] == [(18, 7)] * 2 + [(16, 23)] + [(16, 24)] * 7
    assert [each.carrier for each in infantry] == ["ifv1"] * 7 + [None] * 3
    assert [each.marching for each in ifv[:4]] == [False, True, True, False]
    assert [each.objectives for each in after[3:5]] == [(None, None), ("red", None)]
    assert (ifv[5].strength, ifv[5].suppressed, infantry[5].strength, ifv[6].suppressed) == (2, True, 2, False)
    assert infantry[8].concealed and ifv[9].hex is None
    assert game.winner == "red"  # 80 for the objective outweighs an IFV


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-8-sig"])
def test_encodings(original, tmp_path, encoding):
    plain, other = (import_log(original, tmp_path / name, {ID: EIGHT_KINDS}, name)[1] for name in ("utf-8", encoding))
    assert_same_game(plain.game(ID), other.game(ID))


def test_the_three_filters_count_what_they_drop(original, tmp_path):
    def log(stages, actions, kills):
        rows = [
            action(stage, time, 6 * (stage - 1), ((17, 7), (15, 40))[stage - 1])
            for stage in (1, 2)
            for time in range(actions)
        ]
        rows += [
            action(3, time, 0, (17, 7), AttackID=1 + time, TarID=target, TarLost=3) for time, target in enumerate(kills)
        ]
        return [*rows, action(stages, 0, 7, (17, 40))]

    logs = {
        "1 s a": log(10, 15, [101, 108]),
        "2 s b": log(8, 15, [101, 108]),
        "3 s c": log(10, 14, [101, 108]),
        "4 s d": log(10, 15, [101]),
    }
    report, dataset = import_log(original, tmp_path / "paper", logs)
    assert dataset.ids() == ["1 s a"] and list(report.dropped.values()) == [1, 1, 1]
    assert len(import_log(original, tmp_path / "loose", logs, filters=Filters(stages=8, losses=0))[1]) == 3


def test_a_bad_row_is_named(original, tmp_path):
    with pytest.raises(FogcastError, match=r"actionrecord\.csv, row 2, ObjID: no piece has the id 199"):
        import_log(original, tmp_path, {ID: [*EIGHT_KINDS, action(5, 1, 99, (0, 0))]})


def test_a_bad_cell_costs_only_its_own_game(original, tmp_path):
    bad = [*EIGHT_KINDS[:5], EIGHT_KINDS[5] | {"ObjPos": "#N/A"}]
    report, dataset = import_log(original, tmp_path, {"1 s a": EIGHT_KINDS, "2 s b": bad}, filters=Filters(0, 0, 0))
    assert dataset.ids() == ["1 s a"] and "actionrecord.csv, row 2, ObjPos" in report.skipped[0]


def test_tables_that_are_off_are_mended_or_named(original, tmp_path):
    write_raw_tables(tmp_path / "raw", original[1], {ID: EIGHT_KINDS})
    city = tmp_path / "raw/city.csv"
    city.write_text(city.read_text().replace(",1,", ",,", 1))  # an objective with no room
    ending = start_rows(original[1], ID)
    write_csv(tmp_path / "raw/object2.csv", [ending[0] | {"Filename": "another game"}])
    arguments = [tmp_path / "raw"], tmp_path / "d", original[0] / "data/map/map83.csv"
    assert "object2.csv: not used, since no row" in import_games(*arguments).notes[0]
    assert len(Dataset(tmp_path / "d").scenario.objectives) == 2
    write_csv(tmp_path / "raw/object1.csv", [ending[0] | {"GameColor": "ROT"}, *ending[1:]])
    with pytest.raises(FogcastError, match=r"object1\.csv, row 2, GameColor: expected red or blue"):
        import_games(*arguments, append=True)


def test_a_missing_strength_in_the_log_is_no_death(original, tmp_path):
    rows = [*EIGHT_KINDS[:5], EIGHT_KINDS[5] | {"TarBlood": "#N/A"}]
    game = import_log(original, tmp_path, {ID: rows})[1].game(ID)
    assert game.hexes[-1, 2] == 16 * 51 + 24 and game.attributes[-1, 2, 0] == 2


def test_games_whose_names_differ_only_in_the_middle_stay_apart(original, tmp_path):
    logs = {"1 north room": EIGHT_KINDS[:3], "1 south room": EIGHT_KINDS}
    _, dataset = import_log(original, tmp_path, logs, filters=Filters(0, 0, 0))
    assert {game.id: game.stage[-1] for game in dataset.games()} == {"1 north room": 1, "1 south room": 4}


def test_simulated_games_survive_the_raw_tables(original, tmp_path):
    _, dataset = import_log(
        original, tmp_path, {game.id: log_of(game) for game in original[2]}, filters=Filters(0, 0, 0)
    )
    for game in original[2]:
        assert journeys(dataset.game(game.id)) == journeys(game)


def test_the_sight_table_is_used_where_present(original, tmp_path):
    start, far = 17 * 51 + 7, 15 * 51 + 40
    rows = [
        {"bop_type": kind, "grid_pos": start} | {hex: int(hex == far and kind == 2) for hex in range(3366)}
        for kind in (1, 2)
    ]
    write_csv(tmp_path / "raw" / "LOS.csv", rows)
    _, dataset = import_log(original, tmp_path, {ID: EIGHT_KINDS})
    assert set(observe(dataset.scenario, dataset.game(ID), "red", "published").observations[0].seen) == {"tank1"}


def commit(repository):
    def git(*arguments):
        return subprocess.check_output(
            ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *arguments], cwd=repository, text=True
        )

    git("init", "-q")
    git("config", "uploadpack.allowFilter", "true")
    git("add", "-A")
    git("commit", "-qm", "data")
    return git("rev-parse", "HEAD").strip()


def test_download_takes_only_what_it_needs_and_can_be_interrupted(original, copy, tmp_path, monkeypatch):
    (copy / "large.bin").write_bytes(np.random.default_rng(0).bytes(2_000_000))
    ids = [game.id for game in original[2]]
    (tmp_path / "ours.json").write_text(json.dumps({"train": ids[:1], "val": ids[1:2], "test": ids[2:3]}))
    monkeypatch.setattr(splits, "BENCHMARK_FILE", tmp_path / "ours.json")
    head, contents, asked = commit(copy), download._Repository.contents, []

    def failing(repository, blobs):
        asked.append(blobs)
        if len(asked) == 3:
            raise KeyboardInterrupt
        return contents(repository, blobs)

    monkeypatch.setattr(download, "BATCH", 4)
    monkeypatch.setattr(download._Repository, "contents", failing)
    with pytest.raises(KeyboardInterrupt):
        download.get_aagws(copy.as_uri(), commit=head)
    assert sum(path.stat().st_size for path in (tmp_path / "user-data").rglob("*")) < 1_500_000
    download.get_aagws(copy.as_uri(), commit=head)
    assert asked[3] == asked[2] and len(asked) == 6  # 17 files, of which 8 were there already
    monkeypatch.chdir(tmp_path)

    def splits_now():
        return [Dataset("aagws").index[game]["split"] for game in ids]

    assert splits_now() == ["train", "val", "test", "spare"] and len(list((tmp_path / "user-data").iterdir())) == 1
    assert "keeps its split" in command("data", "get", "aagws", "--split", "authors", "--from", tmp_path / "nothing")
    assert splits_now() == ["train", "val", "test", "spare"]
    command("data", "split", "aagws", "--use", "authors", "--in-place")
    assert splits_now() == ["train", "val", "train", "test"]


def test_an_old_git_is_named_before_anything_is_fetched(tmp_path, monkeypatch):
    (tmp_path / "git").write_text("#!/bin/sh\necho git version 2.25.1\n")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(FogcastError, match=r"needs git 2\.29 or later, and yours is 2\.25: upgrade git\. Or copy"):
        download.get_aagws((tmp_path / "nothing").as_uri())


def test_download_says_what_to_do_when_it_cannot(tmp_path, monkeypatch):
    with pytest.raises(FogcastError, match=r"(?s)cannot fetch.*fogcast data import"):
        download.get_aagws((tmp_path / "nothing").as_uri())
    monkeypatch.setenv("PATH", "")
    with pytest.raises(FogcastError, match=r"needs git.*fogcast data import"):
        download.get_aagws((tmp_path / "nothing").as_uri())
