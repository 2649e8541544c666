"""The inputs that new models read, and those that models of format 1 read."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..game import Scenario
from .network import Design, Network
from .steps import StepConstants

SWITCHES = ("plans", "habits", "gaits", "rethink", "enemy_stage", "shots")

# Nothing here tells east from west, red from blue, or one place in a file from another.
GENERAL = Design(
    guesses={
        "stay": 0.05, "go_back": 0.05, "carried": 1,
        "walk_0": 1, "walk_1": 1, "walk_2": 1, "walk_3": 1, "walk_4": 1, "walk_5": 1,
        "plan": 0.5, "habit_now": 0.7, "habit_ever": 0.3,
        "usual_now": 0.3, "usual_twins": 0.1, "usual_comrades": 0, "usual_earlier": 0, "usual_later": 0,
        "usual_late_game": 0.15, "usual_nearby": 0, "usual_around": 0.3, "usual_on_route": 0.1,
        "remembered_plan": 0.5, "remembered_habit_now": 0.5, "remembered_usual_now": 0.2, "remembered_usual_twins": 0.1,
        "remembered_usual_late_game": 0.1, "remembered_usual_nearby": 0.1,
    },
    rings=(),
    hedge=(0.45, 0.03),
    repeats=True,
    ground=(
        "cover", "road", "cost", "relief", "cover_around", "roads_around", "beside_objective", "near_worth",
        "amid_objectives", "moves_from_objective", "overlooks_objective", "on_the_best_way", "on_a_fair_way",
        "home_ground", "stops_of_its_kind", "stops_of_its_side", "stops_of_our_side", "entries_of_its_side",
        "rests_of_its_kind",
    ),
    hints=(
        "beside_us", "near_us", "threat", "peek", "watched", "watched_around", "cleared_before", "near_middle_origin",
        "rested", "best_progress", "mean_progress", "behind_the_fastest", "near_taken", "near_untaken", "friends",
        "on_known", "near_known", "near_known_mate", "ahead", "near_entry", "points_to_spare", "fired_from_during",
    ),
    facts=(
        "on_foot", "flies", "speed", "has_mate", "aboard", "on_the_way", "surest_origin", "mean_rest",
        "unseen_if_it_stayed", "unseen_if_it_walked", "freshness", "sighted", "points_known", "points_left", "damage",
        "was_lying_low", "seen_to_the_end", "sighted_before", "fired_during", "fired_before", "observed_during",
        "observed_after", "game_gone", "first_move", "opening", "ending", "both_move", "real_time", "objectives_ahead",
        "enemy_losses", "own_losses", "enemies_found", "counted_games", "any_counted", "plan_fit",
        "remembered_plan_fit", "remembered_games", "won_last", "opens_alike",
    ),
)  # fmt: skip

# Format 1 named nothing: these are its inputs, by position.
_FIRST_COUNTED = {
    "plan": 0.5, "habit_now": 1, "habit_ever": 0.5, "usual_now": 0.3, "usual_twins": 0.1, "usual_earlier": 0.05,
    "usual_later": 0.05, "usual_late_game": 0.1, "usual_nearby": 0.1,
}  # fmt: skip
_FIRST_GUESSES = {"stay": 1, "step_by_step": 1, "go_back": 0.2, "with_mate": 1, **_FIRST_COUNTED}
_FIRST_GUESSES |= {f"remembered_{name}": weight for name, weight in _FIRST_COUNTED.items()}
_FIRST_GROUND = (
    "towards_main_objective", "beside_objective", "near_main_objective", "near_lesser_objective", "cover", "road",
    "cost", "relief", "steps_stay", "steps_halt", "steps_began", "steps_passed",
)  # fmt: skip
_FIRST_HINTS = (
    "east", "south", "adjacent", "climb", "near_hidden_mate", "peek", "beside_us", "near_us", "threat", "watched",
    "watched_around", "cleared_before", "near_origin", "main_progress", "friends", "on_known", "near_known",
    "near_taken", "ahead", "fired_from_during", "fired_from_after", "near_known_twin", "near_entry", "points_to_spare",
    "near_known_mate",
)  # fmt: skip
_FIRST_FACTS = (
    "plan_fit", "remembered_plan_fit", "unseen_if_it_stayed", "unseen_if_it_stepped", "began_with_mate", "on_the_way",
    "surest_origin", "origins_held", "remembered_games", "won_last", "opens_alike", "points_known", "points_left",
    "damage", "was_marching", "was_lying_low", "was_aboard", "had_fired", "had_moved", "freshness", "sighted",
    "seen_to_the_end", "sighted_before", "heading_known", "observed_during", "observed_after", "game_gone",
    "main_objective_ahead", "objectives_ahead", "enemy_losses", "own_losses", "enemies_found", "fired_during",
    "fired_before",
)  # fmt: skip


def identities(scenario: Scenario) -> tuple[str, ...]:
    """The facts that tell each stage and each listed piece of one scenario from the others."""
    stages = [f"stage {stage}" for stage in range(scenario.stages + 1)]
    return *stages, *(f"piece {column}" for column, piece in enumerate(scenario.pieces) if piece.listed)


def from_first_format(
    scenario: Scenario, settings: Mapping[str, Any], rules: StepConstants, weights: Mapping[str, np.ndarray]
) -> Network:
    """A saved model of format 1, from its manifest's `settings` and `rules`, and its weights."""
    design = Design(
        guesses=_FIRST_GUESSES,
        rings=tuple(f"ring_{ring}" for ring in range(8)),
        ground=_FIRST_GROUND,
        hints=_FIRST_HINTS,
        facts=_FIRST_FACTS + identities(scenario),
        width=settings["width"],
        blocks=settings["blocks"],
        candidates=settings["candidates"],
        elsewhere=0.01,
        steps=rules,
        switched_off=tuple(name for name in SWITCHES if not settings[name]),
        remembers=settings["memory_share"] > 0,
    )
    # An embedding is a layer's columns for inputs that are 0 or 1.
    migrated = dict(weights)
    embeddings = [migrated.pop(f"{name}.weight").T for name in ("stage", "piece")]
    migrated["read_context.weight"] = np.hstack([weights["read_context.weight"], *embeddings])
    return Network(design, migrated)
