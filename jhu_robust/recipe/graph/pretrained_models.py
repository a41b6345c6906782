"""What the kinds of system that rest on a pretrained model have in common."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jhu_robust.corpus.demo import generate
from jhu_robust.engines import ModelSettings
from jhu_robust.engines.pretrained import hub
from jhu_robust.engines.pretrained.direction import require_direction
from jhu_robust.engines.pretrained.jobs import BLANK_MODEL, BLANK_VOCABULARY
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair
from jhu_robust.recipe.problems import Problem
from jhu_robust.system.description import option_file
from jhu_robust.system.pretrained import Pretrained
from jhu_robust.training.storing import StoreTranslator
from jhu_robust.workflow import Input, Step

if TYPE_CHECKING:
    from jhu_robust.recipe.graph.system import SystemNode

DEMO_MODEL = "demo"
"""As the name of a pretrained model, it has the run train a tiny one on generated text."""

_MODEL_FOLDER = option_file("folder", Path("model"))
_SIZE_KEYS = {
    "size": ("d_model", "hidden_size"),
    "feed_forward": ("decoder_ffn_dim", "d_ff"),
    "encoder_layers": ("encoder_layers", "num_layers"),
    "decoder_layers": ("decoder_layers", "num_decoder_layers", "num_layers"),
}


@dataclass(frozen=True)
class PretrainedModel:
    """A model as it was before this recipe trained it."""

    options: Pretrained.Options

    def require_usable(self, pair: Pair) -> None:
        Pretrained.library_versions()
        options, name = self.options, self.options.name or str(self.options.folder)
        if name == DEMO_MODEL:
            generate(pair, "plain", "train", 1)
            return
        if options.folder:
            hub.require_usable(options.folder, name, options.allow_pickle)
        if not (options.source_code or options.target_code):
            require_direction(options.folder or hub.config_folder(name, options.revision), name, pair)

    def turned_round(self) -> "PretrainedModel":
        options = self.options
        if options.prefix or (options.prompt and "{target}" not in options.prompt):
            raise InputError("its `prefix` or `prompt` is for one direction, so it cannot be reversed.")
        codes = {"source_code": options.target_code, "target_code": options.source_code}
        return PretrainedModel(options.model_copy(update=codes))

    @property
    def is_chat(self) -> bool:
        config = self._config
        names = " ".join(config.get("architectures") or ())
        return "ForCausalLM" in names or "LMHead" in names or config.get("is_encoder_decoder") is False

    @property
    def size(self) -> tuple[ModelSettings, int]:
        """A Sockeye model and vocabulary of about the same cost, for estimates."""
        if not (config := self._config):
            return BLANK_MODEL, BLANK_VOCABULARY
        found = {
            name: config[key] for name, keys in _SIZE_KEYS.items() for key in keys[::-1] if config.get(key)
        }
        return ModelSettings(**found, heads=2, tying="all"), config.get("vocab_size", 32_000)

    @property
    def _config(self) -> dict[str, Any]:
        name, revision = self.options.name, self.options.revision
        if name == DEMO_MODEL:
            return {}
        return hub.read_config(self.options.folder or hub.config_folder(name, revision))


def assembled(system: "SystemNode", weights: Input, is_tuned: bool = False) -> Step:
    """The system's folder holds the model, so it translates where there is no network."""
    assert system.pretrained
    options = system.pretrained.options
    stored = options.model_dump(mode="json", exclude={"name", "revision", "allow_pickle"})
    stored |= {"folder": _MODEL_FOLDER} | ({"is_tuned": True} if is_tuned else {})
    if options.name and options.revision:
        stored["origin"] = f"{options.name}@{options.revision}"
    description = system.description(
        kind="pretrained", pair=str(system.pair), options=stored, int8=system.decoding.int8
    )
    return StoreTranslator(f"assemble {system.step_name}", description, {_MODEL_FOLDER: weights})


def decoding_problems(system: "SystemNode") -> Iterator[Problem]:
    assert system.pretrained
    if system.decoding.backend == "sockeye":
        yield Problem(
            (*system.key, "decoding", "backend"),
            "Sockeye cannot run a pretrained model. To avoid CTranslate2, set `decoder: transformers`.",
        )
    if system.decoding.int8 and system.pretrained.options.decoder == "transformers":
        yield Problem(
            (*system.key, "decoding", "int8"), "needs CTranslate2, but the model's decoder is transformers."
        )
