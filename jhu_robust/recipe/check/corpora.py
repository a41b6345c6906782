"""What must hold of a recipe's corpora before any work starts."""

from collections.abc import Iterator

from jhu_robust.corpus.catalogue import load_catalogue
from jhu_robust.corpus.demo import generate
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair, primary_language
from jhu_robust.recipe.graph.graph import Graph
from jhu_robust.recipe.problems import Key, Problem
from jhu_robust.recipe.recipe import Recipe


def corpus_problems(recipe: Recipe) -> Iterator[Problem]:
    yield from _use_problems(recipe)
    yield from _origin_problems(recipe)


def _use_problems(recipe: Recipe) -> Iterator[Problem]:
    learned = {
        name
        for system in recipe.systems.values()
        for name in system.train + system.mix_from + system.text.learn_from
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


def _origin_problems(recipe: Recipe) -> Iterator[Problem]:
    for name in recipe.uses:
        corpus, key = recipe.corpora[name], ("corpora", name)
        entry = load_catalogue().corpora.get(corpus.catalogue or "")
        language = entry.language if entry else None
        yield from _unlisted(key, corpus.catalogue, None if language else recipe.languages)
        others = _readers_without_a_teacher(recipe, name) if recipe.has_only_sources(name) else []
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
        yield from _unlisted(("misspellings",), recipe.misspellings.catalogue, None)
    for name, submission in recipe.submissions.items():
        yield from _unlisted(("submissions", name), submission.catalogue, recipe.languages)
    if recipe.needs_kytea:
        yield from _unlisted(("kytea",), recipe.kytea.catalogue, None)
    for name in recipe.uses:
        if asked := recipe.corpora[name].generate:
            try:
                generate(recipe.languages, asked.domain, asked.split, asked.size, asked.seed, asked.max_words)
            except InputError as error:
                yield Problem(("corpora", name, "generate"), str(error))
                return


def _readers_without_a_teacher(recipe: Recipe, name: str) -> list[str]:
    """A later stage that mixes in its first stage's text would get that text untranslated."""
    readers = [
        node
        for node in Graph(recipe).systems.values()
        if name in (*node.section.train, *node.section.mix_from, *node.section.text.learn_from)
        or (node.section.mix and not node.section.mix_from and name in node.trained_on)
    ]
    return [each.name for each in readers if not (each.section.distil_from and name in each.section.train)]


def _unlisted(key: Key, name: str | None, pair: Pair | None) -> Iterator[Problem]:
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
