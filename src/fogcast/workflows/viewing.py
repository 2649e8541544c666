"""Writing a game's page, and the demo."""

import random
import tempfile
from pathlib import Path

from fogcast.belief.baselines import Histogram
from fogcast.belief.positions import count_positions
from fogcast.evaluation.benchmark import Entrant, score_games, summarise
from fogcast.evaluation.metrics import Figures
from fogcast.files import write_text
from fogcast.game import Game, Scenario, Side
from fogcast.progress import track
from fogcast.registry import Model, load_model
from fogcast.render.viewer import viewer_page
from fogcast.simulator import simulate
from fogcast.sources import load_scenario

HISTOGRAM_GAMES = 40
FRESH_SEEDS = range(10**6, 10**9)  # the shipped model learnt from seed 0


def write_page(
    scenario: Scenario,
    game: Game,
    model: Model,
    sight: str,
    out: Path | None,
    histories: dict[Side, list[Game]] | None = None,
) -> Path:
    """Without `out`, in a new temporary folder. Pages are passed around, so a run goes by its folder's name alone."""
    page = viewer_page(scenario, game, model.predictor, Path(model.name).name, sight, histories)
    path = out or Path(tempfile.mkdtemp(prefix="fogcast-")) / "replay.html"
    write_text(path, page)
    return path


def demo(out: Path | None, seed: int | None = None) -> tuple[Scenario, Game, list[Figures], Path]:
    """Play a new game on the built-in scenario; score the shipped model and the baselines on it; write its page."""
    scenario, seed = load_scenario(), random.choice(FRESH_SEEDS) if seed is None else seed
    games = track(simulate(scenario, 1 + HISTOGRAM_GAMES, seed, workers=1), "Simulating", 1 + HISTOGRAM_GAMES)
    game, model = next(games), load_model(None, scenario)
    predictors = {name: load_model(name, scenario).predictor for name in ("uniform", "last-seen", "rules")}
    predictors |= {"histogram": Histogram(scenario, count_positions(scenario, games)), model.name: model.predictor}
    outcomes = score_games([Entrant(predictor) for predictor in predictors.values()], scenario, [game], "game")
    return (
        scenario,
        game,
        summarise(dict(zip(predictors, outcomes)), scenario, 1, "game"),
        write_page(scenario, game, model, "game", out),
    )
