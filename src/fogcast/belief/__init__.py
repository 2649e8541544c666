"""The `Predictor` protocol, `Belief`, and the predictors that need no PyTorch."""

from .belief import Belief, PieceBelief
from .protocol import Predictor, beliefs_at

__all__ = ["Belief", "PieceBelief", "Predictor", "beliefs_at"]
