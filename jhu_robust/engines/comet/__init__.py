"""COMET (Rei et al., 2020). It pins NumPy 1 and Transformers 4, so it runs in an environment of its own."""

from functools import cache
from pathlib import Path

import yaml

from jhu_robust.engines.engine import Engine, releases
from jhu_robust.engines.installation import OwnEnvironment
from jhu_robust.engines.pretrained import hub
from jhu_robust.errors import DownloadError, InputError
from jhu_robust.files import with_home

CHECKPOINT, SETTINGS, ENCODER = "checkpoints/model.ckpt", "hparams.yaml", "encoder"


def _requirements() -> list[str]:
    # COMET imports pkg_resources, which later releases of setuptools lack. Later releases of sentencepiece
    # need a newer protobuf than COMET allows.
    limits = ["setuptools<81", "sentencepiece<0.2.2"]
    return [f"unbabel-comet=={ENVIRONMENT.version}", f"torch=={releases('torch')['torch']}", *limits]


# NumPy 1 has no build for a later Python.
ENVIRONMENT = OwnEnvironment(
    "COMET", "comet", "2.2.7", ["3.12", "3.11"], "1 GB, or 6 GB with a CUDA build of torch", _requirements
)


def comet_model(written: str) -> hub.NamedModel:
    return hub.NamedModel(written, "a COMET model", SETTINGS, (SETTINGS, CHECKPOINT, f"{ENCODER}/[!.]*.*"))


def read_hyperparameters(model: Path) -> dict[str, str]:
    try:
        return dict(yaml.load((model / SETTINGS).read_bytes(), yaml.BaseLoader))
    except (yaml.YAMLError, ValueError, TypeError) as error:
        raise InputError(f"{model / SETTINGS} is damaged: it is not a YAML mapping.") from error


@cache
def encoder_files(model: Path) -> Path:
    """The folder with the encoder's tokenizer and configuration, which a checkpoint only names.

    A model's own `encoder` folder comes first, so that a folder that has one needs no network.
    """
    if (model / ENCODER / hub.CONFIG).is_file():
        return model / ENCODER
    if not isinstance(name := read_hyperparameters(model).get("pretrained_model"), str):
        raise InputError(f"COMET cannot load the model in {model}: {SETTINGS} has no `pretrained_model`.")
    if hub.is_a_path(name):
        return with_home(name).absolute()
    try:
        return hub.matching_files(name, hub.commit_of(name, None), hub.SETTING_FILES)
    except DownloadError as error:
        raise DownloadError(
            f"COMET needs the tokenizer and the configuration of {name}. To work without a network, "
            f"put them into {model / ENCODER}. {error}"
        ) from error


class CometEngine(Engine):
    name = "comet"
    abilities = frozenset()
    worker = "jhu_robust.engines.comet.worker"
    own_environment = ENVIRONMENT

    def tools(self) -> dict[str, str]:
        return {"unbabel-comet": ENVIRONMENT.version}

    def obstacle(self) -> str | None:
        if ENVIRONMENT.is_installed():
            return None
        return "COMET is not installed. Install it with: jhu-robust engine install comet"

    def environment(self, threads: int) -> dict[str, str]:
        return super().environment(threads) | {"TOKENIZERS_PARALLELISM": "false"}
