"""From a name, a run or `module:name` to a `Predictor`."""

from fogcast.registry.choice import Model, catalogue, load_model

__all__ = ["Model", "catalogue", "load_model"]
