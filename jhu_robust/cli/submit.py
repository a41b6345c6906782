"""`jhu-robust submit`: packaging translations for a shared task."""

from pathlib import Path
from typing import Annotated

import typer

from jhu_robust.cli.check import print_summary
from jhu_robust.cli.options import ColumnsOption, SourceOption, parse_columns
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair


def submit(
    source: SourceOption,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="Ends in .txt, .sgm, .xml or .jsonl.")
    ],
    hypothesis: Annotated[
        Path | None, typer.Argument(metavar="[HYP]", help="Translations: text, SGML, XML or JSONL.")
    ] = None,
    run: Annotated[
        Path | None,
        typer.Option(
            "--run", metavar="RUN", help="In place of HYP: translate with a run's best system, or a system."
        ),
    ] = None,
    pair: Annotated[str | None, typer.Option(metavar="SRC-TGT", help="Needed with HYP.")] = None,
    system: Annotated[
        str | None, typer.Option(metavar="NAME", help="The name to submit under. Needed with HYP.")
    ] = None,
    columns: ColumnsOption = None,
) -> None:
    """Package translations as a checked submission, with a manifest beside it."""
    from jhu_robust.submission import check_submission, write_submission
    from jhu_robust.submission.writing import refuse_to_overwrite

    chosen = parse_columns(columns)
    if run and not hypothesis:
        languages, manifest = _submit_run(run, source, output, pair, system, chosen)
    elif hypothesis and pair and system and not run:
        languages = Pair.parse(pair)
        refuse_to_overwrite(hypothesis, output)
        translations = _read_translations(hypothesis, source, languages, system, chosen)
        manifest = write_submission(translations, source, languages, system, output, columns=chosen)
    else:
        raise InputError("Give either HYP with --pair and --system, or --run.")
    print_summary(output, check_submission(output, source, languages, columns=chosen))
    typer.echo(f"manifest: {manifest}")


def _submit_run(
    run: Path, source: Path, output: Path, pair: str | None, name: str | None, columns: tuple[int, int] | None
) -> tuple[Pair, Path]:
    from jhu_robust.cli.progress import display
    from jhu_robust.evaluation.selection import best_finished_system
    from jhu_robust.recipe.run import recipe_of
    from jhu_robust.submission import source_segments, write_submission
    from jhu_robust.submission.writing import refuse_unusable
    from jhu_robust.system import System
    from jhu_robust.system.description import Description

    is_system = Description.is_in(run)
    system = System(run if is_system else best_finished_system(run))
    if pair and Pair.parse(pair) != system.pair:
        raise InputError(f"{run} translates {system.pair}, not {pair}.")
    name = name or system.name
    refuse_unusable(source, name, output)
    segments = source_segments(source, system.pair, columns=columns)
    with system, display() as progress:
        progress.say(f"Translating {len(segments)} segments with {system.name}.")
        system.ensure_installed(progress.say)
        translations = list(system.translate(segments, listener=progress))
    provenance = None if is_system else recipe_of(run), system.checksums(), system.versions()
    return system.pair, write_submission(
        translations, source, system.pair, name, output, *provenance, columns=columns
    )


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
