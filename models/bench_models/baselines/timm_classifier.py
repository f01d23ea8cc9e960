"""Any classifier of the library timm as a baseline. timm is an optional dependency."""

import math
import warnings
from contextlib import ExitStack
from difflib import get_close_matches
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bench_models.backbones import Standardising
from bench_models.contract import ImageShape, Output

Sides = tuple[int, int]  # height and width

STRIDE = 32  # by which most networks shrink an image, so that they take its multiples
MOST_PIXELS = 4096  # along a side


class TimmClassifier(Standardising):
    """Any classifier of timm, with a new last layer and its own mean and deviation for pixels.

    `name` is timm's, such as `resnet18.a1_in1k`. `pretrained` downloads its weights. Images keep
    their size if the network takes it, and are otherwise resized to the nearest that it does.
    `resize` gives their side instead. Grey images are repeated for a network that wants colour.
    """

    replayable = False  # some of timm's networks read values on the CPU

    def __init__(
        self,
        image_shape: ImageShape,
        classes: int,
        *,
        name: str,
        pretrained: bool = False,
        resize: int | None = None,
    ) -> None:
        super().__init__()
        if resize is not None and not 1 <= resize <= MOST_PIXELS:
            raise ValueError(f"resize must be from 1 to {MOST_PIXELS}, not {resize}")
        name, (colours, height, width) = _known(name), image_shape
        config = _timm().models.get_pretrained_cfg(name)
        self.pretrained, self.wants_colour = pretrained, config.input_size[0] == 3
        channels = 3 if colours == 1 and self.wants_colour else colours
        if pretrained:
            _require_weights(name)
        self.sides, options = _fitted(name, (height, width), resize, pretrained)
        loads = pretrained and torch.get_default_device().type != "meta"
        self.network = _timm().create_model(
            name, pretrained=loads, num_classes=classes, in_chans=channels, **options
        )
        self.standardise_with(torch.tensor(config.mean), torch.tensor(config.std), channels)

    def forward(self, images: Tensor) -> Output:
        if images.shape[2:] != self.sides:
            images = F.interpolate(images, self.sides, mode="bilinear", antialias=True)
        classifier, read = self.network.get_classifier(), list[Tensor]()
        with ExitStack() as hooks:
            if isinstance(classifier, nn.Module):  # a distilled network has two
                hooks.enter_context(
                    classifier.register_forward_pre_hook(lambda _, x: read.extend(x))
                )
            logits = self.network(self.prepared(images))
        log_scores = logits.to(torch.promote_types(logits.dtype, torch.float32)).log_softmax(dim=1)
        layers = {"top": read[0].flatten(1)} if read else {}
        return Output(log_scores.exp(), log_scores, layers=layers)


def _timm() -> Any:
    try:
        import timm
    except ImportError as error:
        raise ValueError(
            f"`use: timm` needs the package timm ({error}). Run `pip install 'capsbench[timm]'`"
        ) from None
    return timm


def _known(typed: str) -> str:
    """Return timm's name of the network, also where it was copied from the Hugging Face Hub."""
    timm, name = _timm(), typed.strip().lower()
    for prefix in ("hf_hub:", "hf-hub:", "timm/"):
        name = name.removeprefix(prefix)
    architecture, _, tag = name.partition(".")
    if not timm.is_model(architecture):
        near = get_close_matches(architecture, timm.list_models(), n=3)
        hint = f"Did you mean {' or '.join(near)}? " if near else ""
        raise ValueError(f"timm has no model {typed!r}. {hint}`timm.list_models()` gives them all")
    tagged = timm.models.get_arch_pretrained_cfgs(architecture)
    if tag and name not in tagged:
        raise ValueError(f"timm has no weights {typed!r}. Choose from: {', '.join(tagged)}")
    return name


@cache
def _require_weights(name: str) -> None:
    """Download the pretrained weights, so that a failure shows before any training."""
    try:
        with torch.random.fork_rng(devices=[]), torch.device("cpu"):
            _timm().create_model(name, pretrained=True)
    except Exception as error:  # each way of downloading has errors of its own
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise ValueError(
            f"timm could not load pretrained weights for {name} ({cause}). Check the name and the "
            "connection, or set `pretrained: false`"
        ) from None


@cache
def _fitted(
    name: str, own: Sides, resize: int | None, pretrained: bool
) -> tuple[Sides, dict[str, Any]]:
    """Return the size at which the network sees the images, and timm's options for that size."""
    config = _timm().models.get_pretrained_cfg(name)
    channels, native = config.input_size[0], (config.input_size[1], config.input_size[2])

    def built(device: str, sides: Sides, **options: Any) -> nn.Module | None:
        """Return the network, if it runs on images of this size."""
        try:
            with (
                warnings.catch_warnings(action="ignore"),
                torch.random.fork_rng(devices=[]),
                torch.device(device),
                torch.no_grad(),
            ):
                network: nn.Module = _timm().create_model(name, **options)
                network.eval()(torch.zeros(1, channels, *sides))
        except Exception:  # timm refuses a size with errors of many kinds
            return None
        return network

    usual = built("meta", native)  # the meta device allocates nothing, but lacks some operations
    device = "cpu" if usual is None else "meta"
    usual = usual or built("cpu", native)
    patch, *later = _patches(usual) or [1]
    unit = math.lcm(patch, STRIDE) if later else patch
    # timm can interpolate the learned positions of those networks that have this method.
    is_bound = config.fixed_input_size and pretrained and not hasattr(usual, "set_input_size")
    for sides in [(resize, resize)] if resize else _candidates(own, unit, native):
        if sides == native:
            return native, {}
        options = {"img_size": sides} if config.fixed_input_size else {}
        whole_patches = sides[0] % patch == sides[1] % patch == 0  # or an edge would be cut off
        if whole_patches and not is_bound and built(device, sides, **options) is not None:
            return sides, options
    raise ValueError(
        f"{name} does not take images of {resize}×{resize}. It was made for "
        f"{native[0]}×{native[1]}: change or remove `resize`"
    )


def _patches(network: nn.Module | None) -> list[int]:
    """List the sides of the convolutions that tile their input, and drop what is left over."""
    layers = (m for m in (network.modules() if network else ()) if isinstance(m, nn.Conv2d))
    return [m.stride[0] for m in layers if m.kernel_size == m.stride != (1, 1)]


def _candidates(own: Sides, patch: int, native: Sides) -> list[Sides]:
    """List the sizes to try: the images' own in whole patches, some squares, and the network's."""

    def rounded(side: int, unit: int) -> int:
        return unit * math.ceil(side / unit)

    squares = [rounded(max(own), STRIDE * 2**doublings) for doublings in range(3)]
    sizes = [(rounded(own[0], patch), rounded(own[1], patch)), *((side, side) for side in squares)]
    return [*dict.fromkeys(sizes), native]
