"""The cosine between the embeddings of a source and its translation, by a sentence-transformers model."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
import torch

from jhu_robust.engines.child import Parent
from jhu_robust.engines.ctranslate2.seven_bits import int8_files
from jhu_robust.engines.jobs import JudgeJob, Judgement, Judgements
from jhu_robust.engines.memory import Shrinking
from jhu_robust.engines.pretrained.conversions import conversion_name, kept_conversion
from jhu_robust.engines.pretrained.loading import FROM_THE_FOLDER, unloadable
from jhu_robust.engines.sockeye.device import choose_device
from jhu_robust.engines.streaming import batches

_BATCH_TOKENS = {"cpu": 512, "cuda": 32000}
_CONVERTIBLE = ("bert", "distilbert")
_PAIRS_AT_ONCE = 10_000


def similarity(job: JudgeJob, parent: Parent) -> Judgements:
    """Each distinct sentence is embedded once, in a batch of sentences of its length."""
    device = choose_device(job.threads, parent)
    encoder = _encoder(job.model, device, job.int8 and device.type == "cpu", job.threads)
    texts = list(dict.fromkeys(text for each in job.segments for text in (each.source, each.translation)))
    ids = encoder.ids(texts)
    order = sorted(range(len(texts)), key=lambda place: len(ids[place]), reverse=True)
    planned = list(batches(order, lambda place: len(ids[place]), _BATCH_TOKENS[device.type]))
    shrinking = Shrinking(parent.warn, torch.cuda.empty_cache)
    # Half precision holds a shard of 100,000 pairs in 300 MB.
    vectors, done = torch.empty(len(texts), encoder.size, dtype=torch.float16), 0

    def embed(places: Sequence[int]) -> list[torch.Tensor]:
        return shrinking.map(encoder.embed, [ids[place] for place in places])

    with ThreadPoolExecutor(encoder.batches_at_once) as pool:
        for places, embedded in zip(planned, pool.map(embed, planned), strict=True):
            vectors[list(places)] = torch.stack(embedded)
            parent.report(done := done + len(places), len(texts), "sentences")
    place_of = {text: place for place, text in enumerate(texts)}
    pairs = torch.tensor([(place_of[each.source], place_of[each.translation]) for each in job.segments])
    cosines = torch.cat([vectors[part].float().prod(1).sum(1) for part in pairs.split(_PAIRS_AT_ONCE)])
    are_cut = (max(len(ids[place]) for place in pair) >= encoder.limit for pair in pairs.tolist())
    return Judgements(list(map(Judgement, cosines.tolist(), are_cut)))


class _Encoder:
    """In int8, CTranslate2 runs the Transformer. The model's own modules pool and project its output."""

    def __init__(self, folder: Path, device: torch.device, int8: bool, threads: int) -> None:
        from sentence_transformers import SentenceTransformer  # slow, and of no use to the other actions

        try:
            self._model = SentenceTransformer(str(folder), device=str(device), **FROM_THE_FOLDER).eval()
        except (OSError, ValueError, TypeError) as error:
            raise unloadable(folder, error) from error
        self._transformer, *self._heads = self._model
        self._device, self._converted, self.batches_at_once = device, None, 1
        self.limit = self._model.max_seq_length
        if device.type == "cuda":
            self._model.half()
        elif int8 and self._transformer.auto_model.config.model_type in _CONVERTIBLE:
            converter = ctranslate2.converters.TransformersConverter(str(folder))
            with kept_conversion(
                conversion_name(folder, "int8"),
                lambda output: converter.convert(str(output), quantization="int8", force=True),
            ) as converted:
                # A batch on each core is faster than all cores on each batch.
                self._converted = ctranslate2.Encoder(
                    str(converted),
                    compute_type="int8",
                    inter_threads=threads,
                    intra_threads=1,
                    files=int8_files(converted),
                )
            self.batches_at_once = threads
        self.size = len(self.embed(self.ids(["a"]))[0])

    def ids(self, texts: Sequence[str]) -> list[list[int]]:
        stripped = [text.strip() for text in texts]
        return list(self._model.tokenizer(stripped, truncation=True, max_length=self.limit).input_ids)

    @torch.no_grad()
    def embed(self, ids: Sequence[list[int]]) -> list[torch.Tensor]:
        """The vectors have length 1."""
        features: Any = dict(
            self._model.tokenizer.pad({"input_ids": ids}, return_tensors="pt").to(self._device)
        )
        if self._converted:
            torch.set_num_threads(1)
            states = self._converted.forward_batch(list(ids)).last_hidden_state
            features["token_embeddings"] = torch.from_numpy(np.array(states))
        else:
            features = self._transformer(features)
        for head in self._heads:
            features = head(features)
        return list(torch.nn.functional.normalize(features["sentence_embedding"].float()).half().cpu())


_encoder = cache(_Encoder)
