"""Statistics and answers: arrays in, values out. Imports neither torch nor Ray."""

from bench.analysis.answers import Decision, answer
from bench.analysis.crossed import Comparison, compare, compare_sets, interval
from bench.analysis.ranking import holm

__all__ = ["Comparison", "Decision", "answer", "compare", "compare_sets", "holm", "interval"]
