"""Tuned paths for the layers. Each must equal the plain PyTorch path beside its caller."""
