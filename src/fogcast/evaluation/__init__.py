"""The benchmark: metrics, intervals and paired comparisons."""

from fogcast.evaluation.benchmark import evaluate

__all__ = ["evaluate"]
