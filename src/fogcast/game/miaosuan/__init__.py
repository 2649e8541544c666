"""Miaosuan's maps, sight tables, pieces and scenarios, read with NumPy alone so that an uploaded bot can do it."""
