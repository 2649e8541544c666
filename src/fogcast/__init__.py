"""Where are the opponent's hidden pieces? A probability for each hex."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

if TYPE_CHECKING:
    from fogcast.belief import Belief, Predictor
    from fogcast.dataset import Dataset
    from fogcast.errors import FogcastError
    from fogcast.evaluation import evaluate
    from fogcast.game import Contact, Game, Hit, Observation, PieceState, Scenario, Shot, observe
    from fogcast.registry import load_model
    from fogcast.simulator import simulate
    from fogcast.sources import load_scenario
    from fogcast.tracker import Tracker
    from fogcast.training import train

# Imported on first use, so that `fogcast --help` and the engine pay only for what they need.
_HOMES = {
    "Belief": "belief", "Contact": "game", "Dataset": "dataset", "FogcastError": "errors", "Game": "game",
    "Hit": "game", "Observation": "game", "PieceState": "game", "Predictor": "belief", "Scenario": "game",
    "Shot": "game", "Tracker": "tracker", "evaluate": "evaluation", "load_model": "registry",
    "load_scenario": "sources", "observe": "game", "simulate": "simulator", "train": "training",
}  # fmt: skip
__all__ = [
    "Belief", "Contact", "Dataset", "FogcastError", "Game", "Hit", "Observation", "PieceState", "Predictor", "Scenario",
    "Shot", "Tracker", "evaluate", "load_model", "load_scenario", "observe", "simulate", "train",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fogcast' has no attribute {name!r}")
    return getattr(import_module(f"fogcast.{_HOMES[name]}"), name)
