"""Writing a game's page."""

import tempfile
from pathlib import Path

from fogcast.files import write_text
from fogcast.game import SIDES, other
from fogcast.model.win import WinChance
from fogcast.render.names import plural
from fogcast.render.replay.economy import Economy
from fogcast.render.replay.side import Analyst
from fogcast.render.viewer import viewer_page
from fogcast.workflows.predicting import OpenGame

WIN_GAMES = 20  # the win chance learns from no more, since each has to be played through


def save_page(page: str, out: Path | None, name: str) -> Path:
    """Without `out`, as `name` in a new temporary folder."""
    path = out or Path(tempfile.mkdtemp(prefix="fogcast-")) / name
    write_text(path, page)
    return path


def what_the_model_had(opened: OpenGame, sight: str) -> list[str]:
    """Sentences for the page."""
    model, game = opened.model, opened.game
    counts = f"It counted {plural(model.counted, 'other game')}." if model.counted else "It counted no games."
    sentences = [f"Model: {opened.model_name}, under {sight} sight. {counts}"]
    if opened.warning:
        sentences.append(opened.warning)
    elif model.learnt:
        sentences.append("It did not learn from this game.")
    remembered = [
        f"{other(side)} knew {plural(len(earlier), 'earlier game')} of {game.player(side)}"
        for side in SIDES
        if (earlier := opened.histories.get(side))
    ]
    sentences.append(f"History: {', and '.join(remembered)}." if remembered else "It had no history of either player.")
    return sentences


def write_page(opened: OpenGame, sight: str, out: Path | None) -> Path:
    scenario, about = opened.scenario, what_the_model_had(opened, sight)
    lessons = opened.counted_games(WIN_GAMES) if Economy.of(scenario).is_exact else []
    learnt_from = f"simulated games and {plural(len(lessons), 'counted one')}" if lessons else "simulated games"
    about.append(f"The win chance was learnt from {learnt_from}.")
    analyst = Analyst(opened.model.predictor, WinChance(scenario, lambda: lessons), sight, opened.histories)
    page = viewer_page(scenario, opened.game, analyst, about)
    return save_page(page, out, "replay.html")
