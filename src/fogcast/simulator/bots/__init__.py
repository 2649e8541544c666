"""Players that choose their orders from a belief."""
