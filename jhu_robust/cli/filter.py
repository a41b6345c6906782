"""`jhu-robust filter`: filtering any bitext."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from jhu_robust.cli import options
from jhu_robust.errors import InputError
from jhu_robust.limits import LARGEST_COUNT

if TYPE_CHECKING:
    from jhu_robust.filtering import SelectionSettings


def filter(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE [FILE]",
            help="The bitext: one file with both sides, or a source file and a target file.",
        ),
    ],
    pair: options.PairOption,
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="DIR", help="The folder for the kept pairs, the scores and a report."
        ),
    ],
    clean: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="A clean bitext on which to train the two scoring models. "
            "Give it twice for a source file and a target file.",
        ),
    ] = None,
    forward: Annotated[
        str | None,
        typer.Option(
            metavar="SYSTEM",
            help="A source-to-target system to score with, instead of training one on --clean.",
        ),
    ] = None,
    reverse: Annotated[
        str | None,
        typer.Option(metavar="SYSTEM", help="The target-to-source system that is used with --forward."),
    ] = None,
    scorer: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="How pairs are scored: dual-cross-entropy, or embedding, which needs no training. "
            "Given --clean or two systems, embedding is combined with dual cross-entropy.",
        ),
    ] = "dual-cross-entropy",
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="The encoder of --scorer embedding. Default: LaBSE.")
    ] = None,
    int8: Annotated[
        bool, typer.Option(help="For --scorer embedding on a CPU, run the encoder in int8, which is faster.")
    ] = True,
    number_check: Annotated[
        bool,
        typer.Option(
            help="For --scorer embedding, lower the score of a pair whose sides have different digits."
        ),
    ] = True,
    threshold: Annotated[
        float | None,
        typer.Option(
            metavar="T",
            help="Keep the pairs that score above T. Default: what only a tenth of mismatched "
            "pairs exceed, or 0.7 for embedding.",
        ),
    ] = None,
    keep: Annotated[
        float | None,
        typer.Option(
            metavar="F",
            help="Keep this fraction of the pairs, such as 0.5 for the better half, instead of using "
            "--threshold.",
        ),
    ] = None,
    sample: Annotated[
        int,
        typer.Option(
            metavar="N",
            min=0,
            max=LARGEST_COUNT,
            help="Keep a random sample of at most N of the pairs that pass. 0 keeps them all.",
        ),
    ] = 0,
    seed: options.SeedOption = 1,
    control: Annotated[
        bool,
        typer.Option(
            "--control",
            help="Keep the same number of pairs, but chosen at random, to test whether filtering helps.",
        ),
    ] = False,
    language_id: Annotated[
        bool, typer.Option(help="Before scoring, reject pairs in other languages.")
    ] = True,
    copy_detection: Annotated[bool, typer.Option(help="Before scoring, reject untranslated pairs.")] = True,
    encoding_check: Annotated[
        bool, typer.Option(help="Before scoring, reject wrongly decoded text, such as `Ã©` for `é`.")
    ] = True,
    same_numbers: Annotated[
        bool,
        typer.Option(help="Before scoring, reject pairs whose numbers differ, such as 10 mg and 100 mg."),
    ] = True,
    check_languages: Annotated[
        bool, typer.Option(help="Stop if the sides of a bitext are clearly swapped, or hold no text.")
    ] = True,
    format: options.FormatOption = None,
    columns: options.ColumnsOption = None,
    clean_columns: Annotated[
        str | None,
        typer.Option(metavar="S,T", help="The source and target columns of --clean, counted from 1."),
    ] = None,
    scale: Annotated[
        str | None,
        typer.Option(
            metavar="S",
            help="The size of the models that are trained on --clean: demo, small (the default) or paper.",
        ),
    ] = None,
    overrides: options.OverridesOption = None,
    shard_pairs: Annotated[
        int,
        typer.Option(
            metavar="N",
            min=1,
            max=LARGEST_COUNT,
            help="The number of pairs that one step scores. A stopped run keeps its finished steps.",
        ),
    ] = 100_000,
    work: Annotated[Path, typer.Option(metavar="DIR", help="The folder for cached results.")] = Path("work"),
    executor: options.ExecutorOption = "local",
    site: options.SiteOption = None,
    verbose: options.VerboseOption = False,
    threads: options.ThreadsOption = None,
) -> None:
    """Keep the pairs of a bitext that are good translations of each other."""
    from jhu_robust.cli.progress import display
    from jhu_robust.corpus import CorpusFormat
    from jhu_robust.filtering import EncoderSettings, PassSettings
    from jhu_robust.tools import filter_bitext

    encoder = EncoderSettings(model=model or EncoderSettings().model, int8=int8, number_check=number_check)
    with display(verbose=verbose) as progress:
        result = filter_bitext(
            files,
            pair,
            output,
            scorer=scorer,
            clean=clean or (),
            forward=forward,
            reverse=reverse,
            selection=_selection(
                threshold=threshold, keep=keep, sample=sample or None, seed=seed, control=control
            ),
            passes=PassSettings(
                language_id=language_id,
                copy_detection=copy_detection,
                encoding_check=encoding_check,
                same_numbers=same_numbers,
            ),
            encoder=encoder if model or not (int8 and number_check) else None,
            format=cast(CorpusFormat | None, format),
            columns=options.parse_columns(columns),
            clean_columns=options.parse_columns(clean_columns),
            check_languages=check_languages,
            scale=scale,
            overrides=options.with_threads(overrides, threads),
            shard_pairs=shard_pairs,
            work=work,
            slurm=options.chosen_site(executor, site),
            observer=progress.observe,
            announce=progress.say,
        )
        progress.summarize()
    typer.echo(f"Kept {result.kept:,} of {result.distinct:,} distinct pairs; the cut is at {result.cut:g}.")
    if result.kept < result.passed:
        typer.echo(f"They are a random sample of the {result.passed:,} pairs that pass.")
    typer.echo(f"pairs:  {' '.join(map(str, result.files))}")
    typer.echo(f"scores: {result.scores}\nreport: {result.report}")


def _selection(**given: Any) -> "SelectionSettings":
    from pydantic import ValidationError

    from jhu_robust.filtering import SelectionSettings

    try:
        return SelectionSettings(**given)
    except ValidationError as error:
        first = error.errors()[0]
        if not first["loc"]:
            raise InputError("Give --threshold or --keep, not both.") from None
        raise InputError(f"--{first['loc'][0]} {first['msg'].removeprefix('Input ')}.") from None
