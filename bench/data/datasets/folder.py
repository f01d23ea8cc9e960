"""The user's own image files."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from bench.data.arrays import Images, Labels
from bench.data.dataset import About
from bench.errors import BadInput


def folder(root: Path, split: str, *, path: Path) -> tuple[Images, Labels, About]:
    """Image files in train/<class>/ and test/<class>/. Grey if every file is, else RGB."""
    files = {name: _files(path, name) for name in ("train", "test")}
    classes = sorted(files["train"])
    if odd := sorted(set(classes) ^ set(files["test"])):
        raise BadInput(f"{path}: class '{odd[0]}' must have a folder in both train/ and test/.")
    everything = [file for part in files.values() for group in part.values() for file in group]
    grey = all(Image.getmodebase(_open(file, decode=False).mode) == "L" for file in everything)
    size = _open(everything[0]).size
    images, labels = [], []
    for label, name in enumerate(classes):
        for file in files[split][name]:
            image = _open(file)
            if image.size != size:
                raise BadInput(
                    f"{file} is {image.width}×{image.height}, but {everything[0]} is "
                    f"{size[0]}×{size[1]}. Resize the images to one size."
                )
            images.append(_pixels(image, grey))
            labels.append(label)
    return np.stack(images), np.array(labels, dtype=np.int64), About(tuple(classes))


def _files(path: Path, split: str) -> dict[str, list[Path]]:
    from torchvision.datasets import ImageFolder
    from torchvision.datasets.folder import is_image_file

    top = next((entry for entry in path.glob("*") if entry.name.lower() == split), path / split)

    def wanted(file: str) -> bool:
        return is_image_file(file) and not any(map(_stray, Path(file).relative_to(top).parts))

    try:
        found = ImageFolder(top, is_valid_file=wanted, allow_empty=True)
    except OSError:
        raise BadInput(f"{top}: no class folders. The layout is {split}/<class>/<image>.") from None
    files: dict[str, list[Path]] = {name: [] for name in found.classes if not _stray(name)}
    for file, label in found.samples:
        files[found.classes[label]].append(Path(file))
    for name, group in files.items():
        if not group:
            raise BadInput(f"{top / name}: this class is empty. Add images, or remove the folder.")
    return files


def _stray(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def _open(file: Path, *, decode: bool = True) -> Image.Image:
    try:
        with Image.open(file) as image:
            return ImageOps.exif_transpose(image) if decode else image
    except (OSError, Image.DecompressionBombError) as error:
        raise BadInput(f"{file}: not a readable image ({error}).") from None


def _pixels(image: Image.Image, grey: bool) -> Images:
    if image.mode.startswith("I;16"):  # Pillow's own conversion would clip these at 255
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:  # as a viewer shows it; black ink on nothing would vanish
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.atleast_3d(np.asarray(image.convert("L" if grey else "RGB"))).transpose(2, 0, 1)
