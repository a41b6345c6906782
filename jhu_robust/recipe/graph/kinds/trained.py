"""`train`: a model that is trained from the start."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from jhu_robust.engines import Ability, ModelSettings, StoppingSettings, TrainingSettings, history
from jhu_robust.languages import is_japanese
from jhu_robust.recipe.graph.models import INT8_OF_STUDENTS, ModelsNode, PlannedModels
from jhu_robust.recipe.graph.node import Reference
from jhu_robust.recipe.problems import Key, Problem, unknown_names
from jhu_robust.recipe.system_section import SystemSection
from jhu_robust.settings import part
from jhu_robust.system.probe import Shape
from jhu_robust.text.noise import NoiseSettings
from jhu_robust.text.settings import TextStages
from jhu_robust.training.train import Train
from jhu_robust.training.weights import Average
from jhu_robust.workflow import Input, Role

if TYPE_CHECKING:
    from jhu_robust.recipe.plan.systems import SystemPlans
    from jhu_robust.recipe.plan.text import PlannedText

_TAG = re.compile(r"[\w+-]+")
_CHARACTERS_AND_BYTES = 400


class TrainingNode(ModelsNode):
    """What every system that has a training of its own shares, from the start or continued."""

    is_trial = False
    """A trial that diverges has that as its result, and does not stop the run."""
    is_paused = False
    """A paused trial stops at a rung of the search."""

    def references(self) -> Iterator[Reference]:
        yield from super().references()
        yield from (Reference((*self.key, "train"), "corpus", name) for name in self.section.train)
        yield from (Reference((*self.key, "mix_from"), "corpus", name) for name in self.section.mix_from)
        for name in self.section.text.learn_from:
            yield Reference((*self.key, "text", "learn_from"), "corpus", name)

    @property
    def mixed_in(self) -> dict[str, float]:
        """The corpora from which `mix` draws, with their weights."""
        section, earlier = self.section, [each.section for each in self.lineage[1:]]
        general = dict.fromkeys(section.mix_from, 1.0) or {
            name: stage.weight(name)
            for stage in reversed(earlier)
            for name in (*stage.train, *stage.mix_from)
        }
        return {name: weight for name, weight in general.items() if section.mix and name not in section.train}

    @property
    def shape(self) -> Shape:
        return Shape(self.models[0], self.section.training, *self.vocabulary_sizes)

    def problems(self) -> Iterator[Problem]:
        yield from super().problems()
        yield from self.setting_problems(self.key)
        section, key = self.section, (*self.key, "text", "tags")
        given = {corpus.tag for corpus in self.recipe.corpora.values() if corpus.tag}
        yield from unknown_names(key, section.text.tags, given, "corpus with the tag")
        for tag in section.text.tags:
            if not _TAG.fullmatch(tag):
                yield Problem(key, f"'{tag}' may hold only letters, digits, '-', '+' and '_'.")
        yield from unknown_names(
            (*self.key, "weights"), section.weights, section.train, "corpus in its `train` called"
        )

    def setting_problems(self, key: Key) -> Iterator[Problem]:
        """Settings that are each possible, but not together. `key` is where the recipe makes this system."""
        yield from clashes(key, self.section)
        if self.section.training.lora_rank:
            yield Problem(
                (*key, "training", "lora_rank"), "is for pretrained models. A Sockeye model trains in full."
            )
        if self.section.text.tokenizer == "kytea" and not any(map(is_japanese, self.pair)):
            yield Problem(
                (*key, "text", "tokenizer"),
                f"`kytea` is for Japanese, but neither language of {self.pair} is Japanese.",
            )

    def _needed_abilities(self) -> Mapping[Ability, object]:
        return {
            "train": True,
            "muon": self.section.training.optimizer == "muon",
            "average": self.section.average > 1,
            "transparent attention": self.section.model.transparent_attention,
            "several devices": self.recipe.resources.devices > 1,
        }

    def _training_in_words(self, origin: str) -> str:
        section = self.section
        words = f"{origin} on {', '.join(dict.fromkeys(section.train))}"
        if section.mix:
            words += " and general text"
        words += with_noise(section.training.noise)
        if section.training.fresh_noise:
            words += " with fresh noise"
        if section.average > 1:
            words += f"; mean of {section.average} checkpoints"
        return words

    def _training_fields(self, plans: "SystemPlans", text: "PlannedText") -> dict[str, Any]:
        return {
            "name": f"train {self.step_name}",
            "role": Role("train", self.step_name.partition(" to checkpoint")[0]),
            "engine": self.engine,
            "text": text.folder,
            "model": self.models[0],
            "training": part(self.section.training, TrainingSettings),
            "stopping": part(self.section.training, StoppingSettings),
            **plans.texts_of(self).training_data(self.section, text, self.decoding.tag, self.mixed_in),
        }

    def _outcome(self, training: Train, text: "PlannedText") -> PlannedModels:
        if self.is_trial:
            training = training.as_trial(self.is_paused)
        folder: Input = training / "model"
        if self.section.average > 1:
            folder = Average(f"average {self.step_name}", self.engine, training, self.section.average)
        return PlannedModels(text, (folder,), training)


class TrainedNode(TrainingNode):
    @property
    def in_words(self) -> str:
        return self._training_in_words("trained")

    @cached_property
    def models(self) -> tuple[ModelSettings, ...]:
        return (self.section.model,)

    @property
    def text_stages(self) -> TextStages:
        return self.section.text

    @property
    def vocabulary(self) -> object:
        text = self.section.text
        return text.model_dump(exclude={"learn_from"}), sorted(set(text.learn_from or self.section.train))

    @property
    def vocabulary_sizes(self) -> tuple[int, int]:
        text = self.section.text
        if text.subwords == "characters":
            return _CHARACTERS_AND_BYTES, _CHARACTERS_AND_BYTES
        return text.size, text.of_target.size

    def plan_models(self, plans: "SystemPlans") -> PlannedModels:
        text = plans.texts_of(self).learned(self.name, self.section)
        return self._outcome(Train(**self._training_fields(plans, text)), text)


def clashes(key: Key, system: SystemSection) -> Iterator[Problem]:
    """The settings of a training that contradict each other."""
    yield from _length_problems(key, system)
    yield from _text_problems(key, system)


def with_noise(noise: NoiseSettings | None) -> str:
    return f" with {100 * noise.prob:g}% {noise.kind} noise" if noise else ""


def _length_problems(key: Key, system: SystemSection) -> Iterator[Problem]:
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
            cost = " Raising that limit trains the system again." if "keep_best" in cause else ""
            yield Problem(
                (*key, "average"),
                f"the system averages {system.average} checkpoints, but {cause} only {most}.{cost}",
            )


def _text_problems(key: Key, system: SystemSection) -> Iterator[Problem]:
    if system.model.tying == "all" and not system.text.shared:
        yield Problem(
            (*key, "model", "tying"), "`all` needs one vocabulary: use `target`, or text.shared: true."
        )
    if system.text.target_size and system.text.shared:
        yield Problem(
            (*key, "text", "target_size"), "needs `shared: false`, because a shared vocabulary has one size."
        )
    if system.text.rare_below and not system.text.protect:
        yield Problem(
            (*key, "text", "rare_below"),
            "needs `protect: true`, because rare words are copied by means of placeholders.",
        )
    if system.text.subwords == "characters" and system.training.sampling:
        yield Problem(
            (*key, "training", "sampling"),
            "a character model has only one segmentation, so there is nothing to sample.",
        )
    if system.model.transparent_attention and (
        system.decoding.backend == "ctranslate2" or system.decoding.int8
    ):
        note = INT8_OF_STUDENTS if system.distil_from and system.decoding.int8 else ""
        yield Problem((*key, "decoding"), f"needs CTranslate2, which has no transparent attention.{note}")
