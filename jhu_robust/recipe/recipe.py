"""A loaded recipe, and what follows from its keys."""

from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from pydantic import Field

from jhu_robust.corpus.catalogue import load_catalogue
from jhu_robust.filtering import SelectionSettings
from jhu_robust.languages import Pair, is_japanese
from jhu_robust.recipe.graph.graph import Graph
from jhu_robust.recipe.graph.kinds import starts_from_a_pretrained_model
from jhu_robust.recipe.schema import MODEL_KEYS, WITH_PRESETS, RecipeFile
from jhu_robust.settings import part
from jhu_robust.studies.settings import DomainStudy
from jhu_robust.system.arguments import without_arguments
from jhu_robust.text.settings import TokenizerName


class Recipe(RecipeFile):
    """A recipe that `load_recipe` has read and checked. Its attributes are the recipe's keys."""

    name: str
    scale: str
    file: Path = Field(Path(), exclude=True)
    """The file that it was read from."""
    variant: str | None = Field(None, exclude=True)
    """The `--name` of the run, which keeps it apart from other runs of the same recipe."""
    warnings: tuple[str, ...] = Field((), exclude=True)
    data: Path | None = Field(None, exclude=True)
    """The folder in which the catalogue's corpora are looked for first."""
    left_out: tuple[str, ...] = Field((), exclude=True)
    """The systems that are not scored. Of these, `systems` has only those that others need."""
    stage_2_sets: tuple[str, ...] = Field((), exclude=True)
    """The training settings that are written for stage 2 itself, and so are not taken from a trial."""

    @property
    def languages(self) -> Pair:
        return Pair.parse(self.pair)

    @property
    def run_name(self) -> str:
        return "-".join(filter(None, [self.name, self.scale, self.variant]))

    @property
    def stages(self) -> tuple[str, str | None]:
        """The names of the systems that a search takes as templates for stage 1 and stage 2."""
        usual = dict(sorted(self.systems.items(), key=lambda item: item[1].optional))
        fresh = (name for name, system in usual.items() if system.train and not system.continue_from)
        tuned = (
            name
            for name, system in usual.items()
            if system.train and starts_from_a_pretrained_model(system, usual)
        )
        first = self.search.stage_1 or next(fresh, "") or next(tuned, "")
        continuing = (name for name, system in usual.items() if system.continue_from == first)
        return first, self.search.stage_2 or next(continuing, None)

    @property
    def fixed_systems(self) -> list[str]:
        """The systems that are made and scored as written, and that a search does not replace."""
        return Graph(self).fixed_systems

    @property
    def needs_kytea(self) -> bool:
        tokenizers = [system.text.tokenizer for system in self.systems.values()]
        if self.search.enabled:
            tokenizers += self.search.space.choices.get("text.tokenizer", ())
            tokenizers += [
                entry["text.tokenizer"] for entry in self.search.enqueue if "text.tokenizer" in entry
            ]
        tokenizers += [self.word_tokenizer(each.domains) for each in self.studies.values() if each.domains]
        return "kytea" in tokenizers or self.scoring.needs_kytea(self.languages.target)

    @property
    def reads_misspellings(self) -> bool:
        return bool(self.card) or any(system.training.fresh_noise for system in self.systems.values())

    def word_tokenizer(self, study: DomainStudy) -> TokenizerName:
        """Gives the tokenizer by which a study of domains counts words."""
        return study.tokenizer or ("kytea" if is_japanese(self.languages.source) else "moses")

    def trained_on(self, name: str) -> tuple[str, ...]:
        """Gives every corpus that the named system, or a system that it continues from, is trained on."""
        return Graph(self).systems[name].trained_on

    @property
    def uses(self) -> dict[str, str]:
        """The name of each corpus that the run reads, with what it is used for."""
        uses = {each.corpus: "submission" for each in self.submissions.values() if each.corpus}
        for study in self.studies.values():
            uses |= dict.fromkeys(study.domains.train if study.domains else (), "training")
        for system in self.systems.values():
            uses |= {name: "subwords" for name in system.text.learn_from if uses.get(name) != "training"}
            uses |= dict.fromkeys(system.train + system.mix_from, "training")
        uses |= dict.fromkeys(self.validation.roles, "validation") | dict.fromkeys(self.tests.roles, "test")
        for pollution in [self.corpora[name].pollute for name in uses]:
            if pollution and pollution.foreign:
                uses.setdefault(pollution.foreign, "pollution")
        return {name: uses[name] for name in self.corpora if name in uses}

    @property
    def learned_corpora(self) -> list[str]:
        """The corpora that a model or its subwords learn from."""
        return [name for name, use in self.uses.items() if use in ("training", "subwords")]

    def has_only_sources(self, name: str) -> bool:
        """Whether the named corpus is monolingual source text, which only a teacher can translate."""
        corpus = self.corpora[name]
        entry = load_catalogue().corpora.get(corpus.catalogue) if corpus.catalogue else None
        return bool(corpus.monolingual or (entry and entry.language)) and not corpus.back_translate

    @property
    def filtered(self) -> list[str]:
        return [name for name in self.learned_corpora if self.corpora[name].filter]

    def selection(self, corpus: str) -> SelectionSettings:
        """Gives the selection of a filtered corpus: its own `filter`, on top of the recipe's `filtering`."""
        own = (self.corpora[corpus].filter or SelectionSettings()).model_dump(exclude_unset=True)
        shared = part(self.filtering, SelectionSettings).model_dump()
        if own.get("keep") or own.get("threshold") is not None:
            shared |= {"keep": None, "threshold": None}
        return SelectionSettings(**shared | own).with_usual_threshold(
            self.filtering.pair_scorer.usual_threshold
        )

    @property
    def paths(self) -> list[Path]:
        """The files and folders that the recipe names."""
        sections = (
            *self.corpora.values(),
            *self.submissions.values(),
            self.filtering,
            *filter(None, [self.misspellings]),
        )
        named = [value for section in sections for _, value in section if isinstance(value, Path)]
        named += [file for node in Graph(self).systems.values() for file in node.files.values()]
        lists = [each.noise.natural for each in self.studies.values() if each.noise and each.noise.natural]
        return named + lists + self.kytea.paths

    def portable(self) -> dict[str, Any]:
        """The settings that shape results, as JSON, with each file by its name alone and no arguments."""
        inherited = {"resources", *WITH_PRESETS}
        content = self.model_dump(mode="json", by_alias=True, exclude=inherited)
        nodes = Graph(self).systems
        content["systems"] = {name: nodes[name].in_force() for name in self.systems}
        for section in ("corpora", "submissions"):
            for name, settings in getattr(self, section).items():
                content[section][name] |= {
                    key: value.name for key, value in settings if isinstance(value, Path)
                }
        for name, node in nodes.items():
            for (*holders, key), file in node.files.items():
                reduce(getitem, holders, content["systems"][name])[key] = file.name
        for name, study in self.studies.items():
            if study.noise and study.noise.natural:
                content["studies"][name]["noise"]["natural"] = study.noise.natural.name
        if self.misspellings and self.misspellings.file:
            content["misspellings"]["file"] = self.misspellings.file.name
        if self.filtering.reverse_scorer:
            content["filtering"]["reverse_scorer"] = self.filtering.reverse_scorer.name
        for section, key in MODEL_KEYS:
            if Path(model := content.get(section, {}).get(key, "")).is_absolute():
                content[section][key] = Path(model).name
        if "kytea" in content:
            content["kytea"] |= {key: value.name for key, value in self.kytea if isinstance(value, Path)}
            content["kytea"] |= {"train_on": [path.name for path in self.kytea.train_on]}
        return dict(without_arguments(content))
