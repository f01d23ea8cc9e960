"""The words for a claim's answer, and for the verdict on each of its comparisons."""

from typing import Literal

Word = Literal["yes", "negligible", "no", "open", "untested"]
Ruling = Literal["supported", "refuted", "equivalent", "inconclusive", "untested"]
