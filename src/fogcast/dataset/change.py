"""Changing a dataset's folder all at once, and clearing up after a change that was cut short."""

import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import polars as pl
from filelock import FileLock, Timeout

from fogcast.dataset.manifest import Manifest, read_manifest
from fogcast.dataset.tables import PART_TABLES
from fogcast.errors import FogcastError
from fogcast.files import write_text, writing

ROW_GROUP = 8192  # small, so that reading one game decodes little else
# Lists each file before it is made, or outdated. Nothing else is ever deleted, whatever its name looks like.
JOURNAL = ".journal"
_ENTRY = re.compile(rf"({'|'.join(PART_TABLES)}|sight|lines)/([0-9a-f]{{8}}(?:-[0-9]+)?)")


class Change:
    """New tables stay hidden until `commit`, so that a reader's `states/*.parquet` never meets half an import."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.stem = uuid.uuid4().hex[:8]
        self._staged: list[tuple[str, str]] = []

    def stage(self, table: str, name: str, content: pl.DataFrame | Path) -> None:
        """Add a table's file, from its rows or as a copy of another."""
        self.discard_unless_listed(table, name)
        (self.path / table).mkdir(exist_ok=True)
        if isinstance(content, Path):
            shutil.copyfile(content, _hidden(self.path, table, name))
        else:
            content.write_parquet(_hidden(self.path, table, name), row_group_size=ROW_GROUP)
        self._staged.append((table, name))

    def discard_unless_listed(self, table: str, name: str) -> None:
        """Have a file of ours removed in the end, if the manifest does not then list it."""
        with (self.path / JOURNAL).open("a", encoding="ascii") as journal:
            journal.write(f"{table}/{name}\n")

    def commit(self, manifest: Manifest) -> None:
        for table, name in self._staged:
            _hidden(self.path, table, name).replace(self.path / table / f"{name}.parquet")
        write_text(self.path / "manifest.json", manifest.model_dump_json(indent=1) + "\n")
        sweep(self.path)


def _hidden(path: Path, table: str, name: str) -> Path:
    return path / table / f".{name}.partial"


def sweep(path: Path) -> None:
    """Remove the journal's files that the manifest does not list."""
    if not (path / JOURNAL).is_file():
        return
    manifest = read_manifest(path, Manifest, "dataset")
    for line in (path / JOURNAL).read_text(encoding="ascii", errors="replace").splitlines():
        if entry := _ENTRY.fullmatch(line):
            table, name = entry.groups()
            _hidden(path, table, name).unlink(missing_ok=True)
            if name not in (*manifest.parts, manifest.recorded_sight, manifest.sight_table):
                (path / table / f"{name}.parquet").unlink(missing_ok=True)
    (path / JOURNAL).unlink()


@contextmanager
def changing(path: Path) -> Iterator[Change]:
    """The sole right to change an existing dataset."""
    try:
        with writing(path), FileLock(path / ".lock", timeout=0):
            sweep(path)
            try:
                yield Change(path)
            finally:
                with suppress(OSError):  # the journal stays, for the next change
                    sweep(path)
    except Timeout:
        raise FogcastError(f"{path}: another command is writing to it") from None
