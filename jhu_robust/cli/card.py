"""`jhu-robust card`: a system's robustness card."""

import json
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from jhu_robust.cli import options
from jhu_robust.cli.measure import BITEXT, NaturalOption, bitext_files, read_bitext
from jhu_robust.cli.scoring_options import ScoringOption, parse_metrics, parse_scoring, require_outputs
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair


def card(
    system: options.SystemArgument,
    test: Annotated[str | None, typer.Option(metavar="BITEXT", help=BITEXT)] = None,
    against: Annotated[
        str | None, typer.Option(metavar="SYSTEM", help="A second system to compare it with.")
    ] = None,
    natural: NaturalOption = None,
    raw: Annotated[
        str | None,
        typer.Option(metavar="BITEXT", help="A test set of real noisy text. It needs --normalized."),
    ] = None,
    normalized: Annotated[
        str | None,
        typer.Option(
            metavar="BITEXT", help="The test set of --raw, with its source corrected to standard spelling."
        ),
    ] = None,
    terms: options.TermsOption = None,
    term_list: options.TermListOption = None,
    phemt: Annotated[
        Literal["test", "all", "none"] | None,
        typer.Option(
            help="For ja-en, the rows of PheMT to score: those of MTNT's test set, or all, which "
            "flatter a system that has seen MTNT. It is fetched if need be. Without --test, only PheMT is "
            "measured. Default: test, if PheMT is on this machine."
        ),
    ] = None,
    data: options.DataOption = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE.html",
            help="Also write the card as a page, which lists the worst segments.",
        ),
    ] = None,
    seed: options.SeedOption = 1,
    columns: options.ColumnsOption = None,
    as_json: options.JsonOption = False,
    pair: options.SystemPairOption = None,
    allow_commands: options.AllowCommandsOption = False,
    harden: options.HardenOption = None,
    without: options.WithoutOption = None,
    word_lists: options.WordListOption = None,
    settings: options.SettingsOption = None,
    metrics: Annotated[
        str | None,
        typer.Option(
            metavar="NAMES", help="Metrics to show with intervals and paired tests, such as bleu,comet."
        ),
    ] = None,
    scoring_settings: ScoringOption = None,
    threads: options.ThreadsOption = None,
) -> None:
    """Measure how well a system copes with typos, changed case, missing accents, links and emoji.

    The result, a robustness card, says where the system breaks, worst first and with examples.
    With --harden, the card shows the system bare and hardened. --no-harden holds for --against too.
    """
    from jhu_robust.cli.progress import display
    from jhu_robust.evaluation.card import phemt_alone, robustness_card
    from jhu_robust.files import write_lines
    from jhu_robust.report.card import CardPage, phemt_exhibits
    from jhu_robust.system import System
    from jhu_robust.system.arguments import shown_name

    if bool(raw) != bool(normalized):
        raise InputError("Give both --raw and --normalized, or neither.")
    which = None if phemt == "none" else phemt
    if not test and (not which or natural or raw or metrics or terms or term_list or output):
        raise InputError("Give the card a test set with --test. Only the table of --phemt can do without.")
    require_outputs([output] if output else [], (".html", ".htm"))
    names = parse_metrics(metrics)
    asked = options.parse_hardening(harden, without, word_lists)
    first = options.open_system(system, pair, allow_commands, asked, settings, threads)
    systems = {f"{first.name}, hardened" if harden else first.name: first}
    if harden:
        systems[first.name] = options.open_system(system, pair, allow_commands, False, settings, threads)
    if against:
        level = False if harden is False else None
        other = System(against, threads=threads, pair=first.pair, allow_commands=allow_commands, harden=level)
        systems[shown_name(against) if other.name in systems else other.name] = other
    read = partial(read_bitext, pair=first.pair, columns=columns)
    scoring = parse_scoring(None, scoring_settings)
    if not test:
        assert which
        with display() as progress:
            scores = phemt_alone(systems, which, data, scoring, progress, progress.say)
        _show({"phemt": scores}, "\n\n".join(each.text for each in phemt_exhibits(scores)), as_json)
        return
    with display() as progress:
        compared = robustness_card(
            systems,
            _with_record_terms(read(test), bitext_files(test)[0], first.pair, term_list),
            test_name=bitext_files(test)[0].name,
            raw=read(raw) if raw else None,
            normalized=read(normalized) if normalized else None,
            natural=natural,
            metrics=names,
            terms=terms,
            phemt=False if phemt == "none" else which,
            data=data,
            scoring=scoring,
            seed=seed,
            listener=progress,
            announce=progress.say,
        )
    page = CardPage(compared)
    _show(compared, page.text(), as_json)
    if output:
        write_lines(output, [page.html()])


def _with_record_terms(
    pairs: Iterable[tuple[str, str]], file: Path, pair: Pair, term_list: str | None
) -> Iterable[tuple[str, str]]:
    from jhu_robust.corpus.documents.splitting import carrying
    from jhu_robust.submission.source import Source
    from jhu_robust.text.terms.steps import gives_terms

    if not gives_terms(file, term_list):
        return pairs
    both = zip(list(pairs), Source.read(file, pair, term_list=term_list).terms, strict=True)
    return [(carrying(source, terms), reference) for (source, reference), terms in both]


def _show(results: object, text: str, as_json: bool) -> None:
    typer.echo(json.dumps(results, indent=1, ensure_ascii=False) if as_json else text)
