"""`jhu-robust data`: looking at corpora."""

import os
import sys
from pathlib import Path
from typing import Annotated, cast

import typer

from jhu_robust.cli.options import ColumnsOption, FormatOption, PairOption, parse_columns

app = typer.Typer(help="Look at corpora.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def cat(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE [FILE]", help="One file with both sides, or one for each.")
    ],
    pair: PairOption,
    format: FormatOption = None,
    columns: ColumnsOption = None,
) -> None:
    """Print a corpus in any format as source<TAB>target, one pair a line."""
    from jhu_robust.corpus import CorpusFormat, read_pairs
    from jhu_robust.languages import Pair

    pairs = read_pairs(
        files, Pair.parse(pair), format=cast(CorpusFormat | None, format), columns=parse_columns(columns)
    )
    try:
        for source, target in pairs:
            sys.stdout.buffer.write(f"{_cell(source)}\t{_cell(target)}\n".encode())
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        # The reader has seen enough. Without this, Python's own last flush would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _cell(text: str) -> str:
    return text.replace("\t", " ").replace("\r", " ")
