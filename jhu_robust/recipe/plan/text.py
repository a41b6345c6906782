"""The steps from a recipe's corpora to the text that a training reads."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

from jhu_robust.recipe.graph.kinds.trained import with_noise
from jhu_robust.recipe.graph.system import with_direction
from jhu_robust.recipe.plan.word_lists import word_list
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.system_section import SystemSection
from jhu_robust.text.epochs import CorpusUse, EpochSettings
from jhu_robust.text.noise import NoiseSettings
from jhu_robust.text.settings import TextStages, TokenizerName
from jhu_robust.text.steps import ExtendLexicon, LearnSubwords, NoiseSource, Segment, Tokenize
from jhu_robust.workflow import File, Input, Step


@dataclass(frozen=True, eq=False)
class PlannedText:
    owner: str
    """The first system to use it, after which its steps are named."""
    stages: TextStages
    folder: Input
    kytea: Input | None

    def known(self, tag: str | None) -> str | None:
        return tag if tag in self.stages.tags else None


class TextPlans:
    """Plans the text of one direction. `corpus` plans a corpus's raw text in that direction."""

    def __init__(
        self,
        recipe: Recipe,
        is_reverse: bool,
        corpus: Callable[[str], Input],
        kytea: Callable[[], Input],
        purpose: str = "",
    ) -> None:
        """`purpose` tells its steps from those that other plans make of the same corpora."""
        self._purpose = purpose
        self._recipe, self._is_reverse, self._corpus, self._kytea = recipe, is_reverse, corpus, kytea
        self._pair = recipe.languages.reversed() if is_reverse else recipe.languages
        self._texts: dict[object, PlannedText] = {}
        self._tokenized = cache(self._tokenize)
        self._segmented = cache(self._segment)
        self._noised = cache(self._noise)

    @cached_property
    def misspellings(self) -> Input | None:
        """The recipe's list is in its source language, so a reverse system has none."""
        listed = self._recipe.misspellings
        if not listed or self._pair != self._recipe.languages:
            return None
        return word_list(listed.file, listed.catalogue, self._recipe.data)

    def learned(self, name: str, system: SystemSection) -> PlannedText:
        settings = system.text.to_learn
        names = tuple(sorted(set(system.text.learn_from or system.train)))
        if (settings, names) not in self._texts:
            kytea = self._kytea() if settings.tokenizer == "kytea" else None
            corpora = tuple(
                self.tokenized(n, settings.tokenizer, kytea, None, settings.protect, settings.faithful)
                for n in names
            )
            owner = with_direction(name.split()[0], self._is_reverse)
            step = LearnSubwords(f"learn subwords for {owner}", self._pair, corpora, settings, kytea)
            self._texts[settings, names] = PlannedText(owner, settings, step, kytea)
        return self._texts[settings, names]

    def knowing(self, name: str, text: PlannedText, taught: Iterable[str]) -> PlannedText:
        """The same text processing, for which the words of the `taught` corpora are no longer rare."""
        names = tuple(sorted(set(taught)))
        if not (text.stages.rare_below and names):
            return text
        if (text, names) not in self._texts:
            corpora = tuple(self._tokenized_for(corpus, text, None) for corpus in names)
            step = ExtendLexicon(f"count the words for {name}", text.folder, corpora)
            self._texts[text, names] = replace(text, owner=name, folder=step)
        return self._texts[text, names]

    def stored(self, name: str, stages: TextStages, folder: Input) -> PlannedText:
        """The text processing of a stored system, whose folder holds its KyTea model too."""
        return PlannedText(name, stages, folder, folder if stages.tokenizer == "kytea" else None)

    def training_data(
        self, system: SystemSection, text: PlannedText, tag: str | None, mixed_in: dict[str, float]
    ) -> dict[str, Any]:
        """The arguments of a training that say what it reads."""
        training, tag = system.training, text.known(tag)
        drawn = self._drawn_afresh(system, mixed_in, text.stages.protect, text.known)
        validation_sets = system.validate_on or self._recipe.validation.roles
        arguments: dict[str, Any] = {
            "validation": tuple(self._segmented(corpus, text, None, tag) for corpus in validation_sets),
            "sampling": training.sampling,
        }
        if text.stages.rare_below or drawn["epochs"] != EpochSettings(
            corpora=(CorpusUse(),) * len(drawn["corpora"])
        ):
            return arguments | drawn
        corpora = tuple(
            self._tokenized_for(corpus, text, training.noise)
            if training.sampling
            else self._segmented(corpus, text, training.noise, None)
            for corpus in system.train
        )
        return arguments | {"corpora": corpora}

    def raw_training_data(
        self, system: SystemSection, mixed_in: dict[str, float], protects: bool
    ) -> dict[str, Any]:
        """The same for a pretrained model, which has its own tokenizer and knows no tags."""
        validation = tuple(map(self._corpus, system.validate_on or self._recipe.validation.roles))
        drawn = self._drawn_afresh(system, mixed_in, protects, lambda _: None)
        return {"validation": validation, "sampling": None, **drawn}

    def _drawn_afresh(
        self,
        system: SystemSection,
        mixed_in: dict[str, float],
        protects: bool,
        known_tag: Callable[[str | None], str | None],
    ) -> dict[str, Any]:
        training = system.training
        uses = [(name, system.weight(name), False) for name in system.train]
        uses += [(name, weight, True) for name, weight in mixed_in.items()]
        epochs = EpochSettings(
            corpora=tuple(
                CorpusUse(weight=weight, tag=known_tag(self._recipe.corpora[name].tag), is_mixed_in=is_mixed)
                for name, weight, is_mixed in uses
            ),
            mix=system.mix,
            noise=training.fresh_noise,
            placeholders=training.placeholders if protects else 0.0,
        )
        return {
            "corpora": tuple(self._noised(name, training.noise) for name, _, _ in uses),
            "epochs": epochs,
            "misspellings": self.misspellings if epochs.noise and epochs.noise.natural else None,
        }

    def tokenized(
        self,
        corpus: str,
        tokenizer: TokenizerName,
        kytea: Input | None,
        noise: NoiseSettings | None,
        protect: bool = False,
        faithful: bool = False,
    ) -> Step:
        return self._tokenized(corpus, tokenizer, kytea, noise, protect, faithful)

    def _tokenized_for(self, corpus: str, text: PlannedText, noise: NoiseSettings | None) -> Step:
        return self.tokenized(
            corpus, text.stages.tokenizer, text.kytea, noise, text.stages.protect, text.stages.faithful
        )

    def _tokenize(
        self,
        corpus: str,
        tokenizer: TokenizerName,
        kytea: Input | None,
        noise: NoiseSettings | None,
        protect: bool,
        faithful: bool,
    ) -> Step:
        how: str = tokenizer
        if isinstance(kytea, File):
            how += ", a stored model"
        if protect:
            how += ", protected"
        if faithful:
            how += ", faithful"
        name = (
            f"tokenize {with_direction(corpus, self._is_reverse)}{with_noise(noise)}{self._purpose} ({how})"
        )
        return Tokenize(name, self._pair, self._noised(corpus, noise), tokenizer, kytea, protect, faithful)

    def _segment(self, corpus: str, text: PlannedText, noise: NoiseSettings | None, tag: str | None) -> Step:
        name = f"segment {corpus}{with_noise(noise)} for {text.owner}"
        if tag:
            name += f", tagged {tag}"
        return Segment(name, text.folder, self._tokenized_for(corpus, text, noise), text.stages.subwords, tag)

    def _noise(self, corpus: str, noise: NoiseSettings | None) -> Input:
        clean = self._corpus(corpus)
        return (
            NoiseSource(
                f"write {with_direction(corpus, self._is_reverse)}{with_noise(noise)}{self._purpose}",
                clean,
                noise,
            )
            if noise
            else clean
        )
