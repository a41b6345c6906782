"""The `config` of a Sockeye 1.18 or 3 model, made from our settings or read into them.

It is read as plain data, because Sockeye 1.18's own loader runs code.
"""

import re
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from pydantic import ValidationError

from jhu_robust.engines.jobs import CorpusStatistics
from jhu_robust.engines.model_files import CONFIG, VERSION, Vocabularies
from jhu_robust.engines.settings import ModelSettings
from jhu_robust.errors import InputError

TYING = {"none": "none", "target": "trg_softmax", "all": "src_trg_softmax"}
_LARGEST = 1_000_000
# A model is built before its weights are compared with it.
_MOST = {
    "encoder_layers": 200,
    "decoder_layers": 200,
    "size": 16_384,
    "feed_forward": 65_536,
    "max_length": 100_000,
}
_PYTHON_TAG = "tag:yaml.org,2002:python/"
_CLASS = "!"
_NORMS = {("n", "r"): "pre", ("", "rn"): "post"}
# The source's table can be copied, so tying it to the target's alone changes no result.
_TYING = {theirs: ours for ours, theirs in TYING.items()} | {"src_trg": "none"}
_SIDES = ("source", "target")

# What a setting must be, where a release has it.
_PLAIN_MODEL = {
    "config_length_task": None,
    "lhuc": False,
    "neural_vocab_selection": None,
    "num_pointers": 0,
    "weight_normalization": False,
}
_PLAIN_DATA = {"eop_id": -1, "num_source_factors": 1, "num_target_factors": 1}
_PLAIN_STACK = {
    _CLASS: "TransformerConfig",
    "act_type": "relu",
    "conv_config": None,
    "decoder_type": "transformer",
    "positional_embedding_type": "fixed",
    "use_glu": False,
    "use_lhuc": False,
}


def stack_arguments(settings: ModelSettings, layers: int, dropout: float) -> dict[str, Any]:
    """Gives the arguments of a `TransformerConfig` that both releases share."""
    return {
        "model_size": settings.size,
        "attention_heads": settings.heads,
        "feed_forward_num_hidden": settings.feed_forward,
        "act_type": "relu",
        "num_layers": layers,
        "dropout_attention": dropout,
        "dropout_act": dropout,
        "dropout_prepost": dropout,
        "positional_embedding_type": "fixed",
        "preprocess_sequence": "n" if settings.norm == "pre" else "",
        "postprocess_sequence": "dr" if settings.norm == "pre" else "drn",
        "max_seq_len_source": settings.max_length + 1,
        "max_seq_len_target": settings.max_length + 1,
    }


def statistics_arguments(
    statistics: CorpusStatistics, vocabularies: Vocabularies, positions: int
) -> dict[str, Any]:
    """Gives the arguments of a `DataStatistics` with one bucket that both releases share."""
    return statistics.model_dump() | {
        "size_vocab_source": len(vocabularies.source),
        "size_vocab_target": len(vocabularies.target),
        "buckets": [(positions, positions)],
        "num_sents_per_bucket": [statistics.num_sents],
    }


def restate_statistics(folder: Path, statistics: CorpusStatistics) -> None:
    """Replaces the statistics in a model's `config`, since a model is built before all its text is known."""
    mean_length = statistics.num_tokens_target / statistics.num_sents
    values = statistics.model_dump() | {
        "num_sents_per_bucket": statistics.num_sents,
        "average_len_target_per_bucket": mean_length,
        "mean_len_target_per_bucket": mean_length,
    }
    config = (folder / CONFIG).read_text()
    for name, value in values.items():
        # The value is on the name's line, or else it is the only item of a list.
        written = yaml.safe_dump(value).partition("\n")[0]
        config = re.sub(rf"(?m)^( +{name}:(?: |\n +- )).*", rf"\g<1>{written}", config)
    (folder / CONFIG).write_text(config)


class StockConfig(NamedTuple):
    engine: str
    model: ModelSettings
    statistics: CorpusStatistics


class _Loader(yaml.SafeLoader):
    """Makes a dictionary of each of Sockeye's objects, and nothing else that plain YAML would not."""


def _construct_config(loader: _Loader, name: str, node: Any) -> object:
    return loader.construct_mapping(node) | {_CLASS: name}


_Loader.add_multi_constructor(_CLASS, _construct_config)
# Only statistics that we have no use for are of these kinds.
for _kind in ("tuple", "object/apply:numpy."):
    _Loader.add_multi_constructor(_PYTHON_TAG + _kind, lambda *_: None)


def read_stock_config(folder: Path) -> StockConfig:
    engine, file = _engine_for(folder), folder / CONFIG
    if file.stat().st_size > _LARGEST:
        raise InputError(f"{file} is too large to be a model's configuration.")
    try:
        return _understand(file, yaml.load(file.read_bytes(), _Loader), engine)
    except yaml.YAMLError as error:
        cause = " ".join(str(getattr(error, "problem", None) or error).split())
    except KeyError as error:
        cause = f"it lacks {error}"
    except ValidationError as error:
        first = error.errors()[0]
        cause = " ".join([*map(str, first["loc"]), first["msg"]])
    except (AttributeError, OverflowError, RecursionError, TypeError, ValueError):
        cause = "its values have unexpected types"
    raise InputError(f"{file} is not a Sockeye model's configuration: {cause}.")


def _engine_for(folder: Path) -> str:
    with (folder / VERSION).open(encoding="ascii", errors="replace") as stream:
        version = stream.read(40).strip()
    if re.match(r"1\.18\.", version):
        return "mxnet"
    if re.match(r"3\.[01]\.", version):
        return "sockeye"
    raise InputError(
        f"{folder} is a model of Sockeye {version!r}. Only models of Sockeye 1.18, 3.0 and 3.1 can be read."
    )


def _understand(file: Path, config: dict[str, Any], engine: str) -> StockConfig:
    def require(section: dict[str, Any], wanted: dict[str, Any], prefix: str = "") -> None:
        for key, value in wanted.items():
            if (found := section.get(key, value)) != value:
                name = prefix.rstrip(".") if key == _CLASS else prefix + key
                shown = repr(found)[:60] if isinstance(found, str | int | float) else "set"
                raise InputError(f"{file}: {name} is {shown}, and only {value!r} is supported.")

    data, encoder, decoder = config["config_data"], config["config_encoder"], config["config_decoder"]
    require(encoder, _PLAIN_STACK, "config_encoder.")
    require(decoder, _PLAIN_STACK, "config_decoder.")
    require(config, _PLAIN_MODEL)
    require(data, _PLAIN_DATA, "config_data.")
    require(config, {"dtype": "float32"} if config.get("dtype") == "int8" else {})
    require({"source_with_eos": engine == "sockeye"} | data, {"source_with_eos": True}, "config_data.")
    shape = {key: int(encoder[key]) for key in ("model_size", "feed_forward_num_hidden", "attention_heads")}
    require(decoder, shape, "config_decoder.")
    for side in _SIDES:
        require(config[f"config_embed_{side}"], {"num_embed": shape["model_size"]}, f"config_embed_{side}.")
    if (norm := _norm(encoder)) is None or norm != _norm(decoder):
        raise InputError(f"{file}: layer normalisation must come before every block, or after every block.")
    source, target = (int(data[f"max_seq_len_{side}"]) - 1 for side in _SIDES)
    model = {
        "encoder_layers": encoder["num_layers"],
        "decoder_layers": decoder["num_layers"],
        "size": shape["model_size"],
        "feed_forward": shape["feed_forward_num_hidden"],
        "heads": shape["attention_heads"],
        "norm": norm,
        "tying": _TYING[config["weight_tying_type"] if config.get("weight_tying", True) else "none"],
        "max_length": max(source, target),
        "max_input": max(8, source) if source < target else None,
    }
    statistics = {name: data["data_statistics"][name] for name in CorpusStatistics.model_fields}
    for name, most in _MOST.items():
        if model[name] > most:
            raise InputError(f"{file}: the model is too large, with {name} above {most:,}.")
    return StockConfig(
        engine, ModelSettings.model_validate(model), CorpusStatistics.model_validate(statistics)
    )


def _norm(stack: dict[str, Any]) -> str | None:
    before, after = (stack[f"{when}process_sequence"].replace("d", "") for when in ("pre", "post"))
    return _NORMS.get((before, after))
