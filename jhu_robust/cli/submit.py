"""`jhu-robust submit`: packaging translations for a shared task."""

from pathlib import Path
from typing import Annotated

import typer

from jhu_robust.cli.check import print_summary
from jhu_robust.cli.options import ColumnsOption, PairOption, SourceOption, parse_columns
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair


def submit(
    hypothesis: Annotated[
        Path, typer.Argument(metavar="HYP", help="Translations: text, SGML, XML or JSONL.")
    ],
    source: SourceOption,
    pair: PairOption,
    system: Annotated[str, typer.Option("--system", metavar="NAME", help="The name to submit under.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="Ends in .txt, .sgm, .xml or .jsonl.")
    ],
    columns: ColumnsOption = None,
) -> None:
    """Package translations as a checked submission, with a manifest beside it."""
    from jhu_robust.submission import check_submission, write_submission
    from jhu_robust.submission.writing import refuse_to_overwrite

    languages, chosen = Pair.parse(pair), parse_columns(columns)
    refuse_to_overwrite(hypothesis, output)
    translations = _read_translations(hypothesis, source, languages, system, chosen)
    manifest = write_submission(translations, source, languages, system, output, columns=chosen)
    print_summary(output, check_submission(output, source, languages, columns=chosen))
    typer.echo(f"manifest: {manifest}")


def _read_translations(
    hypothesis: Path, source: Path, pair: Pair, system: str, columns: tuple[int, int] | None
) -> list[str]:
    from jhu_robust.corpus.alignment import aligned_to
    from jhu_robust.corpus.translations import read_hypotheses
    from jhu_robust.submission.source import Source

    systems = read_hypotheses(hypothesis, pair)
    if len(systems) > 1 and system not in systems:
        raise InputError(f"{hypothesis} holds several systems. Give --system one of {', '.join(systems)}.")
    segments = systems.get(system) or next(iter(systems.values()))
    return aligned_to(Source.read(source, pair, columns).segments, segments, str(source), str(hypothesis))
