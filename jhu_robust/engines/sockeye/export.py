"""Rewrites a Sockeye model for CTranslate2. The weights map one to one."""

from typing import Any

import torch

from jhu_robust.engines.child import Parent
from jhu_robust.engines.ctranslate2 import write_limits
from jhu_robust.engines.jobs import ExportJob
from jhu_robust.engines.sockeye import model_folder
from jhu_robust.engines.sockeye.transparent_attention import is_transparent
from jhu_robust.engines.streaming import output_limit
from jhu_robust.errors import InputError


def export(job: ExportJob, parent: Parent) -> None:
    from ctranslate2.specs import TransformerSpec  # only this action needs it

    network, vocabularies = model_folder.load(job.model, torch.device("cpu"))
    if is_transparent(network):
        raise InputError(f"{job.model} has transparent attention, which CTranslate2 cannot run.")
    encoder, decoder = network.config.config_encoder, network.config.config_decoder
    spec = TransformerSpec.from_config(
        (encoder.num_layers, decoder.num_layers),
        encoder.attention_heads,
        pre_norm=encoder.preprocess_sequence == "n",
    )
    limit, ratio = model_folder.max_length(network), model_folder.output_ratio(network)

    spec.encoder.embeddings[0].weight = _array(network.embedding_source.embedding.weight)
    _stack(spec.encoder, network.encoder, limit + 1)
    for target, layer in zip(spec.encoder.layer, network.encoder.layers, strict=True):
        _norm(target.self_attention, layer.pre_self_attention, layer.post_self_attention)
        _linears(target.self_attention.linear, [layer.self_attention.ff_in, layer.self_attention.ff_out])
        _feed_forward(target.ffn, layer)

    spec.decoder.embeddings.weight = _array(network.embedding_target.embedding.weight)
    _stack(spec.decoder, network.decoder, output_limit(limit + 1, ratio))
    for target, layer in zip(spec.decoder.layer, network.decoder.layers, strict=True):
        _norm(target.self_attention, layer.pre_autoregr_layer, layer.post_autoregr_layer)
        _linears(target.self_attention.linear, [layer.autoregr_layer.ff_in, layer.autoregr_layer.ff_out])
        _norm(target.attention, layer.pre_enc_attention, layer.post_enc_attention)
        cross = layer.enc_attention
        _linears(target.attention.linear, [cross.ff_q, cross.ff_kv, cross.ff_out])
        _feed_forward(target.ffn, layer)
    _linears([spec.decoder.projection], [network.output_layer])

    spec.register_source_vocabulary(sorted(vocabularies.source, key=vocabularies.source.__getitem__))
    spec.register_target_vocabulary(sorted(vocabularies.target, key=vocabularies.target.__getitem__))
    spec.config.add_source_eos = True
    spec.config.layer_norm_epsilon = 1e-6
    spec.validate()
    spec.optimize()
    job.output.mkdir(parents=True, exist_ok=True)
    spec.save(str(job.output))
    write_limits(job.output, limit, ratio)


def _array(weights: torch.Tensor) -> Any:
    return weights.detach().numpy()


def _stack(target: Any, stack: Any, positions: int) -> None:
    # Past the end of its table Sockeye repeats the last position, where CTranslate2 would fail.
    table = stack.pos_embedding.weight
    target.position_encodings.encodings = _array(table[torch.arange(positions).clamp(max=len(table) - 1)])
    _norm(target, stack.final_process)


def _norm(target: Any, *process_blocks: Any) -> None:
    for block in process_blocks:
        if block.layer_norm is not None:
            target.layer_norm.gamma = _array(block.layer_norm.weight)
            target.layer_norm.beta = _array(block.layer_norm.bias)


def _linears(targets: Any, linears: list[Any]) -> None:
    for target, linear in zip(targets, linears, strict=True):
        target.weight = _array(linear.weight)
        if linear.bias is not None:
            target.bias = _array(linear.bias)


def _feed_forward(target: Any, layer: Any) -> None:
    _norm(target, layer.pre_ff, layer.post_ff)
    _linears([target.linear_0, target.linear_1], [layer.ff.ff1, layer.ff.ff2])
