"""The predictor that needs no training."""

from dataclasses import replace
from typing import Any

import numpy as np

from fogcast.belief.filter import Filter, FilterState
from fogcast.belief.knowledge import Knowledge, Move, Perspective, normalised, pinned
from fogcast.belief.walk import Constants, Walk
from fogcast.game import Scenario

# The fitted walk is sure that pieces hurry to the nearest objective, as AAGWS's do. On other maps they often do not,
# so a share of each move follows a looser one.
LOOSE = {"pull": 0.7, "stay": -1.5, "halt": -3.0, "cover": 1.0, "range": 2.5, "stray": -2.0}
LOOSE_SHARE = 0.4


class Rules(Filter):
    def __init__(self, scenario: Scenario, constants: Constants | None = None) -> None:
        super().__init__(scenario, constants)
        self._loose = Walk(scenario, replace(self.walk.constants, **LOOSE))

    def advance(self, move: Move, now: Knowledge, carried: Any) -> tuple[np.ndarray, Any]:
        hidden = [piece for piece in now.living() if piece not in now.known]
        fitted, loose = (walk.advance(move, hidden, now.known) for walk in (self.walk, self._loose))
        return normalised(pinned((1 - LOOSE_SHARE) * fitted + LOOSE_SHARE * loose, now.known)), None

    def adopt(self, state: FilterState) -> FilterState:
        """The state of another filter, whose scenario is ours but for pieces that we have at the end of the roster."""
        old = state.evidence.viewer
        viewer = Perspective(self.scenario, old.side, old.sight)
        start = np.vstack([state.start, np.tile(self.walk.anywhere, (len(viewer.enemy) - len(old.enemy), 1))])
        return FilterState(
            state.evidence._replace(viewer=viewer), start, state.before._replace(viewer=viewer), None, None, None, []
        )
