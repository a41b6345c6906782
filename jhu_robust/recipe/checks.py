"""What must hold across a recipe's sections before any work starts."""

from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter

from jhu_robust.engines import history
from jhu_robust.errors import InputError
from jhu_robust.evaluation.selection import BEST
from jhu_robust.evaluation.test_sets import COPY_SOURCE
from jhu_robust.languages import is_japanese
from jhu_robust.recipe.corpus_checks import corpus_problems
from jhu_robust.recipe.engine_checks import ability_problems, platform_problems
from jhu_robust.recipe.entries import Key
from jhu_robust.recipe.problems import Problem, unknown_names
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.robustness_checks import robustness_problems
from jhu_robust.recipe.schema import ALL, ENSEMBLE, NAME, SPACE, SystemSection
from jhu_robust.recipe.search_checks import search_problems, searched_systems
from jhu_robust.recipe.study_checks import study_problems
from jhu_robust.recipe.study_systems import StudySystems, measuring_studies, studied_systems
from jhu_robust.system import System


def structural_problems(recipe: Recipe, needs_tests: bool = True) -> Iterator[Problem]:
    """Names that are malformed, unknown or circular. Later checks rely on there being none."""
    for section in ("corpora", "systems", "submissions"):
        for name in getattr(recipe, section):
            if not NAME.fullmatch(name):
                yield Problem((section, name), "a name may hold only letters, digits, '-', '+' and '_'.")
    for name in {ALL, BEST, COPY_SOURCE} & set(recipe.systems):
        yield Problem(("systems", name), f"'{name}' is reserved; choose another name.")
    for section, held_out in (("validation", recipe.validation), ("tests", recipe.tests)):
        if not held_out.roles and (needs_tests or section == "validation"):
            yield Problem((section,), "name at least one corpus under `in-domain` or `general`.")
        if len(held_out.roles) < len(held_out.in_domain + held_out.general):
            yield Problem((section,), "a corpus is named twice.")
    valid = {
        "corpus": list(recipe.corpora),
        "unpolluted corpus": [name for name, corpus in recipe.corpora.items() if not corpus.pollute],
        "validation set": list(recipe.validation.roles),
        "test set": list(recipe.tests.roles),
        "system": list(dict.fromkeys([*recipe.systems, *recipe.left_out])),
    }
    for key, names, what in _references(recipe):
        yield from unknown_names(key, names, valid[what], what)
    try:
        TopologicalSorter({name: system.parents for name, system in recipe.systems.items()}).prepare()
    except CycleError as error:
        yield Problem(("systems", error.args[1][0]), f"depends on itself: {' -> '.join(error.args[1])}.")


def _references(recipe: Recipe) -> Iterator[tuple[Key, Iterable[str | None], str]]:
    """Each place where the recipe names something, with what that must be."""
    for section, held_out in (("validation", recipe.validation), ("tests", recipe.tests)):
        yield (section, "in-domain"), held_out.in_domain, "corpus"
        yield (section, "general"), held_out.general, "corpus"
    for name, corpus in recipe.corpora.items():
        if corpus.back_translate:
            yield ("corpora", name, "back_translate"), [corpus.back_translate], "system"
        if corpus.pollute:
            yield ("corpora", name, "pollute", "foreign"), [corpus.pollute.foreign], "unpolluted corpus"
    for name, system in recipe.systems.items():
        key = ("systems", name)
        yield (*key, "train"), system.train, "corpus"
        yield (*key, "text", "learn_from"), system.text.learn_from, "corpus"
        yield (*key, "validate_on"), system.validate_on, "validation set"
        yield (*key, "ensemble"), system.ensemble, "system"
        yield (*key, "combine"), system.combine, "system"
        yield (*key, "continue_from"), [system.continue_from], "system"
        yield (*key, "against"), [system.against], "system"
    for stage in ("stage_1", "stage_2") if recipe.search.enabled else ():
        yield ("search", stage), [getattr(recipe.search, stage)], "system"
    for name, study in recipe.studies.items():
        yield ("studies", name, "test"), [study.test], "test set"
        yield ("studies", name, "domains", "train"), study.domains.train if study.domains else (), "corpus"
    for setting in ("test", "raw", "normalized") if recipe.card else ():
        yield ("card", setting), [getattr(recipe.card, setting)], "test set"
    yield ("filtering", "scorer"), [recipe.filtering.scorer], "system"
    yield ("scoring", "choose_on"), recipe.scoring.choose_on, "validation set"
    for name, submission in recipe.submissions.items():
        yield ("submissions", name, "corpus"), [submission.corpus], "corpus"


def feasibility_problems(recipe: Recipe) -> Iterator[Problem]:
    yield from corpus_problems(recipe)
    if folders := [problem for name in recipe.systems for problem in _folder_problems(recipe, name)]:
        yield from folders
        return
    if recipe.search.enabled and (found := list(search_problems(recipe))):
        yield from found
    elif recipe.search.enabled:
        for trial in searched_systems(recipe):
            yield from _training_problems(SPACE, trial)
            yield from _text_problems(SPACE, trial, recipe)
            yield from ability_problems(recipe, SPACE, trial)
    for template in recipe.studies:
        yield from (found := list(study_problems(recipe, template)))
        for _, system in studied_systems(recipe, template) if not found else ():
            yield from _training_problems(("systems", template), system)
            yield from _text_problems(("systems", template), system, recipe)
            yield from ability_problems(recipe, ("studies", template), system)
    yield from _result_problems(recipe)
    yield from robustness_problems(recipe)
    yield from platform_problems(recipe)
    for name, system in recipe.systems.items():
        key = ("systems", name)
        yield from ability_problems(recipe, key, system, _size(recipe, name))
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


def _result_problems(recipe: Recipe) -> Iterator[Problem]:
    searching = recipe.search.enabled
    made = recipe.fixed_systems + [ENSEMBLE] * (searching and recipe.search.ensemble > 1)
    made += [
        StudySystems(recipe, name).name(vocabulary)
        for name, settings in recipe.studies.items()
        for study in measuring_studies(settings)
        for vocabulary in study.vocabularies
    ]
    what = "system, beside the search's trials, called" if searching else "system"
    yield from unknown_names(("scoring", "baseline"), [recipe.scoring.baseline], [*made, COPY_SOURCE], what)
    carded = recipe.card.systems if recipe.card else ()
    yield from unknown_names(
        ("card", "systems"), carded, [*made, *recipe.systems, *recipe.left_out, BEST], what
    )
    for name, submission in recipe.submissions.items():
        yield from unknown_names(("submissions", name, "system"), [submission.system], [*made, BEST], what)


def _text_problems(key: Key, system: SystemSection, recipe: Recipe) -> Iterator[Problem]:
    if system.model.tying == "all" and not system.text.shared:
        yield Problem(
            (*key, "model", "tying"), "`all` needs one vocabulary: use `target`, or text.shared: true."
        )
    if system.text.rare_below and not system.text.protect:
        yield Problem(
            (*key, "text", "rare_below"), "needs `protect: true`, whose placeholders carry rare words."
        )
    if system.text.subwords == "characters" and system.training.sampling:
        yield Problem(
            (*key, "training", "sampling"), "has nothing to draw: characters have one segmentation."
        )
    if system.model.transparent_attention and (
        system.decoding.backend == "ctranslate2" or system.decoding.int8
    ):
        yield Problem((*key, "decoding"), "needs CTranslate2, which has no transparent attention.")
    if system.text.tokenizer == "kytea" and not any(map(is_japanese, recipe.languages)):
        yield Problem((*key, "text", "tokenizer"), f"`kytea` is for Japanese, which {recipe.pair} lacks.")


def _folder_problems(recipe: Recipe, name: str) -> Iterator[Problem]:
    if folder := recipe.systems[name].folder:
        try:
            if (pair := (stored := System(folder)).pair) != recipe.languages:
                yield Problem(("systems", name, "folder"), f"{folder} translates {pair}, not {recipe.pair}.")
            elif stored.description.combination:
                yield Problem(
                    ("systems", name, "folder"),
                    f"{folder} is a combination. Make each of its `members` a system, and `combine` those.",
                )
        except InputError as error:
            yield Problem(("systems", name, "folder"), str(error))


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
    """How many models a system decodes with at once."""
    system = recipe.systems[name]
    if system.folder:
        return len(System(system.folder).description.models)
    if system.combine:
        return max(_size(recipe, member) for member in system.combine)
    return sum(_size(recipe, member) for member in system.ensemble) or 1


def _vocabulary(recipe: Recipe, name: str) -> object:
    """Equal for two systems exactly if they are sure to have the same text processing."""
    system = recipe.systems[name]
    if parents := system.parents:
        return _vocabulary(recipe, parents[0])
    if system.folder:
        return System(system.folder).text.checksums()
    return system.text.model_dump(exclude={"learn_from"}), sorted(set(system.text.learn_from or system.train))
