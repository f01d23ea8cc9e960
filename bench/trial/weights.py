"""Read weights that were trained elsewhere, and fit their names to a model.

No code in their file is ever run.
"""

import warnings
from argparse import Namespace
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.serialization import safe_globals

from bench.data.prepare.text import some
from bench.errors import BadInput
from bench.refs.ref import Ref
from bench.store.facts import DatasetInfo
from bench.store.records import digest_file
from bench.trial.evaluation import Arrays
from bench.trial.state import MODEL, as_arrays
from bench_models.contract import Output

MOST_NAMED = 8
WAY_OUT = "Save it with `torch.save(model.state_dict(), path)`, or as safetensors."
# Where training scripts put the weights, beside the epoch and the optimizer's state.
ENTRIES = ("state_dict", "model_state_dict", "model", "model_state", "net")
WRAPPERS = ("module", "_orig_mod")  # what DataParallel and torch.compile add to names
# Plain values that such scripts save too: their arguments, and a best accuracy from NumPy.
_SCALAR = np.float64(0).__reduce__()[0]
_HARMLESS: list[Any] = [Namespace, np.dtype, _SCALAR, (_SCALAR, "numpy.core.multiarray.scalar")]
_HARMLESS += [np.dtypes.Float64DType, np.dtypes.Float32DType, np.dtypes.Int64DType]


@dataclass(frozen=True)
class WeightsFile:
    path: Path
    digest: str

    @staticmethod
    def at(path: Path) -> "WeightsFile":
        if not path.is_file():
            raise BadInput(f"{path} is not a file. Add it, or lower `seeds`.")
        return WeightsFile(path, digest_file(path))

    def arrays(self) -> Arrays:
        """Read the weights, under the names that the file gives them."""
        if digest_file(self.path) != self.digest:
            raise BadInput(f"{self.path} changed during the run. Run it again.")
        state = self._load()
        if not isinstance(state, Mapping):
            kind = type(state).__name__
            raise BadInput(f"{self.path} holds a {kind}, not a state_dict. {WAY_OUT}")
        inner = [key for key, value in state.items() if _is_state(value)]
        if chosen := [key for key in ENTRIES if key in inner] or (len(inner) == 1 and inner):
            state = state[chosen[0]]
        if others := [str(key) for key, value in state.items() if not isinstance(value, Tensor)]:
            named = some(others, MOST_NAMED)
            raise BadInput(f"{self.path}: these entries are not tensors: {named}. {WAY_OUT}")
        return as_arrays(state)

    def _load(self) -> object:
        try:
            if self.path.suffix.lower() == ".safetensors":
                return load_file(self.path)
            with warnings.catch_warnings(action="ignore"), safe_globals(_HARMLESS):
                return torch.load(self.path, map_location="cpu", weights_only=True)
        except Exception:  # damage comes in many kinds, and torch's advice is to trust the pickle
            raise BadInput(
                f"{self.path} is damaged, or holds more than tensors, such as a whole pickled "
                f"model. {WAY_OUT}"
            ) from None


def _is_state(value: object) -> bool:
    parts = list(value.values()) if isinstance(value, Mapping) else []
    return bool(parts) and all(isinstance(part, Tensor) for part in parts)


def renamed_for(network: nn.Module, arrays: Mapping[str, NDArray[Any]], classes: int) -> Arrays:
    """Return outside weights under the names of this network. Raise BadInput if they don't fit.

    The weights of a model that a run trained with `normalize` keep that first layer.
    """
    given, pixels = _renamed(arrays, network.state_dict())
    _require_fit(given, network.state_dict(), classes)
    given = {f"network.{name}" if pixels else name: array for name, array in given.items()}
    return {MODEL + name: array for name, array in (given | pixels).items()}


def classes_of(file: WeightsFile, ref: Ref, info: DatasetInfo) -> int:
    """Count the classes that these weights were trained for, which the data may not all have."""
    classes = max(len(info.classes), 2)
    network = ref.bind()(info.image_shape, classes)
    network.eval()
    with torch.no_grad():  # a network may ignore the count that it is given
        outputs = Output.of(network(torch.zeros(2, *info.image_shape))).scores.shape[1]
    own = network.state_dict()
    given, _ = _renamed(file.arrays(), own)
    for name in reversed([name for name in own if name in given]):
        for ours, theirs in zip(own[name].shape, given[name].shape, strict=False):
            if ours == classes != theirs:
                return int(theirs)
    return outputs


def _renamed(arrays: Mapping[str, NDArray[Any]], own: Mapping[str, Any]) -> tuple[Arrays, Arrays]:
    """Return the network's arrays under its own names, and those of any `Normalised` layer."""
    given = {name.removeprefix(MODEL): array for name, array in arrays.items()}
    names = {_unwrapped(name): name for name in own}
    if given.keys() != own.keys():
        given = {_unwrapped(name): array for name, array in given.items()}
    pixels = {}
    if "pixel_mean" not in own and {"pixel_mean", "pixel_std"} <= given.keys():
        pixels = {name: given.pop(name) for name in ("pixel_mean", "pixel_std")}
    # A training script's own module may hold the network, as its `model` or its `network`.
    if len({name.partition(".")[0] for name in given}) == 1 and not given.keys() & {*names, *own}:
        inner = {name.partition(".")[2]: array for name, array in given.items()}
        given = inner if inner.keys() & names.keys() else given
    given = {name if name in own else names.get(name, name): a for name, a in given.items()}
    for name in own:
        if name.endswith("num_batches_tracked"):  # old releases of torch didn't save it
            given.setdefault(name, np.array(0))
    return given, pixels


def _unwrapped(name: str) -> str:
    return ".".join(part for part in name.split(".") if part not in WRAPPERS)


def _require_fit(given: Arrays, own: Mapping[str, Tensor], classes: int) -> None:
    shared = [name for name in own if name in given and not nn.parameter.is_lazy(own[name])]
    resized = [name for name in shared if given[name].shape != own[name].shape]
    faults = {
        "The file lacks": [name for name in own if name not in given],
        "The model has no": [name for name in given if name not in own],
        "Shapes differ:": [f"{k} is {[*given[k].shape]}, not {[*own[k].shape]}" for k in resized],
        "These hold NaN:": [name for name, array in given.items() if np.isnan(array).any()],
    }
    said = [f"{fault} {some(names, MOST_NAMED)}." for fault, names in faults.items() if names]
    if resized and all(classes in own[name].shape for name in resized):
        said.append(
            f"The data has {classes} classes. If the network has others, list all of them in the "
            "order of its outputs, as the dataset's `classes`."
        )
    if said:
        raise BadInput(" ".join(said))
