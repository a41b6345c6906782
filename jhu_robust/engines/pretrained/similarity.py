"""The cosine between the embeddings of a source and its translation, by a sentence-transformers model."""

from collections.abc import Sequence
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
import torch

from jhu_robust.engines.batching import Shrinking, plan_batches
from jhu_robust.engines.child import Parent
from jhu_robust.engines.ctranslate2.loading import Loader
from jhu_robust.engines.jobs import JudgeJob, Judgement, Judgements
from jhu_robust.engines.pretrained.loading import FROM_THE_FOLDER, reading
from jhu_robust.engines.sockeye.device import choose_device

_BATCH_TOKENS = {"cpu": 512, "cuda": 32000}
_CONVERTIBLE = ("bert", "distilbert")
_PAIRS_AT_ONCE = 10_000


def similarity(job: JudgeJob, parent: Parent) -> Judgements:
    """Each distinct sentence is embedded once, in a batch of sentences of its length."""
    device = choose_device(job.threads, parent)
    encoder = _encoder(job.model, device, job.int8, job.threads)
    texts = list(dict.fromkeys(text for each in job.segments for text in (each.source, each.translation)))
    ids = encoder.ids(texts)
    batches = plan_batches(range(len(texts)), lambda place: len(ids[place]), _BATCH_TOKENS[device.type])
    embedded = Shrinking(parent.warn, torch.cuda.empty_cache).results(
        lambda batch: encoder.embed([ids[place] for place in batch]),
        batches,
        encoder.batches_at_once,
        parent.report,
    )
    # Half precision holds a shard of 100,000 pairs in 300 MB.
    vectors = torch.empty(len(texts), encoder.size, dtype=torch.float16)
    for place, vector in zip(chain(*batches), embedded, strict=True):
        vectors[place] = vector
    place_of = {text: place for place, text in enumerate(texts)}
    pairs = torch.tensor([(place_of[each.source], place_of[each.translation]) for each in job.segments])
    cosines = torch.cat([vectors[part].float().prod(1).sum(1) for part in pairs.split(_PAIRS_AT_ONCE)])
    are_cut = (max(len(ids[place]) for place in pair) >= encoder.limit for pair in pairs.tolist())
    return Judgements(list(map(Judgement, cosines.tolist(), are_cut)))


class _Encoder:
    """In int8, CTranslate2 runs the Transformer. The model's own modules pool and project its output."""

    def __init__(self, folder: Path, device: torch.device, int8: bool, threads: int) -> None:
        from sentence_transformers import SentenceTransformer  # slow, and of no use to the other actions

        with reading(folder):
            self._model = SentenceTransformer(str(folder), device=str(device), **FROM_THE_FOLDER).eval()
        self._transformer, *self._heads = self._model
        self._device, self._converted, self.batches_at_once = device, None, 1
        self.limit = self._model.max_seq_length
        if device.type == "cuda":
            self._model.half()
        elif int8 and self._transformer.auto_model.config.model_type in _CONVERTIBLE:
            loader = Loader("cpu", threads, int8=True)
            converter = ctranslate2.converters.TransformersConverter(str(folder))
            convert = partial(converter.convert, quantization="int8", force=True)
            self._converted = loader.load_converted(ctranslate2.Encoder, folder, "int8", convert)
            self.batches_at_once = loader.batches_at_once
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
