"""Whether a recipe whose names are all in order can be run."""

from collections.abc import Iterator
from importlib.util import find_spec

from jhu_robust.engines import get_engine
from jhu_robust.evaluation.selection import BEST
from jhu_robust.evaluation.test_sets import COPY_SOURCE
from jhu_robust.recipe.check.corpora import corpus_problems
from jhu_robust.recipe.check.helper_systems import helper_system_problems
from jhu_robust.recipe.check.judging import judging_problems
from jhu_robust.recipe.check.search import search_problems, searched_systems
from jhu_robust.recipe.check.studies import study_problems
from jhu_robust.recipe.graph.graph import Graph
from jhu_robust.recipe.graph.kinds.trained import TrainingNode
from jhu_robust.recipe.graph.studies import StudySystems, measuring_studies, studied_systems
from jhu_robust.recipe.graph.system import SystemNode
from jhu_robust.recipe.problems import Key, Problem, unknown_names
from jhu_robust.recipe.schema import ENSEMBLE, SPACE


def feasibility_problems(graph: Graph) -> Iterator[Problem]:
    recipe = graph.recipe
    yield from corpus_problems(recipe)
    if unusable := [problem for node in graph.systems.values() for problem in node.input_problems()]:
        yield from unusable
        return
    yield from helper_system_problems(graph)
    if recipe.search.enabled:
        yield from (found := list(search_problems(recipe)))
        for trial in searched_systems(recipe) if not found else ():
            yield from _variant_problems(graph.variant(recipe.stages[0], trial), SPACE, SPACE)
    for template in recipe.studies:
        yield from (found := list(study_problems(recipe, template)))
        for name, system in studied_systems(recipe, template) if not found else ():
            yield from _variant_problems(
                graph.variant(name, system), ("systems", template), ("studies", template)
            )
    yield from _result_problems(graph)
    yield from _output_problems(graph)
    yield from _missing_libraries(graph)
    yield from judging_problems(recipe)
    for name in graph.engines():
        if obstacle := get_engine(name).obstacle():
            yield Problem(("engine",) if name == recipe.engine else ("systems",), obstacle)
    # Those that rest on a trial are checked once its settings are known.
    for name in (name for name in recipe.systems if name not in graph.built_on_trials):
        yield from graph.systems[name].problems()


def _variant_problems(variant: SystemNode, settings_key: Key, engine_key: Key) -> Iterator[Problem]:
    """A system that a search or a study makes has no key of its own, so its faults go to these."""
    assert isinstance(variant, TrainingNode)
    yield from variant.setting_problems(settings_key)
    yield from variant.engine_problems(engine_key)


def _missing_libraries(graph: Graph) -> Iterator[Problem]:
    for node in graph.systems.values():
        for key, is_needed, library in (
            (("harden",), node.harden, "wordfreq"),
            (("training", "lora_rank"), node.section.training.lora_rank, "peft"),
        ):
            if is_needed and not find_spec(library):
                yield Problem(
                    (*node.key, *key), f"needs {library}. Install it with: pip install '.[pretrained]'"
                )


def _output_problems(graph: Graph) -> Iterator[Problem]:
    """A system that rests on files of outputs can translate nothing else."""
    recipe, limited = (
        graph.recipe,
        {n: node for n, node in graph.systems.items() if node.only_sets is not None},
    )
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
