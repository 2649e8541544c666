"""The `Predictor` protocol, `Belief`, and the predictors that need no PyTorch."""

from fogcast.predictors.belief import Belief, PieceBelief
from fogcast.predictors.protocol import Predictor, beliefs_at

__all__ = ["Belief", "PieceBelief", "Predictor", "beliefs_at"]
