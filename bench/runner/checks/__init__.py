"""The checks before training: of the models, of what is stored, and of the run folder."""
