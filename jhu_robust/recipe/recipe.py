"""A loaded recipe, and what follows from its keys."""

from contextlib import suppress
from pathlib import Path

from pydantic import Field

from jhu_robust.corpus.catalogue import load_catalogue
from jhu_robust.errors import InputError
from jhu_robust.filtering import SelectionSettings
from jhu_robust.languages import Pair, is_japanese
from jhu_robust.metrics.terms import TERMS
from jhu_robust.recipe.schema import RecipeFile
from jhu_robust.recipe.system_section import SystemSection
from jhu_robust.settings import part
from jhu_robust.studies.settings import DomainStudy
from jhu_robust.system.description import Description
from jhu_robust.text.settings import TokenizerName
from jhu_robust.text.terms.steps import gives_terms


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
        tuned = (name for name, system in usual.items() if system.train and self.is_pretrained(system))
        first = self.search.stage_1 or next(fresh, "") or next(tuned, "")
        continuing = (name for name, system in usual.items() if system.continue_from == first)
        return first, self.search.stage_2 or next(continuing, None)

    def is_pretrained(self, system: SystemSection) -> bool:
        """Whether the system is a pretrained model, perhaps hardened or trained further."""
        # A circle of systems is reported later, and must not keep this loop going.
        for _ in self.systems:
            system = self.systems.get(system.continue_from or system.based_on or "", system)
        if system.folder:
            with suppress(InputError):
                return Description.read(system.folder).kind == "pretrained"
        return system.kind == "pretrained"

    @property
    def scored(self) -> list[str]:
        """The systems that are made for their own sake, and not only because another needs them."""
        return [name for name in self.systems if name not in self.left_out]

    @property
    def chooses_on(self) -> tuple[str, ...]:
        """The validation sets by which systems and trials are chosen."""
        return self.scoring.choose_on or self.validation.in_domain or self.validation.general

    def has_terms(self, *tests: str) -> bool:
        corpora = (self.corpora[name] for name in tests)
        return bool(self.terms) or any(
            gives_terms(each.file or each.source, each.term_list) for each in corpora
        )

    def further_metrics(self, *tests: str) -> tuple[str, ...]:
        """Gives the metrics of these test sets beside BLEU and chrF. Any terms are scored unasked."""
        named = self.scoring.further_metrics
        if self.has_terms(*tests):
            return tuple(dict.fromkeys([*named, TERMS]))
        return tuple(name for name in named if name != TERMS)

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

    @property
    def uses(self) -> dict[str, str]:
        """The name of each corpus that the run reads, with what it is used for."""
        uses = {each.corpus: "submission" for each in self.submissions.values() if each.corpus}
        for study in self.studies.values():
            uses |= dict.fromkeys(study.domains.train if study.domains else (), "training")
        for system in self.systems.values():
            uses |= {name: "subwords" for name in system.text.learn_from if uses.get(name) != "training"}
            uses |= dict.fromkeys(system.train + system.mix_from + system.example_corpora, "training")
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
        named += [file for system in self.systems.values() for file in system.files.values()]
        lists = [each.noise.natural for each in self.studies.values() if each.noise and each.noise.natural]
        return named + lists + self.kytea.paths
