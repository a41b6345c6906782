"""`jhu-robust check`: would the organisers accept this file?"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jhu_robust.cli.options import AllowOption, ColumnsOption, SourceOption, parse_allow, parse_columns
from jhu_robust.wording import count_of

if TYPE_CHECKING:
    from jhu_robust.submission import Summary


def check(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A submission: text, SGML, XML or JSONL.")],
    source: SourceOption,
    pair: Annotated[
        str | None,
        typer.Option(
            metavar="SRC-TGT",
            help="The language pair, such as fr-en. "
            "Without it, the file must cover every pair of a WMT JSONL source.",
        ),
    ] = None,
    columns: ColumnsOption = None,
    allow: AllowOption = None,
) -> None:
    """Check a submission's counts, ids, languages, paragraphs, markup and text against its source."""
    from jhu_robust.languages import Pair
    from jhu_robust.submission import check_submission

    languages, chosen = Pair.parse(pair) if pair else None, parse_columns(columns)
    print_summary(file, check_submission(file, source, languages, columns=chosen, allow=parse_allow(allow)))


def print_summary(file: Path, summary: "Summary") -> None:
    for warning in summary.warnings:
        typer.echo(f"warning: {file}: {warning}", err=True)
    author = f" by {summary.system}" if summary.system else ""
    lack = (
        f"; it lacks {count_of(summary.missing_records, 'record')} of the source"
        if summary.missing_records
        else ""
    )
    typer.echo(f"{file}: OK, {count_of(summary.segments, 'translation')}{author}{lack}")
