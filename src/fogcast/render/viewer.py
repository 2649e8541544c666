"""The replay viewer: a game's review, as one self-contained page."""

from collections.abc import Sequence
from typing import Any

from fogcast.game import SIDES, Game, Scenario
from fogcast.render.assembly import assemble
from fogcast.render.replay.course import true_course
from fogcast.render.replay.economy import Economy
from fogcast.render.replay.side import Analyst, SideReview
from fogcast.render.scenery import board_data, pieces_data

SCRIPTS = ("replay.js", "battle.js", "timeline.js", "rosters.js", "story.js", "address.js", "app.js")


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
        "views": {side: SideReview(scenario, game, side, truth, analyst).for_page() for side in SIDES},
    }


def viewer_page(scenario: Scenario, game: Game, analyst: Analyst, about: Sequence[str] = ()) -> str:
    return assemble("viewer", game.id, SCRIPTS, replay_data(scenario, game, analyst, about))
