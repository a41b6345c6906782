"""The child process, in COMET's environment: `launch.py jhu_robust.engines.comet.worker`."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import torch
from comet.models import RegressionMetric, str2model
from pytorch_lightning.utilities.parsing import AttributeDict

from jhu_robust.engines.batching import Shrinking, is_out_of_memory, plan_batches
from jhu_robust.engines.child import Parent, serve
from jhu_robust.engines.comet import CHECKPOINT, read_hyperparameters
from jhu_robust.engines.jobs import Judged, JudgeJob, Judgement, Judgements
from jhu_robust.engines.sockeye.device import choose_device
from jhu_robust.errors import InputError

_BATCH_CHARACTERS = {"cpu": 3000, "cuda": 30000}
_FIELDS = ("src", "mt", "ref")


@torch.no_grad()
def judge(job: JudgeJob, parent: Parent) -> Judgements:
    device = choose_device(job.threads, parent)
    model = _load(job.model, job.encoder, device)
    shrinking = Shrinking(parent.warn, torch.cuda.empty_cache)
    if model.requires_references() and not job.uses_references:
        raise InputError(f"The model in {job.model} needs references, so use it for `comet`, not `comet-qe`.")
    reads_references = model.requires_references() or "ref" in model.hparams.get("input_segments", ())
    if job.uses_references and not reads_references:
        raise InputError(
            f"The model in {job.model} reads no reference, so use it for `comet-qe`, not `comet`."
        )

    def in_batches(compute: Any, items: Iterable[Any], length: Any) -> dict[Any, Any]:
        batches = plan_batches(
            dict.fromkeys(items), lambda each: length(each) + 1, _BATCH_CHARACTERS[device.type]
        )
        # The batches run in another thread, which `judge`'s own no_grad does not reach.
        return shrinking.by_item(torch.no_grad()(compute), batches)

    def embed(texts: Sequence[str]) -> list[torch.Tensor]:
        tokens = model.encoder.prepare_sample(list(texts))
        return list(
            model.get_sentence_embedding(*(tokens[k].to(device) for k in ("input_ids", "attention_mask")))
        )

    def predict(segments: Sequence[Judged]) -> list[float]:
        samples = [dict(zip(_FIELDS, each[: 2 + job.uses_references], strict=False)) for each in segments]
        batch = model.transfer_batch_to_device(model.prepare_for_inference(samples), device, 0)
        return list(model.predict_step(batch).scores.tolist())

    if type(model) is RegressionMetric:
        # This kind embeds each text alone, so a text that several segments share is embedded only once.
        vectors = in_batches(embed, (text for each in job.segments for text in each), len)
        sides = (torch.stack([vectors[text] for text in side]) for side in zip(*job.segments, strict=True))
        scores = model.estimate(*sides).score.tolist()
    else:
        scores = map(in_batches(predict, job.segments, lambda each: sum(map(len, each))).get, job.segments)

    length = cache(lambda text: len(model.encoder.tokenizer.encode(text, verbose=False)) if text else 0)
    # A unified model, such as CometKiwi, reads the texts as one.
    combined = sum if "input_segments" in model.hparams else max
    are_cut = (combined(map(length, each)) > model.encoder.max_positions - 2 for each in job.segments)
    return Judgements(list(map(Judgement, scores, are_cut)))


@cache
def _load(folder: Path, encoder: Path, device: torch.device) -> Any:
    """It loads as `comet.load_from_checkpoint` does, which cannot be told where the encoder's files are."""
    # A checkpoint is a pickle. Only tensors and plain containers may be built from it.
    torch.serialization.add_safe_globals([AttributeDict])
    stated = read_hyperparameters(folder)
    changes = {"pretrained_model": str(encoder), "load_pretrained_weights": False}
    if stated.get("layer_transformation") == "sparsemax_patch":
        # These models were trained with softmax, although their checkpoints name sparsemax.
        changes["layer_transformation"] = "softmax"
    try:
        kind = str2model[stated["class_identifier"]]
        model = kind.load_from_checkpoint(folder / CHECKPOINT, map_location="cpu", strict=False, **changes)
        return model.eval().to(device)
    except Exception as error:
        if is_out_of_memory(error):
            raise
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"COMET cannot load the model in {folder}: {cause}") from error


if __name__ == "__main__":
    serve(judge)
