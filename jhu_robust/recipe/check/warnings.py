"""What a recipe may say, but probably does not mean."""

from collections.abc import Iterator

from jhu_robust.evaluation.domain_distance import choose_estimator
from jhu_robust.metrics.settings import blindness
from jhu_robust.recipe.check.search import search_warnings
from jhu_robust.recipe.estimates import training_text
from jhu_robust.recipe.graph.graph import Graph
from jhu_robust.recipe.graph.studies import StudySystems
from jhu_robust.recipe.load.entries import Entries, Entry
from jhu_robust.recipe.load.layering import sections_of
from jhu_robust.recipe.problems import Key
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.schema import SPACE, WITH_PRESETS
from jhu_robust.search.space import settings_keys

# The built-in estimator takes 110 bytes for a source word, and a word of each side is 12 bytes of text.
_MEMORY_FOR_TEXT = 9
_NOTEWORTHY_GIGABYTES = 2


def recipe_warnings(graph: Graph, entries: Entries) -> Iterator[str]:
    recipe = graph.recipe
    for role in sorted({"in-domain", "general"} - set(recipe.tests.roles.values())):
        yield f"there is no {role} test set, so a gain in one domain can hide a loss in the other."
    scoring, target = recipe.scoring, recipe.languages.target
    if not scoring.needs_kytea(target) and (
        blind := blindness(scoring.tokenize, target, "set scoring.tokenize to")
    ):
        yield f"BLEU chooses the best system, but {blind}."
    yield from _settings_without_effect(recipe, entries)
    yield from _study_warnings(graph, entries)
    yield from _robustness_warnings(recipe)
    if recipe.search.enabled:
        yield from search_warnings(graph)
    for name, system in recipe.systems.items():
        limit, end = system.training.max_updates, system.training.decay_updates
        if system.training.schedule == "linear" and limit and end and limit > end:
            yield (
                f"{name} ends at training.decay_updates ({end}), where its rate reaches zero, "
                f"before training.max_updates ({limit})."
            )


def _robustness_warnings(recipe: Recipe) -> Iterator[str]:
    for name in recipe.card.systems if recipe.card else ():
        if name in recipe.left_out:
            yield f"the robustness card leaves out {name}, because this run does not make that system."
    is_adapted = any(system.continue_from for system in recipe.systems.values())
    if is_adapted and recipe.scoring.max_general_loss is not None and not recipe.validation.general:
        yield "scoring.max_general_loss has no effect without a general validation set."
    if any(system.folder for system in recipe.systems.values()):
        return  # a stored system has tags and training text of its own
    known = {tag for system in recipe.systems.values() for tag in system.text.tags}
    if recipe.decoding.tag and not (known or recipe.only):
        yield f"decoding.tag has no effect: no system lists '{recipe.decoding.tag}' in text.tags."
    for name, system in recipe.systems.items():
        seen = {recipe.corpora[corpus].tag for corpus in system.train}
        if (tag := system.decoding.tag) in system.text.tags and tag not in seen:
            yield f"{name} translates with the tag '{tag}', which none of its training corpora has."


def _study_warnings(graph: Graph, entries: Entries) -> Iterator[str]:
    recipe = graph.recipe
    for template, settings in recipe.studies.items():
        made = StudySystems(recipe, template)
        variants = [*made.bases(), *made.depths()]
        varied = {key for variant in variants for key in variant.space.choices}
        varied |= {"text.size" for variant in variants if variant.vocabulary}
        varied |= {"model.encoder_layers", "model.norm"} if settings.depth else set()
        for key, entry in entries.items():
            own = key[2:] if key[:2] == ("systems", template) else key
            if entry.is_override and key != own and ".".join(own) in varied:
                yield (
                    f"{entry.place} does not apply to the systems in which studies.{template} varies that "
                    "setting."
                )
        if settings.domains and choose_estimator(settings.domains.estimator) == "built-in":
            corpora = settings.domains.train or graph.systems[template].trained_on
            megabytes = sum(training_text(recipe, name).megabytes for name in corpora)
            if (needed := megabytes * _MEMORY_FOR_TEXT / 1000) > _NOTEWORTHY_GIGABYTES:
                yield f"the perplexities of {template} need about {needed:.0f} GB of memory without KenLM."


def _settings_without_effect(recipe: Recipe, entries: Entries) -> Iterator[str]:
    """A user sees where one line of their file hides another, so that goes without a warning.

    They do not see what hides a `--set`, or where a shipped file hides one of their lines.
    """
    drawn: dict[Key, Entry | None] = {
        (section, name): entries.get((*SPACE, *dotted.split(".")))
        for dotted in (recipe.search.space.dimensions if recipe.search.enabled else ())
        for section, names in [settings_keys(dotted)]
        for name in names
    }
    for key, entry in entries.items():
        if entry.is_default or entry.value == {} or entry.written != key:
            continue
        setting = entry.place if entry.is_override else f"{entry.place}: {'.'.join(key)}"
        space = drawn.get(key[2:] if entry.is_override and key[:2] == ("systems", recipe.stages[0]) else key)
        if space and (entry.is_override or space.is_default):
            yield f"{setting} does not apply to the trials, which draw it from search.space ({space.place})."
        if entry.is_override and key[0] == "search" and key[1:] != ("enabled",) and not recipe.search.enabled:
            yield f"{setting} has no effect without search.enabled=true."
        if key[0] in WITH_PRESETS and (missed := _systems_that_miss(key, recipe, entries)):
            own = entries.get(("systems", missed[0], *key))
            place = f" ({own.place})" if own else ""
            yield (
                f"{setting} does not apply to the systems with a preset or value of their own: "
                f"{', '.join(missed)}. For one of them, set systems.{missed[0]}.{'.'.join(key)}{place}."
            )


def _systems_that_miss(key: Key, recipe: Recipe, entries: Entries) -> list[str]:
    """A line of the user's file is taken to be meant for the first stages, and a `--set` for every system."""

    def misses(name: str) -> bool:
        system, own = recipe.systems[name], entries.get(("systems", name, *key))
        if entries[key].is_override:
            return key[0] in sections_of(entries, name) and not (own and own.is_override)
        is_first_stage = system.train and not system.continue_from and name in recipe.scored
        return bool(is_first_stage and len(key) == 2 and own and own.is_default and not own.is_of_a_preset)

    return list(filter(misses, recipe.systems))
