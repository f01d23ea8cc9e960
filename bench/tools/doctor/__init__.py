"""`bench doctor`: check that this machine computes the built-ins correctly, and time it."""
