"""The terms that a figure must explain when it is read apart from its report."""

from collections.abc import Iterable

from bench.report import method, wording
from bench.report.index import Index
from bench.store.metrics import MetricInfo

PUBLISHED = "Published figures come from other code, budgets and sometimes other test sets."


def meanings(metrics: Iterable[MetricInfo]) -> str:
    return wording.meanings(metric for metric in metrics if not metric.primary)


def regimes(index: Index, labels: Iterable[str]) -> str:
    """What `model@regime` means, if a label is spelt so."""
    spelt = tuple(index.label(arm) for arm in index.arms if index.label(arm) != arm.model)
    return method.notation(index) if any(label.endswith(spelt) for label in labels) else ""
