"""The steps that make a system, with one function for each kind of system.

A function gets the system's node, whose facts graph/kinds.py has worked out, and returns a `PlannedSystem`.
It asks `plans` for the steps of the corpora and of the other systems that it needs.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from jhu_robust.engines import get_engine
from jhu_robust.engines.pretrained.hub import is_a_chat_model
from jhu_robust.engines.pretrained.jobs import MOST_TOKENS
from jhu_robust.engines.settings import ModelSettings, StoppingSettings, TrainingSettings
from jhu_robust.evaluation.selection import ChooseLengthPenalty
from jhu_robust.languages import is_japanese
from jhu_robust.limits import LONGEST_SENTENCE
from jhu_robust.metrics.registry import metric_versions
from jhu_robust.metrics.settings import ScoringSettings, usual_tokenizer
from jhu_robust.recipe.graph.graph import Graph
from jhu_robust.recipe.graph.kinds import model_config
from jhu_robust.recipe.graph.node import SystemNode
from jhu_robust.recipe.plan.corpora import CorpusPlans
from jhu_robust.recipe.plan.held_out import HeldOutPlans
from jhu_robust.recipe.plan.planned import PlannedSystem, PlannedText
from jhu_robust.recipe.plan.pretrained import model_files
from jhu_robust.recipe.plan.text import Teaching, TextPlans
from jhu_robust.recipe.plan.words import WordPlans
from jhu_robust.settings import Settings, part
from jhu_robust.system import System, minimum_risk
from jhu_robust.system.description import (
    DESCRIPTION_FILE,
    EXAMPLES,
    EXPORTED,
    TEXT,
    Description,
    member_folder,
    model_folder,
    option_file,
)
from jhu_robust.system.kinds import TRANSLATORS, file_options
from jhu_robust.system.outputs import SETS, ReadOutputs
from jhu_robust.system.pretrained import Pretrained
from jhu_robust.text.prompts.settings import ChatSettings
from jhu_robust.text.subwords import subword_packages
from jhu_robust.text.tokenizers import tokenizer_packages
from jhu_robust.training.examples import StoreExamples
from jhu_robust.training.storing import StoreSystem
from jhu_robust.training.train import ContinuedTraining, Train
from jhu_robust.training.tuning import Tune
from jhu_robust.training.weights import Average, ChooseShare, Export, Interpolate
from jhu_robust.workflow import Decision, File, Input, Role, Step, package_versions


class SystemPlans:
    """Plans each system once, however many others need it."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.recipe = graph, graph.recipe
        self.corpora = CorpusPlans(graph, self.of)
        self.held_out = HeldOutPlans(self.corpora)
        self.texts = cache(partial(TextPlans, self.corpora))
        self.words = WordPlans(self.recipe, self.texts_of)
        self.pretrained_files = cache(model_files)
        # By name, because each round of a search builds the nodes of its trials anew.
        self._planned: dict[tuple[str, bool], PlannedSystem] = {}
        self._length_penalties: dict[str, Step] = {}

    def of(self, node: SystemNode) -> PlannedSystem:
        if (slot := (node.name, node.is_reverse)) not in self._planned:
            self._planned[slot] = self.completed(_KINDS.get(node.section.kind, _registered)(self, node))
        return self._planned[slot]

    def named(self, name: str) -> PlannedSystem:
        return self.of(self.graph.systems[name])

    def texts_of(self, node: SystemNode) -> TextPlans:
        section, teacher = node.section, node.teacher
        teaching = teacher and Teaching(self.of(teacher), frozenset(section.train), section.shard_lines)
        return self.texts(node.is_reverse, teaching, node.stages)

    def completed(self, system: PlannedSystem) -> PlannedSystem:
        """Adds what a system of any kind has: terms, a dictionary, a first stage and a length penalty."""
        node = system.node
        parent = self.of(node.parents[0]) if node.parents else None
        system = self.words.added_to(system, parent)
        if parent:
            system = replace(system, first_stage=parent.first_stage or parent)
        # A reverse system has no validation sets, and keeps the first penalty of its list.
        if node.is_reverse or node.section.reversed or not (chooser := _length_penalty_chooser(node)):
            return system
        if chooser is node:
            self._length_penalties[node.name] = self._choose_a_length_penalty(system)
        chosen = self._length_penalties[chooser.name].summary_only()
        return replace(system, folder=replace(system.folder, chosen=chosen))

    def training_data(self, node: SystemNode, text: PlannedText) -> dict[str, Any]:
        learns_terms = text.stages.inline_terms and node.section.training.terms
        parent = self.of(node.parents[0]) if node.parents else None
        dictionary = (
            (self.words.dictionary(node, parent) or self.words.learned(node)) if learns_terms else None
        )
        return {
            **self.texts_of(node).training_data(node, text),
            "text": text.folder,
            "dictionary": dictionary,
        }

    def _choose_a_length_penalty(self, system: PlannedSystem) -> Step:
        """Each penalty is validated as a system of its own."""
        decoding, validations = system.node.decoding, []
        for penalty in decoding.length_penalty:
            node = replace(system.node, name=f"{system.name} with length penalty {penalty:g}")
            changes = {"decoding": decoding.search(penalty)}
            tried = replace(
                system, node=node, folder=system.folder.with_changes(f"assemble {node.name}", changes)
            )
            validations.append(self.held_out.validation(tried).summary_only())
        return ChooseLengthPenalty(
            f"choose a length penalty for {system.name}", decoding.length_penalty, tuple(validations)
        )


def _trained(plans: SystemPlans, node: SystemNode) -> PlannedSystem:
    text = plans.texts_of(node).learned(node)
    training = Train(**_training_fields(node), model=node.models[0], **plans.training_data(node, text))
    return _after_training(plans, node, training, text)


def _continued(plans: SystemPlans, node: SystemNode) -> PlannedSystem:
    parent, texts = plans.of(node.parents[0]), plans.texts_of(node)
    if node.pretrained:
        is_chat = is_a_chat_model(model_config(node.pretrained))
        tuning = Tune(
            **_training_fields(node),
            text=parent.weights[0],
            # A chat model's prompt counts as a part of its source, so the engine sees to its limit.
            model=ModelSettings(max_length=LONGEST_SENTENCE if is_chat else MOST_TOKENS),
            examples=parent.folder.parts.get(EXAMPLES),
            pair=str(node.pair),
            prompting=node.pretrained.prompting,
            lora_rank=node.section.training.lora_rank,
            harden=node.harden and node.harden.for_training(),
            **texts.raw_training_data(
                node, protects=node.harden.spans if node.harden else node.harden is None
            ),
        )
        return _after_training(plans, node, tuning, None)
    assert parent.text
    text = texts.knowing(node.step_name, parent.text, node.section.train)
    training = ContinuedTraining(
        **_training_fields(node),
        model=node.models[0],
        parent=parent.weights[0],
        **plans.training_data(node, text),
    )
    return _after_training(plans, node, training, text)


def _ensemble(plans: SystemPlans, node: SystemNode) -> PlannedSystem:
    members = list(map(plans.of, node.parents))
    text = members[0].text
    assert text
    if any(member.text is not text for member in members):
        taught = (name for each in node.lineage if each.section.continue_from for name in each.section.train)
        text = plans.texts_of(node).knowing(node.step_name, text, taught)
    return _of_sockeye_models(node, text, *(folder for member in members for folder in member.weights))


def _combined(plans: SystemPlans, node: SystemNode) -> PlannedSystem:
    assert node.combination
    members, scoring = list(map(plans.of, node.parents)), None
    by_risk = package_versions("fastchrf") | {"minimum-risk": minimum_risk.VERSION}
    tools = by_risk if node.combination.method == "mbr" else {}
    if node.combination.metric != "chrf":
        scoring = part(plans.recipe.scoring, ScoringSettings)
        # A combination has no KyTea model, so its metric sees Japanese as characters.
        if node.is_reverse or scoring.needs_kytea(node.pair.target):
            tokenize = "char" if is_japanese(node.pair.target) else usual_tokenizer(node.pair.target)
            scoring = scoring.model_copy(update={"tokenize": tokenize})
        tools = metric_versions([node.combination.metric], scoring)
    for member in members:
        tools |= member.versions
        if member.node.models and (node.decoding.backend == "sockeye" or node.combination.sample):
            tools |= get_engine(member.node.engine).tools()
    folder = _store(
        node,
        {member_folder(index): member.folder for index, member in enumerate(members)},
        engine=node.engine,
        models=node.models,
        backend=node.decoding.backend,
        int8=node.decoding.int8,
        combination=node.combination,
        scoring=scoring,
        members=len(members),
    )
    return PlannedSystem(node, folder, tools)


def _based(plans: SystemPlans, node: SystemNode) -> PlannedSystem:
    parent, changes = plans.of(node.parents[0]), _shared_description(node)
    if "backends" in node.abilities:
        changes |= {"backend": node.decoding.backend, "int8": node.decoding.int8}
    folder = parent.folder.with_changes(f"assemble {node.step_name}", changes)
    return PlannedSystem(node, folder, parent.tools, parent.weights)


def _stored(plans: SystemPlans, node: SystemNode) -> PlannedSystem:
    """Sockeye models are taken apart, so that others can be built on them. Any other kind is taken whole."""
    folder = node.section.folder
    assert folder
    if node.vocabulary:
        stages, files = node.vocabulary.stages, File(folder / TEXT)
        # The folder of a stored system's text processing holds its KyTea model too.
        text = PlannedText(node.name, stages, files, files if stages.tokenizer == "kytea" else None)
        models = (File(folder / model_folder(index)) for index in range(len(node.models)))
        return _of_sockeye_models(node, text, *models)
    system = System(folder)
    kept = {key: getattr(system.description, key) for key in ("kind", "pair", "options", "members", "int8")}
    parts: dict[str, Input] = {path.name: File(path) for path in sorted(folder.glob("[!.]*"))}
    del parts[DESCRIPTION_FILE]
    weights = (plans.pretrained_files(node.pretrained, node.pair),) if node.pretrained else ()
    return PlannedSystem(node, _store(node, parts, **kept), system.versions(), weights)


def _outputs(plans: SystemPlans, node: SystemNode) -> PlannedSystem:
    of_some_domains = {name for name, corpus in plans.recipe.corpora.items() if corpus.domain}
    parts: dict[str, Input] = {
        f"{SETS}/{name}": ReadOutputs(
            f"read the outputs of {node.name} for {name}",
            node.pair,
            node.name,
            name,
            plans.corpora.sources(name),
            File(file),
            file.name,
            plans.corpora.labels(name) if name in of_some_domains else None,
            node.section.candidates,
        )
        for name, file in node.section.outputs.items()
    }
    return PlannedSystem(node, _store(node, parts, kind="outputs", pair=str(node.pair)), {})


def _pretrained(plans: SystemPlans, node: SystemNode) -> PlannedSystem:
    assert node.pretrained
    return _of_a_pretrained_model(plans, node, plans.pretrained_files(node.pretrained, node.pair))


def _registered(plans: SystemPlans, node: SystemNode) -> PlannedSystem:
    """Its options and its members describe it fully."""
    kind, members = node.section.kind, list(map(plans.of, node.parents))
    options = TRANSLATORS[kind].pinned(node.section.options())
    files = file_options(options)
    places = {name: option_file(name, file) for name, file in files.items()}
    parts: dict[str, Input] = {places[name]: File(file) for name, file in files.items()}
    folder = _store(
        node,
        parts
        | _examples(plans, node, options)
        | {member_folder(index): member.folder for index, member in enumerate(members)},
        kind=kind,
        pair=str(node.pair),
        options=options.model_dump(mode="json", by_alias=True) | places,
        members=len(members),
        int8=node.decoding.int8 and "backends" in node.abilities,
    )
    tools = {name: version for member in members for name, version in member.versions.items()}
    tools |= TRANSLATORS.package_version(kind) | TRANSLATORS[kind].tools(options)
    return PlannedSystem(node, replace(folder, copied=tuple(parts)), tools)


_KINDS: dict[str, Callable[[SystemPlans, SystemNode], PlannedSystem]] = {
    "train": _trained,
    "distil_from": _trained,
    "continue_from": _continued,
    "ensemble": _ensemble,
    "combine": _combined,
    "based_on": _based,
    "folder": _stored,
    "outputs": _outputs,
    "pretrained": _pretrained,
}


def _training_fields(node: SystemNode) -> dict[str, Any]:
    # A paused trial and the finished one are parts of one training.
    system = (node.is_paused and node.variant_of) or node.step_name
    return {
        "name": f"train {node.step_name}",
        "role": Role("train", system),
        "engine": node.engine,
        "training": part(node.section.training, TrainingSettings),
        "stopping": part(node.section.training, StoppingSettings),
    }


def _after_training(
    plans: SystemPlans, node: SystemNode, training: Train, text: PlannedText | None
) -> PlannedSystem:
    """Averages and interpolates the trained weights, where the recipe says so, and makes a system of them."""

    def system_of(node: SystemNode, weights: Input) -> PlannedSystem:
        return (
            _of_sockeye_models(node, text, weights) if text else _of_a_pretrained_model(plans, node, weights)
        )

    section = node.section
    if node.is_trial:
        training = training.as_trial(node.is_paused)
    trained = training / "model"
    if section.average > 1:
        trained = Average(f"average {node.step_name}", node.engine, training, section.average)
    if not section.interpolate:
        return replace(system_of(node, trained), training=training)
    # Each share of the new weights is validated as a system of its own, and the best is chosen.
    start, shares = plans.of(node.parents[0]).weights[0], tuple(sorted({0.0, *section.interpolate}))
    mixtures, validations = {0.0: start, 1.0: trained}, []
    for share in shares:
        point = replace(node, name=f"{node.name} at {100 * share:g}%")
        if share not in mixtures:
            mixtures[share] = Interpolate(f"interpolate {point.name}", node.engine, start, trained, share)
        tried = plans.completed(system_of(point, mixtures[share]))
        validations.append(plans.held_out.validation(tried).summary_only())
    limit = plans.recipe.scoring.max_general_loss
    choice = ChooseShare(f"choose a share for {node.name}", shares, tuple(validations), limit)
    chosen = Decision(choice, lambda found: mixtures[found["share"]], f"assemble and score {node.name}")
    return replace(system_of(node, chosen), training=training, interpolation=choice)


def _of_sockeye_models(node: SystemNode, text: PlannedText, *weights: Input) -> PlannedSystem:
    decoding, engine = node.decoding, get_engine(node.engine)
    parts = {model_folder(index): model for index, model in enumerate(weights)} | {TEXT: text.folder}
    if "export" in engine.abilities and len(weights) == 1 and not node.models[0].transparent_attention:
        parts[EXPORTED] = Export(f"export {node.step_name}", node.engine, weights[0])
    folder = _store(
        node,
        parts,
        engine=node.engine,
        models=node.models,
        exported=EXPORTED in parts,
        backend=decoding.backend,
        int8=decoding.int8,
        tag=text.known(decoding.tag),
    )
    decoder = get_engine("ctranslate2") if EXPORTED in parts and decoding.backend != "sockeye" else engine
    packages = *tokenizer_packages(text.stages.tokenizer), *subword_packages(text.stages.subwords)
    return PlannedSystem(node, folder, decoder.tools() | package_versions(*packages), weights, text)


def _of_a_pretrained_model(plans: SystemPlans, node: SystemNode, weights: Input) -> PlannedSystem:
    """The system's folder holds the model, so it translates where there is no network."""
    model, place = node.pretrained, option_file("folder", Path("model"))
    assert model
    options = model.model_dump(mode="json", exclude={"name", "revision", "allow_pickle"}) | {"folder": place}
    if node.section.train:
        options["is_tuned"] = True
    if model.name and model.revision:
        options["origin"] = f"{model.name}@{model.revision}"
    own = {"kind": "pretrained", "pair": str(node.pair), "options": options, "int8": node.decoding.int8}
    parts = {place: weights} | _examples(plans, node, model)
    return PlannedSystem(node, _store(node, parts, **own), Pretrained.library_versions(), (weights,))


def _examples(plans: SystemPlans, node: SystemNode, options: Settings) -> dict[str, Input]:
    """Gives the part of a chat model's folder that has its examples. A further training keeps them."""
    if not (isinstance(options, ChatSettings) and options.examples):
        return {}
    if node.parents:
        inherited = plans.of(node.parents[0]).folder.parts.get(EXAMPLES)
        return {EXAMPLES: inherited} if inherited else {}
    is_reverse, name = node.pair != plans.recipe.languages, options.examples.corpus
    corpus = plans.corpora.ready(name, is_reverse) if name else None
    held_out = plans.corpora.held_out
    step = StoreExamples(
        f"store the examples of {node.step_name}", corpus, options.examples.pairs, held_out, is_reverse
    )
    return {EXAMPLES: step}


def _store(node: SystemNode, parts: dict[str, Input], **own_fields: object) -> StoreSystem:
    """`own_fields` are those fields of the `Description` that depend on the kind of system."""
    description = Description.model_validate(_shared_description(node) | own_fields)
    return StoreSystem(f"assemble {node.step_name}", description, parts)


def _shared_description(node: SystemNode) -> dict[str, Any]:
    return {
        "name": node.name,
        "decoding": node.decoding.search(),
        "keep_case": node.decoding.keep_case,
        "rare_words": node.decoding.rare_words,
        "harden": node.harden,
        "stages": node.stages,
    }


def _length_penalty_chooser(node: SystemNode) -> SystemNode | None:
    """Gives the system whose validation chooses this one's length penalty, if there is a choice."""
    penalties = node.decoding.length_penalty
    made = next(each for each in node.lineage if not each.section.based_on)
    has_a_penalty = (
        made.combination.method == "rescore" if made.combination else made.models or made.pretrained
    )
    if len(penalties) == 1 or node.decoding.beam == 1 or not has_a_penalty:
        return None
    # A combination's penalty is an exponent of characters, not of its members' tokens.
    if node.parents and not node.combination and node.parents[0].decoding.length_penalty == penalties:
        return _length_penalty_chooser(node.parents[0]) or node
    return node
