"""What must hold across a recipe's sections before any work starts."""

import re
from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter

from jhu_robust.corpus.demo import generate
from jhu_robust.engines import Ability, get_engine, history
from jhu_robust.errors import InputError
from jhu_robust.evaluation.selection import BEST
from jhu_robust.evaluation.test_sets import COPY_SOURCE
from jhu_robust.languages import is_japanese
from jhu_robust.recipe.entries import Key, suggestion
from jhu_robust.recipe.problems import Problem
from jhu_robust.recipe.schema import ENSEMBLE, SPACE, Recipe, SystemSection
from jhu_robust.recipe.search_checks import search_problems, searched_systems
from jhu_robust.system import System

# Names become file names, and parts of dotted keys.
_NAME = re.compile(r"\w[\w+-]*")


def structural_problems(recipe: Recipe) -> Iterator[Problem]:
    """Names that are malformed, unknown or circular. Later checks rely on there being none."""
    for section in ("corpora", "systems", "submissions"):
        for name in getattr(recipe, section):
            if not _NAME.fullmatch(name):
                yield Problem((section, name), "a name may hold only letters, digits, '-', '+' and '_'.")
    for name in {BEST, COPY_SOURCE} & set(recipe.systems):
        yield Problem(("systems", name), f"'{name}' is reserved; choose another name.")
    for section, held_out in (("validation", recipe.validation), ("tests", recipe.tests)):
        yield from _unknown((section, "in-domain"), held_out.in_domain, recipe.corpora, "corpus")
        yield from _unknown((section, "general"), held_out.general, recipe.corpora, "corpus")
        if not held_out.roles:
            yield Problem((section,), "name at least one corpus under `in-domain` or `general`.")
        if len(held_out.roles) < len(held_out.in_domain + held_out.general):
            yield Problem((section,), "a corpus is named twice.")
    validation = recipe.validation.roles
    for name, system in recipe.systems.items():
        key = ("systems", name)
        yield from _unknown((*key, "train"), system.train, recipe.corpora, "corpus")
        yield from _unknown((*key, "text", "learn_from"), system.text.learn_from, recipe.corpora, "corpus")
        yield from _unknown((*key, "validate_on"), system.validate_on, validation, "validation set")
        yield from _unknown((*key, "ensemble"), system.ensemble, recipe.systems, "system")
        yield from _unknown((*key, "continue_from"), [system.continue_from], recipe.systems, "system")
    for stage in ("stage_1", "stage_2") if recipe.search.enabled else ():
        yield from _unknown(("search", stage), [getattr(recipe.search, stage)], recipe.systems, "system")
    yield from _unknown(("scoring", "choose_on"), recipe.scoring.choose_on, validation, "validation set")
    for name, submission in recipe.submissions.items():
        yield from _unknown(("submissions", name, "corpus"), [submission.corpus], recipe.corpora, "corpus")
    try:
        TopologicalSorter({name: system.parents for name, system in recipe.systems.items()}).prepare()
    except CycleError as error:
        yield Problem(("systems", error.args[1][0]), f"depends on itself: {' -> '.join(error.args[1])}.")


def feasibility_problems(recipe: Recipe) -> Iterator[Problem]:
    yield from _corpus_problems(recipe)
    yield from _result_problems(recipe)
    if recipe.search.enabled and (found := list(search_problems(recipe))):
        yield from found
    elif recipe.search.enabled:
        for trial in searched_systems(recipe):
            yield from _training_problems(SPACE, trial)
            yield from _text_problems(SPACE, trial, recipe)
    folders = [problem for name in recipe.systems for problem in _folder_problems(recipe, name)]
    yield from folders
    for name, system in recipe.systems.items() if not folders else ():
        key = ("systems", name)
        yield from _ability_problems(recipe, name)
        if system.train:
            yield from _training_problems(key, system)
            yield from _text_problems(key, system, recipe)
        if system.continue_from and _size(recipe, system.continue_from) > 1:
            yield Problem(
                (*key, "continue_from"), f"'{system.continue_from}' is an ensemble; name one member."
            )
        if len(system.ensemble) == 1:
            yield Problem((*key, "ensemble"), "an ensemble needs two systems or more.")
        for member in system.ensemble[1:]:
            if _vocabulary(recipe, member) != _vocabulary(recipe, system.ensemble[0]):
                yield Problem(
                    (*key, "ensemble"),
                    f"'{system.ensemble[0]}' and '{member}' have different vocabularies. "
                    "Give them the same `text` section, with the same `learn_from`.",
                )


def _unknown(key: Key, names: Iterable[str | None], valid: Iterable[str], what: str) -> Iterator[Problem]:
    for name in names:
        if name is not None and name not in valid:
            yield Problem(key, f"there is no {what} '{name}'. {suggestion(name, valid)}")


def _result_problems(recipe: Recipe) -> Iterator[Problem]:
    searching = recipe.search.enabled
    made = recipe.fixed_systems + [ENSEMBLE] * (searching and recipe.search.ensemble > 1)
    what = "system, beside the search's trials, called" if searching else "system"
    yield from _unknown(("scoring", "baseline"), [recipe.scoring.baseline], [*made, COPY_SOURCE], what)
    for name, submission in recipe.submissions.items():
        yield from _unknown(("submissions", name, "system"), [submission.system], [*made, BEST], what)


def _text_problems(key: Key, system: SystemSection, recipe: Recipe) -> Iterator[Problem]:
    if system.model.tying == "all" and not system.text.shared:
        yield Problem(
            (*key, "model", "tying"), "`all` needs one vocabulary: use `target`, or text.shared: true."
        )
    if system.text.tokenizer == "kytea" and not any(map(is_japanese, recipe.languages)):
        yield Problem((*key, "text", "tokenizer"), f"`kytea` is for Japanese, which {recipe.pair} lacks.")


def _corpus_problems(recipe: Recipe) -> Iterator[Problem]:
    learned = {name for system in recipe.systems.values() for name in system.train + system.text.learn_from}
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
        if recipe.corpora[name].normalize_target:
            yield Problem(
                ("corpora", name, "normalize_target"), "would change a reference; it is for training text."
            )
    for name in recipe.uses:
        if wanted := recipe.corpora[name].generate:
            try:
                generate(recipe.languages, wanted.domain, wanted.split, wanted.size, wanted.seed)
            except InputError as error:
                yield Problem(("corpora", name, "generate"), str(error))
                return


def _folder_problems(recipe: Recipe, name: str) -> Iterator[Problem]:
    if folder := recipe.systems[name].folder:
        try:
            if (pair := System(folder).pair) != recipe.languages:
                yield Problem(("systems", name, "folder"), f"{folder} translates {pair}, not {recipe.pair}.")
        except InputError as error:
            yield Problem(("systems", name, "folder"), str(error))


def _ability_problems(recipe: Recipe, name: str) -> Iterator[Problem]:
    system, several = recipe.systems[name], _size(recipe, name) > 1
    needed: dict[Ability, object] = {
        "train": system.train,
        "continue": system.continue_from,
        "average": system.average > 1,
        "ensemble": several,
    }
    for ability in (ability for ability, is_needed in needed.items() if is_needed):
        if ability not in get_engine(recipe.engine).abilities:
            yield Problem(("systems", name), f"the {recipe.engine} engine does not offer '{ability}'.")
    decoding, key = system.decoding, ("systems", name, "decoding")
    if several and (decoding.backend == "ctranslate2" or decoding.int8):
        setting = "int8" if decoding.int8 else "backend"
        yield Problem((*key, setting), f"needs CTranslate2, which cannot run the ensemble '{name}'.")
    elif decoding.int8 and decoding.backend == "sockeye":
        yield Problem((*key, "int8"), "needs CTranslate2, but the backend is sockeye.")


def _training_problems(key: Key, system: SystemSection) -> Iterator[Problem]:
    training = system.training
    updates = history.update_limit(training, training)
    if not (updates or training.patience or training.max_epochs or training.max_checkpoints):
        yield Problem((*key, "training"), "would never end: set patience, max_updates or max_epochs.")
    for most, cause in (
        (training.keep_best, "training.keep_best keeps"),
        (training.max_checkpoints, "training.max_checkpoints allows"),
        (history.scheduled_checkpoints(training, training), "its training makes"),
    ):
        if most and system.average > most:
            cost = " Raising that trains the system again." if "keep_best" in cause else ""
            yield Problem(
                (*key, "average"), f"is {system.average} checkpoints, but {cause} only {most}.{cost}"
            )


def _size(recipe: Recipe, name: str) -> int:
    """How many models a system has."""
    system = recipe.systems[name]
    if system.folder:
        return len(System(system.folder).description.models)
    return sum(_size(recipe, member) for member in system.ensemble) or 1


def _vocabulary(recipe: Recipe, name: str) -> object:
    """Equal for two systems exactly if they are sure to have the same text processing."""
    system = recipe.systems[name]
    if parents := system.parents:
        return _vocabulary(recipe, parents[0])
    if system.folder:
        return System(system.folder).text.checksums()
    return system.text.model_dump(exclude={"learn_from"}), sorted(set(system.text.learn_from or system.train))
