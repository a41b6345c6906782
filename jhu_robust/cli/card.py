"""`jhu-robust card`: a system's robustness card."""

import json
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
    scoring_for,
)
from jhu_robust.cli.options import (
    AllowCommandsOption,
    ColumnsOption,
    HardenOption,
    SeedOption,
    SettingsOption,
    SystemArgument,
    SystemPairOption,
    WithoutOption,
    parse_hardening,
    parse_settings,
)
from jhu_robust.cli.wording import aligned
from jhu_robust.errors import InputError


def card(
    system: SystemArgument,
    test: Annotated[str, typer.Option(metavar="BITEXT", help=BITEXT)],
    against: Annotated[str | None, typer.Option(metavar="SYSTEM", help="Another, to set beside it.")] = None,
    natural: NaturalOption = None,
    raw: Annotated[str | None, typer.Option(metavar="BITEXT", help="Real noisy text.")] = None,
    normalized: Annotated[
        str | None, typer.Option(metavar="BITEXT", help="The same text, as someone has mended it.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE.html", help="With the worst segments.")
    ] = None,
    seed: SeedOption = 1,
    columns: ColumnsOption = None,
    as_json: JsonOption = False,
    pair: SystemPairOption = None,
    allow_commands: AllowCommandsOption = False,
    harden: HardenOption = None,
    without: WithoutOption = None,
    settings: SettingsOption = None,
) -> None:
    """Scores under noise, in one case and without accents; spans kept; broken outputs; the worst segments.

    With --harden, the card shows the system before and after.
    """
    from jhu_robust.cli.progress import display
    from jhu_robust.evaluation.card import compare_cards, measure_card
    from jhu_robust.files import write_lines
    from jhu_robust.report.card import CAPTIONS, card_tables
    from jhu_robust.system import System
    from jhu_robust.text.noise import read_word_list

    if bool(raw) != bool(normalized):
        raise InputError("--raw and --normalized go together.")
    if output and (output.suffix.lower() not in (".html", ".htm") or output.is_dir()):
        raise InputError(f"{output} must be the name of an .html file.")
    hardening = parse_hardening(harden, without)
    opened = partial(
        System, system, pair=pair, allow_commands=allow_commands, settings=parse_settings(settings)
    )
    first = opened(harden=hardening)
    systems = {f"{first.name}, hardened" if hardening else first.name: first}
    if hardening:
        systems[first.name] = opened(harden=False)
    if against:
        other = System(against, pair=first.pair, allow_commands=allow_commands)
        systems[against if other.name in systems else other.name] = other

    def read(bitext: str) -> list[tuple[str, str]]:
        return list(read_bitext(bitext, first.pair, columns))

    pairs, real = read(test), (read(raw), read(normalized)) if raw and normalized else None
    words, (scoring, kytea) = read_word_list(natural) if natural else None, scoring_for(first)
    cards = {}
    with display() as progress:
        for name, each in systems.items():
            each.ensure_installed(progress.say)
            with each:
                cards[name] = measure_card(
                    each, pairs, scoring, real=real, words=words, seed=seed, kytea=kytea, listener=progress
                )
    compared = compare_cards(cards, bitext_files(test)[0].name, pairs)
    tables = (f"{CAPTIONS[name]}\n{aligned(table)}" for name, table in card_tables(compared).items())
    typer.echo(json.dumps(compared, indent=1, ensure_ascii=False) if as_json else "\n\n".join(tables))
    if output:
        from jhu_robust.report.html import render_card

        write_lines(output, [render_card(compared)])
