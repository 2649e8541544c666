"""What is scored."""

import numpy as np

from fogcast.game import DESTROYED, Game, Scenario, Side, View, other

LEAST_PROBABILITY = 1e-12  # keeps the log loss finite for a predictor that rules out the truth


def scored_frames(scenario: Scenario, game: Game, side: Side) -> np.ndarray:
    """[frames] bool: scored frames of the viewer's own stages, the warm-up included."""
    return game.scored & game.own_stage(scenario, side)


def frames_after_warm_up(scenario: Scenario, game: Game, side: Side) -> np.ndarray:
    """[frames] bool: the frames of the papers' protocol."""
    frames = scored_frames(scenario, game, side)
    frames[np.flatnonzero(frames)[: scenario.warm_up]] = False
    return frames


def hidden_enemies(scenario: Scenario, game: Game, side: Side, view: View) -> np.ndarray:
    """[frames, enemy pieces] bool: on the map, and out of sight."""
    return (game.hexes[:, scenario.rosters[other(side)].columns] >= 0) & ~view.seen


def targets(scenario: Scenario, game: Game, side: Side, view: View) -> np.ndarray:
    """[frames, enemy pieces] bool, as in the papers: hidden in a scored frame, and not destroyed in its stage."""
    survives = game.hexes[game.stage_end()][:, scenario.rosters[other(side)].columns] != DESTROYED
    return frames_after_warm_up(scenario, game, side)[:, None] & hidden_enemies(scenario, game, side, view) & survives


def per_move_targets(scenario: Scenario, game: Game, side: Side, view: View) -> np.ndarray:
    """[frames, enemy pieces] bool: hidden as one of the viewer's stages begins, from stage 2 on."""
    frames = game.opening() & game.own_stage(scenario, side) & (game.stage > 1)
    return frames[:, None] & hidden_enemies(scenario, game, side, view)
