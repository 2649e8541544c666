"""Where both sides move, a hidden piece that has fired may go on before the stage ends."""

import numpy as np

from .arrays import normalised, plausible
from .knowledge import Fire, Knowledge

GOES_ON = 0.6  # the chance that it has left the hex that it fired from, a whole stage later
GOES_ON_UNTIMED = 0.2  # the same at any later observation of the stage, where there is no clock


def moved_on(now: Knowledge, shot: Fire, fired_from: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """[hexes] where a shooter is by `now`. Where it goes from `fired_from` [hexes] is as `weights` [hexes] say."""
    scenario, spec = now.perspective.scenario, now.perspective.enemy.pieces[shot.shooter]
    span, then, tick = scenario.ticks_per_stage, shot.heard_in.tick, now.observation.tick
    if span is None or then is None or tick is None:
        stages, gone = float(shot.heard_in is not now.observation), GOES_ON_UNTIMED
    else:
        stages = min(max(tick - then, 0) / span, 1)
        gone = GOES_ON * stages**0.5  # one that leaves mostly does so at once
    if not (stages and spec.movement):
        return fired_from
    reach = scenario.reach(spec)
    points = reach.dearest - (1 - stages) * reach.points
    in_reach = np.isfinite(reach.movement.costs_from_any(plausible(fired_from, 1e-6), points))
    return normalised((1 - gone) * fired_from + gone * normalised(weights * in_reach))
