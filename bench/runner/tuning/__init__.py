"""`bench tune`: train candidates, and choose among them on validation images."""
