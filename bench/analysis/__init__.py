"""Statistics on plain arrays. This package imports neither torch nor Ray."""

from bench.analysis.answers import answer
from bench.analysis.crossed import Estimate, compare, compare_sets, interval

__all__ = ["Estimate", "answer", "compare", "compare_sets", "interval"]
