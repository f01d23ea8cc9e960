"""Put an answer into words."""

from bench.store.answers import Answer


def worded(answer: Answer) -> Answer:
    """Return the answer with its sentence, advice and caveats."""
    return answer
