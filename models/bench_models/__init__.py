"""Capsule networks and their baselines, as plain PyTorch modules."""
