"""The steps that read, clean and filter a recipe's corpora."""

from collections.abc import Callable
from functools import cache, cached_property

from jhu_robust.corpus.steps import CleanCorpus, PolluteCorpus, corpus_step
from jhu_robust.filtering import PassSettings
from jhu_robust.filtering.steps import SelectPairs, scores_of
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.schema import part
from jhu_robust.text.steps import Detokenize, NormalizeTarget
from jhu_robust.workflow import Input, Step

Scorers = Callable[[], tuple[Input, Input]]
"""Plans the forward and the reverse system."""

BackTranslation = Callable[[str, Input], Step]
"""Plans new sources for the corpus of that name."""


class CorpusPlans:
    def __init__(self, recipe: Recipe, scorers: Scorers, back_translation: BackTranslation) -> None:
        self._back_translation = back_translation
        self._recipe, self._pair, self._scorers = recipe, recipe.languages, scorers
        self._read = cache(self._reading)
        self.read = {name: self._read(name) for name in recipe.uses}
        held_out = sorted(recipe.validation.roles | recipe.tests.roles)
        self._held_out = tuple(self.read[n] for n in held_out if not recipe.corpora[n].allow_overlap)
        self._learned = [name for name, use in recipe.uses.items() if use in ("training", "subwords")]
        self._cleaned = cache(self._cleaning)
        self.scores = cache(self._scoring)
        self.selection = cache(self._selecting)

    @cached_property
    def cleaned(self) -> dict[str, Step]:
        return {name: self._cleaned(name) for name in self._learned}

    def ready(self, name: str) -> Step:
        """The corpus as systems get it."""
        if name in self._recipe.filtered:
            return self.selection(name)
        return self._cleaned(name) if name in self._learned else self.read[name]

    def _reading(self, name: str) -> Step:
        settings = self._recipe.corpora[name]
        step = corpus_step(name, settings, self._pair, self._recipe.data)
        if settings.detokenize:
            step = Detokenize(f"detokenize {name}", self._pair, step)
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
        if self._recipe.corpora[name].back_translate:
            corpus = self._back_translation(name, corpus)
        return CleanCorpus(f"clean {name}", self._pair, corpus, self._held_out, settings)

    def _scoring(self, name: str) -> Input:
        filtering = self._recipe.filtering
        passes = part(filtering, PassSettings)
        return scores_of(name, self._cleaned(name), *self._scorers(), passes, filtering.shard_pairs)

    def _selecting(self, name: str) -> Step:
        settings = self._recipe.selection(name)
        return SelectPairs(f"select from {name}", self._cleaned(name), self.scores(name), settings)
