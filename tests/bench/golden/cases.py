"""What each built-in computes on fixed inputs, with the revision that it has in that case."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import numpy as np
import torch
from PIL import Image
from torch import nn

from bench.data.background import BLACK
from bench.data.dataset import About
from bench.data.options import LoadOptions
from bench.data.prepare.assemble import assemble
from bench.data.views import Augmentation, Step, View
from bench.refs.builtins import BUILTINS
from bench.refs.options import options_of
from bench.refs.revisions import TRAINING, revisions
from bench.tools.plugins.check import find
from bench.trial.evaluation import Evaluation
from bench.trial.job import Job, Keep, TrainingSpec
from bench.trial.measure import all_measures
from bench.trial.model import Objective
from bench.trial.recipe import Recipe
from bench.trial.run import Place, run_job
from bench_models import Batch, Output, Routed, RoutingShape, Votes
from tests.bench.public_sets import write_eth_80, write_mnist, write_smallnorb
from tests.bench.toy import bars

CPU = torch.device("cpu")
VARIANTS = {
    "capsnet": [
        "shared=true",
        "hidden=[6]",
        "kernel=5",
        "backbone={use: resnet, depth: 8}",
        "initialisation=authors",
    ],
    "cnn": ["pooling=average", "pooling=strided", "loss=margin", "decoder=true"],
    "cnn-global": ["design=large-kernel"],
    "dynamic": ["iterations=5", "bias=true", "temperature=0.5"],
    "em": ["iterations=1", "iterations=5", "relative=true"],
    "inverted-attention": ["iterations=5"],
    "self": ["activation=share"],
    "pgd": ["through=both"],
    "rotate": ["back=true"],
    "overlap": ["apart=6"],
    "affine": ["each_axis=true", "shift=free"],
    "part-swap": ["ordered=true"],
}
LEVELS = {"rotate": 30, "shift": 3, "shear": 20, "occlude": 6, "part-swap": 2, "overlap": 1}
LEVELS |= {"flip": 1, "crop": 3, "normalize": 1}
LEVELS |= dict.fromkeys(["fgsm", "pgd", "vote-attack"], 0.05)
SMALL = {"objects": ["count=32"], "toys": ["instances=2"], "smallnorb": ["centre=32"]}
SMALL |= {"torchvision": ["name=MNIST"], "constellations": ["count=40"]}
VIEWS = {"presence": "blank", "probes": "affine", "segmentation": "overlap", "swap": "part-swap"}
VIEWS |= {"agreement": "part-swap", "per_object": "overlap", "angle": "affine"}
VIEWS |= {"ownership": "overlap", "attacked": "fgsm"}


@dataclass(frozen=True)
class Case:
    revisions: Callable[[], dict[str, int]]
    compute: Callable[[], dict[str, object]]  # arrays, or text that must stay the same


def noise(seed, *shape):
    return torch.tensor(np.random.RandomState(seed).normal(size=shape), dtype=torch.float32)


def blobs(split, count=None):
    count = count or (120 if split == "train" else 60)
    coarse = np.random.RandomState(len(split)).randint(256, size=(count, 7, 7))
    images = np.pad(coarse.repeat(2, 1).repeat(2, 2), [(0, 0), (3, 3), (3, 3)])
    angles = {"azimuth": coarse[:, 0, 0], "elevation": coarse[:, 3, 3] // 4}
    about = About(("5", "6", "7"), "digit", attributes=angles)
    return images.astype(np.uint8), np.arange(count) % 3, about


@cache
def data(classes=("5", "6", "7")):
    def named(split):
        images, labels, about = blobs(split)
        return images, labels, replace(about, classes=classes)

    return assemble("blobs", named, LoadOptions())


def defaults(ref):
    """A changed default is a change too, since a key holds only the options that differ."""
    options = options_of(ref.target, ref.kind).values()
    return {f"default {o.name}": re.sub(r"<class '.*\.|'>", "", repr(o.default)) for o in options}


def model(ref, classes, steps):
    torch.manual_seed(0)
    network, images = ref.bind()((1, 28, 28), classes), noise(1, 4, 1, 28, 28).sigmoid()
    output = network.eval()(images)
    found = {"log scores": output.log_scores - output.log_scores.mean(), **output.layers}
    if getattr(network, "draw", None):
        found["drawn"] = network.draw(output.poses, torch.arange(4) % classes)
    weights = list(network.parameters())
    if weights and steps:  # plain SGD, since Adam would magnify rounding
        targets = torch.eye(classes)[torch.arange(4) % classes] * torch.tensor([[1], [1], [1], [0]])
        before = nn.utils.parameters_to_vector(weights)
        optimizer, losses = torch.optim.SGD(weights, 0.01), []
        for _ in range(steps):
            optimizer.zero_grad()
            losses.append(Objective(network).train()(Batch(images, targets)))
            losses[-1].backward()
            optimizer.step()
        found |= {"losses": torch.stack(losses)}
        found |= {"moved": nn.utils.parameters_to_vector(weights) - before}
    return found | defaults(ref)


def routing(ref, classes):
    """Votes long enough for the couplings to part, and steps that move its own weights."""
    torch.manual_seed(0)
    module = ref.bind()(RoutingShape(24, classes, 8, 16, (2, 3)))
    children = (0.3 * noise(2, 3, 24, 8)).requires_grad_()
    weight = (0.5 * noise(3, 24, 8, classes, 16)).requires_grad_()
    optimizer = torch.optim.SGD([children, weight, *module.parameters()], 0.05)
    for _ in range(3):
        optimizer.zero_grad()
        routed = module(Votes(children, weight))
        (routed.activations * noise(4, 3, classes)).sum().backward()
        optimizer.step()
    found = {"poses": routed.poses, "activations": routed.activations, "gradient": children.grad}
    return found | {"couplings": routed.couplings} | defaults(ref)


def perturbation(ref, training):
    level, model = LEVELS.get(ref.use, 0.5), Fixed((), 3)
    if training:
        clean, generator = View().chunk(data(), 0), torch.Generator().manual_seed(0)
        augment = Augmentation([Step(ref, level)], model=model)
        found = vars(augment(clean.images, clean.targets, generator)) | {"pose": None}
    else:
        shown = View(level, ref).chunk(data(), 0, victim=(model, CPU))
        found = vars(shown) | {"pose": None} | dict(shown.pose) | defaults(ref)
    if ref.sees_model:  # rounding can turn one pixel's step, but hardly moves the outcome
        own = (model(found["images"]).log_scores * found["targets"]).sum(1)
        found = found | {"images": None, "log score": own.mean()}
    return found


def write_files(folder):
    """The same images in each form that a built-in reads from a `path`."""
    splits = {split: blobs(split, 24)[:2] for split in ("train", "test")}
    arrays = {
        f"{xy}_{s}": a for s, pair in splits.items() for xy, a in zip("xy", pair, strict=True)
    }
    np.savez(folder / "npz.npz", **arrays)
    for split, (images, labels) in splits.items():
        for n, (image, label) in enumerate(zip(images, labels, strict=True)):
            (folder / "folder" / split / str(label)).mkdir(parents=True, exist_ok=True)
            Image.fromarray(image).save(folder / "folder" / split / str(label) / f"{n:02}.png")
    images, labels = splits["train"]
    header = ",".join(["label", *(f"pixel{n}" for n in range(images[0].size))])
    rows = np.column_stack([labels, images.reshape(len(images), -1)])
    np.savetxt(folder / "csv.csv", rows, "%d", ",", header=header, comments="")
    paths = {"npz": folder / "npz.npz", "folder": folder / "folder", "csv": folder / "csv.csv"}
    written = {"eth-80": write_eth_80, "smallnorb": write_smallnorb, "torchvision": write_mnist}
    return paths | {name: write(folder / name) for name, write in written.items()}


def idx_bytes(source, root, index):
    if index % 2:
        return bytes(8) + bytes(n % 10 for n in range(40))
    return bytes(16) + np.random.RandomState(index).bytes(40 * 28 * 28)


def dataset(name):
    with TemporaryDirectory() as folder, mock.patch("bench.data.datasets.idx._content", idx_bytes):
        paths = write_files(Path(folder))
        sets = [f"path={paths[name]}"] if name in paths else []
        sets += SMALL.get(name, [])
        options = LoadOptions(canvas=(42, 41), background=BLACK, keep_test_copies=True)
        splits = {"train": bars(40, 0), "test": bars(12, 1)} if name == "arrays" else {}
        read = find({"use": name, **splits}, sets=sets).bind()
        made = assemble(name, partial(read, Path(folder)), options)
    splits = {"train": made.train, "validation": made.validation, "test": made.test}
    found = {f"{name} images": split.images[:100] for name, split in splits.items()}
    found |= {f"{name} labels": split.labels for name, split in splits.items()}
    return found | {"classes": str(made.info.classes)}


class Fixed(nn.Module):
    """It gives all that any measure needs, and uses no built-in model."""

    def __init__(self, image_shape, classes):
        super().__init__()
        self.parts = nn.Parameter(0.05 * noise(5, 400, 32))
        self.matrices = nn.Parameter(0.3 * noise(6, 4, 8, classes, 4))

    def forward(self, images):
        children = (images.flatten(1) @ self.parts).view(-1, 4, 8)
        votes = torch.einsum("bid,idje->bije", children, self.matrices)
        poses, couplings = votes.sum(1), votes.sum(3).softmax(2)
        scores = poses.sum(2).softmax(1)
        routed = Routed(poses, scores, couplings)
        votes = Votes(children, self.matrices)
        return Output(scores, poses=poses, layers={"top": children}, votes=votes, routed=routed)

    def draw(self, poses, classes):
        chosen = poses[torch.arange(len(poses)), classes]
        return (chosen @ noise(7, 4, 400)).sigmoid().view(-1, 1, 20, 20)


class Powered(nn.Module):
    """A routing that is not built in."""

    def __init__(self, shape, *, power: float = 1):
        super().__init__()
        self.power = power

    def forward(self, votes):
        couplings = (self.power * votes.dense().sum(3)).softmax(2)
        poses = (couplings[..., None] * votes.dense()).mean(1)
        return Routed(poses, poses.sum(2).softmax(1), couplings)


class Local(nn.Module):
    """A routed layer whose children each see four pixels."""

    def __init__(self, image_shape, classes):
        super().__init__()
        self.shape, self.routing = RoutingShape(100, classes, 4, 4), Powered(None)
        self.matrices = noise(8, 100, 4, classes, 4)

    def forward(self, images):
        return Output(self.routing(Votes(images.reshape(-1, 100, 4), self.matrices)).activations)


def view_for(measure):
    ref = find(VIEWS.get(measure, "rotate"))
    other = find(f"{__name__}:Powered", "routing", ["power=0"]) if measure == "changed" else None
    return View(LEVELS.get(ref.use, 1), ref, routing=other)


@torch.no_grad()
def measure(name):
    digits = data(("5", "6", "9")) if name == "six_or_nine" else data()
    network = (Local if name in ("ownership", "changed") else Fixed)((), 3)
    reading = all_measures()[name].take(Evaluation(network, digits, view_for(name), CPU))
    found = reading.values | reading.details | {f"chance {k}": v for k, v in reading.chance.items()}
    if seen := reading.inspection:
        found |= {"scores": [*seen.scores.values()], "steps": seen.nudges.steps}
    return found | {"picture": str(reading.picture and reading.picture["columns"])}


def training(recipe):
    """The loop itself, on a model and an augmentation that are not built in."""
    model, step = find(f"{__name__}:Fixed"), Step(find(f"{__name__}:dim"), 0.5)
    events = run_job(Job("key", 3, TrainingSpec(model, recipe, (step,)), ()), [data()], Place(CPU))
    record = next(e.records["key"] for e in events if isinstance(e, Keep) and e.kind == "trained")
    history = [list(epoch.values())[:3] for epoch in record.info["training"]["history"]]
    found = {"moved": record.arrays["model/matrices"] - Fixed((), 3).matrices.numpy(force=True)}
    return found | {"history": history} | {f"default {k}": repr(v) for k, v in Recipe()}


def dim(images, level, generator):
    return images * (1 - level.abs().view(-1, 1, 1, 1))


def cases():
    found = {}

    def add(title, ref, compute, classes=3, training=True):
        found[title] = Case(partial(ref.revisions, classes, training=training), compute)

    def variants(name, *sets):
        for more in [[], *([variant] for variant in VARIANTS.get(name, []))]:
            yield " ".join([name, *more]), find(name, sets=[*sets, *more])

    for name in BUILTINS["model"]:
        if name == "timm":  # its numbers are timm's; its own tests cover what we add
            continue
        sized = name != "pixels"
        # Under batch statistics, a ResNet-20's gradient moves by 5% when its input moves by 1e-6.
        steady = name != "resnet"
        for title, ref in variants(name, *["size=tiny"] * sized):
            for classes in (2, 10, 40):
                compute = partial(model, ref, classes, 3 * steady)
                add(f"{title}, {classes} classes", ref, compute, classes)
        for size, steps in [("compact", 2 * steady), ("paper", 0)] * sized:
            ref = find(name, sets=[f"size={size}"])
            add(f"{name} size={size}", ref, partial(model, ref, 10, steps), 10)
    for title, ref in (pair for name in BUILTINS["routing"] for pair in variants(name)):
        for classes in (2, 10, 40):
            add(f"{title}, {classes} classes", ref, partial(routing, ref, classes), classes)
    for title, ref in (pair for name in BUILTINS["perturbation"] for pair in variants(name)):
        add(f"{title} in a test", ref, partial(perturbation, ref, False), training=False)
        add(f"{title} in training", ref, partial(perturbation, ref, True))
    for name, target in BUILTINS["dataset"].items():
        revised = partial(revisions, [target.partition(":")[2]], {}, 3, training=True)
        found[f"{name} dataset"] = Case(revised, partial(dataset, name))
    for name in all_measures():

        def revised(name=name):
            own = revisions([f"measure/{name}"], {}, 3, training=False)
            return own | view_for(name).perturbation.revisions(3, training=False)

        found[f"{name} measure"] = Case(revised, partial(measure, name))
    usual = {"epochs": 2, "batch_size": 16, "lr": 0.01}
    for more in ({}, {"weight_decay": 0.5, "fraction": 0.3, "stop_at": 1}):
        revised = partial(revisions, [TRAINING], usual | more, 3, training=True)
        found[" ".join(["training", *more])] = Case(
            revised, partial(training, Recipe(**usual | more))
        )
    return found
