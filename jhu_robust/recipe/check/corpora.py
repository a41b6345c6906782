"""What must hold of a recipe's corpora before any work starts."""

from collections.abc import Iterator

from jhu_robust.corpus.catalogue import load_catalogue
from jhu_robust.corpus.demo import generate
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair, primary_language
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
        "learned from": learned,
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
                yield Problem(("corpora", name, key), "would change a reference; it is for training text.")


def _origin_problems(recipe: Recipe) -> Iterator[Problem]:
    for name in recipe.uses:
        corpus, key = recipe.corpora[name], ("corpora", name)
        entry = load_catalogue().corpora.get(corpus.catalogue or "")
        language = entry.language if entry else None
        yield from _unlisted(key, corpus.catalogue, None if language else recipe.languages)
        if language and primary_language(language) != primary_language(recipe.languages.target):
            yield Problem(
                (*key, "catalogue"), f"is in {language}, not the target, {recipe.languages.target}."
            )
        if (language or corpus.monolingual) and not corpus.back_translate:
            yield Problem(key, "has no sources. Name the system that writes them as `back_translate`.")
    if recipe.misspellings and recipe.reads_misspellings:
        yield from _unlisted(("misspellings",), recipe.misspellings.catalogue, None)
    for name, submission in recipe.submissions.items():
        yield from _unlisted(("submissions", name), submission.catalogue, recipe.languages)
    if recipe.needs_kytea:
        yield from _unlisted(("kytea",), recipe.kytea.catalogue, None)
    for name in recipe.uses:
        if wanted := recipe.corpora[name].generate:
            try:
                generate(
                    recipe.languages, wanted.domain, wanted.split, wanted.size, wanted.seed, wanted.max_words
                )
            except InputError as error:
                yield Problem(("corpora", name, "generate"), str(error))
                return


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
        yield Problem((*key, "catalogue"), f"'{name}' is not one test file. Make it a corpus, and name that.")
