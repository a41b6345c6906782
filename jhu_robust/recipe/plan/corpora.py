"""The steps that read, clean, filter and translate a recipe's corpora, and that read its other files."""

from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from jhu_robust.corpus.catalogue import Listing, load_catalogue
from jhu_robust.corpus.catalogue.fetching import member_files
from jhu_robust.corpus.labelled import LABELS_FILE, ReadLabelled
from jhu_robust.corpus.steps import CleanCorpus, PolluteCorpus, ReadCorpus, ReverseCorpus, corpus_step
from jhu_robust.corpus.stored import IN_CONTEXT, SOURCE, TARGET
from jhu_robust.evaluation.sources import AddContext, knows_its_documents
from jhu_robust.evaluation.test_sets import SeparateValidation
from jhu_robust.filtering import EncoderSettings, PassSettings
from jhu_robust.filtering.steps import SelectPairs, scores_of
from jhu_robust.recipe.graph.graph import Graph
from jhu_robust.recipe.graph.node import SystemNode
from jhu_robust.recipe.graph.outline import Reference
from jhu_robust.recipe.plan.planned import PlannedSystem
from jhu_robust.settings import part
from jhu_robust.submission.steps import ReadSource
from jhu_robust.text.kytea.steps import kytea_step
from jhu_robust.text.steps import Detokenize, NormalizeTarget
from jhu_robust.text.terms.steps import AddListedTerms
from jhu_robust.training.translating import SHARD_LINES, translated_corpus
from jhu_robust.workflow import File, Input, Step


class SubmissionSource(NamedTuple):
    file: Input
    file_name: str
    text: Input
    """Its segments as plain text."""
    to_translate: Input
    """The same, with their documents, and the instructions and terms of their records."""


class CorpusPlans:
    """`plan` gives the steps of a system that back-translates or filters a corpus."""

    def __init__(self, graph: Graph, plan: Callable[[SystemNode], PlannedSystem]) -> None:
        recipe = graph.recipe
        self._graph, self.recipe, self._pair, self._plan = graph, recipe, recipe.languages, plan
        self._read = cache(self._reading)
        self.read = {name: self._read(name) for name in recipe.uses}
        tests: dict[str, Input] = {name: self.read[name] for name in recipe.tests.roles}
        self._validation = {
            name: SeparateValidation(f"check the validation set {name}", self.read[name], tests)
            for name in recipe.validation.roles
        }
        held_out = sorted(recipe.validation.roles | recipe.tests.roles)
        self.held_out = tuple(self.read[n] for n in held_out if not recipe.corpora[n].allow_overlap)
        self._learned = [name for name in recipe.learned_corpora if not recipe.has_only_sources(name)]
        self._cleaned = cache(self._cleaning)
        self._reversed = cache(lambda name: ReverseCorpus(f"reverse {name}", self.ready(name)))
        self.distilled = cache(self._distilling)
        self.to_translate = cache(self._to_translate)
        self.to_score = cache(self._to_score)
        self.submission_source = cache(self._submission_source)
        self.scores = cache(self._scoring)
        self.selection = cache(self._selecting)
        self.translated: dict[str, Step] = {}
        """The cleaned translations of the teachers that are planned so far, by corpus and teacher."""

    @cached_property
    def cleaned(self) -> dict[str, Step]:
        return {name: self._cleaned(name) for name in self._learned}

    @cached_property
    def kytea(self) -> Input:
        return kytea_step(self.recipe.kytea, self.recipe.data)

    @cached_property
    def misspellings(self) -> Input | None:
        listed = self.recipe.misspellings
        return self.word_list(listed.file, listed.catalogue) if listed else None

    def word_list(self, file: Path | None, catalogue: str | None) -> Input | None:
        if file:
            return File(file)
        return self._only_file(load_catalogue().listing(catalogue)) if catalogue else None

    def ready(self, name: str, is_reverse: bool = False) -> Step:
        """Gives the corpus as systems get it. For a reverse system, its sides are swapped."""
        if is_reverse:
            return self._reversed(name)
        if name in self.recipe.filtered:
            return self.selection(name)
        return self._cleaned(name) if name in self._learned else self._validation.get(name, self.read[name])

    def sources(self, name: str) -> Input:
        """Gives the source lines of a corpus, or of a submission."""
        return self.read[name] / SOURCE if name in self.read else self.submission_source(name).text

    def helper(self, system: Reference) -> PlannedSystem:
        return self._plan(self._graph.node(system))

    def labels(self, name: str) -> Input | None:
        """The file with the domain and the noise of each pair. Generated text has neither."""
        settings = self.recipe.corpora[name]
        plain = corpus_step(name, settings, self._pair, self.recipe.data)
        if type(plain) is not ReadCorpus:
            return None
        return ReadLabelled.instead_of(plain, settings, f"read the labels of {name}") / LABELS_FILE

    def _to_translate(self, name: str) -> Input:
        """Gives the sources of a validation or test set, with any documents, instructions and terms."""
        return self._in_context(name, self.ready(name) / SOURCE, name)

    def _in_context(self, name: str, sources: Input, title: str) -> Input:
        settings = self.recipe.corpora[name]
        read = corpus_step(name, settings, self._pair, self.recipe.data)
        if type(read) is not ReadCorpus or not knows_its_documents(read, settings.paths):
            return sources
        reading = (
            read.files,
            read.sets,
            read.file_names,
            read.format,
            read.columns,
            read.lines,
            settings.term_list,
        )
        step = AddContext(f"read the documents of {title}", self._pair, sources, *reading)
        return step / IN_CONTEXT

    def _to_score(self, test: str) -> Input:
        """Gives the sources of a test set with all their terms: their records', and the recipe's."""
        sources, terms = self.to_translate(test), self.recipe.terms
        if not terms:
            return sources
        step = AddListedTerms(
            f"find the terms in {test}", self._pair, sources, File(terms.file), terms.file.name
        )
        return step / IN_CONTEXT

    def _reading(self, name: str) -> Step:
        settings = self.recipe.corpora[name]
        if any(each.pollute and each.pollute.foreign == name for each in self.recipe.corpora.values()):
            # It is meant to be in other languages.
            settings = settings.model_copy(update={"check_languages": False})
        pair = self._pair.reversed() if self.recipe.has_only_sources(name) else self._pair
        step = corpus_step(name, settings, pair, self.recipe.data)
        if settings.domain:
            assert isinstance(step, ReadCorpus)
            step = ReadLabelled.instead_of(step, settings, step.name)
        if settings.detokenize:
            step = Detokenize(f"detokenize {name}", pair, step)
        if settings.normalize_target:
            step = NormalizeTarget(f"normalize {name}", self._pair, step)
        if pollution := settings.pollute:
            foreign = self._read(pollution.foreign) if pollution.foreign else None
            step = PolluteCorpus(f"pollute {name}", step, pollution, foreign)
        return step

    def _cleaning(self, name: str) -> Step:
        settings = self.recipe.cleaning
        if name in self.recipe.filtered:
            # Filtering drops them, and without holding a hash of every pair in memory.
            settings = settings.model_copy(update={"drop_duplicates": False})
        corpus: Input = self.read[name]
        if writer := self._graph.back_translator(name):
            system = self.helper(writer)
            corpus = translated_corpus(name, corpus, TARGET, system.folder, system.versions, SHARD_LINES)
        return CleanCorpus(f"clean {name}", self._pair, corpus, self.held_out, settings)

    def _distilling(self, name: str, teacher: PlannedSystem, shard_lines: int) -> Input:
        """A validation set is not cleaned, because cleaning drops every held-out sentence."""
        node, held_out = teacher.node, self.held_out
        title, corpus = f"{name} by {node.step_name}", self.ready(name, node.is_reverse)
        translated = translated_corpus(title, corpus, SOURCE, teacher.folder, teacher.versions, shard_lines)
        if name in self.recipe.validation.roles:
            return translated
        if node.is_reverse:
            held_out = tuple(ReverseCorpus(f"reverse a held-out set for {title}", each) for each in held_out)
        self.translated[title] = CleanCorpus(
            f"clean {title}", node.pair, translated, held_out, self.recipe.cleaning
        )
        return self.translated[title]

    def _scoring(self, name: str) -> Input:
        filtering = self.recipe.filtering
        systems: list[Input] = [self.helper(each).folder for each in self._graph.scorers(name)]
        if systems and filtering.reverse_scorer:
            systems.append(File(filtering.reverse_scorer))
        return scores_of(
            name,
            self._cleaned(name),
            self._pair,
            filtering.method,
            systems,
            part(filtering, PassSettings),
            filtering.shard_pairs,
            part(filtering, EncoderSettings),
        )

    def _selecting(self, name: str) -> Step:
        settings = self.recipe.selection(name)
        return SelectPairs(f"select from {name}", self._cleaned(name), self.scores(name), settings)

    def _submission_source(self, name: str) -> SubmissionSource:
        settings = self.recipe.submissions[name]
        if corpus := settings.corpus:
            text = self.read[corpus] / SOURCE
            return SubmissionSource(
                text, f"{corpus}.txt", text, self._in_context(corpus, text, f"the submission {name}")
            )
        file: Input
        if settings.source:
            file, file_name = File(settings.source), settings.source.name
        else:
            listing = load_catalogue().listing(settings.catalogue or "", self.recipe.languages)
            file, file_name = self._only_file(listing), Path(listing.members[0]).name
        read = ReadSource(f"read the source of {name}", self._pair, file, file_name, settings.term_list)
        return SubmissionSource(file, file_name, read / SOURCE, read / IN_CONTEXT)

    def _only_file(self, listing: Listing) -> Input:
        return member_files(listing, self.recipe.data)[listing.members[0]]
