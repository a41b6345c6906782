"""`jhu-robust card`: a system's robustness card."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from jhu_robust.cli.measuring import (
    BITEXT,
    JsonOption,
    NaturalOption,
    bitext_files,
    read_bitext,
)
from jhu_robust.cli.options import (
    AllowCommandsOption,
    ColumnsOption,
    HardenOption,
    SeedOption,
    SettingsOption,
    SystemArgument,
    SystemPairOption,
    ThreadsOption,
    WithoutOption,
    parse_hardening,
    parse_settings,
)
from jhu_robust.cli.scoring_options import ScoringOption, parse_metrics, parse_scoring
from jhu_robust.cli.wording import aligned, wrapped
from jhu_robust.errors import InputError


def card(
    system: SystemArgument,
    test: Annotated[str, typer.Option(metavar="BITEXT", help=BITEXT)],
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
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE.html",
            help="Also write the card as a page, which lists the worst segments.",
        ),
    ] = None,
    seed: SeedOption = 1,
    columns: ColumnsOption = None,
    as_json: JsonOption = False,
    pair: SystemPairOption = None,
    allow_commands: AllowCommandsOption = False,
    harden: HardenOption = None,
    without: WithoutOption = None,
    settings: SettingsOption = None,
    metrics: Annotated[
        str | None,
        typer.Option(
            metavar="NAMES", help="Metrics to show with intervals and paired tests, such as bleu,comet."
        ),
    ] = None,
    scoring_settings: ScoringOption = None,
    threads: ThreadsOption = None,
) -> None:
    """Measure how well a system copes with typos, changed case, missing accents, links and emoji.

    The result, a robustness card, also counts empty, looping and untranslated outputs.
    With --harden, the card shows the system before and after.
    """
    from jhu_robust.cli.progress import display
    from jhu_robust.evaluation.card import robustness_card
    from jhu_robust.files import write_lines
    from jhu_robust.report.card import card_exhibits
    from jhu_robust.system import System
    from jhu_robust.system.arguments import shown_name

    if bool(raw) != bool(normalized):
        raise InputError("Give both --raw and --normalized, or neither.")
    if output and (output.suffix.lower() not in (".html", ".htm") or output.is_dir()):
        raise InputError(f"{output} must be the name of an .html file.")
    hardening, names = parse_hardening(harden, without), parse_metrics(metrics)
    opened = partial(
        System,
        system,
        threads=threads,
        pair=pair,
        allow_commands=allow_commands,
        settings=parse_settings(settings),
    )
    first = opened(harden=hardening)
    systems = {f"{first.name}, hardened" if hardening else first.name: first}
    if hardening:
        systems[first.name] = opened(harden=False)
    if against:
        other = System(against, threads=threads, pair=first.pair, allow_commands=allow_commands)
        systems[shown_name(against) if other.name in systems else other.name] = other

    def read(bitext: str) -> Iterator[tuple[str, str]]:
        return read_bitext(bitext, first.pair, columns)

    with display() as progress:
        compared = robustness_card(
            systems,
            read(test),
            test_name=bitext_files(test)[0].name,
            raw=read(raw) if raw else None,
            normalized=read(normalized) if normalized else None,
            natural=natural,
            metrics=names,
            scoring=parse_scoring(None, scoring_settings),
            seed=seed,
            listener=progress,
            announce=progress.say,
        )
    tables = (
        f"{wrapped(each.caption)}\n{aligned(list(map(list, each.table)))}" for each in card_exhibits(compared)
    )
    typer.echo(json.dumps(compared, indent=1, ensure_ascii=False) if as_json else "\n\n".join(tables))
    if output:
        from jhu_robust.report.html import render_card

        write_lines(output, [render_card(compared)])
