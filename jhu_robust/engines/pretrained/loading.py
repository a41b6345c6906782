"""Loads a pretrained model, for CTranslate2 where that can convert and run it, and else for Transformers."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import ctranslate2
import sacremoses  # noqa: F401 (Marian's tokenizer would import it in each fork)
import torch
import transformers

# Transformers imports its parts at their first use. Here, a fork server does so once for all of a run.
import transformers.modeling_utils
import transformers.models.auto.modeling_auto
import transformers.models.auto.tokenization_auto
import transformers.models.marian.modeling_marian

from jhu_robust.engines.batching import is_out_of_memory
from jhu_robust.engines.child import Parent
from jhu_robust.engines.ctranslate2.loading import Loader, usable_device
from jhu_robust.engines.pretrained.decoders import Converted, Decoder, Unconverted
from jhu_robust.engines.pretrained.families import Framing
from jhu_robust.engines.pretrained.jobs import MOST_TOKENS, MOST_TOKENS_OF_A_PARAGRAPH, Model
from jhu_robust.engines.sockeye.device import choose_device, uses_bfloat16
from jhu_robust.errors import GpuUnusableError, InputError
from jhu_robust.languages import Pair
from jhu_robust.text.prompts.messages import Request

CONVERSION_ERRORS = (RuntimeError, ValueError, AttributeError, KeyError, TypeError)

_NEARLY_ZERO = 0.1
# T5's positions are relative, so it has no limit of its own.
_T5_POSITIONS = 1024
_SPARE_POSITIONS = 2
_ANSWER_RATIO, _SHORTEST_LIMIT = 2, 16
FROM_THE_FOLDER = {"trust_remote_code": False, "local_files_only": True}


@contextmanager
def reading(folder: Path) -> Iterator[None]:
    """Turns whatever Transformers raises about a model's files into an InputError."""
    try:
        yield
    except Exception as error:
        if is_out_of_memory(error):
            raise
        if "trust_remote_code" in str(error):
            raise InputError(
                f"The model in {folder} needs code of its own, which is never run here. "
                "If you trust it, run it from a program of your own, and give that program as cmd:COMMAND."
            ) from error
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"Transformers cannot load the model in {folder}: {cause}") from error


def load_config(folder: Path, **changes: Any) -> Any:
    with reading(folder):
        return transformers.AutoConfig.from_pretrained(folder, **changes, **FROM_THE_FOLDER)


def load_tokenizer(folder: Path, **options: Any) -> Any:
    with reading(folder):
        return transformers.AutoTokenizer.from_pretrained(folder, **options, **FROM_THE_FOLDER)


def load_weights(
    kind: Any, folder: Path, config: Any, allow_pickle: bool, precision: Any = torch.float32
) -> Any:
    """Gives a network of the class `kind`. The precision `auto` is the checkpoint's own."""
    with reading(folder):
        network, report = kind.from_pretrained(
            folder,
            config=config,
            dtype=precision,
            use_safetensors=None if allow_pickle else True,
            output_loading_info=True,
            **FROM_THE_FOLDER,
        )
    # Transformers would fill them with random numbers. Nothing here uses an encoder's pooler.
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise InputError(f"The model in {folder} lacks {len(missing)} of its weights, such as {missing[0]}.")
    return network


def load_network(folder: Path, allow_pickle: bool, precision: Any, **changes: Any) -> Any:
    """Loads a model that translates. `changes` are made to its configuration."""
    config = load_config(folder, **changes)
    kind = (
        transformers.AutoModelForSeq2SeqLM if config.is_encoder_decoder else transformers.AutoModelForCausalLM
    )
    network = load_weights(kind, folder, config, allow_pickle, precision)
    if config.model_type == "marian" and config.tie_word_embeddings:
        # Some converted checkpoints hold a stale output layer, which Transformers would leave untied.
        network.lm_head.weight = network.get_decoder().embed_tokens.weight
    return network


def working_precision(config: Any, device: torch.device, cpu_bfloat16: bool = True) -> torch.dtype:
    """Gives half precision on a GPU, and the checkpoint's own on a CPU that computes in it.

    Only a checkpoint in float16 runs in that, since others, such as T5 and Gemma, overflow there.
    """
    own = _own_precision(config)
    if device.type == "cuda" and own == torch.float16:
        return torch.float16
    is_half = device.type == "cuda" or own == torch.bfloat16
    return torch.bfloat16 if is_half and uses_bfloat16(device, cpu_bfloat16) else torch.float32


def _own_precision(config: Any) -> Any:
    return getattr(config, "dtype", None) or getattr(config.get_text_config(), "dtype", None)


class Loaded:
    """Its tokenizer is loaded at once, and its weights at their first use."""

    def __init__(self, model: Model, parent: Parent) -> None:
        self._model, self._parent = model, parent
        self.config, tokenizer = load_config(model.folder), load_tokenizer(model.folder)
        self.framing = Framing(tokenizer, self.config, Pair.parse(model.pair), model.prompting)

    @cached_property
    def decoder(self) -> Decoder:
        if self._model.decoder == "auto":
            try:
                return self._converted()
            except (GpuUnusableError, *CONVERSION_ERRORS) as error:
                if is_out_of_memory(error):
                    raise
                cause = str(error).partition("(supported configurations")[0].strip()[:200]
                self._parent.warn(f"CTranslate2 cannot run this model ({cause}), so Transformers decodes.")
        device = choose_device(self._model.threads, self._parent)
        network = self._network(working_precision(self.config, device))
        return Unconverted(network.to(device), self.framing, self.stops)

    def _network(self, precision: Any) -> Any:
        network = load_network(self._model.folder, self._model.allow_pickle, precision)
        # A model's own settings, such as sampling or a forced language, would override the user's.
        banned = network.generation_config.bad_words_ids
        network.generation_config = transformers.GenerationConfig(
            bad_words_ids=banned, decoder_start_token_id=next(iter(self.framing.start), None)
        )
        return network.eval()

    @cached_property
    def stops(self) -> list[int]:
        """A chat model may end its turn with another token than the end of a text."""
        stops = [self.framing.tokenizer.eos_token_id, self.framing.end]
        file = self._model.folder / "generation_config.json"
        own = json.loads(file.read_bytes()).get("eos_token_id") if file.is_file() else None
        return list(
            dict.fromkeys(
                each for each in stops + (own if isinstance(own, list) else [own]) if each is not None
            )
        )

    def room_for_output(self, source: list[int]) -> int:
        """The most ids that the model has the positions to write for this source."""
        positions = getattr(self.config.get_text_config(), "max_position_embeddings", None) or _T5_POSITIONS
        return max(1, positions - len(self.framing.start or source) - _SPARE_POSITIONS)

    @cached_property
    def longest_piece(self) -> int:
        """A chat model's context must hold its prompt, the piece, and an answer that is twice as long."""
        if not self.framing.is_chat:
            return MOST_TOKENS
        room = self.room_for_output(self.framing.source_ids(""))
        return min(MOST_TOKENS_OF_A_PARAGRAPH, max(_SHORTEST_LIMIT, room // (1 + _ANSWER_RATIO)))

    def fits(self, source: str, target: str) -> bool:
        """Whether a pair can be scored or learned: neither side is blank or too long."""
        lengths = len(self.framing.text_ids(source)), len(self.framing.target_ids(target)) - 1
        return bool(source.strip() and target.strip()) and max(lengths) <= self.longest_piece

    def fitted(self, source: str | Request) -> list[int]:
        """Gives all that the model reads, with as much of the examples and the context as leaves it room."""
        ids = self.framing.source_ids(source)
        if isinstance(source, str):
            return ids
        length = len(self.framing.text_ids(source.text))
        if self.room_for_output(ids) < _ANSWER_RATIO * length + _SHORTEST_LIMIT and (
            less := source.shortened()
        ):
            return self.fitted(less)
        if self.room_for_output(ids) == 1:
            raise InputError(
                f"The request for {source.text[:40]!r} has {len(ids):,} tokens with its prompt, "
                "instruction and terms, which is more than the model can read. Shorten those."
            )
        return ids

    def convert(self, output: Path, precision: Any) -> None:
        _Converter(self, precision).convert(str(output), force=True)

    def _converted(self) -> Converted:
        device = usable_device()
        # float16 keeps a beam's scores more exactly, but T5 and models that came in bfloat16 overflow in it.
        overflows = "t5" in self.config.model_type or _own_precision(self.config) == torch.bfloat16
        loader = Loader(device, self._model.threads, self._model.int8, "bfloat16" if overflows else "float16")
        # On a CPU, CTranslate2 has no half precision.
        precision = "auto" if device == "cuda" else torch.float32
        kind = ctranslate2.Generator if self.framing.is_chat else ctranslate2.Translator
        variant, convert = [self.framing.start[:1], device], partial(self.convert, precision=precision)
        model = loader.load_converted(kind, self._model.folder, variant, convert)
        decoder = Converted(model, self.framing, self.stops, loader.batches_at_once)
        # Only running it shows whether its kernels suit the device.
        decoder.log_probabilities([self.framing.source_ids("a")], [self.framing.target_ids("a")])
        return decoder


class _Converter(ctranslate2.converters.TransformersConverter):  # type: ignore[misc]
    """It is given the weights that were loaded under our rules, and loads none of its own."""

    def __init__(self, loaded: Loaded, precision: Any) -> None:
        super().__init__(str(loaded._model.folder))
        self._loaded, self._precision = loaded, precision

    def _load(self) -> Any:
        spec, framing = super()._load(), self._loaded.framing
        if self._loaded.config.model_type == "mbart":
            # The converter would have mBART start from no token, or from the wrong one.
            spec.config.decoder_start_token = framing.tokenizer.convert_ids_to_tokens(framing.start[0])
            spec.config.bos_token = spec.config.bos_token or spec.config.eos_token
        return spec

    def load_model(self, *_: Any, **__: Any) -> Any:
        network = self._loaded._network(self._precision)
        network.config.decoder_start_token_id = next(iter(self._loaded.framing.start), None)
        if network.config.model_type == "marian":
            lengths = network.get_decoder().embed_tokens.weight.norm(dim=1)
            if lengths[network.config.decoder_start_token_id] > _NEARLY_ZERO * lengths.mean():
                raise ValueError("its decoder does not start from zeros, as Marian's does")
        if network.config.model_type == "mbart":
            # The converter reads settings that only old configurations have.
            network.config.update({"normalize_before": True, "normalize_embedding": True})
        return network
