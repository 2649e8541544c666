"""PyTorch modules: the belief model and the papers' networks."""
