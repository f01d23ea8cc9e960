"""What a report calls each built-in. This module imports nothing heavy, so a report can read it.

A name that is missing here, such as a plug-in's, is printed as the suite gave it.
"""

from typing import NamedTuple

RECONSTRUCTION_WEIGHT = 0.0005  # of a built-in decoder's loss, unless a suite sets another


class ModelLabel(NamedTuple):
    description: str
    loss: str  # its default, as a key of LOSSES


class PerturbationLabel(NamedTuple):
    in_tests: str  # what happens to a test image
    in_training: str  # the augmentation, where `{level}` stands for its level
    fills: bool = False  # whether it uncovers pixels that need a fill
    terms: str = ""  # sentences for a caption, which define its level and its words


LOSSES = {
    "margin": "the margin loss",
    "softmax": "cross-entropy",
    "spread": "the spread loss, with a margin rising from 0.2 to 0.9",
}

QUANTITIES = {"parameters": "parameters", "flops": "FLOPs"}  # what `match` can go by

MODELS = {
    "capsnet": ModelLabel("a capsule network", "margin"),
    "capsnet-equivariant": ModelLabel(
        "a capsule network that is equivariant to rotation", "margin"
    ),
    "capsnet-oracle": ModelLabel(
        "a capsule network that is also trained on an oracle's couplings", ""
    ),
    "efficient-capsnet": ModelLabel("an Efficient-CapsNet", "margin"),
    "matrix-capsules": ModelLabel("a network of matrix capsules", "spread"),
    "cnn": ModelLabel("a CNN with max pooling and a dense head", "softmax"),
    "cnn-global": ModelLabel("a CNN with global pooling", "softmax"),
    "cnn-bag": ModelLabel("a CNN that pools the evidence of small patches", "softmax"),
    "cnn-blurpool": ModelLabel("a CNN that blurs before it subsamples", "softmax"),
    "cnn-p4": ModelLabel("a CNN that is equivariant to 90° rotations", "softmax"),
    "cnn-equivariant": ModelLabel("a CNN that is equivariant to rotation", "softmax"),
    "cnn-pose": ModelLabel("a CNN that is also trained to regress the pose", ""),
    "resnet": ModelLabel("a residual network", "softmax"),
    "vit": ModelLabel("a vision transformer", "softmax"),
    "timm": ModelLabel("a network from timm", "softmax"),
    "pixels": ModelLabel("the raw pixels", ""),
}

DATASETS = {
    "mnist-5k": "a 5,000-image subset of MNIST",
    "mnist": "MNIST",
    "fashion-mnist": "Fashion-MNIST",
    "arrays": "images from Python",
    "npz": "an npz file",
    "folder": "a folder of images",
    "csv": "a CSV file",
    "objects": "synthetic drawings of objects",
    "constellations": "drawn objects that share their parts",
    "toys": "rendered solid toys",
    "eth-80": "ETH-80",
    "smallnorb": "smallNORB",
    "torchvision": "a torchvision dataset",
}

_EPSILON = "ε is the most that an attack may change a pixel, where black is 0 and white is 1."
VOTE = "A vote is a lower capsule's prediction of a class capsule, before routing weighs it."

PERTURBATIONS = {
    "rotate": PerturbationLabel("rotated", "rotations of up to {level}°", fills=True),
    "shift": PerturbationLabel(
        "shifted along a diagonal", "shifts of up to {level} px on each axis", fills=True
    ),
    "part-swap": PerturbationLabel(
        "cut into four tiles, which are then swapped",
        "swapped pairs of tiles (at most {level})",
    ),
    "scale": PerturbationLabel(
        "enlarged or shrunk", "changes of size by a fraction of up to {level}", fills=True
    ),
    "shear": PerturbationLabel("sheared", "shears of up to {level}°", fills=True),
    "affine": PerturbationLabel(
        "under a random affine map", "random affine maps of strength {level}", fills=True
    ),
    "flip": PerturbationLabel("mirrored", "random flips"),
    "crop": PerturbationLabel(
        "padded and cropped at random", "random crops after {level} px of padding"
    ),
    "normalize": PerturbationLabel("standardised", "standardised channels"),
    "brightness": PerturbationLabel(
        "made brighter or darker", "changes of brightness by up to {level} of white"
    ),
    "contrast": PerturbationLabel(
        "with more or less contrast", "changes of contrast by a fraction of up to {level}"
    ),
    "noise": PerturbationLabel(
        "with Gaussian noise", "Gaussian noise with a standard deviation of up to {level}"
    ),
    "occlude": PerturbationLabel("with a square hidden", "a hidden square of up to {level} px"),
    "overlap": PerturbationLabel("overlaid with a second image", "overlaid pairs of images"),
    "blank": PerturbationLabel("replaced by the background", "blank images at level {level}"),
    "distractor": PerturbationLabel(
        "replaced by a drawing of no class", "drawings of no class at level {level}"
    ),
    "fgsm": PerturbationLabel(
        "attacked with one gradient step, FGSM", "FGSM attacks with ε up to {level}", terms=_EPSILON
    ),
    "pgd": PerturbationLabel(
        "attacked with projected gradient descent, PGD",
        "PGD attacks with ε up to {level}",
        terms=_EPSILON,
    ),
    "vote-attack": PerturbationLabel(
        "attacked through the capsules' votes",
        "attacks on the votes with ε up to {level}",
        terms=f"{_EPSILON} {VOTE}",
    ),
}
