"""What must hold of each system: settings that are each possible, but not together or not on its engine."""

import re
from collections.abc import Iterator
from importlib.util import find_spec

from jhu_robust.engines import get_engine
from jhu_robust.engines.engine import Ability
from jhu_robust.languages import is_japanese
from jhu_robust.recipe.graph.kinds import gives_probabilities
from jhu_robust.recipe.graph.node import SystemNode
from jhu_robust.recipe.problems import Key, Problem, unknown_names
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.system_section import INT8_OF_STUDENTS, clashes

_TAG = re.compile(r"[\w+-]+")


def system_problems(node: SystemNode, recipe: Recipe) -> Iterator[Problem]:
    section = node.section
    if section.continue_from and len(node.models) > 1:
        yield Problem(
            (*node.key, "continue_from"), f"'{section.continue_from}' is an ensemble; name one member."
        )
        return
    yield from engine_problems(node, recipe, node.key)
    # A system that knows no tags passes over the key, which can so stand at the top of a recipe.
    if node.vocabulary and (known := node.vocabulary.stages.tags):
        key = (*node.key, "decoding", "tag")
        yield from unknown_names(key, [section.decoding.tag], known, "tag in text.tags called")
    if section.train:
        yield from setting_problems(node, node.key)
        yield from _training_text_problems(node, recipe)
    if section.ensemble:
        yield from _ensemble_problems(node)
    if section.combine:
        yield from _combination_problems(node)
    if section.outputs:
        yield from _output_problems(node, recipe)


def engine_problems(node: SystemNode, recipe: Recipe, key: Key) -> Iterator[Problem]:
    """Finds what the system's engine or decoder cannot do. `key` is where the recipe makes the system."""
    section = node.section
    if node.pretrained and not section.folder:
        if node.decoding.backend == "sockeye":
            yield Problem(
                (*node.key, "decoding", "backend"),
                "Sockeye cannot run a pretrained model. To avoid CTranslate2, set `decoder: transformers`.",
            )
        if node.decoding.int8 and node.pretrained.decoder == "transformers":
            message = "needs CTranslate2, but the model's decoder is transformers."
            yield Problem((*node.key, "decoding", "int8"), message)
        return
    if node.vocabulary:
        engine = get_engine(node.engine)
        needed: dict[Ability, object] = {"ensemble": len(node.models) > 1}
        if section.train:
            needed |= {
                "train": True,
                "muon": section.training.optimizer == "muon",
                "average": section.average > 1,
                "transparent attention": section.model.transparent_attention,
                "several devices": recipe.resources.devices > 1,
                "continue": section.continue_from,
                "interpolate": section.interpolate,
            }
        for ability in (each for each in needed if needed[each] and each not in engine.abilities):
            place = ("resources", "devices") if ability == "several devices" else key
            yield Problem(place, f"the {engine.name} engine does not offer '{ability}'.")
    if node.vocabulary or section.combine or section.based_on:
        yield from _ctranslate2_problems(node, key)


def setting_problems(node: SystemNode, key: Key) -> Iterator[Problem]:
    """Finds the settings of a training that do not fit each other, or the kind of model."""
    yield from clashes(key, node.section)
    training = node.section.training
    if node.pretrained and training.optimizer == "muon":
        yield Problem(
            (*key, "training", "optimizer"), "`muon` is for Sockeye. A pretrained model needs `adam`."
        )
    if node.pretrained and training.sampling:
        yield Problem(
            (*key, "training", "sampling"), "is for Sockeye. A pretrained model keeps its tokenizer."
        )
    if training.lora_rank and not node.pretrained:
        yield Problem(
            (*key, "training", "lora_rank"), "is for pretrained models. A Sockeye model trains in full."
        )
    elif training.lora_rank and not find_spec("peft"):
        yield Problem(
            (*key, "training", "lora_rank"), "needs peft. Install it with: pip install '.[pretrained]'"
        )
    if node.section.text.tokenizer == "kytea" and not any(map(is_japanese, node.pair)):
        yield Problem(
            (*key, "text", "tokenizer"),
            f"`kytea` is for Japanese, but neither language of {node.pair} is Japanese.",
        )


def _ctranslate2_problems(node: SystemNode, key: Key) -> Iterator[Problem]:
    decoding = node.section.decoding
    if decoding.backend != "ctranslate2" and not decoding.int8:
        return
    place = (*key, "decoding", "int8" if decoding.int8 else "backend")
    engines = (each.engine for each in (node, *node.parents) if each.models)
    note = INT8_OF_STUDENTS if decoding.int8 and node.rests_on_a_student else ""
    if any(each.vocabulary and len(each.models) > 1 for each in node.lineage):
        yield Problem(place, f"needs CTranslate2, which cannot run the ensemble '{key[-1]}'.")
    elif unable := [name for name in engines if "export" not in get_engine(name).abilities]:
        yield Problem(place, f"needs CTranslate2, but the {unable[0]} engine exports no model for it.{note}")
    elif samplers := list(_sampling_sockeye_models(node)):
        yield Problem(place, f"needs CTranslate2, which cannot draw the samples of '{samplers[0]}'.{note}")
    elif decoding.backend == "sockeye":
        yield Problem(place, f"needs CTranslate2, but the backend is sockeye.{note}")


def _sampling_sockeye_models(node: SystemNode) -> Iterator[str]:
    for each in node.lineage:
        if each.combination and each.combination.sample:
            yield from (member.name for member in each.parents if member.models)


def _training_text_problems(node: SystemNode, recipe: Recipe) -> Iterator[Problem]:
    section, key = node.section, node.key
    given = {corpus.tag for corpus in recipe.corpora.values() if corpus.tag}
    yield from unknown_names((*key, "text", "tags"), section.text.tags, given, "corpus with the tag")
    for tag in (each for each in section.text.tags if not _TAG.fullmatch(each)):
        yield Problem((*key, "text", "tags"), f"'{tag}' may hold only letters, digits, '-', '+' and '_'.")
    yield from unknown_names(
        (*key, "weights"), section.weights, section.train, "corpus in its `train` called"
    )
    if section.mix and not node.mixed_in:
        yield Problem(
            (*key, "mix"),
            "there is no general text to mix in: the recipe names no training corpus of "
            f"'{section.continue_from}' that this stage does not use already. Name a corpus in `mix_from`.",
        )
    if section.interpolate and not recipe.validation.general:
        yield Problem(
            (*key, "interpolate"), "needs a general validation set, to measure how much general BLEU is lost."
        )
    if node.teacher and node.teacher.only_sets is not None:
        yield Problem(
            (*key, "distil_from"),
            f"'{node.teacher.name}' depends on ready-made translations (`outputs`), so it cannot "
            "translate a student's training text.",
        )


def _ensemble_problems(node: SystemNode) -> Iterator[Problem]:
    key, (first, *others) = (*node.key, "ensemble"), node.parents
    if not others:
        yield Problem(key, "an ensemble needs two systems or more.")
    if any(member.engine != first.engine for member in others):
        listing = ", ".join(dict.fromkeys(f"'{each.name}' is on {each.engine}" for each in node.parents))
        yield Problem(
            key,
            f"the members of an ensemble need one engine, but {listing}. "
            "Use `combine` for systems on different engines.",
        )
    advice = "Give them the same `text` section, with the same `learn_from`."
    if node.rests_on_a_student:
        advice += " A student learns subwords from its teacher's translations, so you may need `combine`."
    for member in others:
        assert member.vocabulary and first.vocabulary
        if member.vocabulary.identity != first.vocabulary.identity:
            yield Problem(key, f"'{first.name}' and '{member.name}' have different vocabularies. {advice}")


def _combination_problems(node: SystemNode) -> Iterator[Problem]:
    rescores = node.combination and node.combination.method == "rescore"
    if rescores and "metric" in node.section.model_fields_set:
        yield Problem(
            (*node.key, "metric"),
            "this key is only for `method: mbr`. Rescoring uses probabilities, not a metric.",
        )
    if node.section.sample and not any("sample" in member.abilities for member in node.parents):
        yield Problem(
            (*node.key, "sample"),
            "none of its members can draw samples. Sockeye 3 models, pretrained models and servers can.",
        )
    if node.section.sample and node.section.candidates == 1:
        yield Problem(
            (*node.key, "candidates"), "must be 2 or more, or there are no samples to choose among."
        )
    for member in node.parents:
        if member.combination:
            yield Problem(
                node.key,
                f"cannot be built on '{member.name}', which is a combination too. Name its members instead.",
            )
        elif rescores and not gives_probabilities(member):
            yield Problem(
                (*node.key, "method"), f"needs probabilities, which '{member.name}' does not give. Use `mbr`."
            )


def _output_problems(node: SystemNode, recipe: Recipe) -> Iterator[Problem]:
    key, given = (*node.key, "outputs"), node.section.outputs
    sets = [name for name, use in recipe.uses.items() if use in ("validation", "test", "submission")]
    known = list(dict.fromkeys([*sets, *recipe.submissions]))
    yield from unknown_names(key, given, known, "test set, validation set or submission called")
    for test in (name for name in recipe.tests.roles if name not in given):
        yield Problem(
            key,
            f"has no file for the test set '{test}'. The table of scores needs a file for every test set.",
        )
