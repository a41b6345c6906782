"""Whether a recipe whose names are all in order can be run."""

from collections.abc import Iterator
from itertools import starmap

from jhu_robust.engines import get_engine
from jhu_robust.errors import JhuRobustError
from jhu_robust.evaluation.selection import BEST
from jhu_robust.evaluation.test_sets import COPY_SOURCE
from jhu_robust.filtering.embedding import encoder_model
from jhu_robust.metrics import ScoringSettings
from jhu_robust.metrics.neural import release_metric_models
from jhu_robust.metrics.registry import METRICS, require_usable
from jhu_robust.metrics.terms import TERMS
from jhu_robust.recipe.check.corpora import corpus_problems
from jhu_robust.recipe.check.search import search_problems, searched_systems
from jhu_robust.recipe.check.studies import study_problems
from jhu_robust.recipe.check.systems import engine_problems, setting_problems, system_problems
from jhu_robust.recipe.graph.graph import Graph
from jhu_robust.recipe.graph.studies import StudySystems, measuring_studies, studied_systems
from jhu_robust.recipe.problems import Key, Problem, unknown_names
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.schema import ENSEMBLE, SPACE
from jhu_robust.settings import part


def feasibility_problems(graph: Graph) -> Iterator[Problem]:
    recipe = graph.recipe
    yield from corpus_problems(graph)
    # A system that a search or a study makes has no key of its own, so its faults go to theirs.
    if recipe.search.enabled:
        yield from (found := search_problems(graph))
        for trial in searched_systems(recipe) if not found else ():
            variant = graph.variant(recipe.stages[0], trial)
            yield from (*setting_problems(variant, SPACE), *engine_problems(variant, recipe, SPACE))
    for template in recipe.studies:
        yield from (found := study_problems(graph, template))
        for variant in starmap(graph.variant, studied_systems(recipe, template) if not found else ()):
            yield from setting_problems(variant, ("systems", template))
            yield from engine_problems(variant, recipe, ("studies", template))
    yield from _result_problems(graph)
    yield from _output_problems(graph)
    yield from _judging_problems(recipe)
    for name in graph.engines():
        if obstacle := get_engine(name).obstacle():
            yield Problem(("engine",) if name == recipe.engine else ("systems",), obstacle)
    # Those that rest on a trial are checked once its settings are known.
    later = graph.built_on_trials
    for name in (name for name in recipe.systems if name not in later):
        yield from system_problems(graph.systems[name], recipe)


def _output_problems(graph: Graph) -> Iterator[Problem]:
    """A system that rests on files of outputs can translate nothing else."""
    recipe = graph.recipe
    limited = {name: node for name, node in graph.systems.items() if node.only_sets is not None}
    if not limited:
        return
    for name, node in limited.items():
        if node.harden or name in (recipe.card.systems if recipe.card else ()) or name in recipe.studies:
            yield Problem(
                node.key,
                "this system depends on ready-made translations (`outputs`), so it cannot be hardened, or be "
                "used in a robustness card or a study.",
            )
    candidates = [] if recipe.search.enabled else graph.candidates_for_best(graph.fixed_systems)
    if not (candidates or recipe.search.enabled):
        yield Problem(
            ("systems",), "no system has outputs for every validation set, so none can be chosen as the best."
        )
    for name, submission in recipe.submissions.items():
        for system in candidates if submission.system == BEST else [submission.system]:
            if system in limited and not limited[system].covers([name]):
                yield Problem(
                    ("submissions", name),
                    f"'{system}' depends on ready-made translations (`outputs`), and has no file for this "
                    "submission.",
                )


def _result_problems(graph: Graph) -> Iterator[Problem]:
    recipe, made = graph.recipe, [*graph.fixed_systems, *graph.named_trials, *graph.built_on_trials]
    if recipe.search.enabled and recipe.search.ensemble > 1:
        made.append(ENSEMBLE)
    made += [
        StudySystems(recipe, name).name(vocabulary)
        for name, settings in recipe.studies.items()
        for study in measuring_studies(settings)
        for vocabulary in study.vocabularies
    ]
    what = "system, beside the search's trials, called" if recipe.search.enabled else "system"
    yield from unknown_names(("scoring", "baseline"), [recipe.scoring.baseline], [*made, COPY_SOURCE], what)
    carded = recipe.card.systems if recipe.card else ()
    yield from unknown_names(
        ("card", "systems"), carded, [*made, *recipe.systems, *recipe.left_out, BEST], what
    )
    for name, submission in recipe.submissions.items():
        yield from unknown_names(("submissions", name, "system"), [submission.system], [*made, BEST], what)


def _judging_problems(recipe: Recipe) -> Iterator[Problem]:
    """Checks the metrics and the pair scorer. It asks Hugging Face for versions, but downloads no weights."""
    for name, key in _metrics(recipe).items():
        try:
            require_usable([name])
            METRICS[name].model_versions(part(recipe.scoring, ScoringSettings))
        except JhuRobustError as error:
            yield Problem(key, str(error))
    yield from _term_problems(recipe)
    if recipe.filtered and (obstacle := recipe.filtering.pair_scorer.obstacle()):
        yield Problem(("filtering", "method"), obstacle)
    elif recipe.filtered and recipe.filtering.pair_scorer.uses_an_encoder:
        try:
            encoder_model(recipe.filtering).version  # noqa: B018
        except JhuRobustError as error:
            yield Problem(("filtering", "model"), str(error))


def _term_problems(recipe: Recipe) -> Iterator[Problem]:
    choosing: dict[Key, str] = {
        ("systems", name, "metric"): each.metric for name, each in recipe.systems.items()
    }
    for key, metric in (choosing | {("scoring", "choose_by"): recipe.scoring.choose_by}).items():
        if metric == TERMS:
            yield Problem(
                key, f"`{TERMS}` says nothing about the rest of a translation, so it cannot choose one."
            )
    if TERMS in recipe.scoring.metrics and not recipe.has_terms(*recipe.tests.roles):
        yield Problem(
            ("scoring", "metrics"),
            f"the metric `{TERMS}` needs terms, and no test set has any. Add `terms: {{file: FILE}}`.",
        )


def prepare_judges(recipe: Recipe) -> None:
    """Downloads and tries the models of the metrics and the pair scorer, before any training needs them."""
    for name in _metrics(recipe):
        METRICS[name].prepare(part(recipe.scoring, ScoringSettings))
    release_metric_models()
    if recipe.filtered and recipe.filtering.pair_scorer.uses_an_encoder:
        encoder_model(recipe.filtering).fetched()


def _metrics(recipe: Recipe) -> dict[str, Key]:
    """Each metric that the recipe uses, with a key that names it."""
    named: dict[str, Key] = {
        system.metric: ("systems", name, "metric") for name, system in recipe.systems.items()
    }
    named |= dict.fromkeys((recipe.card and recipe.card.metrics) or (), ("card", "metrics"))
    named |= {recipe.scoring.choose_by: ("scoring", "choose_by")}
    return named | dict.fromkeys(recipe.scoring.metrics, ("scoring", "metrics"))
