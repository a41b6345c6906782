"""What must hold of a recipe's corpora, and of the systems that filter or back-translate them."""

from collections.abc import Iterator

from jhu_robust.corpus.catalogue import load_catalogue
from jhu_robust.corpus.demo import generate
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair, primary_language
from jhu_robust.recipe.graph.graph import Graph
from jhu_robust.recipe.graph.outline import Reference
from jhu_robust.recipe.problems import Key, Problem
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.system import System


def corpus_problems(graph: Graph) -> Iterator[Problem]:
    recipe = graph.recipe
    yield from _use_problems(recipe)
    yield from _origin_problems(graph)
    for name in (name for name, system in recipe.systems.items() if system.reversed):
        if name not in recipe.left_out or name == recipe.filtering.scorer:
            yield Problem(("systems", name, "reversed"), "is only for a system that `back_translate` names.")
    if recipe.filtered and recipe.filtering.needs_systems:
        yield from _scorer_problems(recipe)
    for corpus, helper in graph.helpers():
        yield from _helper_problems(graph, corpus, helper)


def _use_problems(recipe: Recipe) -> Iterator[Problem]:
    learned = {
        name
        for system in recipe.systems.values()
        for name in system.train + system.mix_from + system.text.learn_from + system.example_corpora
    }
    learned |= {name for study in recipe.studies.values() if study.domains for name in study.domains.train}
    uses = {
        "training text": learned,
        "a validation set": recipe.validation.roles,
        "a test set": recipe.tests.roles,
    }
    seen: dict[object, tuple[str, str]] = {}
    for use, names in uses.items():
        for name in sorted(names):
            first_name, first_use = seen.setdefault(recipe.corpora[name], (name, use))
            if first_use != use:
                twin = "" if first_name == name else f" (as '{first_name}')"
                yield Problem(("corpora", name), f"is {use} and is also {first_use}{twin}. Keep them apart.")
    for name in recipe.validation.roles | recipe.tests.roles:
        for key in ("normalize_target", "pollute", "filter", "back_translate"):
            if getattr(recipe.corpora[name], key):
                yield Problem(
                    ("corpora", name, key),
                    "this key is only for training text. "
                    "In a validation or test set it would change the references.",
                )


def _origin_problems(graph: Graph) -> Iterator[Problem]:
    recipe = graph.recipe
    for name in recipe.uses:
        corpus, key = recipe.corpora[name], ("corpora", name)
        entry = load_catalogue().corpora.get(corpus.catalogue or "")
        language = entry.language if entry else None
        yield from unlisted(key, corpus.catalogue, None if language else recipe.languages)
        others = _readers_without_a_teacher(graph, name) if recipe.has_only_sources(name) else []
        is_for_students = recipe.has_only_sources(name) and recipe.uses[name] == "training" and not others
        side = "source" if is_for_students else "target"
        if language and primary_language(language) != primary_language(
            wanted := getattr(recipe.languages, side)
        ):
            yield Problem(
                (*key, "catalogue"),
                f"this text is in {language}, but it must be in the {side} language, {wanted}.",
            )
        if is_for_students and corpus.filter:
            yield Problem((*key, "filter"), "filtering needs two sides, but this text is monolingual.")
        if language and (corpus.domain or corpus.domains):
            yield Problem(key, "is monolingual, but `domain` and `domains` are for parallel text.")
        if recipe.has_only_sources(name) and not is_for_students:
            yield Problem(
                key,
                "this monolingual text has no source side. Set `back_translate` to the system that is to "
                "write one. Text in the source language can be used only in the `train` of a system with "
                "`distil_from`" + (f", but '{others[0]}' reads it untranslated." if others else "."),
            )
    if recipe.misspellings and recipe.reads_misspellings:
        yield from unlisted(("misspellings",), recipe.misspellings.catalogue, None)
    for name, submission in recipe.submissions.items():
        yield from unlisted(("submissions", name), submission.catalogue, recipe.languages)
    if recipe.needs_kytea:
        yield from unlisted(("kytea",), recipe.kytea.catalogue, None)
    for name in recipe.uses:
        if asked := recipe.corpora[name].generate:
            try:
                generate(recipe.languages, asked.domain, asked.split, asked.size, asked.seed, asked.max_words)
            except InputError as error:
                yield Problem(("corpora", name, "generate"), str(error))
                return


def _readers_without_a_teacher(graph: Graph, name: str) -> list[str]:
    """A later stage that mixes in its first stage's text would get that text untranslated."""
    readers = [
        node
        for node in graph.systems.values()
        if name in (*node.section.train, *node.section.mix_from, *node.section.text.learn_from)
        or name in node.section.example_corpora
        or (node.section.mix and not node.section.mix_from and name in node.trained_on)
    ]
    return [each.name for each in readers if not (each.section.distil_from and name in each.section.train)]


def unlisted(key: Key, name: str | None, pair: Pair | None) -> Iterator[Problem]:
    if name is None:
        return
    catalogue = load_catalogue()
    try:
        listing = catalogue.listing(name, pair)
    except InputError as error:
        yield Problem((*key, "catalogue"), str(error))
        return
    if not listing.members:
        yield Problem((*key, "catalogue"), f"the catalogue does not know the files of '{name}'.")
    elif key[0] == "submissions" and (len(listing.parts) > 1 or listing.lines or listing.columns):
        yield Problem(
            (*key, "catalogue"),
            f"'{name}' is not a single test file. Add it under `corpora`, and name it here as `corpus`.",
        )


def _helper_problems(graph: Graph, corpus: str, helper: Reference) -> Iterator[Problem]:
    """`helper` is a system that writes the sources of the corpus, or that scores its pairs."""
    if Reference("corpus", corpus) in graph.needed_for([helper.name]):
        relation, task = (
            ("needs", "write") if helper.key[-1] == "back_translate" else ("learns from", "filter")
        )
        yield Problem(
            helper.key, f"'{helper.name}' {relation} '{corpus}', so it cannot also {task} that corpus."
        )
    for twin in graph.node(helper).with_origins if helper.is_reverse else ():
        if twin.section.interpolate:
            yield Problem(
                ("corpora", corpus),
                "this corpus needs a system in the other direction, which cannot use `interpolate`.",
            )
        for name in filter(graph.recipe.has_only_sources, twin.section.train if twin.teacher else ()):
            yield Problem(
                helper.key,
                f"needs '{twin.name}' in the other direction, but it trains on '{name}', which has text "
                "in only one language. Name a system that trains on parallel text alone.",
            )


def _scorer_problems(recipe: Recipe) -> Iterator[Problem]:
    filtering = recipe.filtering
    if not filtering.scorer:
        corpus = ("corpora", recipe.filtered[0], "filter")
        yield Problem(corpus, "needs filtering.scorer: a system that is trained on clean corpora.")
        return
    if filtering.reverse_scorer:
        key, wanted = ("filtering", "reverse_scorer"), recipe.languages.reversed()
        try:
            if (stored := System(filtering.reverse_scorer)).pair != wanted:
                yield Problem(key, f"{filtering.reverse_scorer} translates {stored.pair}, not {wanted}.")
            stored.require_scoring()
        except InputError as error:
            yield Problem(key, str(error))
