"""What an import does with the files that people give it, and what any command does when a write fails."""

import json
import os
import re
import signal
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from commands import command
from fogcast import Dataset, FogcastError
from fogcast.files import write_text
from support import SMALL

HEADER = "game,stage,side,piece,row,col,player\n"


def moves(path, game="g", row=11, player="Ann", encoding="utf-8"):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"{HEADER}{game},2,blue,truck,{row},18,{player}\n", encoding=encoding)
    return path


@pytest.fixture
def importing(tmp_path):
    def run(*arguments, ok=True):
        return command("data", "import", *arguments, "--scenario", SMALL, "--out", tmp_path / "d", ok=ok)

    return run


def workbook(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
    return path


def test_strays_and_bad_files_are_named_and_the_rest_import(tmp_path, importing):
    folder = moves(tmp_path / "in/moves.csv").parent
    (folder / "a-notes.txt").write_text("Bring biscuits.")
    (folder / "empty.csv").touch()
    (folder / "backup.zip").write_bytes(b"PK")
    (folder / "photo.png").write_bytes(b"\x89PNG")
    workbook(folder / "more.xlsx")
    printed = importing(folder)
    assert Dataset(tmp_path / "d").ids() == ["g"] and "Skipped 4" in printed
    assert all(name in printed for name in ("a-notes.txt", "empty.csv", "backup.zip", "more.xlsx"))


def test_files_that_reuse_an_id_lose_no_game(tmp_path, importing):
    printed = importing(moves(tmp_path / "a/moves.csv"), moves(tmp_path / "b/moves.csv", row=10), tmp_path / "a")
    assert Dataset(tmp_path / "d").ids() == ["g", "g (2)"] and "the later is now 'g (2)'" in printed
    assert "a different game with this id" in importing(moves(tmp_path / "c.csv", row=12), "--append")


def test_the_report_has_broken_rules_unused_columns_and_unmatched_ids(tmp_path, importing):
    (tmp_path / "m.csv").write_text("game,stage,side,piece,row,col,strenght\ng,2,blue,truck,11,1,2\n")
    (tmp_path / "s.json").write_text('{"test": ["g", "gg"]}')
    printed = importing(tmp_path / "m.csv", "--split", tmp_path / "s.json")
    assert "blue truck moves out of its reach" in printed and "strenght" in printed and "no game: 'gg'." in printed
    assert Dataset(tmp_path / "d").ids("test") == ["g"]


@pytest.mark.parametrize(
    ("player", "encoding", "flags", "said"),
    [
        ("Zoë", "utf-8", [], None),
        ("Zoë", "cp1252", [], "read as Windows-1252"),
        ("推演者", "gbk", [], "read as GBK"),
        ("Zoë", "utf-16", [], "read as UTF-16"),
        ("Иван", "cp1251", ["--encoding", "cp1251"], None),
        ("Иван", "utf-8-sig", ["--encoding", "cp1251"], None),
        ("Zoë", "utf-16-le", ["--encoding", "utf-16-le"], None),
        ("卢", "gbk", ["--encoding", "gbk"], "looks like UTF-8"),
    ],
)
def test_an_encoding_is_obeyed_or_reported(tmp_path, importing, player, encoding, flags, said):
    printed = importing(moves(tmp_path / "m.csv", player=player, encoding=encoding), *flags)
    assert Dataset(tmp_path / "d").game("g").blue_player == player
    assert said in printed if said else "read as" not in printed


def test_a_wrong_encoding_is_refused(tmp_path, importing):
    path = moves(tmp_path / "m.csv", player="Zoë", encoding="cp1252")
    assert "not text in utf-8" in importing(path, "--encoding", "utf-8", ok=False)
    assert "unknown encoding 'rot13'" in importing(path, "--encoding", "rot13", ok=False)
    assert "--encoding utf-16-le" in importing(moves(path, encoding="utf-16-le"), ok=False)


FRAME = json.dumps({"operators": [], "time": {"cur_step": 0}})


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"moves.xlsx": None}, "save the sheet as CSV"),
        ({"renamed.csv": None}, "save the sheet as CSV"),
        ({"replay.json": f"[{FRAME}]"}, "replay.json: an unzipped Miaosuan replay; give the zip"),
        ({"0": FRAME, "1": FRAME}, "in: an unzipped Miaosuan replay; give the zip"),
        ({"field.tmx": "<map/>"}, "a map editor's file (Tiled)"),
        ({"field.json": '{"tiledversion": "1.10"}'}, "a map editor's file (Tiled)"),
    ],
)
def test_a_file_of_another_program_gets_the_way_on(tmp_path, files, message):
    (tmp_path / "in").mkdir()
    for name, text in files.items():
        workbook(tmp_path / "in" / name) if text is None else (tmp_path / "in" / name).write_text(text)
    assert message in command("data", "import", tmp_path / "in", "--out", tmp_path / "d", ok=False)
    if "replay" not in message:
        given = tmp_path / "in" / next(iter(files))
        assert message in command("scenario", "show", given, ok=False)
        flags = ("--scenario", given, "--out", tmp_path / "d")
        assert message in command("data", "import", moves(tmp_path / "m.csv"), *flags, ok=False)


@pytest.mark.parametrize(
    ("name", "message"), [("notes.txt", "it is no dataset"), ("manifest.json", "not the manifest")]
)
def test_appending_to_what_is_no_dataset_touches_nothing(tmp_path, importing, name, message):
    (tmp_path / "d").mkdir()
    (tmp_path / "d" / name).write_text("{}")
    assert message in importing(moves(tmp_path / "m.csv"), "--append", ok=False)
    assert message in command("simulate", SMALL, "--games", 1, "--out", tmp_path / "d", "--append", ok=False)
    assert [path.name for path in (tmp_path / "d").iterdir()] == [name]


def test_appending_with_other_settings_says_that_the_datasets_stay(tmp_path, importing):
    assert "keeps its own" not in importing(moves(tmp_path / "a.csv")) + importing(tmp_path / "a.csv", "--append")
    (tmp_path / "later.toml").write_text(f"warm_up = 77\n{SMALL.read_text(encoding='utf-8')}", encoding="utf-8")
    flags = ("--scenario", tmp_path / "later.toml", "--out", tmp_path / "d", "--append")
    assert "keeps its own warm_up," in command("data", "import", moves(tmp_path / "b.csv", "h"), *flags)


def test_listing_a_players_games_as_json_escapes_controls(tmp_path, importing):
    name = "A\x1b[2J\x7f\x9b\u2028é"
    importing(moves(tmp_path / "a.csv", "first"), moves(tmp_path / "b.csv", "second", player=name))
    printed = command("data", "games", tmp_path / "d", "--player", name, "--json")
    assert [(row["index"], row["blue"]) for row in json.loads(printed)] == [(1, name)]
    assert printed.replace("\n", "").isprintable() and "é" in printed
    assert "nearest names are 'Ann'" in command("data", "games", tmp_path / "d", "--player", "Anne", ok=False)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs pipes and links")
def test_writing_replaces_neither_a_link_nor_a_pipe(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    write_text(tmp_path / "link", "text")
    assert (tmp_path / "link").is_symlink() and (tmp_path / "real").read_text() == "text"
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(FogcastError, match="a device or a pipe"):
        write_text(tmp_path / "pipe", "text")


@contextmanager
def no_room():
    """As on a full disk, a write past a file's first bytes fails, whichever library makes it."""
    resource = pytest.importorskip("resource")
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@pytest.mark.parametrize(
    "arguments",
    [
        "simulate games --games 1 --workers 1 --out new",
        "simulate games --games 1 --workers 1 --seed 9 --out games --append",
        "data import m.csv --scenario games --out new",
        "data split games --by winner --in-place",
        "predict games --game 0 --model last-seen --export new.parquet",
        "predict games --game 0 --model last-seen --export new.csv",
        "predict games --game 0 --model last-seen --png new.png",
        "evaluate games --model last-seen --split all --reliability new.pdf",
        "view games --game 0 --model last-seen --no-open --out new.html",
    ],
)
def test_a_failed_write_is_a_message_and_leaves_nothing(tmp_path, monkeypatch, capsys, arguments):
    monkeypatch.chdir(tmp_path)
    moves(tmp_path / "m.csv")
    command("simulate", SMALL, "--games", 1, "--workers", 1, "--out", "games")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    with no_room():
        message = command(*arguments.split(), ok=False)
    assert re.search(r"Error: (new|games)\S*: could not be written: File too large", message)
    assert {
        path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file() and path.name != ".lock"
    } == before


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_that_cannot_be_written_is_an_error(small_games):
    with Path("/dev/full").open("w") as full:
        arguments = [sys.executable, "-m", "fogcast", "data", "info", small_games.path]
        done = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and done.stderr == "Error: a read or a write failed: No space left on device\n"


def test_an_append_matches_pieces_by_name_whatever_their_order(tmp_path):
    top, tank, *others = SMALL.read_text().split("[[blue]]")
    (tmp_path / "turned.toml").write_text("[[blue]]".join([top, *others, tank]))
    out = tmp_path / "d"
    command("data", "import", moves(tmp_path / "1.csv", "one"), "--scenario", SMALL, "--out", out)
    appending = "data", "import", moves(tmp_path / "2.csv", "two"), "--out", out, "--append", "--scenario"
    command(*appending, tmp_path / "turned.toml")
    assert Dataset(out).game("two").hexes.tolist() == Dataset(out).game("one").hexes.tolist()

    # The same roster, but each of two names is now the other piece's.
    swapped = re.sub('"(tank|truck)"', lambda name: '"tank"' if name[1] == "truck" else '"truck"', SMALL.read_text())
    (tmp_path / "swapped.toml").write_text(swapped)
    assert "another scenario" in command(*appending, tmp_path / "swapped.toml", ok=False)
