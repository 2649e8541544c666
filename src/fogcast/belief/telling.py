"""From the filter's estimate to the `Belief` that users get."""

from functools import cached_property
from typing import Any

import numpy as np

from .arrays import row_sums
from .belief import Belief
from .estimate import Estimate
from .placing import unforeseen
from .stage import FilterState


class FilteredBelief(Belief):
    """The filter's numbers are sound, so it skips the checks, and works out `foreseen` only if that is asked for."""

    def _per_piece(self, values: Any, name: str, most: float) -> list[float]:
        return values

    def _take_in(self, weights: np.ndarray, floor: np.ndarray | None) -> None:
        self._weights = weights
        if floor is not None:
            rows = weights + floor
            totals = row_sums(rows)
            if all(0.999 < total < 1.002 for total in totals.tolist()):
                self.probabilities = self._settled(rows, totals)
                return
        super()._take_in(weights, floor)

    @cached_property
    def foreseen(self) -> np.ndarray:  # type: ignore[override]
        return self._normalised(self._weights)


def belief_from(estimate: Estimate, latest: FilterState, stage: int, miss: np.ndarray | None = None) -> Belief:
    """`miss` [pieces, hexes] is the chance of going unseen now. Without it, this is a forecast of `stage`."""
    now, perspective = latest.now, latest.now.perspective
    later = now if stage == now.stage else now._replace(stage=stage)
    alive, strength = estimate.alive.tolist(), []
    if latest.ledger:
        alive = latest.ledger.chances(later, estimate.alive).clip(0, 1).tolist()
        strength = latest.ledger.strength.clip(min=0).tolist()
    else:
        for piece, spec in enumerate(perspective.enemy.pieces):
            strength.append(float(max(now.strength.get(piece, spec.strength), 0)))
            if not (strength[piece] and later.has_entered(piece)):
                alive[piece] = 0.0
    return FilteredBelief(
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
