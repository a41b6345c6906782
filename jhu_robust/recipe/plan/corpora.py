"""The steps that read, clean and filter a recipe's corpora."""

from collections.abc import Callable
from functools import cache, cached_property

from jhu_robust.corpus.labelled import LABELS_FILE, ReadLabelled
from jhu_robust.corpus.steps import CleanCorpus, PolluteCorpus, ReadCorpus, ReverseCorpus, corpus_step
from jhu_robust.corpus.stored import TARGET
from jhu_robust.evaluation.test_sets import SeparateValidation
from jhu_robust.filtering import EncoderSettings, PassSettings
from jhu_robust.filtering.steps import SelectPairs, scores_of
from jhu_robust.recipe.graph.graph import Graph
from jhu_robust.recipe.graph.system import SystemNode
from jhu_robust.settings import part
from jhu_robust.text.steps import Detokenize, NormalizeTarget
from jhu_robust.training.translating import BackTranslate, translated_by
from jhu_robust.workflow import File, Input, Step


class CorpusPlans:
    """`folder_of` plans a system that back-translates or filters a corpus."""

    def __init__(self, graph: Graph, folder_of: Callable[[SystemNode], Step]) -> None:
        recipe = graph.recipe
        self._graph, self._recipe, self._pair, self._folder_of = graph, recipe, recipe.languages, folder_of
        self._read = cache(self._reading)
        self.read = {name: self._read(name) for name in recipe.uses}
        tests: dict[str, Input] = {name: self.read[name] for name in recipe.tests.roles}
        self._validation = {
            name: SeparateValidation(f"check the validation set {name}", self.read[name], tests)
            for name in recipe.validation.roles
        }
        held_out = sorted(recipe.validation.roles | recipe.tests.roles)
        self._held_out = tuple(self.read[n] for n in held_out if not recipe.corpora[n].allow_overlap)
        self._learned = [name for name in recipe.learned_corpora if not recipe.has_only_sources(name)]
        self._cleaned = cache(self._cleaning)
        self.scores = cache(self._scoring)
        self.selection = cache(self._selecting)
        self.translated: dict[str, Step] = {}
        """The cleaned translations of the teachers that are planned so far, by corpus and teacher."""

    @cached_property
    def cleaned(self) -> dict[str, Step]:
        return {name: self._cleaned(name) for name in self._learned}

    def ready(self, name: str) -> Step:
        """The corpus as systems get it."""
        if name in self._recipe.filtered:
            return self.selection(name)
        return self._cleaned(name) if name in self._learned else self._validation.get(name, self.read[name])

    def distilled(self, name: str, corpus: Step, teacher: SystemNode, shard_lines: int) -> Input:
        """`corpus` has the sources of the corpus `name`, in the teacher's direction.

        A validation set is not cleaned, because cleaning drops every held-out sentence.
        """
        title = f"{name} by {teacher.step_name}"
        translated = translated_by(
            title, self._folder_of(teacher), teacher.decoder_versions(), corpus, shard_lines
        )
        if name in self._recipe.validation.roles:
            return translated
        held_out = self._held_out
        if teacher.is_reverse:
            held_out = tuple(ReverseCorpus(f"reverse a held-out set for {title}", each) for each in held_out)
        cleaned = CleanCorpus(f"clean {title}", teacher.pair, translated, held_out, self._recipe.cleaning)
        self.translated[title] = cleaned
        return cleaned

    def scorers(self, name: str) -> list[Input]:
        """The forward and the reverse system that score a corpus, if its pair scorer needs them."""
        nodes = (self._graph.system(each.name, each.is_reverse) for each in self._graph.corpora[name].scorers)
        systems: list[Input] = list(map(self._folder_of, nodes))
        stored = self._recipe.filtering.reverse_scorer
        return [*systems, File(stored)] if systems and stored else systems

    def labels(self, name: str) -> Input | None:
        """The file with the domain and the noise of each pair. Generated text has neither."""
        settings = self._recipe.corpora[name]
        plain = corpus_step(name, settings, self._pair, self._recipe.data)
        if type(plain) is not ReadCorpus:
            return None
        return ReadLabelled.instead_of(plain, settings, f"read the labels of {name}") / LABELS_FILE

    def _reading(self, name: str) -> Step:
        settings = self._recipe.corpora[name]
        if any(each.pollute and each.pollute.foreign == name for each in self._recipe.corpora.values()):
            # It is meant to be in other languages.
            settings = settings.model_copy(update={"check_languages": False})
        pair = self._pair.reversed() if self._recipe.has_only_sources(name) else self._pair
        step = corpus_step(name, settings, pair, self._recipe.data)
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
        settings = self._recipe.cleaning
        if name in self._recipe.filtered:
            # Filtering drops them, and without holding a hash of every pair in memory.
            settings = settings.model_copy(update={"drop_duplicates": False})
        corpus = self.read[name]
        if reference := self._graph.corpora[name].back_translator:
            node = self._graph.system(reference.name, reference.is_reverse)
            corpus = BackTranslate(
                f"back-translate {name}", self._folder_of(node), corpus / TARGET, node.decoder_versions()
            )
        return CleanCorpus(f"clean {name}", self._pair, corpus, self._held_out, settings)

    def _scoring(self, name: str) -> Input:
        filtering = self._recipe.filtering
        passes = part(filtering, PassSettings)
        return scores_of(
            name,
            self._cleaned(name),
            self._pair,
            filtering.method,
            self.scorers(name),
            passes,
            filtering.shard_pairs,
            part(filtering, EncoderSettings),
        )

    def _selecting(self, name: str) -> Step:
        settings = self._recipe.selection(name)
        return SelectPairs(f"select from {name}", self._cleaned(name), self.scores(name), settings)
