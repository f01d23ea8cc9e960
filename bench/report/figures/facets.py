"""Which arms share a panel: those of a regime, or one to a panel where they are too many."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from bench.report.figures.chart import PAGE_WIDTH, Key, Tile, plot_tile
from bench.report.figures.fonts import short
from bench.report.figures.palette import MUTED, Pen, pens
from bench.report.index import ArmKey, Index

MOST_LINES = 7
_REFERENCE = Pen(MUTED, width=0.9, opacity=0.8)


@dataclass(frozen=True)
class Facet:
    heading: str
    arms: list[ArmKey]
    reference: ArmKey | None = None  # drawn in grey behind a model that has a panel to itself

    def drawn(self, index: Index) -> list[tuple[ArmKey, Pen]]:
        """From back to front, so that the suite's first model ends up on top."""
        behind = [(self.reference, _REFERENCE)] if self.reference else []
        return behind + [(arm, pens(index.models)[arm.model]) for arm in reversed(self.arms)]


def facets(index: Index, arms: Iterable[ArmKey]) -> list[Facet]:
    found = []
    for heading, group in index.by_regime(arms):
        if len(group) <= MOST_LINES:
            found.append(Facet(heading, group))
        else:
            found += [Facet(short(index.label(arm), 20), [arm], group[0]) for arm in group]
    return found


def layout(index: Index, shown: list[Facet], **changes: Any) -> tuple[Tile, list[Key]]:
    """The size of a panel, and the legend of the models that panels don't name."""
    sharing = {arm.model for facet in shown if not facet.reference for arm in facet.arms}
    every = pens(index.models)
    keys = [(short(name), replace(every[name], **changes)) for name in every if name in sharing]
    references = dict.fromkeys(facet.reference.model for facet in shown if facet.reference)
    keys += [(f"{short(name)}, for reference", _REFERENCE) for name in references]
    return plot_tile(len(shown)) if sharing else Tile(PAGE_WIDTH / 4, 1.6, 0.62, 0.08), keys
