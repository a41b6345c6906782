"""The steps from a recipe's corpora to the text that a training reads."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from jhu_robust.recipe.graph.node import SystemNode, with_direction
from jhu_robust.recipe.plan.corpora import CorpusPlans
from jhu_robust.recipe.plan.planned import PlannedSystem, PlannedText
from jhu_robust.recipe.system_section import with_noise
from jhu_robust.text.epochs import CorpusUse, EpochSettings
from jhu_robust.text.noise import NoiseSettings
from jhu_robust.text.settings import TextStages
from jhu_robust.text.steps import (
    ApplyAddedStages,
    ExtendLexicon,
    LearnSubwords,
    NoiseSource,
    Segment,
    Tokenize,
)
from jhu_robust.workflow import File, Input, Step


class Teaching(NamedTuple):
    """What a teacher translates for a student."""

    teacher: PlannedSystem
    corpora: frozenset[str]
    shard_lines: int


class TextPlans:
    """Plans the text of one direction: the recipe's own, or else the translations of a teacher."""

    def __init__(
        self, corpora: CorpusPlans, is_reverse: bool, teaching: Teaching | None, added: tuple[str, ...]
    ) -> None:
        """`added` names the stages of other packages, which all this text goes through first."""
        self._corpora, self._recipe = corpora, corpora.recipe
        self._is_reverse, self._teaching, self._added = is_reverse, teaching, added
        self._pair = self._recipe.languages.reversed() if is_reverse else self._recipe.languages
        self._texts: dict[object, PlannedText] = {}
        self._tokenized = cache(self._tokenize)
        self._segmented = cache(self._segment)
        self._noised = cache(self._noise)

    def learned(self, node: SystemNode) -> PlannedText:
        settings = node.section.text.to_learn
        names = tuple(sorted(set(node.section.text.learn_from or node.section.train)))
        if (settings, names) not in self._texts:
            kytea = self._corpora.kytea if settings.tokenizer == "kytea" else None
            corpora = tuple(self.tokenized(name, settings, kytea) for name in names)
            owner = with_direction(node.variant_of or node.name, self._is_reverse)
            step = LearnSubwords(f"learn subwords for {owner}", self._pair, corpora, settings, kytea)
            self._texts[settings, names] = PlannedText(owner, settings, step, kytea)
        return self._texts[settings, names]

    def knowing(self, name: str, text: PlannedText, taught: Iterable[str]) -> PlannedText:
        """Gives the same text processing, for which the words of the `taught` corpora are no longer rare."""
        names = tuple(sorted(set(taught)))
        if not (text.stages.rare_below and names):
            return text
        if (text, names) not in self._texts:
            corpora = tuple(self.tokenized(corpus, text.stages, text.kytea) for corpus in names)
            step = ExtendLexicon(f"count the words for {name}", text.folder, corpora)
            self._texts[text, names] = replace(text, owner=name, folder=step)
        return self._texts[text, names]

    def training_data(self, node: SystemNode, text: PlannedText) -> dict[str, Any]:
        """Gives the arguments of a training that say what it reads."""
        training, tag = node.section.training, text.known(node.decoding.tag)
        drawn = self._drawn_afresh(node, text.stages)
        arguments: dict[str, Any] = {
            "validation": tuple(
                self._segmented(name, text, None, tag) for name in self._validation_sets(node)
            ),
            "sampling": training.sampling,
        }
        # A whole weight only repeats a corpus, so all epochs and all trials can share its tokens.
        repeats = [(corpus, int(node.section.weight(corpus))) for corpus in node.section.train]
        same_in_each_epoch = tuple(CorpusUse(weight=max(1, times)) for _, times in repeats)
        if text.stages.rare_below or drawn["epochs"] != EpochSettings(corpora=same_in_each_epoch):
            return arguments | drawn
        corpora = tuple(
            self.tokenized(corpus, text.stages, text.kytea, training.noise)
            if training.sampling
            else self._segmented(corpus, text, training.noise, None)
            for corpus, times in repeats
            for _ in range(times)
        )
        return arguments | {"corpora": corpora}

    def raw_training_data(self, node: SystemNode, protects: bool) -> dict[str, Any]:
        """The same for a pretrained model, which has its own tokenizer and knows no tags."""
        validation = tuple(map(self.raw, self._validation_sets(node)))
        return {
            "validation": validation,
            "sampling": None,
            **self._drawn_afresh(node, TextStages(protect=protects)),
        }

    def raw(self, corpus: str) -> Input:
        return self._noised(corpus, None)

    def tokenized(
        self, corpus: str, stages: TextStages, kytea: Input | None, noise: NoiseSettings | None = None
    ) -> Step:
        """Systems that differ only in their subwords share this step."""
        shared = TextStages(tokenizer=stages.tokenizer, protect=stages.protect, faithful=stages.faithful)
        return self._tokenized(corpus, shared, kytea, noise)

    def _validation_sets(self, node: SystemNode) -> Iterable[str]:
        return node.section.validate_on or self._recipe.validation.roles

    def _drawn_afresh(self, node: SystemNode, stages: TextStages) -> dict[str, Any]:
        section, training = node.section, node.section.training
        uses = [(name, section.weight(name), False) for name in section.train]
        uses += [(name, weight, True) for name, weight in node.mixed_in.items()]
        tags = {
            name: corpus.tag for name, corpus in self._recipe.corpora.items() if corpus.tag in stages.tags
        }
        epochs = EpochSettings(
            corpora=tuple(
                CorpusUse(weight=weight, tag=tags.get(name), is_mixed_in=is_mixed)
                for name, weight, is_mixed in uses
            ),
            mix=section.mix,
            noise=training.fresh_noise,
            placeholders=training.placeholders if stages.protect else 0.0,
            terms=training.terms if stages.inline_terms else 0.0,
        )
        # The recipe's misspellings are in its source language, so a reverse system has none.
        misspells = epochs.noise and epochs.noise.natural and self._pair == self._recipe.languages
        return {
            "corpora": tuple(self._noised(name, training.noise) for name, _, _ in uses),
            "epochs": epochs,
            "misspellings": self._corpora.misspellings if misspells else None,
        }

    def _tokenize(
        self, corpus: str, stages: TextStages, kytea: Input | None, noise: NoiseSettings | None
    ) -> Step:
        marks = {
            "a stored model": isinstance(kytea, File),
            "protected": stages.protect,
            "faithful": stages.faithful,
        }
        how = ", ".join([stages.tokenizer, *filter(marks.get, marks)])
        name, text = f"tokenize {self._title(corpus, noise)} ({how})", self._noised(corpus, noise)
        return Tokenize(name, self._pair, text, stages.tokenizer, kytea, stages.protect, stages.faithful)

    def _segment(self, corpus: str, text: PlannedText, noise: NoiseSettings | None, tag: str | None) -> Step:
        name = f"segment {corpus}{with_noise(noise)} for {text.owner}"
        if tag:
            name += f", tagged {tag}"
        tokenized = self.tokenized(corpus, text.stages, text.kytea, noise)
        return Segment(name, text.folder, tokenized, text.stages.subwords, tag)

    def _noise(self, corpus: str, noise: NoiseSettings | None) -> Input:
        """Noise comes first, because the added stages meet it in translating too."""
        text, title = self._corpus(corpus), self._title(corpus, noise)
        text = NoiseSource(f"write {title}", text, noise) if noise else text
        return ApplyAddedStages(f"prepare {title}", self._pair, text, self._added) if self._added else text

    def _corpus(self, name: str) -> Input:
        """A student validates on its teacher's translations too.

        The better it imitates them, the less likely it finds the real references. Their perplexity would
        stop a healthy training, or keep one of its early checkpoints.
        """
        if (teaching := self._teaching) and (
            name in teaching.corpora or name in self._recipe.validation.roles
        ):
            return self._corpora.distilled(name, teaching.teacher, teaching.shard_lines)
        return self._corpora.ready(name, self._is_reverse)

    def _title(self, corpus: str, noise: NoiseSettings | None) -> str:
        """Tells the steps of this plan from those that other plans make of the same corpus."""
        purpose = f" for a student of {self._teaching.teacher.name}" if self._teaching else ""
        purpose += f" through {', '.join(self._added)}" if self._added else ""
        return f"{with_direction(corpus, self._is_reverse)}{with_noise(noise)}{purpose}"
