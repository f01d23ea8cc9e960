"""Numba kernels for float32 on a CPU. docs/speed.md explains how they fit together."""
