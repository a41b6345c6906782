"""Finds a pretrained model's files, at one fixed revision. It fetches no code, and no pickle unasked."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from jhu_robust.errors import DownloadError, InputError
from jhu_robust.files import read_json, remembered_sha256, with_home
from jhu_robust.workflow.fingerprint import digest

CONFIG = "config.json"
PREFIX = "hf:"

_SECONDS_WITHOUT_A_BAR = 2
SETTING_FILES = ["*.json", "*.model", "*.spm", "*.txt", "*.jinja"]
_SAFE_WEIGHTS, _PICKLED_WEIGHTS = "model*.safetensors", "pytorch_model*.bin"
_WEIGHT_SUFFIXES = (".safetensors", ".bin", ".ckpt")
SAFE_FILES = (*SETTING_FILES, _SAFE_WEIGHTS)


def name_and_revision(written: str) -> tuple[str, str | None]:
    """Splits `hf:NAME@REVISION`, in which the prefix and the revision may be left out."""
    name, _, revision = written.removeprefix(PREFIX).partition("@")
    return name, revision or None


def commit_of(name: str, revision: str | None) -> str:
    """The commit that a branch or tag stands for now. Without a network, the one that was last fetched."""
    return config_folder(name, revision).name


@cache
def config_folder(name: str, revision: str | None) -> Path:
    """The folder in Hugging Face's cache, which may have nothing but the configuration yet."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    folder = folder_with(CONFIG, name, revision)
    if read_config(folder).get("model_type") == "marian":
        with _named_failures(name, revision), suppress(EntryNotFoundError):
            hf_hub_download(name, "tokenizer_config.json", revision=folder.name)
    return folder


@cache
def folder_with(file: str, name: str, revision: str | None) -> Path:
    """Fetches one file of a model. The name of its folder is the commit."""
    from huggingface_hub import hf_hub_download

    with _named_failures(name, revision):
        return Path(hf_hub_download(name, file, revision=revision)).parent


def fetched(name: str, commit: str, allow_pickle: bool) -> Path:
    """The folder in Hugging Face's cache."""
    folder = snapshot(name, commit, SAFE_FILES)
    needs_pickle = allow_pickle and not any(folder.glob(_SAFE_WEIGHTS))
    return snapshot(name, commit, [_PICKLED_WEIGHTS]) if needs_pickle else folder


def snapshot(name: str, commit: str, patterns: Sequence[str]) -> Path:
    """Fetches a model with its weights."""
    from huggingface_hub import get_cached_repo_tree

    folder = matching_files(name, commit, patterns)
    if not any(file.suffix in _WEIGHT_SUFFIXES for file in folder.rglob("*")):
        # If the hub could not even list the files, its client returns the little that the cache has.
        with _named_failures(name, commit):
            get_cached_repo_tree(name, revision=commit)
    return folder


def matching_files(name: str, commit: str, patterns: Sequence[str]) -> Path:
    """Fetches the files that match. Subfolders are searched only if a pattern names one."""
    from huggingface_hub import snapshot_download
    from tqdm import tqdm

    class OnlyIfSlow(tqdm):  # type: ignore[misc]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(
                *arguments, **options | {"delay": _SECONDS_WITHOUT_A_BAR, "leave": False, "disable": None}
            )

    with _named_failures(name, commit):
        return Path(
            snapshot_download(
                name,
                revision=commit,
                allow_patterns=list(patterns),
                ignore_patterns=None if any("/" in pattern for pattern in patterns) else ["*/*"],
                tqdm_class=OnlyIfSlow,
            )
        )


def setting_files(folder: Path) -> list[Path]:
    """The configuration and the tokenizer."""
    files = (file for pattern in SETTING_FILES for file in folder.glob(pattern))
    return sorted(file for file in files if not file.name.endswith(".index.json"))


def model_files(folder: Path) -> list[Path]:
    """All that is needed to load it. A folder from a training has much else, such as the optimiser."""
    pattern = _SAFE_WEIGHTS if any(folder.glob(_SAFE_WEIGHTS)) else _PICKLED_WEIGHTS
    return [*setting_files(folder), *sorted(folder.glob(pattern)), *folder.glob(f"{pattern}.index.json")]


def has_only_a_pickle(folder: Path) -> bool:
    return not any(folder.glob(_SAFE_WEIGHTS)) and any(folder.glob(_PICKLED_WEIGHTS))


def require_usable(folder: Path, name: str, allow_pickle: bool) -> None:
    if (folder / "model.bin").is_file():
        raise InputError(f"{name} is a CTranslate2 model. Give the model that it was exported from.")
    if not (any(folder.glob(_SAFE_WEIGHTS)) or (allow_pickle and has_only_a_pickle(folder))):
        advice = (
            "" if allow_pickle else " If it has them as a pickle and you trust it, set allow_pickle=true."
        )
        raise InputError(f"{name} has no weights in safetensors.{advice}")
    if not isinstance((config := read_config(folder)).get("model_type"), str):
        raise InputError(
            f"{folder / CONFIG} has no `model_type`, so it does not describe a Transformers model."
        )
    # Transformers loads whatever file an index or the configuration names.
    indexes = (
        read_settings(file).get("weight_map", {}) for file in folder.glob(f"{_SAFE_WEIGHTS}.index.json")
    )
    named = {config.get("transformers_weights") or "", *(file for each in indexes for file in each.values())}
    for file in named:
        if file and not Path(file).match(_SAFE_WEIGHTS) and not allow_pickle:
            raise InputError(
                f"{name} takes weights from {file}. If you trust that pickle, set allow_pickle=true."
            )


def is_a_chat_model(config: dict[str, Any]) -> bool:
    """Tells from a model's configuration that it has only a decoder."""
    names = " ".join(config.get("architectures") or ())
    if "ForCausalLM" in names or "LMHead" in names or config.get("is_encoder_decoder") is False:
        return True
    # A model that also reads images, such as Gemma 3, describes its language model apart.
    return "text_config" in config and not config.get("is_encoder_decoder")


def takes_language_codes(template: str) -> bool:
    """Whether a chat template writes the request itself, from two codes, as TranslateGemma's does."""
    return "source_lang_code" in template


def chat_template_in(folder: Path) -> str:
    """Gives the text of each file that can hold the template."""
    files = (folder / name for name in ("chat_template.jinja", "chat_template.json", "tokenizer_config.json"))
    return "".join(file.read_text("utf-8", errors="replace") for file in files if file.is_file())


def read_config(folder: Path) -> dict[str, Any]:
    return read_settings(folder / CONFIG)


def read_settings(file: Path) -> dict[str, Any]:
    if not isinstance(settings := read_json(file), dict):
        raise InputError(f"{file} is damaged: it is not a JSON object.")
    return settings


@contextmanager
def _named_failures(name: str, revision: str | None) -> Iterator[None]:
    from huggingface_hub.errors import CachedRepoTreeNotFoundError
    from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

    # The client would print a warning at each of its attempts.
    logger = logging.getLogger("huggingface_hub")
    level = logger.level
    logger.setLevel(level if level == logging.DEBUG else logging.ERROR)
    try:
        yield
    # Large files come through Xet, whose failures are RuntimeErrors.
    except (httpx.RequestError, RuntimeError, CachedRepoTreeNotFoundError) as error:
        is_unlisted = isinstance(error, CachedRepoTreeNotFoundError)
        cause = "its files could not be listed" if is_unlisted else _first_line(error)
        raise DownloadError(
            f"The download of the model {name} broke off ({cause}). "
            "Run the command again, and it goes on with the files that are missing."
        ) from error
    except (OSError, ValueError) as error:
        at = f" at the revision {revision}" if revision else ""
        raise DownloadError(
            f"The model {name}{at} cannot be fetched from Hugging Face: {_first_line(error)}. "
            "Check its name and the network. If it asks you to accept a licence, do so and run "
            "`hf auth login`. Or save it on another machine, and give its folder."
        ) from error
    finally:
        logger.setLevel(level)


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__


def is_a_path(written: str) -> bool:
    return written.startswith((".", "/", "~")) or Path(written).is_dir()


@dataclass(frozen=True)
class NamedModel:
    """A judging model as a user names it: NAME or NAME@REVISION on Hugging Face, or a folder."""

    written: str
    kind: str
    """What it must be, such as `a COMET model`."""
    marker: str
    """A small file that every such model has."""
    patterns: Sequence[str]
    """The files that it is made of."""

    @property
    def name(self) -> str:
        return self._folder.resolve().name if self._folder else name_and_revision(self.written)[0]

    @property
    def version(self) -> str:
        """Its commit, or the checksum of a folder's files."""
        if not (folder := self._folder):
            return self._commit
        # A user's folder may have its weights only as a pickle.
        patterns = (*self.patterns, "**/pytorch_model*.bin")
        files = sorted({file for pattern in patterns for file in folder.glob(pattern)})
        return digest([remembered_sha256(file.resolve()) for file in files])

    @property
    def signature(self) -> str:
        return f"{self.name}@{self.version[:8]}"

    def fetched(self) -> Path:
        """Its folder on this machine. Raises DownloadError."""
        return self._folder or _snapshot_once(self.name, self._commit, tuple(self.patterns))

    @property
    def _commit(self) -> str:
        return folder_with(self.marker, *name_and_revision(self.written)).name

    @property
    def _folder(self) -> Path | None:
        if not is_a_path(self.written):
            return None
        folder = with_home(self.written).absolute()
        if not (folder / self.marker).is_file():
            raise InputError(f"{self.written} is not the folder of {self.kind}: it has no {self.marker}.")
        return folder


_snapshot_once = cache(snapshot)
