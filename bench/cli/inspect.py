"""`bench inspect`."""

from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.text import Text
from typer import Argument, Option

from bench.cli.options import DataDir
from bench.errors import BadInput


def inspect(
    run_dir: Annotated[Path, Argument(help="A folder such as results/robustness/quick.")],
    model: Annotated[str, Argument(help="Its name in the suite, or model@regime.")],
    image: Annotated[Path | None, Argument(help="A file. By default, test image 0.")] = None,
    *,
    out: Annotated[Path, Option(help="The picture to write: a .png, .pdf, .svg or .jpg file.")],
    example: Annotated[int | None, Option(help="Take this test image, counted from 0.")] = None,
    of_class: Annotated[str | None, Option("--class", help="Or the first of this class.")] = None,
    under: Annotated[str | None, Option(help="Take it under this condition of the run.")] = None,
    level: Annotated[str | None, Option(help="Its level. By default, the last.")] = None,
    seed: Annotated[int | None, Option(help="By default, the run's first seed.")] = None,
    data_dir: DataDir = None,
) -> None:
    """Draw what a trained model does with one image: its votes, couplings, parse and drawings."""
    from bench.report.escape import one_line
    from bench.report.figures.export import PICTURE_FORMATS, as_picture
    from bench.runner.inspect import Wanted, picture_of
    from bench.runner.result import load
    from bench.runner.settings import require_writable
    from bench.store.files import write_whole

    def note(text: str) -> None:
        Console(soft_wrap=True, stderr=True).print(Text(one_line(text), "yellow"))

    out, image = out.expanduser(), image and image.expanduser()
    if (kind := out.suffix.lower().removeprefix(".")) not in PICTURE_FORMATS or out.is_dir():
        endings = ", ".join(f".{name}" for name in PICTURE_FORMATS)
        raise BadInput(f"--out {out}: expected the name of a file that ends in one of {endings}.")
    if image and image.exists() and out.exists() and out.samefile(image):
        raise BadInput(f"--out {out}: that would overwrite the image itself. Give another name.")
    folder = data_dir and data_dir.expanduser().resolve()
    wanted = Wanted(image, example, of_class, under, level, folder)
    chart = picture_of(load(run_dir), model, seed, wanted, note)
    require_writable(out.parent)
    write_whole(out, as_picture(chart, kind))
    Console(soft_wrap=True).print(Text(one_line(f"{chart.title}. Wrote {out}")))
