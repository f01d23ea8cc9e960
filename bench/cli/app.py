"""Register the subcommands, and turn errors into messages and exit statuses."""

import sys
from io import TextIOWrapper

import typer

from bench.cli.check import check
from bench.cli.clean import clean
from bench.cli.doctor import doctor
from bench.cli.inspect import inspect
from bench.cli.list import list_all
from bench.cli.new import new
from bench.cli.predict import predict
from bench.cli.report import report
from bench.cli.run import run
from bench.cli.speed import speed
from bench.cli.tune import tune
from bench.cli.verify import verify
from bench.errors import BadInput
from bench.signals import interruptible

app = typer.Typer(
    help="Test the claims that are made for capsule networks.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (run, report, tune, predict, inspect, new, check, verify, clean, speed, doctor):
    app.command()(command)
app.command("list")(list_all)


def main() -> None:
    """Run the command line. Bad input exits with status 2, and a file error with 1."""
    if isinstance(sys.stdout, TextIOWrapper):  # a terminal's encoding may lack − or a user's names
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with interruptible():
            app()
    except BadInput as error:
        print(*(f"error: {problem}" for problem in error.problems), sep="\n", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        print(
            f"error: {error}. Nothing stored is damaged. Fix this, and run the command again.",
            file=sys.stderr,
        )
        sys.exit(1)
