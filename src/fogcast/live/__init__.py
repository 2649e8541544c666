"""Following a game as it is played: `Tracker` for Python, the engine for any language."""

from fogcast.live.tracker import Tracker

__all__ = ["Tracker"]
