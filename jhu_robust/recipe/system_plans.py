"""The steps from a recipe's corpora to its systems."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from jhu_robust.adaptation.continued_training import ContinuedTraining
from jhu_robust.corpus.steps import ReverseCorpus
from jhu_robust.engines import DecodingSettings, ModelSettings, StoppingSettings, TrainingSettings, get_engine
from jhu_robust.recipe.corpus_plans import CorpusPlans
from jhu_robust.recipe.schema import Recipe, SystemSection, part
from jhu_robust.search.steps import ContinueTrial, TrainTrial
from jhu_robust.system import System
from jhu_robust.system.assembly import Assemble, Average, Export
from jhu_robust.system.description import TEXT, Description, model_folder
from jhu_robust.system.training import Train
from jhu_robust.text import TextSettings
from jhu_robust.text.kytea.steps import kytea_step
from jhu_robust.text.noise import NoiseSettings
from jhu_robust.text.settings import TextStages, TokenizerName
from jhu_robust.text.steps import LearnSubwords, NoiseSource, Segment, Tokenize
from jhu_robust.workflow import File, Input, Step


@dataclass(frozen=True, eq=False)
class PlannedText:
    owner: str
    """The first system to use it, after which its steps are named."""
    stages: TextStages
    folder: Input
    kytea: Input | None


@dataclass(frozen=True)
class PlannedModels:
    text: PlannedText
    folders: tuple[Input, ...]
    settings: tuple[ModelSettings, ...]
    in_words: str
    training: Step | None = None


class SystemPlans:
    """Each step is made once, however many systems need it."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe, self._pair = recipe, recipe.languages
        self.corpora = CorpusPlans(recipe, lambda: self.scorers)
        self.sections = dict(recipe.systems)
        self._trials: dict[str, bool] = {}
        self._texts: dict[object, PlannedText] = {}
        self.models = cache(self._models)
        self.system = cache(self._system)
        self.tokenized = cache(self._tokenize)
        self._segmented = cache(self._segment)
        self._noised = cache(self._noise)

    @cached_property
    def kytea(self) -> Input:
        return kytea_step(self._recipe.kytea, self._recipe.data)

    @cached_property
    def scorers(self) -> tuple[Input, Input]:
        """The forward and the reverse system of the filter."""
        name, stored = self._recipe.filtering.scorer or "", self._recipe.filtering.reverse_scorer
        return self.system(name), File(stored) if stored else _ReversePlans(self._recipe, self).system(name)

    def add(self, name: str, system: SystemSection) -> None:
        """A system that a decision has made."""
        self.sections[name] = system

    def add_trial(self, name: str, system: SystemSection, is_paused: bool) -> Step:
        """Returns its training, which reports divergence as its result."""
        self.sections[name], self._trials[name] = system, is_paused
        training = self.models(name).training
        assert training
        return training

    def is_exported(self, name: str) -> bool:
        first, *others = self.models(name).settings
        can_export = "export" in get_engine(self._recipe.engine).abilities
        return can_export and not others and not first.transparent_attention

    def _corpus(self, name: str) -> Step:
        return self.corpora.ready(name)

    def _called(self, name: str) -> str:
        """In the names of steps."""
        return name

    def _system(self, name: str) -> Step:
        models, engine = self.models(name), self._recipe.engine
        decoding = self.sections[name].decoding
        description = Description(
            name=name,
            engine=engine,
            models=models.settings,
            decoding=part(decoding, DecodingSettings),
            exported=self.is_exported(name),
            backend=decoding.backend,
            int8=decoding.int8,
        )
        exported = (
            Export(f"export {self._called(name)}", engine, models.folders[0])
            if self.is_exported(name)
            else None
        )
        return Assemble(
            f"assemble {self._called(name)}", description, models.text.folder, models.folders, exported
        )

    def _models(self, name: str) -> PlannedModels:
        system = self.sections[name]
        if system.ensemble:
            members = [self.models(member) for member in system.ensemble]
            folders = tuple(folder for member in members for folder in member.folders)
            settings = tuple(settings for member in members for settings in member.settings)
            return PlannedModels(
                members[0].text, folders, settings, f"ensemble of {', '.join(system.ensemble)}"
            )
        if system.folder:
            stored = System(system.folder)
            stages, folder = stored.text.stages, File(system.folder / TEXT)
            text = PlannedText(name, stages, folder, folder if stages.tokenizer == "kytea" else None)
            settings = stored.description.models
            files = tuple(File(system.folder / model_folder(index)) for index in range(len(settings)))
            return PlannedModels(text, files, settings, f"the stored system {stored.name}")
        return self._trained(name, system)

    def _trained(self, name: str, system: SystemSection) -> PlannedModels:
        parent = self.models(system.continue_from) if system.continue_from else None
        text, model = (
            (parent.text, parent.settings[0]) if parent else (self._text(name, system), system.model)
        )
        sampling, noise = system.training.sampling, system.training.noise
        arguments: dict[str, Any] = {
            "name": f"train {self._called(name)}",
            "engine": self._recipe.engine,
            "text": text.folder,
            "corpora": tuple(
                self.tokenized(corpus, text.stages.tokenizer, text.kytea, noise)
                if sampling
                else self._segmented(corpus, text, noise)
                for corpus in system.train
            ),
            "validation": tuple(
                self._segmented(corpus, text, None)
                for corpus in system.validate_on or self._recipe.validation.roles
            ),
            "model": model,
            "training": part(system.training, TrainingSettings),
            "stopping": part(system.training, StoppingSettings),
            "sampling": sampling,
        }
        if name in self._trials:
            arguments["is_paused"] = self._trials[name]
        fresh, continued = (TrainTrial, ContinueTrial) if name in self._trials else (Train, ContinuedTraining)
        training = continued(**arguments, parent=parent.folders[0]) if parent else fresh(**arguments)
        origin = f"{system.continue_from}, continued" if parent else "trained"
        folder, in_words = training / "model", f"{origin} on {', '.join(dict.fromkeys(system.train))}"
        in_words += _with(noise)
        if system.average > 1:
            folder = Average(f"average {self._called(name)}", self._recipe.engine, training, system.average)
            in_words += f"; mean of {system.average} checkpoints"
        return PlannedModels(text, (folder,), (model,), in_words, training)

    def _text(self, name: str, system: SystemSection) -> PlannedText:
        settings = part(system.text, TextSettings)
        names = tuple(sorted(set(system.text.learn_from or system.train)))
        if (settings, names) not in self._texts:
            kytea = self.kytea if settings.tokenizer == "kytea" else None
            corpora = tuple(self.tokenized(corpus, settings.tokenizer, kytea, None) for corpus in names)
            owner = self._called(name.split()[0])
            step = LearnSubwords(f"learn subwords for {owner}", self._pair, corpora, settings, kytea)
            self._texts[settings, names] = PlannedText(owner, settings, step, kytea)
        return self._texts[settings, names]

    def _tokenize(
        self, corpus: str, tokenizer: TokenizerName, kytea: Input | None, noise: NoiseSettings | None
    ) -> Step:
        whose = ", a stored model" if isinstance(kytea, File) else ""
        name = f"tokenize {self._called(corpus)}{_with(noise)} ({tokenizer}{whose})"
        return Tokenize(name, self._pair, self._noised(corpus, noise), tokenizer, kytea)

    def _segment(self, corpus: str, text: PlannedText, noise: NoiseSettings | None) -> Step:
        tokenized = self.tokenized(corpus, text.stages.tokenizer, text.kytea, noise)
        name = f"segment {corpus}{_with(noise)} for {text.owner}"
        return Segment(name, text.folder, tokenized, text.stages.subwords)

    def _noise(self, corpus: str, noise: NoiseSettings | None) -> Step:
        clean = self._corpus(corpus)
        return NoiseSource(f"write {self._called(corpus)}{_with(noise)}", clean, noise) if noise else clean


def _with(noise: NoiseSettings | None) -> str:
    return f" with {100 * noise.prob:g}% {noise.kind} noise" if noise else ""


class _ReversePlans(SystemPlans):
    """The same systems in the other direction."""

    def __init__(self, recipe: Recipe, forward: SystemPlans) -> None:
        super().__init__(recipe)
        self._pair = recipe.languages.reversed()
        self._reversed = cache(lambda name: ReverseCorpus(f"reverse {name}", forward.corpora.ready(name)))
        if recipe.needs_kytea:
            self.kytea = forward.kytea

    def _corpus(self, name: str) -> Step:
        return self._reversed(name)

    def _called(self, name: str) -> str:
        return f"{name}-reverse"
