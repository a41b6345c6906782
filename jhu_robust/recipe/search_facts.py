"""All that shapes the models and the scores of a search's trials, in a form that can be compared later."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from jhu_robust.engines import get_engine
from jhu_robust.engines.settings import StoppingSettings
from jhu_robust.recipe.graph.node import SystemNode
from jhu_robust.recipe.graph.outline import Outline
from jhu_robust.recipe.plan.corpora import CorpusPlans
from jhu_robust.recipe.schema import WITH_PRESETS
from jhu_robust.search.history import Facts
from jhu_robust.workflow import Step, package_versions
from jhu_robust.workflow.fingerprint import digest
from jhu_robust.workflow.store import Store
from jhu_robust.workflow.survey import Memory, Survey

Checksum = Callable[[Path], str]

DIGITS_OF_A_CHECKSUM = 12

_SHAPE_NO_MODEL = {"label", "optional", "against", "check_languages", "shard_pairs", "test_on"}


def search_facts(
    outline: Outline, template: SystemNode, versions: Mapping[str, str], checksum: Checksum | None
) -> Facts:
    """Gives what the recipe says about its trials. `versions` are those of the tools that translate.

    A file counts by its content. Without `checksum`, files are passed over.
    """

    def facts_of(label: str, section: BaseModel) -> dict[str, Any]:
        return dict(_facts(label, section, checksum))

    recipe, system = outline.recipe, template.section
    stops_on = list(system.validate_on or recipe.validation.roles)
    training: dict[str, Any] = {
        "pair": recipe.pair,
        "engine": recipe.engine,
        "the sets that stop a training": stops_on,
        f"the training corpora of {template.name}": [list(system.train), system.weights],
    }
    training |= facts_of("text", system.text) | facts_of("model", system.model)
    training |= facts_of("training", system.training) | facts_of("cleaning", recipe.cleaning)
    if template.pretrained:
        training |= {"pretrained": template.pretrained.revision, "mix": [system.mix, template.mixed_in]}
    for each in outline.needed_for([template.name], stops_on)[1:]:
        if each.what == "system":
            training |= facts_of(f"systems.{each.name}", outline.sections[each.name])
        else:
            training |= facts_of(f"corpora.{each.name}", recipe.corpora[each.name])
            training |= facts_of("filtering", recipe.filtering) if recipe.corpora[each.name].filter else {}
    if recipe.needs_kytea:
        training |= facts_of("kytea", recipe.kytea)
    if recipe.misspellings and system.training.fresh_noise:
        training |= facts_of("misspellings", recipe.misspellings)

    scoring = {f"training.{key}": training.pop(f"training.{key}") for key in StoppingSettings.model_fields}
    scoring |= {"average": system.average, "scoring.tokenize": recipe.scoring.tokenize}
    scoring |= {"scoring.choose_on": list(recipe.chooses_on)} | facts_of("decoding", system.decoding)
    if system.interpolate:
        scoring |= {"interpolate": [*system.interpolate, recipe.scoring.max_general_loss]}
    harden = template.harden and template.harden.model_dump(mode="json")
    (training if template.pretrained else scoring)["harden"] = harden
    training["stages"] = list(template.stages)
    terms = system.terms if "terms" in system.model_fields_set else recipe.terms
    scoring |= {"terms": bool(terms), "dictionary": bool(template.dictionary)}
    scoring |= facts_of("terms", terms) if terms else {}
    if template.dictionary:
        scoring |= (of_dictionary := facts_of("dictionary", template.dictionary))
        del of_dictionary["dictionary.rare_below"]
        training |= of_dictionary if system.text.inline_terms else {}
    if system.text.inline_terms:
        training["the dictionary that is taught"] = bool(template.dictionary)
    # After an upgrade of one of these, the same trials are trained or scored again.
    tools = get_engine(recipe.engine).tools() | dict(versions) | package_versions("sacrebleu")
    scoring |= {f"the version of {name}": version for name, version in tools.items()}
    for name in (name for name in recipe.chooses_on if name not in stops_on):
        scoring |= facts_of(f"corpora.{name}", recipe.corpora[name])
    return Facts(training, scoring)


def text_steps(corpora: CorpusPlans) -> dict[str, Step]:
    """Gives the steps that make the text that trials read, by the name of their fact.

    A recipe does not show all about that text, because cleaning also drops what a test set holds.
    """
    recipe = corpora.recipe
    system = recipe.systems[recipe.stages[0]]
    learned = (*system.train, *system.mix_from, *system.text.learn_from)
    names = (*learned, *(system.validate_on or recipe.validation.roles))
    return {f"the text of {name}, after reading and cleaning,": corpora.ready(name) for name in names}


def known_texts(steps: dict[str, Step], store: Store) -> dict[str, str]:
    """Gives the facts of those steps that the cache has."""
    survey = Survey(Memory(store))
    contents = {label: survey.content(step) for label, step in steps.items()}
    return {label: text_fact(dict(content.checksums)) for label, content in contents.items() if content}


def text_fact(checksums: dict[str, str]) -> str:
    return f"one with the checksum {digest(sorted(checksums.items()))[:DIGITS_OF_A_CHECKSUM]}"


def _facts(label: str, section: BaseModel, checksum: Checksum | None) -> Iterator[tuple[str, Any]]:
    dumped = section.model_dump(mode="json")
    for key, value in section:
        items = value if isinstance(value, tuple) else (value,)
        if key in _SHAPE_NO_MODEL:
            continue
        if any(isinstance(item, Path) for item in items):
            if checksum:
                yield f"{label}.{key}", f"a file with the checksum {'+'.join(map(checksum, items))}"
        elif isinstance(value, BaseModel) and key in (*WITH_PRESETS, "terms", "dictionary"):
            yield from _facts(f"{label}.{key}", value, checksum)
        else:
            yield f"{label}.{key}", dumped[key]
