"""All that a game's page shows, worked out for each side. The page's script only draws it.

A *frame* is a moment of the true game, and a *step* is one of a side's observations. A side's view goes by steps, since
even the number of frames would tell of hidden moves.
"""
