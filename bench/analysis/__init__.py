"""Statistics and verdicts: arrays in, values out. Imports neither torch nor Ray."""

from bench.analysis.crossed import Comparison, compare, interval
from bench.analysis.verdicts import holm

__all__ = ["Comparison", "compare", "holm", "interval"]
