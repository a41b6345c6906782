"""Filtering one bitext outside any recipe."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from jhu_robust.corpus import CorpusFormat
from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.reading import as_paths
from jhu_robust.corpus.settings import CorpusSettings
from jhu_robust.corpus.steps import corpus_step
from jhu_robust.corpus.stored import SIDES
from jhu_robust.engines import get_engine
from jhu_robust.errors import InputError, WorkflowError
from jhu_robust.files import remove
from jhu_robust.filtering import EncoderSettings, PassSettings, SelectionSettings
from jhu_robust.filtering.dual_cross_entropy import check_scorers
from jhu_robust.filtering.embedding import encoder_model
from jhu_robust.filtering.scoring import PAIR_SCORERS, require_scorer
from jhu_robust.filtering.settings import BOTH_SCORERS, DUAL_CROSS_ENTROPY, EMBEDDING
from jhu_robust.filtering.steps import SCORES_TEXT, SHARD_PAIRS, ListScores, SelectPairs, scores_of
from jhu_robust.languages import Pair
from jhu_robust.notices import LOGGER
from jhu_robust.processes import fork_servers
from jhu_robust.recipe.graph.graph import build_nodes, graph_of
from jhu_robust.recipe.load.entries import under
from jhu_robust.recipe.load.layering import layered
from jhu_robust.recipe.loading import load_recipe
from jhu_robust.recipe.plan.systems import SystemPlans
from jhu_robust.report.steps import REPORT_FILE, WriteFilterReport
from jhu_robust.system import System
from jhu_robust.system.outside import is_from_outside, store
from jhu_robust.workflow import Budget, Bundle, File, Input, Observer, Step, Workflow
from jhu_robust.workflow.slurm import Site, SlurmExecutor

_RECIPE = Path(__file__).with_name("scorers.yaml")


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


class _Scorers(NamedTuple):
    budget: Budget
    systems: tuple[Input, ...] = ()
    """The forward and the reverse system, for a pair scorer that needs them."""
    engine: str | None = None
    """What trains them, if they are not stored systems."""


@fork_servers()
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
    bitext = _bitext(as_paths(files), format, columns, check_languages)
    if scorer == EMBEDDING and (clean or forward or reverse):
        scorer = BOTH_SCORERS
    pair_scorer, run_name = PAIR_SCORERS[scorer], f"filter-{output.absolute().name}"
    if encoder and not pair_scorer.uses_an_encoder:
        raise InputError("--model, --no-int8 and --no-number-check are for --scorer embedding.")
    resources = [each for each in overrides if each.strip().startswith(("resources.", "resources="))]
    trains = clean or clean_columns or scale or len(resources) < len(overrides)
    if not pair_scorer.needs_systems:
        if trains or forward or reverse:
            raise InputError(
                f"The scorer '{scorer}' uses no translation model. Leave out the options for one."
            )
        scorers = _Scorers(budget_of(resources))
    elif clean and not (forward or reverse):
        clean_bitext = _bitext(as_paths(clean), None, clean_columns, check_languages)
        scorers = _trained_scorers(languages, clean_bitext, scale, overrides)
    elif forward and reverse and not trains:
        stored = _stored_scorers(languages, str(forward), str(reverse), work / f"{run_name}-systems")
        scorers = _Scorers(budget_of(resources), stored)
    else:
        raise InputError(
            "Give either --clean to train the scoring models, or both --forward and --reverse to use "
            "existing ones. --scorer embedding needs neither. --scale, and --set of any key outside "
            "`resources`, apply only with --clean."
        )
    sides = languages if languages.source != languages.target else ("source", "target")
    kept_files = [output / f"kept.{side}" for side in sides]
    _refuse_overwriting(bitext, output, [*kept_files, output / SCORES_TEXT])
    require_scorer(scorer)

    name, encoder = bitext.paths[0].name, encoder or EncoderSettings()
    budget, systems, engine = scorers
    corpus = corpus_step(name, bitext, languages)
    scores = scores_of(
        name, corpus, languages, scorer, systems, passes or PassSettings(), shard_pairs, encoder
    )
    wanted = (selection or SelectionSettings()).with_usual_threshold(pair_scorer.usual_threshold)
    selected = SelectPairs(f"select from {name}", corpus, scores, wanted)

    def report(of_selection: Input | None) -> dict[Path, Input]:
        step = WriteFilterReport("write the report", name, scores.summary_only(), of_selection)
        return {output / REPORT_FILE: step / REPORT_FILE}

    def run(targets: dict[Path, Input], *required: Step) -> Workflow:
        published = {place.absolute(): each for place, each in targets.items()}
        workflow = Workflow({Path(): Bundle(published, (Bundle.requiring(*required),))}, work, run_name)
        workflow.run(budget, observer, SlurmExecutor(slurm, budget, workflow.work) if slurm else None)
        return workflow

    # A bitext that cannot be read is reported before any download or training.
    run({}, corpus)
    scored = {output / SCORES_TEXT: ListScores("list the scores", scores) / SCORES_TEXT}
    if pair_scorer.uses_an_encoder:
        encoder_model(encoder).fetched()
    if engine:
        get_engine(engine).ensure_installed(announce)
        scored |= {output / "forward": systems[0], output / "reverse": systems[1]}
    for system in (each for each in systems if isinstance(each, File)):
        System(system.location).ensure_installed(announce)
    run(scored)
    kept = {file: selected / side for file, side in zip(kept_files, SIDES, strict=True)}
    try:
        workflow = run(kept | report(selected.summary_only()))
    except WorkflowError as error:
        # If nothing is selected, the report still shows the scores.
        with suppress(WorkflowError):
            run(report(None))
        if stale := " and ".join(str(file) for file in kept_files if file.exists()):
            raise WorkflowError(f"{error}\n{stale} are still those of an earlier run.") from error
        raise
    (key,) = (step.key for step in workflow.dry_run().steps if step.name == selected.name)
    counts = workflow.summary(key or "")
    return FilterResult(
        counts["pairs"],
        counts["passed"],
        counts["distinct"],
        counts["cut"],
        kept_files,
        output / SCORES_TEXT,
        output / REPORT_FILE,
    )


def _stored_scorers(pair: Pair, forward: str, reverse: str, folder: Path) -> tuple[File, ...]:
    """Each is a stored system, or one from outside, which is stored in `folder` first."""

    def stored(name: str, direction: Pair) -> Path:
        if not is_from_outside(name):
            return Path(name)
        System(name, pair=direction).require_scoring()
        remove(place := folder / str(direction))
        store(name, direction, place, {})
        return place

    places = stored(forward, pair), stored(reverse, pair.reversed())
    check_scorers(pair, *map(System, places))
    return tuple(map(File, places))


def _trained_scorers(
    pair: Pair, clean: CorpusSettings, scale: str | None, overrides: Sequence[str]
) -> _Scorers:
    """`scale` and `overrides` apply to scorers.yaml."""
    files = clean.model_dump(mode="json", exclude_defaults=True)
    files |= {key: str(path.absolute()) for key, path in clean if isinstance(path, Path)}
    given = [f"corpora.{name}={json.dumps(files, ensure_ascii=False)}" for name in ("clean", "valid")]
    recipe = load_recipe(_RECIPE, scale, [f"pair={pair}", *given, *overrides], needs_tests=False)
    graph, name = graph_of(recipe), recipe.filtering.scorer or ""
    reverse = build_nodes(graph, [name], {}, is_reverse=True)[name]
    systems = tuple(each.folder for each in map(SystemPlans(graph).of, (graph.systems[name], reverse)))
    return _Scorers(recipe.resources, systems, recipe.engine)


def budget_of(overrides: Sequence[str]) -> Budget:
    """The budget that overrides such as `resources.cores=1` give a filter that trains no model."""
    entries, _ = layered(_RECIPE, None, overrides)
    stated = {key[1]: entry for key, entry in under(entries, ("resources",)).items() if key[1:]}
    try:
        return Budget.model_validate({name: entry.value for name, entry in stated.items()})
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{stated[str(first['loc'][0])].place}: {first['msg']}.") from error


def _bitext(
    files: Sequence[Path], format: CorpusFormat | None, columns: tuple[int, int] | None, check_languages: bool
) -> CorpusSettings:
    if len(files) not in (1, 2):
        raise InputError(f"A bitext is one file, or a source and a target file; {len(files)} were given.")
    for file in files:
        if not file.is_file():
            raise InputError(
                f"{file} is not a file. A bitext is read more than once, so it cannot be a pipe."
            )
    CorpusFile(files[0], format)  # refuses a format that does not exist
    if len(files) == 1:
        return CorpusSettings(file=files[0], format=format, columns=columns, check_languages=check_languages)
    if columns:
        raise InputError(f"Columns are for a single table, but {files[0]} and {files[1]} were both given.")
    return CorpusSettings(source=files[0], target=files[1], format=format, check_languages=check_languages)


def _refuse_overwriting(bitext: CorpusSettings, output: Path, written: list[Path]) -> None:
    if output.exists() and not output.is_dir():
        raise InputError(f"{output} is a file, but the output must be a folder.")
    for file in bitext.paths:
        if file.resolve() in map(Path.resolve, written):
            raise InputError(f"{file} is the input, and would be replaced. Choose another output folder.")
