"""Seeded runs of any shape, with made-up numbers, for tests that need no training."""

from dataclasses import dataclass, field, replace

import numpy as np
from PIL import Image, ImageDraw

from bench.store import summary as s
from bench.store.answers import Answer, Comparison, Rank, Ranking, SideScore
from bench.store.facts import ConditionInfo, DatasetInfo, ModelInfo, RegimeInfo
from bench.store.metrics_file import metrics_frame
from bench.store.run_folder import Run
from bench.store.samples import Frame, Picture, Prediction, SampleSet, Specimen, to_png

NASTY = ["<b>R&D_50%</b>", "$x$", "[red]", "=1+1", "a|b", "../x", "胶囊网络", "_low", "</script>"]
METRICS = [
    s.MetricInfo(
        name="accuracy", label="Accuracy", meaning="The share named right.",
        percent=True, lowest=0, highest=1, primary=True,
    ),
    s.MetricInfo(name="swap_auroc", label="Swap AUROC", meaning="How well swaps are noticed."),
    s.MetricInfo(name="probe", label="Probe R², x", meaning="What a linear probe explains."),
    s.MetricInfo(name="spread", label="Vote spread", meaning="Scatter.", higher_is_better=False),
]  # fmt: skip


@dataclass
class Shape:
    """`conditions` maps a name to its levels and metrics; `failed` holds models that crashed."""

    models: list = field(default_factory=lambda: ["capsnet", "cnn"])
    regimes: dict = field(default_factory=lambda: {"plain": ""})  # name -> augmentation
    conditions: dict = field(default_factory=lambda: {"rotated": ([30, 90], ["accuracy"])})
    seeds: int = 3
    classes: list = field(default_factory=lambda: ["ant", "bee", "cat"])
    image_shape: tuple = (1, 20, 20)
    failed: list = field(default_factory=list)
    extras: bool = False  # rankings, published figures, a showcase and a picture
    answered: bool = True  # False for a run of format 1
    suite: str = "toy"
    profile: str = "quick"


def synthetic_run(**options):
    shape, random = Shape(**options), np.random.default_rng(0)
    conditions = {"clean": ([0], ["accuracy"]), **shape.conditions}
    arms = [(m, r) for r in shape.regimes for m in shape.models if m not in shape.failed]
    rows, cells = [], []
    for model, regime in arms:
        for condition, (levels, metrics) in conditions.items():
            for metric in metrics:
                fall = random.uniform(0.2, 0.7)
                for level in levels:
                    centre = 0.97 - fall * level / (max(levels) or 1)
                    values = centre + random.normal(0, 0.006, shape.seeds)
                    rows += [
                        (model, regime, seed, condition, level, metric, value)
                        for seed, value in enumerate(values)
                    ]
                    cells.append(_cell(shape, (model, regime, condition, level, metric), values))
    summary = _summary(shape, conditions, arms, cells)
    samples = [_samples(shape, conditions, arms)] if arms else []
    verdicts = _verdicts(shape, cells)
    deciding = {v.claim: v for v in reversed(verdicts) if shape.answered}
    answers = [answer(v, "yes" if v.verdict == "supported" else "no") for v in deciding.values()]
    return Run(summary, verdicts, metrics_frame(rows), samples, answers[::-1])


def answer(deciding, word="no", **changes):
    sentence = f"{word.capitalize()}. On turned photos {deciding.model} scores 0.6 points below "
    sentence += f"{deciding.baseline} (−1.1 to −0.1), over 5 seeds."
    fields = {"id": deciding.claim, "says": deciding.says, "deciding": deciding.id, "seeds": 5}
    return Answer(**fields | {"answer": word, "sentence": sentence, "looks": [5, 10]} | changes)


def with_claims(verdicts, answers=(), **shape):
    return replace(synthetic_run(**shape), verdicts=verdicts, answers=list(answers))


def with_summary(run, **changes):
    return replace(run, summary=run.summary.model_copy(update=changes))


def verdict(ruling="supported", means=(0.75, 0.7), baseline="cnn", **changes):
    """A verdict of `capsnet` against a baseline, with an interval of ±0.02."""
    under = {"regime": "plain", "condition": "rotated", "levels": [30, 90], "metric": "accuracy"}
    under |= changes.pop("under", {})
    names = (changes.get("model", "capsnet"), baseline)
    sides = tuple(
        SideScore(model=name, mean=mean, seeds=0 if mean is None else 3, **under)
        for name, mean in zip(names, means, strict=True)
    )
    gap = None if ruling == "untested" else means[0] - means[1]
    numbers = dict.fromkeys(["estimate", "low", "high", "p", "p_adjusted", "p_equivalent"])
    if gap is not None:
        numbers = {"estimate": gap, "low": gap - 0.02, "high": gap + 0.02, "p": 0.002}
        numbers |= {"p_adjusted": 0.004, "p_equivalent": 0.03}
    fields = {"id": "rotation", "claim": "rotation", "says": "Capsules cope with turns."}
    fields |= {"model": names[0], "baseline": baseline, "metric": under["metric"], "margin": 0.01}
    fields |= {"verdict": ruling, "higher_is_better": True, "sides": sides, "examples": 500}
    return Comparison(**fields | numbers | changes)


def _cell(shape, key, values):
    mean = float(values.mean())
    ends = (mean - 0.012, mean + 0.012) if shape.seeds > 1 else (None, None)
    by_class = [None, *np.linspace(mean - 0.02, mean + 0.02, len(shape.classes) - 1)]
    return s.Cell(
        **dict(zip(["model", "regime", "condition", "level", "metric"], key, strict=True)),
        mean=mean,
        low=ends[0],
        high=ends[1],
        chance=1 / len(shape.classes) if key[4] == "accuracy" else None,
        by_class=by_class if key[2:] == ("clean", 0, "accuracy") else None,
    )


def _verdicts(shape, cells):
    regime, found = next(iter(shape.regimes)), []
    for condition, (levels, metrics) in shape.conditions.items():
        under = {"regime": regime, "condition": condition, "levels": levels, "metric": metrics[0]}
        wanted = (regime, condition, metrics[0])
        ours = [c for c in cells if (c.regime, c.condition, c.metric) == wanted]
        means = {c.model: np.mean([o.mean for o in ours if o.model == c.model]) for c in ours}
        for baseline in shape.models[1:] if shape.seeds > 1 else []:
            pair = (means.get(shape.models[0]), means.get(baseline))
            ruling = "untested" if None in pair else "supported" if pair[0] > pair[1] else "refuted"
            names = {"id": f"{condition}-{baseline}", "claim": condition, "model": shape.models[0]}
            says = f"{shape.models[0]} wins under {condition}."
            found.append(verdict(ruling, pair, baseline, under=under, says=says, **names))
    return found


def _summary(shape, conditions, arms, cells):
    data = DatasetInfo(
        name="bugs", noun="photo", classes=shape.classes, image_shape=shape.image_shape,
        train=4000, validation=200, test=500, credit="Drawn for the tests",
    )  # fmt: skip
    clean = [c for c in cells if (c.condition, c.metric) == ("clean", "accuracy")]
    ranks = [
        Rank(
            **c.model_dump(),
            rank=place,
            verdicts=["inconclusive" if place < 3 else "refuted"] * (place - 1),
        )
        for place, c in enumerate(sorted(clean, key=lambda cell: -cell.mean), 1)
    ]
    return s.Summary(
        suite=shape.suite,
        profile=shape.profile,
        about="A made-up experiment.",
        seeds=shape.seeds,
        command=f"bench run {shape.suite}",
        versions={"capsbench": "0.1.0", "torch": "2.11"},
        metrics=METRICS,
        models=[
            ModelInfo(name=m, definition=f"{m}, tiny", tuned=i > 0, reference={}, source="")
            for i, m in enumerate(shape.models)
        ],
        regimes=[
            RegimeInfo(
                name=r,
                augmentation=[{"use": a, "level": 45}] if a else [],
                dataset=data,
                seen={"rotated": 45} if a else {},
            )
            for r, a in shape.regimes.items()
        ],
        conditions=[
            ConditionInfo(name=c, about=f"made {c}", level_label="Angle", levels=levels)
            for c, (levels, _) in conditions.items()
        ],
        trials=[_trial(shape, *arm, seed) for arm in arms for seed in range(shape.seeds)],
        failures=[
            s.Failure(model=m, regime=r, seed=seed, cause="loss is NaN", detail=f"in {m}\n<line>")
            for m in shape.failed
            for r in shape.regimes
            for seed in range(shape.seeds)
        ],
        cells=cells,
        not_applicable=[],
        rankings=[Ranking(condition="clean", metric="accuracy", ranks=ranks)] * shape.extras,
        published=[s.Published(label="Theirs", value=0.9975, source="A paper")] * shape.extras,
    )


def _trial(shape, model, regime, seed):
    size, later = 1 + shape.models.index(model), list(shape.regimes).index(regime)
    history = [
        s.Epoch(epoch=e, loss=1 / e, validation_accuracy=0.98 - (0.1 + seed % 5 / 99) / e / size)
        for e in (1, 2, 3)
    ]
    training = s.Training(
        history=history, validation_accuracy=0.95, parameters=200_000 + size, decoder_parameters=0,
        flops=size * 10**6, training_flops=size * (1 + later) * 10**11, seconds=12.5 * size,
        examples=4000 // (1 + later // 2), device="A processor", gpus=[], host="node 1", torch="2",
    )  # fmt: skip
    recipe = {"epochs": 3, "batch_size": 64, "lr": 0.003}
    return s.TrialInfo(
        model=model, regime=regime, seed=seed, key="k", recipe=recipe, training=training
    )


def _samples(shape, conditions, arms):
    """Every arm is right on a clean image, and names the next class at any other level."""

    def frame(label, condition, level):
        channels, height, width = shape.image_shape
        image = Image.new("RGB", (width, height))
        ImageDraw.Draw(image).text((width // 3, height // 4), str(label), fill="orange")
        pixels = np.asarray(image.rotate(level + 10 * (level != 0))).transpose(2, 0, 1)[:channels]
        said = (label + (level != 0)) % len(shape.classes)
        answers = [
            Prediction(model=m, regime=r, labels=[said], score=0.9 - level / 400) for m, r in arms
        ]
        return Frame(
            condition=condition, level=level, image=to_png(pixels), truth=[label], answers=answers
        )

    specimens = [
        Specimen(
            label=label,
            frames=[frame(label, c, x) for c, (levels, _) in conditions.items() for x in levels],
        )
        for label in range(min(len(shape.classes), 10))
    ]
    frames = specimens[0].frames
    picture = Picture(
        model=arms[0][0], regime=arms[0][1], condition="clean", title="Nudges", caption="Drawn.",
        rows=["first", "second"], columns=["less", "more"], images=[[frames[0].image] * 2] * 2,
    )  # fmt: skip
    return SampleSet(
        regimes=list(shape.regimes),
        specimens=specimens,
        disputed=[specimen.frames[-1] for specimen in specimens[:6]],
        showcase=frames[:3] if shape.extras else [],
        pictures=[picture] * shape.extras,
    )
