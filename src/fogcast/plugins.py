"""Users' own code, named as `package.module:name`."""

import importlib
import sys
from pathlib import Path
from typing import Any

from fogcast.errors import FogcastError


def import_plugin(reference: str) -> Any:
    """The object that `reference` names. The working directory is searched last."""
    module, _, name = reference.partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError, ValueError, TypeError) as error:
        raise FogcastError(f"cannot load {reference}: {error}") from None
