"""The check that every iterative routing makes of its `iterations`."""

MOST_ITERATIONS = 1000  # papers use 2 to 7, and a step keeps the couplings of each


def checked(iterations: int) -> int:
    """Return the number of iterations, or raise ValueError if it is out of range."""
    if iterations < 1:
        raise ValueError(f"iterations must be at least 1, not {iterations}")
    if iterations > MOST_ITERATIONS:
        raise ValueError(f"iterations must be at most {MOST_ITERATIONS}, not {iterations}")
    return iterations
