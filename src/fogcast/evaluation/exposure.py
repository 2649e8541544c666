"""The exposure task: will an enemy that is hidden now have our next hex in sight?"""

from collections.abc import Sequence

import numpy as np

from fogcast.belief import Predictor
from fogcast.evaluation.chances import EVENT, area_under_curve, chance_columns, measure_chances, within_margin
from fogcast.evaluation.export import place_columns
from fogcast.evaluation.intervals import Figures, estimate
from fogcast.evaluation.metrics import reliability
from fogcast.evaluation.outcomes import blank_outcomes, checked_beliefs
from fogcast.evaluation.scoring import Games
from fogcast.evaluation.targets import hidden_enemies
from fogcast.game import SIDES, Game, Scenario, Side, View, observe, other
from fogcast.game.game import CARRIER

SIGHT = "game"  # whether a step was seen is judged by the real rule, whatever the predictor is told
STEP = np.dtype([*EVENT, ("piece", "i2"), ("hex", "i4")])  # the piece's place in `Scenario.pieces`; the hex entered


def steps(scenario: Scenario, game: Game, side: Side, view: View) -> np.ndarray:
    """[steps] of STEP, with no chance yet. `frame` is the one that shows the piece on its new hex."""
    own, hidden = scenario.rosters[side], hidden_enemies(scenario, game, side, view)
    hexes, on_its_own = game.hexes[:, own.columns], game.attributes[:, own.columns, CARRIER] < 0
    entered = (hexes[1:] != hexes[:-1]) & (hexes[1:] >= 0) & (hexes[:-1] >= 0) & on_its_own[1:]
    within_stage = game.own_stage(scenario, side) & (game.stage > 1) & ~game.opening()
    before = np.flatnonzero(within_stage[1:] & entered.any(axis=1) & hidden[:-1].any(axis=1))
    pieces = entered[before].argmax(axis=1)
    outcomes = blank_outcomes(STEP, game, before + 1)
    outcomes["piece"], outcomes["hex"] = own.columns[pieces], hexes[before + 1, pieces]

    enemy = scenario.rosters[other(side)]
    if scenario.sights[SIGHT].hides_passengers:  # then they see nothing, either
        hidden &= game.attributes[:, enemy.columns, CARRIER] < 0
    for step, frame, piece in zip(outcomes, before.tolist(), pieces.tolist()):
        places, entering = game.hexes[frame, enemy.columns].tolist(), (own.sight_class[piece], step["hex"])
        watchers = np.flatnonzero(hidden[frame]).tolist()
        step["happened"] = any(scenario.watched_by(enemy.pieces[its], places[its], SIGHT)[entering] for its in watchers)
    return outcomes


class ConstantExposure:
    """The baseline: for every step, the share of steps that were seen in `games`."""

    remembers = False

    def __init__(self, scenario: Scenario, games: Games) -> None:
        seen = taken = 0
        for game in games():
            for side in SIDES:
                happened = steps(scenario, game, side, observe(scenario, game, side, SIGHT))["happened"]
                seen, taken = seen + happened.sum(), taken + len(happened)
        self.chance = (seen + 1) / (taken + 2)


def score_steps(
    predictor: Predictor | ConstantExposure,
    scenario: Scenario,
    game: Game,
    side: Side,
    view: View,
    sight: str,
    history: Sequence[Game] = (),
) -> np.ndarray:
    """[steps] of STEP, each from the belief before the step."""
    outcomes = steps(scenario, game, side, view)
    if isinstance(predictor, ConstantExposure):
        chances = [predictor.chance] * len(outcomes)
    else:
        beliefs = checked_beliefs(predictor, side, view, sight, history, view.at_frame[outcomes["frame"] - 1])
        chances = [
            belief.exposure(scenario.pieces[piece].name, [hex], hidden_only=True, independent=True)[0]
            for (piece, hex), belief in zip(outcomes[["piece", "hex"]].tolist(), beliefs)
        ]
    outcomes["chance"] = within_margin(chances)
    return outcomes


def exposure_result(
    outcomes: np.ndarray, scenario: Scenario, weights: np.ndarray, against: np.ndarray | None
) -> Figures:
    def measure(rows: np.ndarray) -> Figures:
        found = measure_chances(rows, weights)
        del found["accuracy"]  # few steps are seen, so it would say little
        return found | {"auc": area_under_curve(rows, weights)}

    result = estimate(measure, outcomes, against) or {}
    if against is None:
        result["reliability"] = reliability(outcomes["chance"], outcomes["happened"])
    return result


def exposure_columns(outcomes: np.ndarray, scenario: Scenario) -> dict[str, np.ndarray]:
    return place_columns(outcomes, scenario) | chance_columns(outcomes)
