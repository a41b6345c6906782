"""`jhu-robust score`: BLEU, chrF and other metrics for files of translations."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast, get_args

import typer

from jhu_robust.cli import options
from jhu_robust.cli import scoring_options as shared
from jhu_robust.errors import InputError, suggestion
from jhu_robust.files import write_lines
from jhu_robust.languages import Pair
from jhu_robust.wording import aligned

if TYPE_CHECKING:
    from jhu_robust.report.tables import ShownMetric


def score(
    hypotheses: Annotated[
        list[Path], typer.Argument(metavar="HYP...", help="Translations: text, SGML, XML or JSONL.")
    ],
    pair: options.PairOption,
    ref: Annotated[
        list[Path] | None,
        typer.Option(
            "--ref",
            metavar="FILE",
            help="References in any format. May be repeated. terms and comet-qe need none.",
        ),
    ] = None,
    tokenize: shared.TokenizeOption = None,
    kytea: shared.KyTeaOption = None,
    baseline: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The file or system against which the others are tested for significance."
        ),
    ] = None,
    system: shared.SystemsOption = None,
    translator: shared.TranslatorOption = None,
    metrics: shared.MetricsOption = None,
    scoring: shared.ScoringOption = None,
    source: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The source text, for terms, COMET and --by length.")
    ] = None,
    terms: options.TermsOption = None,
    term_list: options.TermListOption = None,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="KINDS", help="Also score by domain, length or noise, with commas between."),
    ] = None,
    domains: shared.DomainsOption = None,
    noise: shared.NoiseOption = None,
    output: Annotated[
        list[Path] | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Write the tables to a .tex or .csv file. May be repeated."
        ),
    ] = None,
    format: options.FormatOption = None,
    columns: options.ColumnsOption = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print a JSON list with an object for each system.")
    ] = False,
    threads: options.ThreadsOption = None,
) -> None:
    """Score translations by BLEU, chrF and other metrics, with 95% confidence intervals.

    --format and --columns describe the references.
    """
    from jhu_robust.cli.progress import display
    from jhu_robust.corpus import CorpusFormat
    from jhu_robust.evaluation.scored_files import read_scored_files
    from jhu_robust.metrics.groups import FEWEST_TO_TEST, TOO_FEW_TO_TEST
    from jhu_robust.metrics.registry import metric_info
    from jhu_robust.metrics.scoring import Evaluation
    from jhu_robust.metrics.settings import blindness
    from jhu_robust.metrics.terms import TERMS
    from jhu_robust.report.breakdowns import breakdown_exhibits, score_records, whole_exhibit
    from jhu_robust.report.exhibits import as_csv
    from jhu_robust.report.tables import ShownMetric

    languages = Pair.parse(pair)
    settings = shared.parse_scoring(tokenize, scoring).for_language(languages.target)
    asked = [*shared.parse_metrics(metrics), *[TERMS] * bool(terms)]
    names, kinds = _metric_names(asked, bool(ref)), _kinds(by, domains, noise)
    shared.require_outputs(
        output or [], (".tex", ".csv"), [*hypotheses, *(ref or ()), source, domains, noise, terms]
    )
    files = read_scored_files(
        hypotheses,
        ref or [],
        languages,
        source=source,
        domains=domains,
        noise=noise,
        terms=terms,
        term_list=term_list,
        needs_terms=TERMS in names,
        systems=system or [],
        translator=translator,
        format=cast(CorpusFormat | None, format),
        columns=options.parse_columns(columns),
    )
    text, baseline = files.text, files.system_in(baseline)
    if not (names := text.with_term_metric(names)):
        raise InputError("There is nothing to score. Give the references as --ref FILE, or other terms.")
    if "domain" in kinds and not text.domains:
        raise InputError("None of the files declares domains. Give a list of them as --domains FILE.")
    segmenter = shared.segmenter(kytea, settings, languages) if ref else None
    blind = blindness(settings.tokenize, languages.target, "add --tokenize")
    if blind and ref and not (segmenter or kytea):
        typer.echo(f"warning: {blind}.", err=True)
    with display("score") as progress:
        setup = replace(text.metric_setup(settings, segmenter), threads=threads, listener=progress)
        evaluation = Evaluation(text.translations, setup, names)
        rows = evaluation.to_json(baseline, text.groups(kinds))
    if baseline and rows[baseline]["segments"] < FEWEST_TO_TEST:
        typer.echo(f"warning: {TOO_FEW_TO_TEST} Do not rely on the p-values.", err=True)
    shown = [ShownMetric(metric_info(name)) for name in names if evaluation.covered(name)]
    if as_json:
        listed = [{"system": name, "file": str(files.files[name]), **row} for name, row in rows.items()]
        typer.echo(json.dumps(listed, indent=1))
    else:
        _print_table(rows, shown, baseline)
    rows = {files.short_names[name]: row for name, row in rows.items()}
    baseline = files.short_names.get(baseline or "")
    breakdowns = list(breakdown_exhibits(rows, shown, baseline))
    for exhibit in () if as_json else breakdowns:
        typer.echo(f"\n{exhibit.text}")
    for file in output or ():
        if file.suffix.lower() == ".tex":
            exhibits = [whole_exhibit(rows, shown, baseline), *breakdowns]
            write_lines(file, ("\n".join(each.latex) + "\n" for each in exhibits))
        else:
            write_lines(file, [as_csv(score_records(rows, shown))])


def _metric_names(asked: list[str], has_references: bool) -> list[str]:
    from jhu_robust.metrics.registry import METRICS, STANDARD_METRICS

    if has_references:
        return list(dict.fromkeys([*STANDARD_METRICS, *asked]))
    if not asked or any(METRICS[name].needs_references for name in asked):
        raise InputError(
            "Give the references as --ref FILE. Only terms and comet-qe, with --source, need none."
        )
    return list(dict.fromkeys(asked))


def _kinds(by: list[str] | None, domains: Path | None, noise: Path | None) -> list[str]:
    """Giving a list of labels asks for the scores by them."""
    from jhu_robust.results.scores import Breakdown

    kinds = options.parse_names(",".join(by or ()).lower())
    for kind in kinds:
        if kind not in get_args(Breakdown):
            raise InputError(
                f"Scores cannot be broken down by '{kind}'. {suggestion(kind, get_args(Breakdown))}"
            )
    if "noise" in kinds and not noise:
        raise InputError("--by noise needs the kinds of noise in each segment. Give them as --noise FILE.")
    return [*kinds, *(kind for kind, file in (("domain", domains), ("noise", noise)) if file)]


def _print_table(
    scores: Mapping[str, Mapping[str, Any]], metrics: "list[ShownMetric]", baseline: str | None
) -> None:
    def cells(name: str, metric: "ShownMetric") -> list[str]:
        value, interval, p, _ = metric.score(scores[name])
        shown, low, high = (f"{number:.{metric.decimals + 1}f}" for number in (value, *interval))
        test = ["baseline" if name == baseline else "–" if p is None else f"{p:.3f}"] if baseline else []
        return [shown, f"{low}-{high}", *test]

    titles = ["95% CI", "p"] if baseline else ["95% CI"]
    rows = [["system", *(title for metric in metrics for title in (metric.label, *titles))]]
    rows += [[name, *(cell for metric in metrics for cell in cells(name, metric))] for name in scores]
    typer.echo(aligned(rows, has_figures=True))
    any_row = next(iter(scores.values()))
    typer.echo("".join(f"\n{metric.title}: {metric.score(any_row).signature}" for metric in metrics))
