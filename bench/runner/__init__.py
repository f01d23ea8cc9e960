"""The driver: carry out a plan, then turn what is stored into a run folder."""
