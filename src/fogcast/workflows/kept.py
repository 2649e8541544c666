"""Steps of a long job that are kept on disk, so that running it again goes on where it stopped."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from fogcast.dataset import Dataset
from fogcast.errors import FogcastError
from fogcast.evaluation.outcomes import WHEN
from fogcast.files import atomic
from fogcast.registry.saved import hashed
from fogcast.training import train

MOST_SEEDS = 100


def games_key(dataset: Dataset) -> str:
    """Changes when a game is added, dropped or moved to another split."""
    return hashed(repr([dataset.ids(split) for split in ("train", "val", "test")]))


def is_finished(run: Path) -> bool:
    return (run / "manifest.json").exists()


def finish_run(dataset: Dataset, model: str, run: Path, preset: str, settings: Mapping[str, Any], seed: int) -> None:
    if not is_finished(run):
        train(dataset, model, run, preset, settings, seed, resume=True)


def kept_outcomes(path: Path, score: Callable[[], np.ndarray]) -> np.ndarray:
    """What `path` holds; or else, and in place of outcomes in an older form, what `score` gives, saved there."""
    if path.exists():
        try:
            outcomes = np.load(path, allow_pickle=False)
        except (ValueError, EOFError):
            raise FogcastError(f"{path}: damaged; delete it, and it will be scored again") from None
        if {name for name, _ in WHEN} <= set(outcomes.dtype.names or ()):
            return outcomes
    outcomes = score()
    with atomic(path) as scratch:
        np.save(scratch, outcomes)
    return outcomes
