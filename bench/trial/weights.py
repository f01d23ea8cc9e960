"""Weights that were trained elsewhere. Nothing in their file is ever run."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from bench.data.prepare.notes import some
from bench.errors import BadInput
from bench.store.records import digest_file
from bench.trial.evaluation import Arrays
from bench.trial.state import as_arrays

MOST_NAMED = 8
WAY_OUT = "Save it with `torch.save(model.state_dict(), path)`, or as safetensors."


@dataclass(frozen=True)
class WeightsFile:
    path: Path
    digest: str

    @staticmethod
    def at(path: Path) -> "WeightsFile":
        if not path.is_file():
            raise BadInput(f"{path} is no file. Add it, or lower `seeds`.")
        return WeightsFile(path, digest_file(path))

    def read(self) -> Mapping[str, Tensor]:
        try:
            with warnings.catch_warnings(action="ignore"):
                if self.path.suffix.lower() == ".safetensors":
                    state: object = load_file(self.path)
                else:
                    state = torch.load(self.path, map_location="cpu", weights_only=True)
        except Exception:  # damage comes in many kinds, and torch's advice is to trust the pickle
            raise BadInput(
                f"{self.path} is damaged, or holds more than tensors, such as a whole pickled "
                f"model. {WAY_OUT}"
            ) from None
        if not isinstance(state, Mapping):
            raise BadInput(f"{self.path} holds a {type(state).__name__}, no state_dict. {WAY_OUT}")
        if others := [str(key) for key, value in state.items() if not isinstance(value, Tensor)]:
            named = some(others, MOST_NAMED)
            raise BadInput(f"{self.path}: these entries are no tensors: {named}. {WAY_OUT}")
        return state

    def arrays(self) -> Arrays:
        if digest_file(self.path) != self.digest:
            raise BadInput(f"{self.path} changed during the run. Run it again.")
        return as_arrays(self.read())

    def require_fit(self, model: nn.Module) -> None:
        given, own = self.read(), model.state_dict()
        resized = [
            f"{key} is {list(given[key].shape)}, not {list(value.shape)}"
            for key, value in own.items()
            if key in given and not nn.parameter.is_lazy(value) and given[key].shape != value.shape
        ]
        faults = {
            "The file lacks": [key for key in own if key not in given],
            "The model has no": [str(key) for key in given if key not in own],
            "Shapes differ:": resized,
            "These hold NaN:": [str(key) for key, value in given.items() if value.isnan().any()],
        }
        said = (f"{fault} {some(keys, MOST_NAMED)}." for fault, keys in faults.items() if keys)
        if found := " ".join(said):
            raise BadInput(f"{self.path} doesn't fit the model. {found}")
