"""What a recipe may say, but probably does not mean."""

from collections.abc import Iterator

from jhu_robust.evaluation.domain_distance import choose_estimator
from jhu_robust.metrics.settings import blindness
from jhu_robust.recipe.check.search_warnings import search_warnings
from jhu_robust.recipe.estimates import training_text
from jhu_robust.recipe.graph.graph import Graph
from jhu_robust.recipe.graph.studies import StudySystems
from jhu_robust.recipe.load.entries import Entries
from jhu_robust.recipe.load.layering import sections_of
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
    yield from _overrides_without_effect(recipe, entries)
    yield from _settings_hidden_by_shipped_ones(recipe, entries)
    yield from _study_warnings(recipe, entries)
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


def _study_warnings(recipe: Recipe, entries: Entries) -> Iterator[str]:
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
            corpora = settings.domains.train or recipe.trained_on(template)
            megabytes = sum(training_text(recipe, name).megabytes for name in corpora)
            if (needed := megabytes * _MEMORY_FOR_TEXT / 1000) > _NOTEWORTHY_GIGABYTES:
                yield f"the perplexities of {template} need about {needed:.0f} GB of memory without KenLM."


def _settings_hidden_by_shipped_ones(recipe: Recipe, entries: Entries) -> Iterator[str]:
    """A user sees where one line of their file overrides another, but not where a shipped file does."""
    drawn = {
        (section, name): entry.place
        for dotted in (recipe.search.space.dimensions if recipe.search.enabled else ())
        if (entry := entries.get((*SPACE, *dotted.split(".")))) and entry.is_default
        for section, names in [settings_keys(dotted)]
        for name in names
    }
    first_stages = [
        name
        for name, system in recipe.systems.items()
        if system.train and not system.continue_from and name not in recipe.left_out
    ]
    for key, entry in entries.items():
        if len(key) != 2 or key[0] not in WITH_PRESETS or entry.is_default or entry.is_override:
            continue
        setting = f"{entry.place}: {'.'.join(key)}"
        if key in drawn:
            yield f"{setting} does not apply to the trials, which draw it from search.space ({drawn[key]})."
        own = {name: entries.get(("systems", name, *key), entry) for name in first_stages}
        if passed_by := [name for name, each in own.items() if each.is_default and not each.is_of_a_preset]:
            yield (
                f"{setting} does not apply to the systems with a value of their own: {', '.join(passed_by)}. "
                f"For one of them, set systems.{passed_by[0]}.{'.'.join(key)} ({own[passed_by[0]].place})."
            )


def _overrides_without_effect(recipe: Recipe, entries: Entries) -> Iterator[str]:
    space = recipe.search.space.dimensions if recipe.search.enabled else {}
    searched = {(section, name) for section, names in map(settings_keys, space) for name in names}
    for key, entry in entries.items():
        setting = key[2:] if key[:2] == ("systems", recipe.stages[0]) and entry.written == key else key
        if entry.is_override and setting in searched:
            yield f"{entry.place} does not apply to the trials, which draw that setting from search.space."
        if (
            entry.is_override
            and key[0] == "search"
            and key[1:] != ("enabled",)
            and entry.value != {}
            and not recipe.search.enabled
        ):
            yield f"{entry.place} has no effect without search.enabled=true."
        if entry.is_override and key[0] in WITH_PRESETS and entry.value != {}:
            passed_by = [
                name
                for name in recipe.systems
                if key[0] in sections_of(entries, name)
                if not ((own := entries.get(("systems", name, *key))) and own.is_override)
            ]
            if passed_by:
                yield (
                    f"{entry.place} does not apply to the systems with a preset or value of their own: "
                    f"{', '.join(passed_by)}. For one of them, set systems.{passed_by[0]}.{'.'.join(key)}."
                )
