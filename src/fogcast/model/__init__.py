"""The learnt model: its settings, named inputs, counts and network."""
