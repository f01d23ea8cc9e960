"""Validate a suite's claims and their checks against its models, regimes and conditions."""

from collections import Counter
from dataclasses import dataclass, replace
from math import inf

from bench.store.answers import Role
from bench.suite.grid import point_name
from bench.suite.lookup import Lookup
from bench.suite.metrics import MetricReader
from bench.suite.node import Node
from bench.suite.problems import Problems, attempt
from bench.suite.schema import CheckEntry, ClaimEntry, SideEntry, check
from bench.suite.suite import CLEAN, Check, Claim, Opponent, Side

ROLES: dict[str, Role] = {"beats": "rival", "gates": "gate", "also": "control"}


@dataclass(frozen=True)
class ClaimReader:
    lookup: Lookup
    metrics: MetricReader
    looks: tuple[int, ...]  # the suite's
    inherited_below: int  # a check of a lower rank is left out if what it names is gone

    def read(self, section: Node) -> tuple[Claim, ...]:
        entries = section.entries.items()
        claims = [c for name, node in entries for c in attempt(self._claims, name, node) or ()]
        counts = Counter(other.id for claim in claims for other in claim.baselines)
        for claim in claims:
            for twice in (other.id for other in claim.baselines if counts[other.id] > 1):
                problem = f"two verdicts would have the id '{twice}'. Rename one."
                self.lookup.problems.add(("claims", claim.id), problem)
        return tuple(claims)

    def _claims(self, name: str, node: Node) -> list[Claim]:
        """Return one claim, or one for each point if its model has a grid."""
        lookup = self.lookup
        entry = check(ClaimEntry, node, lookup.problems)
        models = attempt(_sides, node.at("model"), entry, node, lookup) or []
        listed = [
            (section, attempt(_sides, item, entry, node, lookup) or [])
            for section in ROLES
            for item in node.at(section).items
        ]
        under = [side.condition for sides in [models, *(s for _, s in listed)] for side in sides]
        metric = self.metrics.metric(node.at("metric"), under, lookup.conditions)
        known = self.metrics.metrics
        if metric not in known.plugins:
            widest, margin = known.info(metric).widest, entry.margin
            # A metric in a unit, such as degrees, has a wide range. Others are fractions of 1.
            scale = widest if 2 < widest < inf else min(widest, 1)
            if margin >= scale:
                problem = f"{margin:g} is the whole scale of {metric}, or more."
                if scale <= 1:
                    problem += f" For points write {margin:g}%, which is {margin / 100:g}."
                lookup.problems.add(node.at("margin"), problem)
        written, left_out = node.at("checks").items, self.metrics.resolver.left_out
        checks = [c for x in written for c in attempt(self._checks, x, entry, node, metric) or ()]
        caveats = [
            f"The check on {item.at('model').value} is left out, as the suite lacks what it needs."
            for item in written
            if item.origin in left_out
        ]
        claims, has_grid = [], len(models) > 1
        for model in models:
            own = lookup.models[model.model]
            claim_id = point_name(name, own.point) if own and has_grid else name
            # Every point of a rival's grid is a rival, but a grid against itself meets one point.
            others = [
                (section, side)
                for section, sides in listed
                for side in [s for s in sides if has_grid and s.model == model.model] or sides
            ]
            baselines = _opponents(claim_id, model, others, node, lookup.problems)
            claims.append(
                Claim(
                    id=claim_id,
                    says=entry.says or _in_words(model, baselines, metric),
                    metric=metric,
                    margin=entry.margin,
                    looks=tuple(entry.seeds or self.looks),
                    model=model,
                    baselines=baselines,
                    setting=entry.setting,
                    limit=" ".join([entry.limit, *dict.fromkeys(caveats)]).strip(),
                    tries=len(models),
                    checks=tuple(checks),
                    family=name,
                )
            )
        return claims

    def _checks(self, node: Node, claim: ClaimEntry, above: Node, metric: str) -> list[Check]:
        """Return one check, or one for each point if its model has a grid."""
        lookup = self.lookup
        with lookup.problems.together():
            entry = check(CheckEntry, node, lookup.problems)
        if is_inherited := node.origin.rank < self.inherited_below:
            lookup = replace(lookup, problems=Problems(node))
        side = node.only(SideEntry.model_fields)
        sides = attempt(_sides, side, claim, above, lookup) or []
        minus = side.updated({"model": node.at("minus")})
        subtracted = attempt(_sides, minus, claim, above, lookup) if entry.minus else None
        if is_inherited and lookup.problems.count:
            self.metrics.resolver.left_out.add(node.origin)
            self.metrics.resolver.notes.append(
                f"Your changes leave out an inherited check. {lookup.problems.messages[0]}"
            )
            return []
        under, own = [side.condition for side in sides], node.at("metric")
        named = metric if own.value is None else self.metrics.metric(own, under, lookup.conditions)
        self._check_bounds(entry, named, node)
        known = self.metrics.metrics
        has_layers = entry.layer or known.measures[known.source(named)].layers

        def read(side: Side) -> Side:  # the claim's layer means nothing to some other metrics
            return side if has_layers else replace(side, layer=None)

        return [
            Check(read(one), named, entry.min, entry.max, other)
            for one in sides
            for other in [*map(read, subtracted or ())] or (None,)
        ]

    def _check_bounds(self, entry: CheckEntry, metric: str, node: Node) -> None:
        problems, info = self.lookup.problems, self.metrics.metrics.info(metric)
        if entry.min is None and entry.max is None:
            problems.add(node, "a check needs `min`, `max` or both.")
        if entry.min is not None and entry.max is not None and entry.min > entry.max:
            problems.add(node, f"min {entry.min:g} is above max {entry.max:g}. Swap them.")
        clip = info.clip_difference if entry.minus else info.clip
        for key, bound in (("min", entry.min), ("max", entry.max)):
            if bound is not None and clip(bound) != bound:
                problems.add(node.at(key), f"{metric} can't be {bound:g}. For a percentage, add %.")


def _in_words(model: Side, baselines: tuple[Opponent, ...], metric: str) -> str:
    """Word a claim that has no `says`. Sides with different conditions each name their own."""
    sides = [model, *(other.side for other in baselines if other.role == "rival")]
    names, under = [side.label for side in sides], f" under {model.condition}"
    if any(side.condition != model.condition for side in sides):
        names, under = [f"{s.label.partition(' (')[0]} under {s.condition}" for s in sides], ""
    rivals = " and ".join(filter(None, [", ".join(names[1:-1]), names[-1]]))
    measured = "" if metric == "accuracy" else f" in {metric}"
    return f"{names[0]} beats {rivals}{under}{measured}."


def _opponents(
    claim_id: str, model: Side, others: list[tuple[str, Side]], claim: Node, problems: Problems
) -> tuple[Opponent, ...]:
    """Give each side that the model is compared with its role and the id of its verdict."""
    arms, sections = Counter(side.arm for _, side in others), Counter(s for s, _ in others)
    seen: set[Side] = set()
    found = []
    for section, side in others:
        if replace(side, label="") == replace(model, label=""):
            problems.add(claim.at(section), "both sides are the same. Change one.")
        if replace(side, label="") in seen:
            problems.add(claim.at(section), f"'{side.label}' is listed twice. Remove one.")
        seen.add(replace(side, label=""))
        arm, _, own = side.label.partition(" (")
        details = own.rstrip(")").split(", ") if arms[side.arm] > 1 else []
        is_alone = section == "beats" and sections[section] == 1
        verdict = claim_id if is_alone else "-".join([claim_id, arm, *filter(None, details)])
        found.append(Opponent(verdict, ROLES[section], side))
    return tuple(found)


def _sides(node: Node, claim: ClaimEntry, above: Node, lookup: Lookup) -> list[Side]:
    """Resolve one side, or one for each point of a grid. What it doesn't say is the claim's."""
    if not isinstance(node.value, dict):
        node = Node({"model": node}, node.origin)
    entry = check(SideEntry, node, lookup.problems)
    arms = attempt(lookup.arms, entry.model, node.at("model")) or []
    where = (node if entry.under else above).at("under")
    condition = lookup.find(
        "condition", entry.under or claim.under or CLEAN, lookup.conditions, where
    )
    wanted = entry.levels or (None if entry.under else claim.levels)
    levels = lookup.levels(condition, wanted or (), (node if entry.levels else above).at("levels"))
    own = [entry.under and condition, entry.layer, *(f"{x:g}" for x in entry.levels or ())]
    details = f" ({', '.join(filter(None, own))})" if any(own) else ""

    def label(model: str, regime: str) -> str:
        names_regime = "@" in entry.model and entry.model != model
        return (f"{model}@{regime}" if names_regime else model) + details

    return [Side(label(*arm), *arm, condition, levels, entry.layer or claim.layer) for arm in arms]
