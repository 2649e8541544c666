"""Fetching the published games from their authors' repository."""

import json
import os
import re
import shutil
import stat
import subprocess
from collections.abc import Iterator
from pathlib import Path

from fogcast.dataset.reader import data_folder
from fogcast.dataset.splits import assign_splits
from fogcast.errors import FogcastError
from fogcast.files import atomic
from fogcast.formats.aagws.published import FILE_NAME
from fogcast.progress import track
from fogcast.workflows.importing import ImportReport, import_games

REPOSITORY = "https://github.com/daman043/AAGWS-Wargame-master"
GAMES_COMMIT, SPLIT_COMMIT = "17b5eed4b47dae995992c403889b7b0d02dc04f4", "00d3142f6e70e02d29a8349b8ea99f73c252e07b"
GAME_FILES = re.compile(
    r"data/(feature_data/feature_CNN_GRU/[^/\\]+@[SG]\.npz"
    r"|map/map83\.csv|replay_data/urban_terrain/(caijue|city|room|object[12])\.csv)"
)
# The authors' names are misleading: `test.json` lists their training games.
SPLIT_FILES = {
    "train": "data/train_test/feature_tensor_vector/test.json",
    "test": "data/train_test/feature_tensor_vector/test_1.json",
}
VALIDATION_SHARE = 42 / 462
BATCH = 100  # files a request; an interruption loses no more than one batch
BY_HAND = f"Or copy {REPOSITORY} at commit {GAMES_COMMIT} yourself, and run `fogcast data import COPY --out aagws`."


class _Repository:
    """A partial clone: commits and trees at once, files only when asked for."""

    def __init__(self, folder: Path, url: str) -> None:
        if not shutil.which("git"):
            raise FogcastError(f"this needs git, which is not installed. {BY_HAND}")
        self.folder, self.url = folder, str(Path(url).absolute()) if Path(url).exists() else url
        folder.mkdir(parents=True, exist_ok=True)
        for stale in folder.glob("*.lock"):  # left by a git that was killed
            stale.unlink()
        self.git("init", "--quiet", "--bare")
        self.git("config", "--", "remote.origin.url", self.url)

    def git(self, *arguments: str, text: str = "") -> bytes:
        done = subprocess.run(
            ["git", f"--git-dir={self.folder}", *arguments],
            input=text.encode(),
            capture_output=True,
            env=os.environ
            | {"GIT_TERMINAL_PROMPT": "0", "GIT_HTTP_LOW_SPEED_LIMIT": "100", "GIT_HTTP_LOW_SPEED_TIME": "60"},
        )
        if done.returncode:
            reason = " ".join(done.stderr.decode(errors="replace").split())[:400]
            raise FogcastError(f"cannot fetch from {self.url}: {reason}\nRun the command again to go on. {BY_HAND}")
        return done.stdout

    def files(self, commit: str) -> dict[str, str]:
        """Path to blob id."""
        self.git("fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", commit)
        entries = (entry.split("\t", 1) for entry in self.git("ls-tree", "-rz", commit).decode().split("\0") if entry)
        return {path: about.split()[2] for about, path in entries}

    def contents(self, blobs: list[str]) -> Iterator[bytes]:
        listed = "".join(f"{blob}\n" for blob in blobs)
        self.git(
            "-c",
            "fetch.negotiationAlgorithm=noop",
            "fetch",
            "--quiet",
            "--no-tags",
            "--filter=blob:none",
            "--stdin",
            "origin",
            text=listed,
        )
        output, at = self.git("cat-file", "--batch", text=listed), 0
        for _ in blobs:
            start = output.index(b"\n", at) + 1
            end = start + int(output[at:start].split()[2])
            yield output[start:end]
            at = end + 1


def get_aagws(
    url: str = REPOSITORY, commits: tuple[str, str] = (GAMES_COMMIT, SPLIT_COMMIT)
) -> tuple[Path, ImportReport | None]:
    """The dataset's folder, and the import's report unless it was already there."""
    out, work = data_folder() / "aagws", data_folder() / "aagws.download"
    if (out / "manifest.json").exists():
        return out, None
    repository, copy = _Repository(work / "git", url), work / "files"
    wanted = {path: blob for path, blob in repository.files(commits[0]).items() if GAME_FILES.fullmatch(path)}
    listing = repository.files(commits[1])
    if lacking := [path for path in SPLIT_FILES.values() if path not in listing]:
        raise FogcastError(f"{url} has no {lacking[0]} at commit {commits[1]}")
    wanted |= {path: listing[path] for path in SPLIT_FILES.values()}
    missing = [path for path in wanted if not (copy / path).exists()]
    for first in track(range(0, len(missing), BATCH), "Downloading"):
        batch = missing[first : first + BATCH]
        for path, content in zip(batch, repository.contents([wanted[path] for path in batch])):
            with atomic(copy / path) as scratch:
                scratch.write_bytes(content)
    report = import_games([copy], out, splits=_splits(copy))
    for file in work.rglob("*"):
        file.chmod(file.stat().st_mode | stat.S_IWRITE)  # Windows will not delete git's read-only packs
    shutil.rmtree(work)
    return out, report


def _splits(copy: Path) -> dict[str, str]:
    """The authors' split, with validation games drawn from their training games."""
    winners = {name["id"]: name["result"] for file in copy.rglob("*.npz") if (name := FILE_NAME.fullmatch(file.name))}
    listed = {}
    for split, path in SPLIT_FILES.items():
        # Whatever shape the list has, its strings are file names or paths that hold a game's id.
        try:
            text = json.dumps(json.loads((copy / path).read_bytes()), ensure_ascii=False)
        except ValueError as error:
            raise FogcastError(f"{copy / path}: not valid JSON: {error}") from None
        listed[split] = [game for game in winners if re.search(rf"(?<!\d){re.escape(game)}(?!\d)", text)]
        if not listed[split]:
            raise FogcastError(f"{copy / path}: names none of the games. {BY_HAND}")
    training = {game: winner for game, winner in winners.items() if game not in listed["test"]}
    shares = {"train": 1 - VALIDATION_SHARE, "val": VALIDATION_SHARE}
    return assign_splits(training, shares=shares) | dict.fromkeys(listed["test"], "test")
