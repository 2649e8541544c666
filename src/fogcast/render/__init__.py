"""Pictures, charts and the replay viewer."""
