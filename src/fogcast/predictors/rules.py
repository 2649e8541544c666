"""The predictor that needs no training."""

from typing import Any

import numpy as np

from fogcast.features.evidence import Evidence, Move, Viewer, normalised, pinned
from fogcast.predictors.filter import Filter, FilterState


class Rules(Filter):
    def advance(self, move: Move, now: Evidence, carried: Any) -> tuple[np.ndarray, Any]:
        hidden = [piece for piece in now.living() if piece not in now.known]
        return normalised(pinned(self.walk.advance(move, hidden, now.known), now.known)), None

    def adopt(self, state: FilterState) -> FilterState:
        """The state of another filter, whose scenario is ours but for pieces that we have at the end of the roster."""
        old = state.evidence.viewer
        viewer = Viewer(self.scenario, old.side, old.sight)
        start = np.vstack([state.start, np.tile(self.walk.anywhere, (len(viewer.enemy) - len(old.enemy), 1))])
        return FilterState(
            state.evidence._replace(viewer=viewer), start, state.before._replace(viewer=viewer), None, None, None, []
        )
