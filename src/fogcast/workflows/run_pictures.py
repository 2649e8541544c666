"""Pictures of trained runs, for a reproduction's report."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from fogcast.dataset import Dataset
from fogcast.game import observe
from fogcast.registry import load_model
from fogcast.render import charts
from fogcast.workflows.claims import Evidence
from fogcast.workflows.predicting import Predicting, open_game

CURVE_POINTS = 60  # each is the mean of a run of steps, since one batch's figures are mostly noise


def training_curves(evidence: Evidence, names: Sequence[str]) -> Figure:
    panels: dict[str, dict] = {"train loss": {}, "train top-1": {}, "validation top-1": {}}
    for name in names:
        curves = evidence.runs[name][0] / "curves"
        events = EventAccumulator(str(curves), size_guidance={"scalars": 0}).Reload() if curves.is_dir() else None
        for panel, tag in zip(panels.values(), ("train/loss", "train/top1", "val/top1")):
            if events and tag in events.Tags()["scalars"]:
                points = np.array([(event.step, event.value) for event in events.Scalars(tag)])
                pieces = np.array_split(points, min(CURVE_POINTS, len(points)))
                panel[name] = tuple(np.transpose([piece.mean(axis=0) for piece in pieces]))
    return charts.lines(panels, "step")


def heat_maps(dataset: Dataset, run: Path, path: Path) -> None:
    """Red's belief about one of blue's pieces, through the first test game."""
    opened, scenario = open_game(dataset, dataset.ids("test")[0], str(run)), dataset.scenario
    piece = scenario.rosters["blue"].names[:2][-1]
    Predicting(opened, "red", scenario.benchmark_sight, piece).draw_strip(len(opened.game), path)


def learnt_graph(dataset: Dataset, run: Path) -> Figure:
    """ELP-Net's, for red, half-way through the first test game."""
    scenario, sight = dataset.scenario, dataset.scenario.benchmark_sight
    predictor = load_model(run, scenario).predictor
    observations = observe(scenario, dataset.game(dataset.ids("test")[0]), "red", sight).observations
    state = predictor.start("red", sight)
    for observation in observations[: len(observations) // 2 + 1]:
        state = predictor.update(state, observation)
    return charts.graph_plot(predictor.graph(state))  # type: ignore[attr-defined]
