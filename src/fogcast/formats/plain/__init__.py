"""A plain CSV of positions, for any hex game.

`rows` holds the file as arrays, `names` finds a game's pieces in the roster, and `frames` turns its rows into frames.
"""

from .games import is_positions, open_plain

__all__ = ["is_positions", "open_plain"]
