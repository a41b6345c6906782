"""All that a recipe says about its trials' models and scores, in a form that can be compared later."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from jhu_robust.engines import StoppingSettings, get_engine
from jhu_robust.recipe.graph.graph import Graph
from jhu_robust.recipe.graph.kinds.trained import TrainingNode
from jhu_robust.recipe.graph.node import with_dependencies
from jhu_robust.recipe.graph.system import SystemNode
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.search.history import Facts
from jhu_robust.workflow import package_versions

Checksum = Callable[[Path], str]

_SHAPE_NO_MODEL = {"label", "optional", "against", "check_languages", "shard_pairs", "test_on"}
_OF_A_SYSTEM = ("text", "model", "training", "decoding")


def search_facts(recipe: Recipe, checksum: Checksum | None) -> Facts:
    """A file counts by its content. Without `checksum`, files are passed over."""

    def facts_of(label: str, section: BaseModel) -> dict[str, Any]:
        return dict(_facts(label, section, checksum))

    graph = Graph(recipe)
    template = graph.systems[recipe.stages[0]]
    assert isinstance(template, TrainingNode)
    system, sets = template.section, list(recipe.validation.roles)
    stops_on = list(system.validate_on or sets)
    training: dict[str, Any] = {
        "pair": recipe.pair,
        "engine": recipe.engine,
        "the sets that stop a training": stops_on,
    }
    training |= {f"the training corpora of {template.name}": [list(system.train), system.weights]}
    training |= facts_of("text", system.text) | facts_of("model", system.model)
    training |= facts_of("training", system.training) | facts_of("cleaning", recipe.cleaning)
    if template.pretrained:
        training |= {
            "pretrained": template.pretrained.options.revision,
            "mix": [system.mix, template.mixed_in],
        }
    for node in with_dependencies([template, *(graph.corpora[name] for name in stops_on)])[1:]:
        if isinstance(node, SystemNode):
            training |= facts_of(f"systems.{node.name}", node.section)
        else:
            training |= facts_of(f"corpora.{node.name}", recipe.corpora[node.name])
            training |= facts_of("filtering", recipe.filtering) if recipe.corpora[node.name].filter else {}
    if recipe.needs_kytea:
        training |= facts_of("kytea", recipe.kytea)
    if recipe.misspellings and system.training.fresh_noise:
        training |= facts_of("misspellings", recipe.misspellings)

    scoring = {f"training.{key}": training.pop(f"training.{key}") for key in StoppingSettings.model_fields}
    chooses_on = recipe.scoring.choose_on or recipe.validation.in_domain or recipe.validation.general
    scoring |= {"average": system.average, "scoring.tokenize": recipe.scoring.tokenize}
    scoring |= {"scoring.choose_on": list(chooses_on)} | facts_of("decoding", system.decoding)
    if system.interpolate:
        scoring |= {"interpolate": [*system.interpolate, recipe.scoring.max_general_loss]}
    if template.harden:
        (training if template.pretrained else scoring)["harden"] = template.harden.model_dump(mode="json")
    # After an upgrade of one of these, the same trials are trained or scored again.
    tools = get_engine(recipe.engine).tools() | template.decoder_versions() | package_versions("sacrebleu")
    scoring |= {f"the version of {name}": version for name, version in tools.items()}
    for name in (name for name in chooses_on if name not in stops_on):
        scoring |= facts_of(f"corpora.{name}", recipe.corpora[name])
    return Facts(training, scoring)


def _facts(label: str, section: BaseModel, checksum: Checksum | None) -> Iterator[tuple[str, Any]]:
    dumped = section.model_dump(mode="json")
    for key, value in section:
        items = value if isinstance(value, tuple) else (value,)
        if key in _SHAPE_NO_MODEL:
            continue
        if any(isinstance(item, Path) for item in items):
            if checksum:
                yield f"{label}.{key}", f"a file with the checksum {'+'.join(map(checksum, items))}"
        elif isinstance(value, BaseModel) and key in _OF_A_SYSTEM:
            yield from _facts(f"{label}.{key}", value, checksum)
        else:
            yield f"{label}.{key}", dumped[key]
