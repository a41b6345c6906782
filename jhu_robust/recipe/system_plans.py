"""The steps that train a recipe's systems and put them together."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

from jhu_robust.adaptation.back_translation import BackTranslate
from jhu_robust.adaptation.continued_training import ContinuedTraining
from jhu_robust.adaptation.interpolation import ChooseShare, Interpolate
from jhu_robust.corpus.steps import ReverseCorpus
from jhu_robust.corpus.stored import TARGET
from jhu_robust.engines import DecodingSettings, ModelSettings, StoppingSettings, TrainingSettings, get_engine
from jhu_robust.languages import Pair
from jhu_robust.recipe.corpus_plans import CorpusPlans
from jhu_robust.recipe.engine_checks import engine_of
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.schema import DecodingSection, SystemSection, part
from jhu_robust.recipe.text_plans import PlannedText, TextPlans, with_noise
from jhu_robust.search.steps import ContinueTrial, TrainTrial
from jhu_robust.system import System
from jhu_robust.system.assembly import Assemble, Average, Combine, Export
from jhu_robust.system.description import TEXT, CombinationSettings, Description, model_folder
from jhu_robust.system.training import Train
from jhu_robust.text.kytea.steps import kytea_step
from jhu_robust.text.subwords import subword_packages
from jhu_robust.text.tokenizers import tokenizer_packages
from jhu_robust.workflow import Decision, File, Input, Step, package_versions

_METHODS = {"mbr": "minimum Bayes risk", "rescore": "rescoring"}


@dataclass(frozen=True)
class PlannedModels:
    text: PlannedText
    folders: tuple[Input, ...]
    settings: tuple[ModelSettings, ...]
    in_words: str
    training: Step | None = None
    interpolation: Step | None = None
    """The step that chooses its share of stage 2."""


class SystemPlans:
    """Each step is made once, however many systems need it. `validation` plans a system's validation."""

    def __init__(self, recipe: Recipe, validation: Callable[[str], Step] | None = None) -> None:
        self._recipe, self._validation = recipe, validation
        self.corpora = CorpusPlans(recipe, lambda: self.scorers, self._back_translated)
        self.texts = TextPlans(recipe, self._pair, self._corpus, lambda: self.kytea, self._called)
        self.tokenized = self.texts.tokenized
        self.sections = dict(recipe.systems)
        self._trials: dict[str, bool] = {}
        self._interpolated: dict[str, PlannedModels] = {}
        self.models = cache(self._models)
        self.system = cache(self._system)

    @cached_property
    def kytea(self) -> Input:
        return kytea_step(self._recipe.kytea, self._recipe.data)

    @cached_property
    def scorers(self) -> tuple[Input, Input]:
        """The forward and the reverse system of the filter."""
        name, stored = self._recipe.filtering.scorer or "", self._recipe.filtering.reverse_scorer
        return self.system(name), File(stored) if stored else self._reverse.system(name)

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
        can_export = "export" in get_engine(self._engine(name)).abilities
        return can_export and not (others or first.transparent_attention or self.sections[name].combine)

    def decoder_versions(self, name: str) -> dict[str, str]:
        """Of all that shapes a system's translations."""
        system = self.sections[name]
        if system.combine:
            versions = package_versions(*["fastchrf"] * (system.method == "mbr"))
            for member in system.combine:
                versions |= self.decoder_versions(member)
                if system.decoding.backend == "sockeye":
                    versions |= get_engine(self._engine(member)).tools()
            return versions
        text, exported = self.models(name).text.stages, self.is_exported(name)
        engine = "ctranslate2" if exported and system.decoding.backend != "sockeye" else self._engine(name)
        packages = *tokenizer_packages(text.tokenizer), *subword_packages(text.subwords)
        return get_engine(engine).tools() | package_versions(*packages)

    def unadapted(self, name: str) -> str:
        """The system behind this one that never saw a second stage; of several, the first."""
        parents = self.sections[name].parents
        return self.unadapted(parents[0]) if parents else name

    @property
    def _pair(self) -> Pair:
        return self._recipe.languages

    @cached_property
    def _reverse(self) -> "SystemPlans":
        return _ReversePlans(self._recipe, self)

    def _engine(self, name: str) -> str:
        return engine_of(self.sections[name], self.sections, self._recipe.engine)

    def _corpus(self, name: str) -> Step:
        return self.corpora.ready(name)

    def _called(self, name: str) -> str:
        """In the names of steps."""
        return name

    def _back_translated(self, name: str, corpus: Input) -> Step:
        system = self._recipe.corpora[name].back_translate or ""
        reverse, versions = self._reverse.system(system), self._reverse.decoder_versions(system)
        return BackTranslate(f"back-translate {name}", reverse, corpus / TARGET, versions)

    def _decoding(self, name: str) -> DecodingSection:
        """Unless the recipe says otherwise, a system treats its input as its origin does."""
        system = self.sections[name]
        origin: DecodingSection | Description = system.decoding
        if system.folder:
            origin = Description.read(system.folder)
        elif system.parents:
            origin = self._decoding(system.parents[0])
        unsaid = {"tag", "keep_case", "rare_words"} - system.decoding.model_fields_set
        return system.decoding.model_copy(update={key: getattr(origin, key) for key in unsaid})

    def _system(self, name: str) -> Step:
        system, models, engine = self.sections[name], self.models(name), self._engine(name)
        decoding, called = self._decoding(name), self._called(name)
        description = Description(
            name=name,
            engine=engine,
            models=models.settings,
            decoding=part(decoding, DecodingSettings),
            exported=self.is_exported(name),
            backend=decoding.backend,
            int8=decoding.int8,
            tag=None if system.combine else models.text.known(decoding.tag),
            keep_case=decoding.keep_case,
            rare_words=decoding.rare_words,
            combination=part(system, CombinationSettings) if system.combine else None,
            members=len(system.combine),
        )
        if system.combine:
            return Combine(f"assemble {called}", description, tuple(map(self.system, system.combine)))
        exported = Export(f"export {called}", engine, models.folders[0]) if description.exported else None
        return Assemble(f"assemble {called}", description, models.text.folder, models.folders, exported)

    def _models(self, name: str) -> PlannedModels:
        if name in self._interpolated:
            return self._interpolated[name]
        system = self.sections[name]
        if names := system.ensemble or system.combine:
            members = [self.models(member) for member in names]
            folders = tuple(folder for member in members for folder in member.folders)
            settings = tuple(settings for member in members for settings in member.settings)
            kind = f"{_METHODS[system.method]} over" if system.combine else "ensemble of"
            return PlannedModels(members[0].text, folders, settings, f"{kind} {', '.join(names)}")
        if system.folder:
            stored = System(system.folder)
            stages, folder = stored.text.stages, File(system.folder / TEXT)
            text = PlannedText(name, stages, folder, folder if stages.tokenizer == "kytea" else None)
            settings = stored.description.models
            files = tuple(File(system.folder / model_folder(index)) for index in range(len(settings)))
            return PlannedModels(text, files, settings, f"the stored system {stored.name}")
        trained = self._trained(name, system)
        return self._interpolate(name, system, trained) if system.interpolate else trained

    def _trained(self, name: str, system: SystemSection) -> PlannedModels:
        parent = self.models(system.continue_from) if system.continue_from else None
        text, model = (
            (parent.text, parent.settings[0]) if parent else (self.texts.learned(name, system), system.model)
        )
        arguments: dict[str, Any] = {
            "name": f"train {self._called(name)}",
            "engine": self._engine(name),
            "text": text.folder,
            "model": model,
            "training": part(system.training, TrainingSettings),
            "stopping": part(system.training, StoppingSettings),
            **self.texts.training_data(system, text, self._decoding(name).tag, self._earlier_stages(system)),
        }
        if name in self._trials:
            arguments["is_paused"] = self._trials[name]
        fresh, continued = (TrainTrial, ContinueTrial) if name in self._trials else (Train, ContinuedTraining)
        training = continued(**arguments, parent=parent.folders[0]) if parent else fresh(**arguments)
        origin = f"{system.continue_from}, continued" if parent else "trained"
        folder, in_words = training / "model", f"{origin} on {', '.join(dict.fromkeys(system.train))}"
        in_words += " and general text" * bool(system.mix) + with_noise(system.training.noise)
        in_words += " with fresh noise" * bool(system.training.fresh_noise)
        if system.average > 1:
            folder = Average(f"average {self._called(name)}", self._engine(name), training, system.average)
            in_words += f"; mean of {system.average} checkpoints"
        return PlannedModels(text, (folder,), (model,), in_words, training)

    def _earlier_stages(self, system: SystemSection) -> list[SystemSection]:
        parent = self.sections.get(system.continue_from or "")
        return [parent, *self._earlier_stages(parent)] if parent else []

    def _interpolate(self, name: str, system: SystemSection, trained: PlannedModels) -> PlannedModels:
        assert self._validation and system.continue_from
        start, end = self.models(system.continue_from).folders[0], trained.folders[0]
        shares, folders, validations = sorted({0.0, *system.interpolate}), {0.0: start, 1.0: end}, []
        for share in shares:
            point = f"{name} at {100 * share:g}%"
            folders.setdefault(
                share, Interpolate(f"interpolate {point}", self._engine(name), start, end, share)
            )
            self.sections[point], self._interpolated[point] = (
                system,
                replace(trained, folders=(folders[share],)),
            )
            validations.append(self._validation(point).summary_only())
        unadapted = self._validation(self.unadapted(name)).summary_only()
        limit = self._recipe.scoring.max_general_loss
        choice = ChooseShare(
            f"choose a share for {name}", tuple(shares), tuple(validations), unadapted, limit
        )
        chosen = Decision(choice, lambda found: folders[found["share"]], f"assemble and score {name}")
        return replace(
            trained, folders=(chosen,), in_words=f"{trained.in_words}; interpolated", interpolation=choice
        )


class _ReversePlans(SystemPlans):
    """The same systems in the other direction."""

    def __init__(self, recipe: Recipe, forward: SystemPlans) -> None:
        super().__init__(recipe)
        self._reversed = cache(lambda name: ReverseCorpus(f"reverse {name}", forward.corpora.ready(name)))
        if recipe.needs_kytea:
            self.kytea = forward.kytea

    @property
    def _pair(self) -> Pair:
        return self._recipe.languages.reversed()

    def _corpus(self, name: str) -> Step:
        return self._reversed(name)

    def _called(self, name: str) -> str:
        return f"{name}-reverse"
