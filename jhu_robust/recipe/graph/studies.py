"""The systems that a recipe's studies make of their templates."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

from jhu_robust.recipe.graph.trials import typed_value, with_settings
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.system_section import SystemSection
from jhu_robust.search.space import Space
from jhu_robust.studies.settings import CHARACTERS, Architecture, Study, StudySettings
from jhu_robust.text.noise import NoiseSettings


class Variant(NamedTuple):
    """A system before its settings are tuned."""

    name: str
    system: SystemSection
    space: Space
    vocabulary: str | None
    """None where it is the template's own."""
    layers: int | None = None
    architecture: Architecture | None = None

    @property
    def candidates(self) -> list[dict[str, Any]]:
        choices = self.space.choices
        drawn = (dict(zip(choices, values, strict=True)) for values in product(*choices.values()))
        return [{key: typed_value(with_settings(self.system, each), key) for key in each} for each in drawn]


class StudySystems:
    """Those of one template."""

    def __init__(self, recipe: Recipe, template: str) -> None:
        self.template, self.settings = template, recipe.studies[template]
        self._system = recipe.systems[template]
        self.test = self.settings.test or next(iter(recipe.tests.roles))

    def vocabularies(self, study: Study | None) -> tuple[str | None, ...]:
        return (study.vocabularies or (None,)) if study else ()

    def name(self, vocabulary: str | None, *more: object) -> str:
        short = "chars" if vocabulary == CHARACTERS else vocabulary
        return "-".join(str(part) for part in (self.template, short, *more) if part)

    def bases(self) -> list[Variant]:
        """One for each vocabulary that any study but that of depth asks for, characters first."""
        wanted = {
            vocabulary for study in measuring_studies(self.settings) for vocabulary in study.vocabularies
        }
        ordered = sorted(wanted, key=lambda each: 0 if each == CHARACTERS else int(each))
        return [
            Variant(
                self.name(vocabulary),
                self._with_vocabulary(vocabulary).model_copy(update={"against": self.name(ordered[0])}),
                self._space(vocabulary),
                vocabulary,
            )
            for vocabulary in ordered
        ]

    def depths(self) -> Iterator[Variant]:
        if not (depth := self.settings.depth):
            return
        for vocabulary, architecture in product(self.vocabularies(depth), depth.architectures):
            for layers in sorted((architecture == "post" and depth.post_layers) or depth.layers):
                model = {
                    "model.encoder_layers": layers,
                    "model.norm": "post" if architecture == "post" else "pre",
                    "model.transparent_attention": architecture == "transparent",
                }
                system = with_settings(self._with_vocabulary(vocabulary), model)
                system = system.model_copy(update={"against": self.name(vocabulary)})
                name = self.name(vocabulary, architecture, layers)
                space = depth.tune or self._space(vocabulary)
                yield Variant(name, system, space, vocabulary, layers, architecture)

    def further_seeds(self, vocabulary: str | None, tuned: SystemSection) -> dict[str, SystemSection]:
        study = self.settings.vocabulary
        count = study.seeds if study and vocabulary in self.vocabularies(study) else 1
        return {
            self.name(vocabulary, "seed", more + 1): with_settings(
                tuned, {"training.seed": tuned.training.seed + more}
            )
            for more in range(1, count)
        }

    def noised(self, vocabulary: str | None, tuned: SystemSection) -> dict[str, SystemSection]:
        """They keep the subwords and the tuned settings of the system that trains on clean text."""
        noise = self.settings.noise
        if not (noise and noise.training and vocabulary in self.vocabularies(noise.training)):
            return {}
        # Another seed than the test sets', or line for line they would get the same draws.
        draws = (
            NoiseSettings(kind=k, prob=noise.training.prob, seed=noise.seed + 1) for k in noise.training.kinds
        )
        return {
            self.name(vocabulary, "noised", each.kind): with_settings(
                tuned, {"training.noise": each.model_dump()}
            ).model_copy(update={"against": self.name(vocabulary)})
            for each in draws
        }

    def _space(self, vocabulary: str | None) -> Space:
        own = self.settings.character_tune if vocabulary == CHARACTERS else None
        return own or self.settings.tune

    def _with_vocabulary(self, vocabulary: str | None) -> SystemSection:
        system = self._system.model_copy(update={"label": None})
        if vocabulary != CHARACTERS:
            sizes = {"text.size": vocabulary, "text.target_size": None}
            return with_settings(system, sizes if vocabulary else {})
        factor, split_above = self.settings.character_length, system.decoding.split_above
        settings = {
            "text.tokenizer": "none",
            "text.subwords": CHARACTERS,
            "model.max_length": system.model.max_length * factor,
            "decoding.split_above": split_above and split_above * factor,
            "training.sampling": None,
        }
        return with_settings(system, settings)


def measuring_studies(settings: StudySettings) -> list[Study]:
    """Those that share one system for each vocabulary."""
    noised = settings.noise.training if settings.noise else None
    return [study for study in (settings.vocabulary, settings.noise, noised, settings.domains) if study]


def studied_systems(recipe: Recipe, template: str) -> Iterator[tuple[str, SystemSection]]:
    """Each that may be trained. Those built on a tuned one stand here with its first candidate."""
    made = StudySystems(recipe, template)
    for variant in (*made.bases(), *made.depths()):
        yield from ((variant.name, with_settings(variant.system, each)) for each in variant.candidates)
    for vocabulary, system in [
        (None, recipe.systems[template]),
        *((v.vocabulary, v.system) for v in made.bases()),
    ]:
        yield from (made.further_seeds(vocabulary, system) | made.noised(vocabulary, system)).items()
