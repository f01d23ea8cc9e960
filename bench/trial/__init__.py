"""Train one model and measure it. Uses torch, never Ray."""
