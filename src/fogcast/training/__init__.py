"""One training loop for all networks."""

from fogcast.training.run import train

__all__ = ["train"]
