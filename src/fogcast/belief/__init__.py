"""The `Predictor` protocol, `Belief`, and the predictors that need no PyTorch."""

from fogcast.belief.belief import Belief, PieceBelief
from fogcast.belief.protocol import Predictor, beliefs_at

__all__ = ["Belief", "PieceBelief", "Predictor", "beliefs_at"]
