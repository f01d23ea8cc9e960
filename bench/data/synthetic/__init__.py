"""Datasets that are drawn or rendered, so that every pose is known."""
