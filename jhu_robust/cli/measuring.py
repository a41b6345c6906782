"""What `measure` and `card` share."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from jhu_robust.cli.options import parse_columns
from jhu_robust.files import with_home
from jhu_robust.languages import Pair

JsonOption = Annotated[bool, typer.Option("--json", help="Print every figure as JSON, unrounded.")]
BITEXT = "Give one file with both sides, or two files as SOURCE,TARGET."
NaturalOption = Annotated[
    Path | None,
    typer.Option(
        "--natural",
        metavar="FILE",
        help="A list of words and their misspellings, from which natural noise is drawn.",
    ),
]


def read_bitext(bitext: str, pair: Pair, columns: str | None) -> Iterator[tuple[str, str]]:
    """`columns` apply only where it is one table. It warns at the end if a side seems to be wrong."""
    from jhu_robust.corpus import read_pairs
    from jhu_robust.corpus.language_check import with_language_warnings

    files = bitext_files(bitext)
    pairs = read_pairs(files, pair, columns=parse_columns(columns) if len(files) == 1 else None)
    return with_language_warnings(bitext, pairs, pair)


def bitext_files(bitext: str) -> list[Path]:
    return [Path(bitext)] if Path(bitext).exists() else list(map(with_home, bitext.split(",")))
