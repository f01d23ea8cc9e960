"""A claim's answer as one plain sentence."""

from bench.analysis.answers import Lead
from bench.names import plural
from bench.scoring.evidence import Look
from bench.suite.suite import CLEAN, Side


def sentence(look: Look) -> str:
    decision, words = look.decision, _Words(look)
    baseline, lead = look.claim.counted[decision.deciding], decision.leads[decision.deciding]
    rival = words.name(baseline.side)
    if lead is None:
        ours, sides = words.name(look.claim.model), (look.claim.model, baseline.side)
        ours = _opened(ours) if ours.startswith("the ") else ours
        if all((scores := look.evidence(side).scores) and len(scores.values) > 1 for side in sides):
            units = plural(words.info.group or "example")
            return f"Untested. {ours} and {rival} need two {units} that every seed counts."
        return f"Untested. {ours} and {rival} need scores from two finished seeds each."
    text = f"{words.setting()}{words.name(look.claim.model)} scores {words.gap(lead, rival)}"
    seeds = look.seeds_behind(baseline)
    text += f", over {seeds} seed{'s' * (seeds != 1)}"
    if words.info.group and lead.comparison.image_freedom:
        text += f" and {lead.comparison.examples:,} test {plural(words.info.group)}"
    text += words.data()
    text += words.reason(lead) + words.gates(lead)
    # A name keeps its letter case.
    text = _opened(text) if words.setting() or text.startswith("the ") else text
    return f"{decision.answer.capitalize()}. {text}."


def _opened(text: str) -> str:
    return text[0].upper() + text[1:]


class _Words:
    def __init__(self, look: Look) -> None:
        self.look, self.claim, self.metric = look, look.claim, look.metric
        self.suite = look.readings.plan.suite
        self.info = look.readings.plan.arms[self.claim.model.arm].data.info
        self.sides = [self.claim.model, *(baseline.side for baseline in self.claim.counted)]

    def shared(self, field: str) -> bool:
        return len({getattr(side, field) for side in self.sides}) == 1

    def setting(self) -> str:
        """What the sides have in common: `trained with turns, on turned digits `."""
        first, text = self.claim.model, ""
        if self.shared("regime") and first.regime != next(iter(self.suite.regimes)):
            text = f"{self.regime(first)}, "
        return text + (f"{self.condition(first)} " if self.shared("condition") else "")

    def name(self, side: Side) -> str:
        parts = [self.suite.models[side.model].called or side.model]
        if self.look.readings.plan.arms[side.arm].fixed:
            parts.append("(this one network)")
        if side.layer and not self.shared("layer"):
            parts.append(f"at {_layer(side.layer)}")
        if not self.shared("regime"):
            parts.append(self.regime(side))
        if not self.shared("condition"):
            parts.append(self.condition(side))
        elif not self.shared("levels"):
            entry = self.suite.conditions[side.condition]
            levels = (entry.names[int(x)] if entry.names else f"{x:g}" for x in side.levels)
            parts.append(f"at {entry.by or 'level'} {', '.join(levels)}")
        return " ".join(parts)

    def regime(self, side: Side) -> str:
        return self.suite.regimes[side.regime].called or f"in the regime {side.regime}"

    def condition(self, side: Side) -> str:
        name, noun = side.condition, self.info.noun
        if phrase := self.suite.conditions[name].phrase(noun):
            return f"on {phrase}"
        adjective = name == CLEAN or name.endswith("ed")
        return f"on {name} {plural(noun)}" if adjective else f"under {name}"

    def gap(self, lead: Lead, rival: str) -> str:
        """`0.6 points below the CNN (−1.1 to −0.1)`."""
        metric, found = self.metric, lead.comparison
        estimate = self.look.sign * found.estimate
        low, high = sorted(
            metric.clip_difference(self.look.sign * x) for x in (found.low, found.high)
        )
        places = metric.deciding_decimals([estimate, low, high], lead.margin)
        way = f"{metric.amount(estimate, places)} {'above' if estimate > 0 else 'below'}"
        text = f"{way if round(estimate * metric.scale, places) else 'the same as'} {rival}"
        if not metric.primary:
            text += f" in {metric.noun}"
        if (layer := self.claim.model.layer) and self.shared("layer"):
            text += f" at {_layer(layer)}"
        text += "" if metric.higher_is_better else ", where lower is better"
        return f"{text} ({metric.span(low, high, places, signed=True)})"

    def data(self) -> str:
        """A suite's `quick` data is small if it is the sample of MNIST, or if `full` has more."""
        suite = self.suite
        sample = suite.regimes[self.claim.model.regime].data.ref.use == "mnist-5k"
        size = suite.profile if suite.profile in ("smoke", "quick") else "sample"
        return f" on the small {size} data only" if sample or suite.has_more_data else ""

    def reason(self, lead: Lead) -> str:
        margin = f"the margin of {self.metric.amount(self.claim.margin)}"
        match self.look.decision.answer:
            case "yes" if sum(baseline.role == "rival" for baseline in self.claim.baselines) > 1:
                return ", and that is its closest rival"
            case "negligible":
                return f": a real lead, but under {margin}"
            case "no" if lead.comparison.high >= 0 and not lead.gate:
                return f": any lead is under {margin}"
            case "open":
                return ": a lead is neither shown nor ruled out"
        return ""

    def gates(self, deciding: Lead) -> str:
        """Only those that are not passed."""
        failed = [
            self.name(baseline.side)
            for baseline, lead in zip(self.claim.counted, self.look.decision.leads, strict=True)
            if lead and lead.gate and not lead.shown and lead is not deciding
        ]
        return f"; nor is it shown to beat {' or '.join(failed)}" if failed else ""


def _layer(layer: str) -> str:
    return f"iteration {layer}" if layer.isdigit() else f"the {layer} layer"
