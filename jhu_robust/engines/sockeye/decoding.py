"""Sockeye's beam search, for one model or an ensemble."""

from collections.abc import Iterator

import torch
from sockeye import constants, inference

from jhu_robust.engines.child import Parent
from jhu_robust.engines.jobs import Hypothesis, TranslateJob
from jhu_robust.engines.sockeye import model_folder
from jhu_robust.engines.sockeye.device import choose_device
from jhu_robust.engines.streaming import Tokens, batches, output_limit, translate_file
from jhu_robust.errors import InputError

_BATCH_TOKENS = {"cpu": 2500, "cuda": 25000}
"""Source tokens times the beam."""


def translate(job: TranslateJob, parent: Parent) -> None:
    device = choose_device(job.threads, parent)
    networks, vocabularies = zip(
        *(model_folder.load(m, device, for_search=True) for m in job.models), strict=True
    )
    for folder, own in zip(job.models, vocabularies, strict=True):
        if own != vocabularies[0]:
            raise InputError(f"{job.models[0]} and {folder} cannot be ensembled: their vocabularies differ.")
    batch_tokens = _BATCH_TOKENS[device.type] // job.decoding.beam
    translator = inference.Translator(
        device=device,
        ensemble_mode="linear",
        scorer=inference.CandidateScorer(length_penalty_alpha=job.decoding.length_penalty),
        batch_size=max(1, batch_tokens),
        beam_search_stop=constants.BEAM_SEARCH_STOP_ALL,
        models=list(networks),
        source_vocabs=[vocabularies[0].source],
        target_vocabs=[vocabularies[0].target],
        beam_size=job.decoding.beam,
        nbest_size=job.nbest,
        output_scores=True,
        prevent_unk=True,
    )
    ratio = max(map(model_folder.output_ratio, networks))
    translator._get_max_output_length = lambda source_tokens: output_limit(source_tokens, ratio)

    def translate_window(sentences: list[Tokens]) -> Iterator[list[Hypothesis]]:
        for batch in batches(sentences, len, batch_tokens):
            inputs = [inference.TranslatorInput(number, tokens) for number, tokens in enumerate(batch)]
            for output in translator.translate(inputs, fill_up_batches=False):
                if job.nbest == 1:
                    yield [Hypothesis(output.tokens, float(output.score))]
                else:
                    ranked = zip(output.nbest_tokens, output.nbest_scores, strict=True)
                    yield [Hypothesis(tokens, float(scores[0])) for tokens, scores in ranked]

    # Re-optimising the traced graph for each new batch shape costs more than it saves.
    with torch.jit.optimized_execution(False):  # type: ignore[attr-defined]
        translate_file(job, min(map(model_folder.max_length, networks)), translate_window, parent)
