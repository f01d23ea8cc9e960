"""The only reader and writer of stored results. Imports neither torch nor Ray."""
