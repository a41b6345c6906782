"""Translating by Sockeye 1.18's own beam search, with one model or an ensemble, and scoring pairs."""

import math
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from sockeye import constants, inference

from jhu_robust.engines.batching import plan_batches
from jhu_robust.engines.child import Parent
from jhu_robust.engines.jobs import Hypothesis, ScoreJob, TranslateJob
from jhu_robust.engines.model_files import WEIGHTS, require_one_vocabulary
from jhu_robust.engines.mxnet.network import BUCKET_WIDTH, choose_context, load_once
from jhu_robust.engines.pairs import END_ID, Pairs
from jhu_robust.engines.settings import DecodingSettings
from jhu_robust.engines.streaming import END, TokenPair, Tokens, score_file, translate_file

_BATCH_SENTENCES = 16
_CACHED_TRANSLATORS = 4
_SCORING_BATCH_TOKENS = 2048


class _LoadedModel(inference.InferenceModel):  # type: ignore[misc]
    """Takes its weights from memory, where Sockeye would read them again for each batch size."""

    def __init__(self, folder: Path, context: Any, beam: int) -> None:
        self._stored = load_once(folder, context)
        super().__init__(self._stored.network.model.config, str(folder / WEIGHTS), context, beam)

    def load_params_from_file(self, fname: str) -> None:
        self.params = dict(self._stored.weights)
        self.aux_params: dict[str, Any] = {}


class _Translator(inference.Translator):  # type: ignore[misc]
    """Writes no reserved token but the end of sentence."""

    def _combine_predictions(self, *outputs: Any) -> tuple[Any, Any]:
        costs, attention = super()._combine_predictions(*outputs)
        costs[:, :END_ID] = math.inf
        return costs, attention


def translate(job: TranslateJob, parent: Parent) -> None:
    context = choose_context(parent)
    stored = [load_once(folder, context) for folder in job.models]
    require_one_vocabulary(job.models, tuple(each.vocabularies for each in stored))
    max_length = min(each.settings.max_length for each in stored)

    def translate_window(sentences: list[Tokens]) -> Iterator[list[Hypothesis]]:
        size = min(_BATCH_SENTENCES, len(sentences))
        for batch in plan_batches(sentences, lambda _: 1, size):
            translator = _translator(job.models, job.decoding, job.nbest, context, size, max_length)
            given = [inference.TranslatorInput(0, tokens) for tokens in batch]
            yield from map(_hypotheses, translator.translate(given))

    translate_file(job, max_length, translate_window, lambda _, written: END not in written, parent)


@lru_cache(_CACHED_TRANSLATORS)
def _translator(
    folders: tuple[Path, ...],
    decoding: DecodingSettings,
    nbest: int,
    context: Any,
    batch: int,
    max_length: int,
) -> Any:
    source, target = load_once(folders[0], context).vocabularies
    beam = min(decoding.beam, len(target) - END_ID)
    models = [_LoadedModel(folder, context, beam) for folder in folders]
    limits = inference.models_max_input_output_length(
        models, constants.DEFAULT_NUM_STD_MAX_OUTPUT_LENGTH, max_length + 1
    )
    for each in models:
        each.initialize(batch, *limits)
    return _Translator(
        context=context,
        ensemble_mode="linear",
        bucket_source_width=BUCKET_WIDTH,
        length_penalty=inference.LengthPenalty(decoding.length_penalty),
        beam_prune=0,
        beam_search_stop=constants.BEAM_SEARCH_STOP_ALL,
        models=models,
        source_vocabs=[source],
        target_vocab=target,
        nbest_size=min(nbest, beam),
    )


def _hypotheses(output: Any) -> list[Hypothesis]:
    found = list(
        map(Hypothesis, output.nbest_tokens or [output.tokens], output.nbest_scores or [output.score])
    )
    # An empty hypothesis has a length of 0 to divide by.
    return [each for each in found if math.isfinite(each.score)] or [Hypothesis(found[0].tokens, 0.0)]


def score(job: ScoreJob, parent: Parent) -> None:
    settings, vocabularies, network, weights = load_once(job.model, choose_context(parent))

    def per_token(window: list[TokenPair]) -> list[float]:
        pairs = Pairs(window, vocabularies, settings.max_length)
        return list((network.losses(weights, pairs, _SCORING_BATCH_TOKENS) / pairs.target.lengths).tolist())

    score_file(job, settings.max_length, per_token, parent)
