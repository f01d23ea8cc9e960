"""The built-in names. Each is only a short form of a `package.module:Name` reference."""

from typing import Literal

Kind = Literal["model", "routing", "dataset", "perturbation", "metric"]

BUILTINS: dict[Kind, dict[str, str]] = {
    "model": {
        "capsnet": "bench_models.capsnet:CapsNet",
        "cnn": "bench_models.baselines.cnn:CNN",
        "cnn-global": "bench_models.baselines.cnn_global:GlobalCNN",
        "cnn-bag": "bench_models.baselines.bag:BagCNN",
        "cnn-blurpool": "bench_models.baselines.blurpool:BlurPoolCNN",
        "cnn-p4": "bench_models.baselines.p4:P4CNN",
        "pixels": "bench_models.baselines.pixels:Pixels",
    },
    "routing": {
        "dynamic": "bench_models.routing.dynamic:Dynamic",
        "uniform": "bench_models.routing.uniform:Uniform",
        "shuffled": "bench_models.routing.shuffled:Shuffled",
        "em": "bench_models.routing.em:EM",
        "self": "bench_models.routing.self_routing:SelfRouting",
        "attention": "bench_models.routing.attention:Attention",
        "inverted-attention": "bench_models.routing.inverted_attention:InvertedAttention",
        "graph": "bench_models.routing.graph:Graph",
    },
    "dataset": {
        "mnist-5k": "bench.data.datasets.mnist_5k:mnist_5k",
        "mnist": "bench.data.datasets.idx:mnist",
        "fashion-mnist": "bench.data.datasets.idx:fashion_mnist",
        "npz": "bench.data.datasets.npz:npz",
        "folder": "bench.data.datasets.folder:folder",
        "csv": "bench.data.datasets.csv:csv",
        "objects": "bench.data.datasets.objects:objects",
    },
    "perturbation": {
        "rotate": "bench.data.perturbations.rotate:rotate",
        "shift": "bench.data.perturbations.shift:shift",
        "part-swap": "bench.data.perturbations.part_swap:part_swap",
        "scale": "bench.data.perturbations.affine:scale",
        "shear": "bench.data.perturbations.affine:shear",
        "affine": "bench.data.perturbations.affine:affine",
        "noise": "bench.data.perturbations.damage:noise",
        "occlude": "bench.data.perturbations.damage:occlude",
        "overlap": "bench.data.perturbations.overlap:overlap",
        "blank": "bench.data.perturbations.absent:blank",
        "distractor": "bench.data.perturbations.absent:distractor",
        "fgsm": "bench.data.perturbations.attacks:fgsm",
        "pgd": "bench.data.perturbations.attacks:pgd",
        "vote-attack": "bench.data.perturbations.attacks:vote_attack",
    },
    "metric": {},  # the built-in ones come from measures
}

# What the runner passes by position. Every parameter after these is an option.
ARGUMENTS: dict[Kind, tuple[str, ...]] = {
    "model": ("image_shape", "classes"),
    "routing": ("shape",),
    "dataset": ("root", "split"),
    "perturbation": ("images", "level", "generator"),
    "metric": ("output", "batch"),
}
RUNNER_KEYWORDS = ("targets", "training")  # passed to a perturbation that names them
SEE_THE_MODEL = ("perturbation", "metric")  # kinds that may name `model` too
