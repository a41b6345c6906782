"""Filtering a bitext in one call, as `jhu-robust filter` does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from jhu_robust.corpus import CorpusFormat
from jhu_robust.corpus.reading import as_paths
from jhu_robust.errors import InputError
from jhu_robust.filtering import EncoderSettings, PassSettings, SelectionSettings
from jhu_robust.filtering.scoring import PAIR_SCORERS
from jhu_robust.filtering.settings import BOTH_SCORERS, DUAL_CROSS_ENTROPY, EMBEDDING
from jhu_robust.filtering.steps import SCORES_TEXT, SHARD_PAIRS
from jhu_robust.languages import Pair
from jhu_robust.notices import LOGGER
from jhu_robust.recipe.filter_run import FilterRun, Scorers, bitext, budget_of
from jhu_robust.report.steps import REPORT_FILE
from jhu_robust.workflow import Observer
from jhu_robust.workflow.slurm import Site


@dataclass(frozen=True)
class FilterResult:
    """What a filter has kept, and where it has written its files."""

    kept: int
    """The number of pairs that were kept."""
    passed: int
    """The number of pairs that pass the cut. It is larger than `kept` if a sample was drawn."""
    distinct: int
    """The number of distinct pairs in the bitext."""
    cut: float
    """The score above which pairs pass."""
    files: list[Path]
    """The source and the target side of the kept pairs."""
    scores: Path
    """A table with a row for each pair of the bitext. Its first column is the score."""
    report: Path
    """A page with a histogram, and with sample pairs at each level."""


def filter_bitext(
    files: Sequence[Path | str] | Path | str,
    pair: Pair | str,
    output: Path | str,
    *,
    scorer: str = DUAL_CROSS_ENTROPY,
    clean: Sequence[Path | str] | Path | str = (),
    forward: Path | str | None = None,
    reverse: Path | str | None = None,
    selection: SelectionSettings | None = None,
    passes: PassSettings | None = None,
    encoder: EncoderSettings | None = None,
    format: CorpusFormat | None = None,
    columns: tuple[int, int] | None = None,
    clean_columns: tuple[int, int] | None = None,
    check_languages: bool = True,
    scale: str | None = None,
    overrides: Sequence[str] = (),
    shard_pairs: int = SHARD_PAIRS,
    work: Path | str = "work",
    slurm: Site | None = None,
    observer: Observer | None = None,
    announce: Callable[[str], None] = LOGGER.warning,
) -> FilterResult:
    """Scores every pair of a bitext, and writes the good ones into the folder `output`.

    `files` is one file with both sides, or a file for each side. `scorer="embedding"` needs nothing more.
    Dual cross-entropy needs either a `clean` bitext to train its two models on, or the systems `forward` and
    `reverse`. If `embedding` is given those too, both scorers are used.

    The work is cached in `work`, so a call that was stopped resumes, and another `selection` scores nothing
    again. The other arguments are the options of `jhu-robust filter`.
    """
    languages, output, work = Pair.parse(str(pair)), Path(output), Path(work)
    corpus = bitext(as_paths(files), format, columns, check_languages)
    if scorer == EMBEDDING and (clean or forward or reverse):
        scorer = BOTH_SCORERS
    if encoder and not PAIR_SCORERS[scorer].uses_an_encoder:
        raise InputError("--model, --no-int8 and --no-number-check are for --scorer embedding.")
    resources = [each for each in overrides if each.strip().startswith(("resources.", "resources="))]
    trains = clean or clean_columns or scale or len(resources) < len(overrides)
    if not PAIR_SCORERS[scorer].needs_systems:
        if trains or forward or reverse:
            raise InputError(
                f"The scorer '{scorer}' uses no translation model. Leave out the options for one."
            )
        scorers = Scorers(budget=budget_of(resources))
    elif clean and not (forward or reverse):
        clean_corpus = bitext(as_paths(clean), None, clean_columns, check_languages)
        scorers = Scorers.trained(languages, clean_corpus, scale, overrides)
    elif forward and reverse and not trains:
        folder = work / f"filter-{output.absolute().name}-systems"
        scorers = Scorers.named(languages, str(forward), str(reverse), folder)
        scorers = scorers._replace(budget=budget_of(resources))
    else:
        raise InputError(
            "Give either --clean to train the scoring models, or both --forward and --reverse to use "
            "existing ones. --scorer embedding needs neither. --scale, and --set of any key outside "
            "`resources`, apply only with --clean."
        )
    settings = selection or SelectionSettings(), passes or PassSettings()
    run = FilterRun(
        corpus, languages, scorers, output, *settings, work, shard_pairs, scorer, encoder or EncoderSettings()
    )
    counts = run.execute(observer, announce, slurm)
    return FilterResult(
        counts["pairs"],
        counts["passed"],
        counts["distinct"],
        counts["cut"],
        run.kept_files,
        output / SCORES_TEXT,
        output / REPORT_FILE,
    )
