"""The built-in names. Each is only a short form of a `package.module:Name` reference."""

from typing import Literal

from bench_models.routing.names import ROUTINGS

Kind = Literal["model", "routing", "dataset", "perturbation", "metric", "backbone"]

BUILTINS: dict[Kind, dict[str, str]] = {
    "model": {
        "capsnet": "bench_models.capsnet:CapsNet",
        "capsnet-equivariant": "bench_models.equivariant:EquivariantCapsNet",
        "capsnet-oracle": "bench_models.oracle:OracleCapsNet",
        "efficient-capsnet": "bench_models.efficient_capsnet:EfficientCapsNet",
        "matrix-capsules": "bench_models.matrix_capsules:MatrixCapsules",
        "cnn": "bench_models.baselines.cnn:CNN",
        "cnn-global": "bench_models.baselines.cnn_global:GlobalCNN",
        "cnn-bag": "bench_models.baselines.bag:BagCNN",
        "cnn-blurpool": "bench_models.baselines.blurpool:BlurPoolCNN",
        "cnn-p4": "bench_models.baselines.p4:P4CNN",
        "cnn-equivariant": "bench_models.baselines.equivariant:EquivariantCNN",
        "cnn-pose": "bench_models.baselines.pose:PoseCNN",
        "resnet": "bench_models.baselines.resnet:PooledResNet",
        "vit": "bench_models.baselines.vit:ViT",
        "timm": "bench_models.baselines.timm_classifier:TimmClassifier",
        "pixels": "bench_models.baselines.pixels:Pixels",
    },
    "routing": {name: f"{kind.__module__}:{kind.__name__}" for name, kind in ROUTINGS.items()},
    "dataset": {
        "mnist-5k": "bench.data.datasets.mnist_5k:mnist_5k",
        "mnist": "bench.data.datasets.idx:mnist",
        "fashion-mnist": "bench.data.datasets.idx:fashion_mnist",
        "arrays": "bench.data.datasets.arrays:arrays",
        "npz": "bench.data.datasets.npz:npz",
        "folder": "bench.data.datasets.folder:folder",
        "csv": "bench.data.datasets.csv:csv",
        "objects": "bench.data.synthetic.objects:objects",
        "constellations": "bench.data.synthetic.constellations:constellations",
        "toys": "bench.data.synthetic.toys:toys",
        "eth-80": "bench.data.datasets.eth_80:eth_80",
        "smallnorb": "bench.data.datasets.smallnorb:smallnorb",
        "torchvision": "bench.data.datasets.torchvision_sets:torchvision_set",
    },
    "perturbation": {
        "rotate": "bench.data.perturbations.rotate:rotate",
        "shift": "bench.data.perturbations.shift:shift",
        "part-swap": "bench.data.perturbations.part_swap:part_swap",
        "scale": "bench.data.perturbations.affine:scale",
        "shear": "bench.data.perturbations.affine:shear",
        "affine": "bench.data.perturbations.affine:affine",
        "flip": "bench.data.perturbations.flip:flip",
        "crop": "bench.data.perturbations.crop:crop",
        "normalize": "bench.data.perturbations.normalize:normalize",
        "noise": "bench.data.perturbations.damage:noise",
        "brightness": "bench.data.perturbations.light:brightness",
        "contrast": "bench.data.perturbations.light:contrast",
        "occlude": "bench.data.perturbations.damage:occlude",
        "overlap": "bench.data.perturbations.overlap:overlap",
        "blank": "bench.data.perturbations.absent:blank",
        "distractor": "bench.data.perturbations.absent:distractor",
        "fgsm": "bench.data.perturbations.attacks:fgsm",
        "pgd": "bench.data.perturbations.attacks:pgd",
        "vote-attack": "bench.data.perturbations.attacks:vote_attack",
    },
    "metric": {},  # the built-in ones come from measures
    "backbone": {"resnet": "bench_models.backbones:ResNet"},
}

# What the runner passes by position. Every parameter after these is an option.
ARGUMENTS: dict[Kind, tuple[str, ...]] = {
    "model": ("image_shape", "classes"),
    "routing": ("shape",),
    "dataset": ("root", "split"),
    "perturbation": ("images", "level", "generator"),
    "metric": ("output", "batch"),
    "backbone": (),  # it is passed `image_shape` if it names that
}
RUNNER_KEYWORDS = ("targets", "training")  # passed to a perturbation that names them
SEE_THE_MODEL = ("perturbation", "metric")  # kinds that may name `model` too


def builtin_name(target: object) -> str | None:
    own = f"{getattr(target, '__module__', '')}:{getattr(target, '__name__', '')}"
    return next(
        (n for names in BUILTINS.values() for n, known in names.items() if known == own), None
    )
