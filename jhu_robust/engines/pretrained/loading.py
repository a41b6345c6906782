"""Loads a pretrained model, for CTranslate2 where that can convert and run it, and else for Transformers."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import ctranslate2
import torch
import transformers

# Transformers imports its parts at their first use. Here, a fork server does so once for all of a run.
import transformers.modeling_utils
import transformers.models.auto.modeling_auto
import transformers.models.auto.tokenization_auto

from jhu_robust.engines.child import Parent, is_given_a_gpu
from jhu_robust.engines.ctranslate2.seven_bits import int8_files
from jhu_robust.engines.ctranslate2.worker import require_cuda
from jhu_robust.engines.memory import is_out_of_memory
from jhu_robust.engines.pretrained.conversions import conversion_name, kept_conversion
from jhu_robust.engines.pretrained.decoders import Converted, Decoder, Unconverted
from jhu_robust.engines.pretrained.families import Framing
from jhu_robust.engines.pretrained.jobs import Model
from jhu_robust.engines.sockeye.device import choose_device
from jhu_robust.errors import GpuUnusableError, InputError
from jhu_robust.languages import Pair

CONVERSION_ERRORS = (RuntimeError, ValueError, AttributeError, KeyError, TypeError)

_NEARLY_ZERO = 0.1
# T5's positions are relative, so it has no limit of its own.
_T5_POSITIONS = 1024
_SPARE_POSITIONS = 2
FROM_THE_FOLDER = {"trust_remote_code": False, "local_files_only": True}


def load_network(folder: Path, allow_pickle: bool, **changes: Any) -> Any:
    """`changes` are to its configuration."""
    try:
        config = transformers.AutoConfig.from_pretrained(folder, **changes, **FROM_THE_FOLDER)
        kind = (
            transformers.AutoModelForSeq2SeqLM
            if config.is_encoder_decoder
            else transformers.AutoModelForCausalLM
        )
        network, report = kind.from_pretrained(
            folder,
            config=config,
            dtype=torch.float32,
            use_safetensors=None if allow_pickle else True,
            output_loading_info=True,
            **FROM_THE_FOLDER,
        )
    except Exception as error:
        if is_out_of_memory(error):
            raise
        raise unloadable(folder, error) from error
    # Transformers would fill them with random numbers.
    if missing := sorted(report["missing_keys"]):
        raise InputError(f"The model in {folder} lacks {len(missing)} of its weights, such as {missing[0]}.")
    if config.model_type == "marian" and config.tie_word_embeddings:
        # Some converted checkpoints hold a stale output layer, which Transformers would leave untied.
        network.lm_head.weight = network.get_decoder().embed_tokens.weight
    return network


class Loaded:
    """Its tokenizer is loaded at once, and its weights at their first use."""

    def __init__(self, model: Model, parent: Parent) -> None:
        self._model, self._parent = model, parent
        try:
            self.config = transformers.AutoConfig.from_pretrained(model.folder, **FROM_THE_FOLDER)
            tokenizer = transformers.AutoTokenizer.from_pretrained(model.folder, **FROM_THE_FOLDER)
        except (OSError, ValueError, TypeError, KeyError) as error:
            raise unloadable(model.folder, error) from error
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
                self._parent.warn(
                    f"CTranslate2 cannot run this model ({cause}), so Transformers decodes, in float32."
                )
        device = choose_device(self._model.threads, self._parent)
        return Unconverted(self._network.to(device), self.framing, self.stops)

    @cached_property
    def _network(self) -> Any:
        network = load_network(self._model.folder, self._model.allow_pickle)
        # A model's own settings, such as sampling or a forced language, would override the user's.
        banned = network.generation_config.bad_words_ids
        network.generation_config = transformers.GenerationConfig(
            bad_words_ids=banned, decoder_start_token_id=next(iter(self.framing.start), None)
        )
        return network.eval()

    @cached_property
    def stops(self) -> list[int]:
        """A chat model may end its turn with another token than the end of a text."""
        stops, file = [self.framing.tokenizer.eos_token_id], self._model.folder / "generation_config.json"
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

    def convert(self, output: Path) -> None:
        _Converter(self).convert(str(output), force=True)

    def _converted(self) -> Converted:
        on_gpu = is_given_a_gpu()
        if on_gpu:
            require_cuda()
        with kept_conversion(
            conversion_name(self._model.folder, self.framing.start[:1]), self.convert
        ) as folder:
            decoder = Converted.load(
                str(folder),
                self.framing,
                self.stops,
                device="cuda" if on_gpu else "cpu",
                compute_type="int8" if self._model.int8 else "float32",
                inter_threads=1 if on_gpu else self._model.threads,
                intra_threads=1,
                files=int8_files(folder) if self._model.int8 and not on_gpu else None,
            )
        # Only running it shows whether its kernels suit the device.
        decoder.log_probabilities([self.framing.source_ids("a")], [self.framing.target_ids("a")])
        return decoder


class _Converter(ctranslate2.converters.TransformersConverter):  # type: ignore[misc]
    """It is given the weights that were loaded under our rules, and loads none of its own."""

    def __init__(self, loaded: Loaded) -> None:
        super().__init__(str(loaded._model.folder))
        self._loaded = loaded

    def _load(self) -> Any:
        spec, framing = super()._load(), self._loaded.framing
        if self._loaded.config.model_type == "mbart":
            # The converter would have mBART start from no token, or from the wrong one.
            spec.config.decoder_start_token = framing.tokenizer.convert_ids_to_tokens(framing.start[0])
            spec.config.bos_token = spec.config.bos_token or spec.config.eos_token
        return spec

    def load_model(self, *_: Any, **__: Any) -> Any:
        # The converter rewrites the weights, so a fall back to Transformers must load them anew.
        network = self._loaded._network
        del self._loaded._network
        network.config.decoder_start_token_id = next(iter(self._loaded.framing.start), None)
        if network.config.model_type == "marian":
            lengths = network.get_decoder().embed_tokens.weight.norm(dim=1)
            if lengths[network.config.decoder_start_token_id] > _NEARLY_ZERO * lengths.mean():
                raise ValueError("its decoder does not start from zeros, as Marian's does")
        if network.config.model_type == "mbart":
            # The converter reads settings that only old configurations have.
            network.config.update({"normalize_before": True, "normalize_embedding": True})
        return network


def unloadable(folder: Path, error: Exception) -> InputError:
    if "trust_remote_code" in str(error):
        return InputError(
            f"The model in {folder} needs code of its own, which is never run here. "
            "If you trust it, run it from a program of your own, and give that program as cmd:COMMAND."
        )
    return InputError(f"Transformers cannot load the model in {folder}: {str(error).strip().splitlines()[0]}")
