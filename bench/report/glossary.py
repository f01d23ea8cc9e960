"""The built-in names and settings that a run folder holds, in the words of a paper.

A name that is not here, such as a plug-in's, is printed as the suite gave it.
"""

import re
from collections import Counter

from bench.store.facts import ModelInfo

RECONSTRUCTION = 0.0005  # the weight of a built-in decoder's loss, unless a suite sets another
_FAMILIES = {
    "capsnet": "Capsule networks",
    "matrix": "Capsule networks",
    "cnn": "CNNs",
    "resnet": "CNNs",
}
_LOSSES = {
    "margin": "the margin loss",
    "softmax": "cross-entropy",
    "spread": "the spread loss, with a margin rising from 0.2 to 0.9",
}
_USUAL_LOSSES = {"capsnet": "margin", "matrix": "spread"} | dict.fromkeys(
    ["cnn", "resnet", "vit"], "softmax"
)
_PHRASES = {
    r"mnist": "MNIST",
    r"mnist-5k": "a 5,000-image subset of MNIST",
    r"fashion-mnist": "Fashion-MNIST",
    r"objects \(.*parts: same.*\)": "synthetic drawings of objects that share their parts",
    r"objects(?: \(.*\))?": "synthetic drawings of objects that differ in their parts",
    r"toys(?: \(.*\))?": "rendered solid toys",
    r"eth-80(?: \(.*\))?": "ETH-80",
    r"smallnorb(?: \(.*\))?": "smallNORB",
    r"torchvision \(name: ([^,]*)\)": r"\1",
    r"flip": "horizontal flips",
    r"crop up to (\S+)": r"random crops after \1 pixels of padding",
    r"normalize": "standardised channels",
    r"rotate up to (\S+)": r"rotations of up to \1°",
    r"shift up to 1": "shifts of up to 1 pixel",
    r"shift up to (\S+)": r"shifts of up to \1 pixels",
    r"part-swap up to (\S+)": r"up to \1 swaps of two tiles",
    r"overlap \(shift: (\d+)\)": r"two images overlaid, each shifted by up to \1 pixels",
    r"affine \(angle: (\S+), scale: (\S+), each_axis: true, shear: (\S+), shift: free\)": (
        r"random affine maps with up to \1° of rotation, a relative change of \2 along each axis, "
        r"\3° of shear and any shift that keeps the ink in view"
    ),
    r"affine \(angle: (\S+), scale: (\S+), shear: (\S+), shift: (\S+)\)(?: up to 1)?": (
        r"random affine maps with up to \1° of rotation, a relative change in size of \2, \3° of "
        r"shear and \4 pixels of shift"
    ),
}


def phrase(setting: str) -> str:
    """For a dataset, a perturbation, or one step of an augmentation."""
    matches = ((re.fullmatch(pattern, setting), words) for pattern, words in _PHRASES.items())
    return next((match.expand(words) for match, words in matches if match), setting)


def steps(augmentation: str) -> list[str]:
    """Parted at the commas that are not among a step's options."""
    return [phrase(step) for step in re.split(r", (?![^(]*\))", augmentation) if step]


def about(description: str) -> str:
    """The suite's own words in `about [definition]`; empty where it gave none."""
    match = re.fullmatch(r"(.+?) \[.*\]", description, re.DOTALL)
    return match[1] if match else ""


def families(models: list[ModelInfo]) -> dict[str, str]:
    """What each model is compared within. Networks that differ in routing alone are a family."""

    def network(model: ModelInfo) -> str:
        return repr(sorted((k, repr(x)) for k, x in model.reference.items() if k != "routing"))

    found = {model.name: _FAMILIES.get(_kind(model), "Other models") for model in models}
    capsules = [model for model in models if _kind(model) == "capsnet"]
    for commonest, _ in Counter(map(network, capsules)).most_common(1):
        alike = [model for model in capsules if network(model) == commonest]
        if len({repr(model.reference.get("routing")) for model in alike}) > 1:
            found |= {
                m.name: "Routings" if m in alike else "Other capsule networks" for m in capsules
            }
    return found if len(set(found.values())) > 1 else dict.fromkeys(found, "Models")


def loss(model: ModelInfo, *, decoder: bool) -> str:
    """Empty for a plug-in, which may have a loss of its own."""
    default = _USUAL_LOSSES.get(_kind(model))
    if default is None:
        return ""
    weight = model.reference.get("reconstruction", RECONSTRUCTION)
    added = f" plus {weight:g} times the summed squared error of the decoder's reconstruction"
    return _LOSSES.get(model.reference.get("loss", default), "") + added * (decoder and weight > 0)


def _kind(model: ModelInfo) -> str:
    use = str(model.reference.get("use", ""))
    return "" if ":" in use else use.partition("-")[0]
