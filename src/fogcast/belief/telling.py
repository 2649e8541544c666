"""From the filter's estimate to the `Belief` that users get."""

import numpy as np

from .belief import Belief
from .estimate import Estimate
from .placing import unforeseen
from .stage import FilterState


def belief_from(estimate: Estimate, latest: FilterState, stage: int, miss: np.ndarray | None = None) -> Belief:
    """`miss` [pieces, hexes] is the chance of going unseen now. Without it, this is a forecast of `stage`."""
    now, perspective = latest.now, latest.now.perspective
    later = now if stage == now.stage else now._replace(stage=stage)
    alive, strength = estimate.alive.tolist(), []
    if latest.ledger:
        alive, strength = latest.ledger.chances(later, estimate.alive).tolist(), latest.ledger.strength.tolist()
    else:
        for piece, spec in enumerate(perspective.enemy.pieces):
            strength.append(max(now.strength.get(piece, spec.strength), 0))
            if not (strength[piece] and later.has_entered(piece)):
                alive[piece] = 0
    return Belief(
        perspective.scenario,
        perspective.side,
        now.observation,
        estimate.places,
        perspective.sight,
        forecast=miss is None,
        alive=alive,
        strength=strength,
        claims=estimate.claims if now.contacts and miss is not None else None,
        floor=unforeseen(perspective, miss),
    )
