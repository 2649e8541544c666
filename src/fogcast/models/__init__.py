"""From a name, a run or `module:name` to a `Predictor`."""

from fogcast.models.registry import Model, catalogue, load_model

__all__ = ["Model", "catalogue", "load_model"]
