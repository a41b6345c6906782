"""Names that are malformed, unknown or circular. All later checks rely on there being none."""

from collections.abc import Iterable, Iterator

from jhu_robust.evaluation.selection import BEST
from jhu_robust.evaluation.test_sets import COPY_SOURCE
from jhu_robust.limits import LONGEST_NAME_BYTES
from jhu_robust.recipe.graph.outline import Outline, Reference
from jhu_robust.recipe.problems import Key, Problem, unknown_names
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.schema import ALL, NAME

_LONGEST_FILE_NAME = 255


def name_problems(outline: Outline, needs_tests: bool) -> Iterator[Problem]:
    recipe = outline.recipe
    for section in ("corpora", "systems", "submissions"):
        for name in getattr(recipe, section):
            if not NAME.fullmatch(name):
                yield Problem((section, name), "a name may hold only letters, digits, '-', '+' and '_'.")
            elif len(name.encode()) > (most := _longest_name(recipe, section)):
                yield Problem(
                    (section, name), f"a name may have at most {most} bytes, since files are named after it."
                )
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
    # Only a system can be built on a trial. The search needs its corpora first.
    with_trials = valid | {"system": list(dict.fromkeys([*valid["system"], *outline.sections]))}
    users = [(Reference("corpus", name), valid) for name in recipe.corpora]
    users += [(Reference("system", name), with_trials) for name in outline.sections]
    for user, known in users:
        for each in outline.references(user):
            yield from unknown_names(each.key, [each.name], known[each.what], each.what)
    for key, names, what in _other_mentions(recipe):
        if key == ("filtering", "scorer") and recipe.filtering.scorer in {"embedding"} - set(valid[what]):
            yield Problem(key, "names a system. To filter by a sentence encoder, write `method: embedding`.")
        else:
            yield from unknown_names(key, names, valid[what], what)
    if cycle := outline.cycle():
        yield Problem(("systems", cycle[0]), f"depends on itself: {' -> '.join(cycle)}.")


def _longest_name(recipe: Recipe, section: str) -> int:
    """A submission's files also have the run's name in theirs."""
    if section == "submissions":
        return _LONGEST_FILE_NAME - len(f"{recipe.run_name}..jsonl.manifest.json".encode())
    return LONGEST_NAME_BYTES


def _other_mentions(recipe: Recipe) -> Iterator[tuple[Key, Iterable[str | None], str]]:
    """Each place where the recipe names something that is no edge of its graph, with what that must be."""
    for section, held_out in (("validation", recipe.validation), ("tests", recipe.tests)):
        yield (section, "in-domain"), held_out.in_domain, "corpus"
        yield (section, "general"), held_out.general, "corpus"
    for name, corpus in recipe.corpora.items():
        if corpus.pollute:
            yield ("corpora", name, "pollute", "foreign"), [corpus.pollute.foreign], "unpolluted corpus"
    for name, system in recipe.systems.items():
        yield ("systems", name, "validate_on"), system.validate_on, "validation set"
        yield ("systems", name, "against"), [system.against], "system"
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
