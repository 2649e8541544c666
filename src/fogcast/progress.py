"""Progress bars, on standard error and only in a terminal."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

Item = TypeVar("Item")


@cache
def _console() -> Console:
    return Console(stderr=True)


def working(description: str) -> AbstractContextManager:
    """A spinner, for a step whose length is not known."""
    return _console().status(description) if _console().is_terminal else nullcontext()


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    if not _console().is_terminal:
        yield from items
        return
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=_console(), transient=True, redirect_stdout=False) as bar:
        yield from bar.track(items, total=total, description=description)
