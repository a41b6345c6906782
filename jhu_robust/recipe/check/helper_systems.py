"""What must hold of the systems that filter or back-translate a corpus."""

from collections.abc import Iterator

from jhu_robust.errors import InputError
from jhu_robust.recipe.graph.corpus import CorpusNode
from jhu_robust.recipe.graph.graph import Graph
from jhu_robust.recipe.graph.node import Reference, with_dependencies
from jhu_robust.recipe.problems import Problem
from jhu_robust.system import System

_OTHER_WAY = "Name a system for the other direction, which has `reversed: true`."


def helper_system_problems(graph: Graph) -> Iterator[Problem]:
    recipe = graph.recipe
    for name in (name for name, system in recipe.systems.items() if system.reversed):
        if name not in recipe.left_out or name == recipe.filtering.scorer:
            yield Problem(("systems", name, "reversed"), "is only for a system that `back_translate` names.")
    if recipe.filtered and recipe.filtering.needs_systems:
        yield from _scorer_problems(graph)
    for corpus in (graph.corpora[name] for name in recipe.learned_corpora):
        for reference in corpus.references():
            yield from _use_problems(corpus, reference)


def _use_problems(corpus: CorpusNode, reference: Reference) -> Iterator[Problem]:
    system = corpus.graph.system(reference.name, reference.is_reverse)
    writes = reference == corpus.back_translator
    if corpus in with_dependencies([system]):
        relation, task = ("needs", "write") if writes else ("learns from", "filter")
        yield Problem(
            reference.key,
            f"'{system.name}' {relation} '{corpus.name}', so it cannot also {task} that corpus.",
        )
    if not reference.is_reverse:
        return
    if any(each.section.interpolate for each in system.with_origins):
        yield Problem(
            ("corpora", corpus.name),
            "this corpus needs a system in the other direction, and such a system cannot use `interpolate`.",
        )
    for student in (each for each in system.with_origins if each.teacher):
        for name in filter(corpus.recipe.has_only_sources, student.section.train):
            yield Problem(
                reference.key,
                f"needs '{student.name}' in the other direction, but it trains on '{name}', which has text "
                "in only one language. Name a system that trains on parallel text alone.",
            )
    for model in (each for each in system.with_origins if each.section.kind == "pretrained"):
        advice = (
            _OTHER_WAY if writes else "Wrap a model for the other direction, and give it as `reverse_scorer`."
        )
        for _, fault in model.input_problems():
            yield Problem(reference.key, f"needs '{model.name}' in the other direction, but {fault} {advice}")
    for fixed in (
        each for each in system.with_origins if not (each.can_be_reversed or each.section.reversed)
    ):
        what = "a stored system" if fixed.section.folder else f"a system of the kind '{fixed.section.kind}'"
        if writes:
            yield Problem(
                reference.key, f"must be trained by the recipe: {what} cannot be reversed. {_OTHER_WAY}"
            )
        else:
            yield Problem(
                reference.key,
                f"this is {what}, which cannot be reversed. "
                "Give a system for the other direction as `reverse_scorer`.",
            )


def _scorer_problems(graph: Graph) -> Iterator[Problem]:
    recipe, filtering = graph.recipe, graph.recipe.filtering
    if not filtering.scorer:
        corpus = ("corpora", recipe.filtered[0], "filter")
        yield Problem(corpus, "needs filtering.scorer: a system that is trained on clean corpora.")
        return
    if "score" not in graph.systems[filtering.scorer].abilities:
        yield Problem(
            ("filtering", "scorer"),
            "must be a single model that gives probabilities, not an ensemble or a combination.",
        )
    if filtering.reverse_scorer:
        key, wanted = ("filtering", "reverse_scorer"), recipe.languages.reversed()
        try:
            if (stored := System(filtering.reverse_scorer)).pair != wanted:
                yield Problem(key, f"{filtering.reverse_scorer} translates {stored.pair}, not {wanted}.")
            stored.require_scoring()
        except InputError as error:
            yield Problem(key, str(error))
