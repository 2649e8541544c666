"""Observations to arrays, in NumPy, for training and play alike."""
