"""`jhu-robust card`: a system's robustness card."""

import json
from pathlib import Path
from typing import Annotated

import typer

from jhu_robust.cli.measuring import (
    BITEXT,
    JsonOption,
    NaturalOption,
    SystemArgument,
    bitext_files,
    read_bitext,
    scoring_for,
)
from jhu_robust.cli.options import ColumnsOption, SeedOption
from jhu_robust.cli.wording import aligned
from jhu_robust.errors import InputError


def card(
    system: SystemArgument,
    test: Annotated[str, typer.Option(metavar="BITEXT", help=BITEXT)],
    against: Annotated[Path | None, typer.Option(metavar="SYSTEM", help="Another, to set beside it.")] = None,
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
) -> None:
    """Scores under noise, in one case and without accents; spans kept; broken outputs; the worst segments."""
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
    first, *others = systems = [System(folder) for folder in (system, against) if folder]
    if others and others[0].pair != first.pair:
        raise InputError(f"{against} translates {others[0].pair}, and {system} {first.pair}.")

    def read(bitext: str) -> list[tuple[str, str]]:
        return list(read_bitext(bitext, first.pair, columns))

    pairs, real = read(test), (read(raw), read(normalized)) if raw and normalized else None
    words, (scoring, kytea) = read_word_list(natural) if natural else None, scoring_for(first)
    cards = {}
    with display() as progress:
        for each in systems:
            each.ensure_installed(progress.say)
            with each:
                cards[str(each.folder) if each.name in cards else each.name] = measure_card(
                    each, pairs, scoring, real=real, words=words, seed=seed, kytea=kytea, listener=progress
                )
    compared = compare_cards(cards, bitext_files(test)[0].name, pairs)
    tables = (f"{CAPTIONS[name]}\n{aligned(table)}" for name, table in card_tables(compared).items())
    typer.echo(json.dumps(compared, indent=1, ensure_ascii=False) if as_json else "\n\n".join(tables))
    if output:
        from jhu_robust.report.html import render_card

        write_lines(output, [render_card(compared)])
