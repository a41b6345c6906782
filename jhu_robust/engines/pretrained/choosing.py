"""Chooses each next token where Transformers decodes without a beam: the likeliest, or a sample."""

import inspect
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch.nn import functional

from jhu_robust.engines.sampling import Hypotheses, Ids, IsOver
from jhu_robust.errors import InputError


class Likeliest:
    """A logits processor, which leaves each row its likeliest token, and notes its log-probability."""

    def __init__(self, rows: int, stops: Ids, is_over: IsOver | None) -> None:
        self._stops, self._is_over, self._open = stops, is_over, list(range(rows))
        self.written: list[Ids] = [[] for _ in range(rows)]
        self.log_probabilities = [0.0] * rows

    def __call__(self, _: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
        tokens = torch.full((len(logits),), self._stops[0], device=logits.device)
        if rows := self._open:
            gains, chosen = logits[rows].float().log_softmax(-1).max(-1)
            tokens[rows] = chosen
            for row, token, gain in zip(rows, chosen.tolist(), gains.tolist(), strict=True):
                self.written[row].append(token)
                self.log_probabilities[row] += gain
            self._open = [row for row in rows if not self._has_ended(row)]
        return torch.full_like(logits, -torch.inf).scatter_(1, tokens[:, None], 0)

    def is_cut(self, row: int) -> bool:
        return row in self._open

    def _has_ended(self, row: int) -> bool:
        ids = self.written[row]
        return ids[-1] in self._stops or bool(self._is_over and self._is_over(row, ids))


class SamplingStep:
    """Runs a model for `draw_samples`. `generate` would keep each sample's row until the last has ended."""

    def __init__(self, network: Any, inputs: dict[str, torch.Tensor], start: Sequence[int]) -> None:
        """`start` has the decoder's first ids. A chat model has none, and is padded on the left."""
        self._network, self._mask, self._first = network, inputs["attention_mask"], inputs["input_ids"]
        self._cache: Any = None
        self._encoded = network.get_encoder()(**inputs).last_hidden_state if start else None
        if start:
            self._first = self._first.new_tensor([start] * len(self._first))
        self._banned = [ids[0] for ids in network.generation_config.bad_words_ids or () if len(ids) == 1]
        self._parameters = inspect.signature(network.forward).parameters

    def __call__(self, growing: Hypotheses) -> Iterator[torch.Tensor]:
        length, mask = growing.written.shape[1], self._mask[growing.sources]
        ids = growing.written[:, -1:] if length else self._first
        if length:
            self._cache.reorder_cache(growing.parents)
        inputs: dict[str, Any]
        if self._encoded is not None:
            inputs = {"decoder_input_ids": ids, "encoder_outputs": (self._encoded[growing.sources],)}
        else:
            mask = functional.pad(mask, (0, length), value=1)
            optional = {
                "position_ids": (mask.cumsum(1) - 1).clamp(min=0)[:, -ids.shape[1] :],
                "logits_to_keep": 1,
            }
            inputs = {"input_ids": ids} | {key: optional[key] for key in optional if key in self._parameters}
        # Transformers has renamed it.
        inputs["cache" if "cache" in self._parameters else "past_key_values"] = self._cache
        output = self._network(**inputs, attention_mask=mask, use_cache=True)
        self._cache = output.get("cache", output.get("past_key_values"))
        if self._cache is None:
            raise InputError("This model keeps no cache between its steps, so it cannot draw samples.")
        logits = output.logits[:, -1].float()
        logits[:, self._banned] = -torch.inf
        yield logits.softmax(-1)
