"""`jhu-robust filter`: filtering any bitext."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from jhu_robust.cli.options import (
    ColumnsOption,
    ExecutorOption,
    FormatOption,
    OverridesOption,
    PairOption,
    SeedOption,
    SiteOption,
    chosen_site,
    parse_columns,
)
from jhu_robust.errors import InputError
from jhu_robust.limits import LARGEST_COUNT

if TYPE_CHECKING:
    from jhu_robust.filtering import SelectionSettings


def filter(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE [FILE]", help="One file with both sides, or one for each.")
    ],
    pair: PairOption,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="Gets the kept pairs, scores and a report.")
    ],
    clean: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A clean bitext to train both models on; twice for two files."),
    ] = None,
    forward: Annotated[str | None, typer.Option(metavar="SYSTEM", help="In place of --clean.")] = None,
    reverse: Annotated[str | None, typer.Option(metavar="SYSTEM", help="Its opposite direction.")] = None,
    scorer: Annotated[
        str, typer.Option(metavar="NAME", help="How pairs are scored. Other packages can add scorers.")
    ] = "dual-cross-entropy",
    threshold: Annotated[
        float | None, typer.Option(metavar="T", help="Keep pairs that score above it. Default: 0.1.")
    ] = None,
    keep: Annotated[float | None, typer.Option(metavar="F", help="Keep the best fraction instead.")] = None,
    sample: Annotated[
        int,
        typer.Option(metavar="N", min=0, max=LARGEST_COUNT, help="Draw at most so many of those; 0 for all."),
    ] = 1_000_000,
    seed: SeedOption = 1,
    control: Annotated[
        bool, typer.Option("--control", help="Draw as many pairs at random, whatever their scores.")
    ] = False,
    language_id: Annotated[bool, typer.Option(help="Reject pairs in other languages first.")] = True,
    copy_detection: Annotated[bool, typer.Option(help="Reject untranslated pairs first.")] = True,
    encoding_check: Annotated[bool, typer.Option(help="Reject text such as `Ã©` for `é` first.")] = True,
    check_languages: Annotated[
        bool, typer.Option(help="Stop if the sides of a bitext are clearly swapped, or hold no text.")
    ] = True,
    format: FormatOption = None,
    columns: ColumnsOption = None,
    clean_columns: Annotated[str | None, typer.Option(metavar="S,T", help="The same, of --clean.")] = None,
    scale: Annotated[
        str | None, typer.Option(metavar="S", help="The models' size: demo, small (the default) or paper.")
    ] = None,
    overrides: OverridesOption = None,
    shard_pairs: Annotated[
        int, typer.Option(metavar="N", min=1, max=LARGEST_COUNT, help="Pairs in one step.")
    ] = 100_000,
    work: Annotated[Path, typer.Option(metavar="DIR", help="Holds the cache.")] = Path("work"),
    executor: ExecutorOption = "local",
    site: SiteOption = None,
) -> None:
    """Keep the pairs of a bitext that two translation models agree on."""
    from jhu_robust.cli.progress import display
    from jhu_robust.corpus import CorpusFormat
    from jhu_robust.filtering import PassSettings
    from jhu_robust.filtering.scoring import PAIR_SCORERS
    from jhu_robust.languages import Pair
    from jhu_robust.recipe.filter_run import FilterRun, Scorers, bitext

    languages, slurm = Pair.parse(pair), chosen_site(executor, site)
    corpus = bitext(files, cast(CorpusFormat | None, format), parse_columns(columns), check_languages)
    selection = _selection(threshold=threshold, keep=keep, sample=sample or None, seed=seed, control=control)
    if not PAIR_SCORERS[scorer].needs_systems:
        if clean or clean_columns or forward or reverse or scale or overrides:
            raise InputError(
                f"The scorer '{scorer}' uses no translation model. Leave out the options for one."
            )
        scorers = Scorers()
    elif clean and not (forward or reverse):
        clean_corpus = bitext(clean, None, parse_columns(clean_columns), check_languages)
        scorers = Scorers.trained(languages, clean_corpus, scale, overrides or [])
    elif forward and reverse and not (clean or clean_columns or scale or overrides):
        scorers = Scorers.named(
            languages, forward, reverse, work / f"filter-{output.absolute().name}-systems"
        )
    else:
        raise InputError("Give either --clean, with any --scale and --set, or both --forward and --reverse.")
    passes = PassSettings(
        language_id=language_id, copy_detection=copy_detection, encoding_check=encoding_check
    )
    run = FilterRun(corpus, languages, scorers, output, selection, passes, work, shard_pairs, scorer)
    with display() as progress:
        counts = run.execute(progress.observe, progress.say, slurm)
    typer.echo(
        f"Kept {counts['pairs']:,} of {counts['distinct']:,} distinct pairs; the cut is at {counts['cut']:g}."
    )
    if counts["pairs"] < counts["passed"]:
        typer.echo(f"They are a sample of the {counts['passed']:,} that pass. --sample 0 keeps them all.")
    typer.echo(f"pairs:  {' '.join(map(str, run.kept_files))}")
    typer.echo(f"scores: {output / 'scores.tsv'}\nreport: {output / 'report.html'}")


def _selection(**options: Any) -> "SelectionSettings":
    from pydantic import ValidationError

    from jhu_robust.filtering import SelectionSettings

    try:
        return SelectionSettings(**options)
    except ValidationError as error:
        first = error.errors()[0]
        if not first["loc"]:
            raise InputError("Give --threshold or --keep, not both.") from None
        raise InputError(f"--{first['loc'][0]} {first['msg'].removeprefix('Input ')}.") from None
