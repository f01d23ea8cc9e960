"""Routing algorithms, one to a file."""
