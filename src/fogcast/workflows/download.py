"""Fetching the published games from their authors' repository."""

import os
import re
import shutil
import stat
import subprocess
from collections.abc import Iterator
from pathlib import Path

from fogcast.dataset.reader import data_folder
from fogcast.dataset.splits import load_split
from fogcast.errors import FogcastError
from fogcast.files import atomic, refuse_existing
from fogcast.progress import track
from fogcast.workflows.importing import ImportReport, import_games

REPOSITORY = "https://github.com/daman043/AAGWS-Wargame-master"
COMMIT = "17b5eed4b47dae995992c403889b7b0d02dc04f4"
GAME_FILES = re.compile(
    r"data/(feature_data/feature_CNN_GRU/[^/\\]+@[SG]\.npz"
    r"|map/map83\.csv|replay_data/urban_terrain/(caijue|city|room|object[12])\.csv)"
)
BATCH = 100  # files a request; an interruption loses no more than one batch
OLDEST_GIT = (2, 29)  # the first with `fetch --stdin`
BY_HAND = (
    f"Or copy {REPOSITORY} at commit {COMMIT} yourself, "
    "and run `fogcast data import COPY --split benchmark --out aagws`."
)


def _require_git() -> None:
    if not shutil.which("git"):
        raise FogcastError(f"this needs git, which is not installed. {BY_HAND}")
    answer = subprocess.run(["git", "--version"], capture_output=True, text=True, errors="replace").stdout
    version = re.search(r"(\d+)\.(\d+)", answer)
    if version and (int(version[1]), int(version[2])) < OLDEST_GIT:
        needed = ".".join(map(str, OLDEST_GIT))
        raise FogcastError(f"this needs git {needed} or later, and yours is {version[0]}: upgrade git. {BY_HAND}")


class _Repository:
    """A partial clone: commits and trees at once, files only when asked for."""

    def __init__(self, folder: Path, url: str) -> None:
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
        fetch = ("fetch", "--quiet", "--no-tags", "--filter=blob:none", "--stdin", "origin")
        self.git("-c", "fetch.negotiationAlgorithm=noop", *fetch, text=listed)
        output, at = self.git("cat-file", "--batch", text=listed), 0
        for _ in blobs:
            start = output.index(b"\n", at) + 1
            end = start + int(output[at:start].split()[2])
            yield output[start:end]
            at = end + 1


def get_aagws(
    url: str = REPOSITORY, split: str = "benchmark", commit: str = COMMIT
) -> tuple[Path, ImportReport | None]:
    """The dataset's folder, and the import's report. One that is already there is left as it is, with no report."""
    out, work = data_folder() / "aagws", data_folder() / "aagws.download"
    splits = load_split(split)
    if (out / "manifest.json").exists():
        return out, None
    refuse_existing(out, "it is no dataset, so move it away and run this again")
    _require_git()
    repository, copy = _Repository(work / "git", url), work / "files"
    wanted = {path: blob for path, blob in repository.files(commit).items() if GAME_FILES.fullmatch(path)}
    missing = [path for path in wanted if not (copy / path).exists()]
    for first in track(range(0, len(missing), BATCH), "Downloading"):
        batch = missing[first : first + BATCH]
        for path, content in zip(batch, repository.contents([wanted[path] for path in batch])):
            with atomic(copy / path) as scratch:
                scratch.write_bytes(content)
    report = import_games([copy], out, splits=splits)
    for file in work.rglob("*"):
        file.chmod(file.stat().st_mode | stat.S_IWRITE)  # Windows will not delete git's read-only packs
    shutil.rmtree(work)
    return out, report
