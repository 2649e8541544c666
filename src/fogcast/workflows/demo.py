"""The demo: a new simulated game, how well each model follows it, and its page."""

import random
from pathlib import Path
from typing import NamedTuple

from fogcast.evaluation.benchmark import summarise
from fogcast.evaluation.intervals import Figures
from fogcast.evaluation.scoring import Entrant, score_games
from fogcast.game import Game, Scenario
from fogcast.progress import track
from fogcast.registry import load_model
from fogcast.simulator import simulate
from fogcast.sources import load_scenario
from fogcast.workflows.predicting import OpenGame
from fogcast.workflows.viewing import write_page

REPLAYS = 10
FRESH_SEEDS = range(10**6, 10**9)  # above those that the manual's examples use


class Demo(NamedTuple):
    scenario: Scenario
    game: Game
    results: list[Figures]
    page: Path


def demo(out: Path | None, seed: int | None = None) -> Demo:
    scenario, seed = load_scenario(), random.choice(FRESH_SEEDS) if seed is None else seed
    game, *replays = track(simulate(scenario, 1 + REPLAYS, seed, workers=1), "Simulating", 1 + REPLAYS)
    predictors = {name: load_model(name, scenario).predictor for name in ("uniform", "last-seen", "rules")}
    predictors[f"histogram, {REPLAYS} replays"] = load_model("histogram", scenario, replays).predictor
    predictors["belief, no replays"] = load_model("belief", scenario).predictor
    model = load_model("belief", scenario, replays)
    predictors[f"belief, {REPLAYS} replays"] = model.predictor
    outcomes = score_games([Entrant(predictor) for predictor in predictors.values()], scenario, [game], "game")
    results = summarise(dict(zip(predictors, outcomes)), scenario, 1, "game")
    return Demo(scenario, game, results, write_page(OpenGame(scenario, game, model, {}), "game", out))
