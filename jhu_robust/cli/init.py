"""`jhu-robust init`: a recipe for one's own files."""

from pathlib import Path
from typing import Annotated

import typer

from jhu_robust.cli.options import PairOption
from jhu_robust.languages import Pair


def init(
    pair: PairOption,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The recipe to write.")],
) -> None:
    """Write a commented recipe for your own data, in any language pair."""
    from jhu_robust.recipe.starter import write_starter

    write_starter(Pair.parse(pair), output)
    typer.echo(f"Wrote {output}. Point its corpora at your files, then: jhu-robust run {output}")
