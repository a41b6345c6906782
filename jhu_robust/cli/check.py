"""`jhu-robust check`: would the organisers accept this file?"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jhu_robust.cli.options import ColumnsOption, PairOption, SourceOption, parse_columns

if TYPE_CHECKING:
    from jhu_robust.submission import Summary


def check(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A submission: text, SGML, XML or JSONL.")],
    source: SourceOption,
    pair: PairOption,
    columns: ColumnsOption = None,
) -> None:
    """Check a submission's counts, ids, languages and markup against its source."""
    from jhu_robust.languages import Pair
    from jhu_robust.submission import check_submission

    print_summary(file, check_submission(file, source, Pair.parse(pair), columns=parse_columns(columns)))


def print_summary(file: Path, summary: "Summary") -> None:
    for warning in summary.warnings:
        typer.echo(f"warning: {file}: {warning}", err=True)
    author = f" by {summary.system}" if summary.system else ""
    typer.echo(f"{file}: OK, {summary.segments} translations{author}")
