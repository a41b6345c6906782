"""Two ways to run a pretrained model on ids: converted for CTranslate2, or as it is with Transformers."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import torch

from jhu_robust.engines.pretrained.choosing import Likeliest, SamplingStep
from jhu_robust.engines.pretrained.families import Framing
from jhu_robust.engines.pretrained.jobs import TextJob
from jhu_robust.engines.sampling import Ids as Ids
from jhu_robust.engines.sampling import IsOver, draw_samples


class Written(NamedTuple):
    ids: Ids
    score: float
    is_cut: bool
    """Whether it reached the limit before the model ended it."""


class Decoder(Protocol):
    batches_at_once: int

    def write(
        self, sources: Sequence[Ids], limit: int, job: TextJob, is_over: IsOver | None
    ) -> list[list[Written]]:
        """Each source's best translations, of at most `limit` ids, without the ids that start them."""

    def log_probabilities(self, sources: Sequence[Ids], targets: Sequence[Ids]) -> list[list[float]]:
        """One for each id of each target."""


class Converted:
    def __init__(self, model: Any, framing: Framing, stops: list[int], batches_at_once: int) -> None:
        self._model, self._framing, self._stops = model, framing, stops
        self._tokens, self.batches_at_once = framing.tokenizer.convert_ids_to_tokens, batches_at_once

    def write(
        self, sources: Sequence[Ids], limit: int, job: TextJob, is_over: IsOver | None
    ) -> list[list[Written]]:
        options = {"beam_size": job.beam, "num_hypotheses": job.nbest, "length_penalty": job.length_penalty}
        options |= {"patience": job.patience, "return_scores": True, "end_token": self._stops}  # type: ignore[dict-item]
        batch, forced = list(map(self._tokens, sources)), self._tokens(self._framing.start[1:])
        if self._framing.is_chat:
            if is_over:
                options["callback"] = _ending(is_over)  # type: ignore[assignment]
            results = self._model.generate_batch(
                batch, max_length=limit, include_prompt_in_result=False, **options
            )
            written = [result.sequences_ids for result in results]
        else:
            results = self._model.translate_batch(
                batch,
                [forced] * len(batch) if forced else None,
                max_input_length=0,
                max_decoding_length=limit + len(forced),
                **options,
            )
            to_ids = self._framing.tokenizer.convert_tokens_to_ids
            written = [[to_ids(tokens[len(forced) :]) for tokens in result.hypotheses] for result in results]
        return [
            [Written(ids, -score, len(ids) >= limit) for ids, score in zip(own, result.scores, strict=True)]
            for own, result in zip(written, results, strict=True)
        ]

    def log_probabilities(self, sources: Sequence[Ids], targets: Sequence[Ids]) -> list[list[float]]:
        if self._framing.is_chat:
            batches = [
                [self._tokens(source + target) for source, target in zip(sources, targets, strict=True)]
            ]
        else:
            # CTranslate2 adds the first and the last id itself.
            forced = self._framing.start[1:]
            batches = [
                list(map(self._tokens, sources)),
                [self._tokens(forced + each[:-1]) for each in targets],
            ]
        results = self._model.score_batch(*batches, max_input_length=0)
        return [result.log_probs[-len(target) :] for result, target in zip(results, targets, strict=True)]


def _ending(is_over: IsOver) -> Callable[[Any], bool]:
    written: dict[int, Ids] = defaultdict(list)

    def after_a_token(step: Any) -> bool:
        written[step.batch_id].append(step.token_id)
        return is_over(step.batch_id, written[step.batch_id])

    return after_a_token


class Unconverted:
    batches_at_once = 1
    """torch puts all cores on each batch."""

    def __init__(self, network: Any, framing: Framing, stops: list[int]) -> None:
        self._network, self._framing, self._stops = network, framing, stops
        padding = framing.tokenizer.pad_token_id
        self._padding = stops[0] if padding is None else padding

    @torch.inference_mode()
    def write(
        self, sources: Sequence[Ids], limit: int, job: TextJob, is_over: IsOver | None
    ) -> list[list[Written]]:
        if job.sampling:
            inputs = self._padded(sources, left=self._framing.is_chat)
            step, stops = (
                SamplingStep(self._network, inputs, self._framing.start),
                inputs["input_ids"].new_tensor(self._stops),
            )
            drawn = draw_samples(
                step, sources, job.nbest, job.sampling, stops=stops, limit=limit, is_over=is_over
            )
            written = [
                Written(ids, cost / len(ids) ** job.length_penalty, is_cut)
                for own in drawn
                for ids, cost, is_cut in own
            ]
        elif job.beam > 1:
            written = self._by_beam(sources, limit, job)
        else:
            chooser = Likeliest(len(sources), self._stops, is_over)
            self._generate(sources, limit, logits_processor=[chooser])
            written = [
                Written(
                    ids, -chooser.log_probabilities[row] / len(ids) ** job.length_penalty, chooser.is_cut(row)
                )
                for row, ids in enumerate(chooser.written)
            ]
        ranked = (written[first : first + job.nbest] for first in range(0, len(written), job.nbest))
        return [sorted(each, key=lambda one: one.score) for each in ranked]

    def _by_beam(self, sources: Sequence[Ids], limit: int, job: TextJob) -> list[Written]:
        search = {
            "num_beams": job.beam,
            "num_return_sequences": job.nbest,
            "length_penalty": job.length_penalty,
        }
        ended = [
            row[: next((n + 1 for n, each in enumerate(row) if each in self._stops), None)]
            for row in self._generate(sources, limit, **search)
        ]
        # Transformers reports the scores only together with the logits of every step.
        scores = self.log_probabilities([each for each in sources for _ in range(job.nbest)], ended)
        return [
            Written(ids, -sum(own) / len(ids) ** job.length_penalty, ids[-1] not in self._stops)
            for ids, own in zip(ended, scores, strict=True)
        ]

    def _generate(self, sources: Sequence[Ids], limit: int, **search: Any) -> list[Ids]:
        inputs, start = self._padded(sources, left=self._framing.is_chat), self._framing.start
        if start:
            inputs["decoder_input_ids"] = self._padded([start] * len(sources))["input_ids"]
        ends = {"eos_token_id": self._stops, "pad_token_id": self._padding}
        rows = self._network.generate(**inputs, **search, **ends, do_sample=False, max_new_tokens=limit)
        return list(rows[:, len(start) or inputs["input_ids"].shape[1] :].tolist())

    @torch.inference_mode()
    def log_probabilities(self, sources: Sequence[Ids], targets: Sequence[Ids]) -> list[list[float]]:
        before = sources if self._framing.is_chat else [self._framing.start] * len(sources)
        read = self._padded([first + target[:-1] for first, target in zip(before, targets, strict=True)])
        inputs = (
            read
            if self._framing.is_chat
            else self._padded(sources) | {"decoder_input_ids": read["input_ids"]}
        )
        logits = self._network(**inputs).logits
        found = []
        for row, first, target in zip(logits, before, targets, strict=True):
            own = row[len(first) - 1 : len(first) - 1 + len(target)].float().log_softmax(-1)
            found.append(own[range(len(target)), target].tolist())
        return found

    def _padded(self, rows: Sequence[Ids], left: bool = False) -> dict[str, torch.Tensor]:
        return padded(rows, self._padding, self._network.device, left)


def padded(
    rows: Sequence[Ids], padding: int, device: torch.device, left: bool = False
) -> dict[str, torch.Tensor]:
    width = max(map(len, rows))

    def filled(row: Ids, filler: int) -> Ids:
        return [filler] * (width - len(row)) + row if left else row + [filler] * (width - len(row))

    ids, mask = [filled(row, padding) for row in rows], [filled([1] * len(row), 0) for row in rows]
    return {
        "input_ids": torch.tensor(ids, device=device),
        "attention_mask": torch.tensor(mask, device=device),
    }
