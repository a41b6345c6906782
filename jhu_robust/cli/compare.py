"""`jhu-robust compare`: two systems' translations, or two runs."""

import json
from pathlib import Path
from typing import Annotated, cast

import typer

from jhu_robust.cli import scoring_options as shared
from jhu_robust.cli.options import (
    ColumnsOption,
    FormatOption,
    JsonOption,
    TermListOption,
    TermsOption,
    ThreadsOption,
    parse_columns,
)
from jhu_robust.errors import InputError
from jhu_robust.files import write_lines
from jhu_robust.languages import Pair

_FOR_RUNS = ("paths", "output", "as_json", "threads")


def compare(
    context: typer.Context,
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="A [B]",
            help="Two files of translations, one file that holds both systems, or two run folders.",
        ),
    ],
    ref: Annotated[
        list[Path] | None,
        typer.Option("--ref", metavar="FILE", help="References in any format. May be repeated."),
    ] = None,
    source: Annotated[Path | None, typer.Option(metavar="FILE", help="The source text.")] = None,
    pair: Annotated[
        str | None, typer.Option(metavar="SRC-TGT", help="Source and target language, such as fr-en.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE.html", help="Also write the comparison as an HTML page."
        ),
    ] = None,
    metrics: shared.MetricsOption = None,
    scoring: shared.ScoringOption = None,
    terms: TermsOption = None,
    term_list: TermListOption = None,
    domains: shared.DomainsOption = None,
    noise: shared.NoiseOption = None,
    tokenize: shared.TokenizeOption = None,
    kytea: shared.KyTeaOption = None,
    system: shared.SystemsOption = None,
    translator: shared.TranslatorOption = None,
    format: FormatOption = None,
    columns: ColumnsOption = None,
    as_json: JsonOption = False,
    threads: ThreadsOption = None,
) -> None:
    """Compare two systems' translations, segment by segment, or the settings and scores of two runs.

    Translations need --ref and --pair. Runs take only --output and --json.
    """
    from jhu_robust.cli.progress import display
    from jhu_robust.corpus import CorpusFormat
    from jhu_robust.evaluation import compare_files
    from jhu_robust.report import render_comparison
    from jhu_robust.report.comparison import overall_exhibit, verdicts

    shared.require_outputs(
        [output] if output else [], (".html", ".htm"), [*paths, *(ref or ()), source, domains, noise, terms]
    )
    if missing := [path for path in paths if not path.exists()]:
        raise InputError(f"There is no file or run folder {missing[0]}.")
    if any(path.is_dir() for path in paths):
        if len(paths) != 2 or not all(path.is_dir() for path in paths):
            raise InputError("Give either two run folders, or files of translations.")
        if any(value for name, value in context.params.items() if name not in _FOR_RUNS):
            raise InputError("Runs are compared as they were scored, so they take only --output and --json.")
        _compare_runs(paths[0], paths[1], output, as_json)
        return
    if not (ref and pair):
        raise InputError("To compare translations, give their references as --ref FILE, and --pair.")
    languages, names = Pair.parse(pair), shared.parse_metrics(metrics)
    settings = shared.parse_scoring(tokenize, scoring)
    if str(kytea) == "none":
        # The text is segmented already, so it must not be split into characters.
        settings = settings.model_copy(update={"tokenize": settings.for_language(languages.target).tokenize})
    segmenter = shared.segmenter(kytea, settings, languages)
    with display("score") as progress:
        comparison = compare_files(
            paths,
            ref,
            languages,
            source=source,
            domains=domains,
            noise=noise,
            terms=terms,
            term_list=term_list,
            metrics=names,
            scoring=settings,
            kytea=segmenter,
            systems=system or (),
            translator=translator,
            format=cast(CorpusFormat | None, format),
            columns=parse_columns(columns),
            threads=threads,
            listener=progress,
        )
    if output:
        write_lines(output, [render_comparison(comparison)])
    if as_json:
        typer.echo(json.dumps(comparison, ensure_ascii=False))
        return
    typer.echo("\n\n".join([overall_exhibit(comparison).text, " ".join(verdicts(comparison))]))
    typer.echo(
        f"page: {output}" if output else "-o FILE.html writes a page with the breakdowns and every segment."
    )


def _compare_runs(first: Path, second: Path, output: Path | None, as_json: bool) -> None:
    from jhu_robust.report.comparison import run_comparison_exhibits
    from jhu_robust.report.exhibits import render_page
    from jhu_robust.tools import compare_runs

    comparison = compare_runs(first, second)
    tables = run_comparison_exhibits(comparison)
    if output:
        write_lines(
            output, [render_page("run-comparison.html.jinja", runs=comparison["runs"], tables=tables)]
        )
    typer.echo(
        json.dumps(comparison, indent=1, ensure_ascii=False)
        if as_json
        else "\n\n".join(each.text for each in tables)
    )
