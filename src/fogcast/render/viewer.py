"""The replay viewer: a game's review, as one self-contained page."""

from collections.abc import Sequence
from typing import Any

from fogcast.evaluation.scoring import GAMES_A_WORKER, Entrant, useful_workers
from fogcast.evaluation.workers import forked
from fogcast.game import SIDES, Game, Scenario, Side
from fogcast.progress import working
from fogcast.render.assembly import assemble
from fogcast.render.replay.course import Course, true_course
from fogcast.render.replay.economy import Economy
from fogcast.render.replay.side import Analyst, SideReview
from fogcast.render.scenery import board_data, pieces_data

SCRIPTS = ("replay.js", "battle.js", "timeline.js", "rosters.js", "story.js", "address.js", "app.js")
LEAST_SHARED_WORK = 300_000  # frames times hexes, from which a second process pays


def _views(scenario: Scenario, game: Game, truth: Course, analyst: Analyst) -> dict[Side, Any]:
    """The two sides have nothing to tell each other, so each gets a core where that is safe."""

    def review(game: Game, side: Side) -> dict[str, Any]:
        return SideReview(scenario, game, side, truth, analyst).for_page()

    workers = useful_workers([Entrant(analyst.predictor)], len(SIDES) * GAMES_A_WORKER)
    with working("Reviewing the game"):
        if workers > 1 and len(game) * scenario.board.size >= LEAST_SHARED_WORK:
            return dict(zip(SIDES, forked(review, [(game, side) for side in SIDES], workers)))
        return {side: review(game, side) for side in SIDES}


def replay_data(scenario: Scenario, game: Game, analyst: Analyst, about: Sequence[str] = ()) -> dict[str, Any]:
    """All that the page shows. `about` is sentences on the model, and on what it had to go on."""
    truth = true_course(scenario, game)
    return {
        "id": game.id,
        "scenario": scenario.name,
        "players": {side: game.player(side) for side in SIDES},
        "winner": game.winner,
        "about": [*about, *Economy.of(scenario).notes()],
        "stages": scenario.stages,
        "turns": scenario.turns,
        "classes": scenario.classes,
        "board": board_data(scenario),
        "pieces": pieces_data(scenario),
        "truth": truth.for_page(scenario, game),
        "views": _views(scenario, game, truth, analyst),
    }


def viewer_page(scenario: Scenario, game: Game, analyst: Analyst, about: Sequence[str] = ()) -> str:
    return assemble("viewer", game.id, SCRIPTS, replay_data(scenario, game, analyst, about))
