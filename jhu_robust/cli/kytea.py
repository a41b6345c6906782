"""`jhu-robust kytea`: Japanese word segmentation outside a run."""

from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jhu_robust.cli.output import print_lines, standard_input
from jhu_robust.errors import InputError

if TYPE_CHECKING:
    from jhu_robust.text.kytea import KyTea

app = typer.Typer(help="Train a KyTea model, or segment Japanese with one.", no_args_is_help=True)

MODEL_HELP = "A KyTea model, or the run or system that has one. Default: KyTea's own."


@app.command()
def train(
    texts: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="The training text: Japanese with spaces between words."),
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="MODEL", help="The model file to write. It must not exist yet."
        ),
    ],
    test: Annotated[Path | None, typer.Option(metavar="FILE", help="Measure word F1 on this text.")] = None,
) -> None:
    """Train a model from segmented text."""
    from jhu_robust.corpus import read_lines
    from jhu_robust.files import require_unused
    from jhu_robust.text.kytea import KyTea
    from jhu_robust.text.kytea.training import train_model, word_f1

    require_unused(output)
    held_out = list(read_lines(test)) if test else None
    sentences = train_model(chain.from_iterable(map(read_lines, texts)), output)
    typer.echo(f"{output}: {KyTea(output).name}, from {sentences:,} sentences")
    if held_out is not None:
        typer.echo(f"word F1 on {test}: {word_f1(KyTea(output), held_out):.2f}")


@app.command()
def segment(model: Annotated[Path | None, typer.Option(metavar="PATH", help=MODEL_HELP)] = None) -> None:
    """Put spaces between the words of standard input, as scoring does."""
    kytea = open_model(model, "Name a KyTea model with --model. `jhu-robust kytea train` makes one.")
    print_lines(map(kytea.segment, standard_input()))


def open_model(path: Path | None, remedy: str) -> "KyTea":
    from jhu_robust.text.kytea import KyTea, model_in
    from jhu_robust.text.kytea.segmenter import NoDefaultModelError, default_model

    if path:
        kytea = KyTea(model_in(path) if path.is_dir() else path)
        kytea.check()
        return kytea
    try:
        return default_model(lambda line: typer.echo(line, err=True))
    except NoDefaultModelError as error:
        raise InputError(f"{error}\n{remedy}") from error
