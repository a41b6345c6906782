"""Segmenting with a KyTea model, and finding that model."""

import gzip
import hashlib
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any

from jhu_robust.errors import DownloadError, InputError
from jhu_robust.files import data_home, sha256, with_home, written_aside

SUFFIX = ".kytea"

_SECONDS_TO_LOAD = 10
_BYTES_A_SECOND = 10**6
_LOAD = "import sys, Mykytea; list(Mykytea.Mykytea('-notags -model model').getWS('\\u732b\\u3060'))"

_ADDRESS = "https://raw.githubusercontent.com/neubig/kytea/master/data/model.bin.gz"
_GIT_BLOB = "19a4d7375511c9b782dba9674fbd2faeb36fad95"
_PREFIXES = (sys.prefix, "/usr/local", "/usr", "/opt/homebrew")
_LABEL = "default"


class KyTea:
    """Splits Japanese into words with the KyTea model in a file."""

    def __init__(self, model: Path | str, label: str | None = None) -> None:
        self.model = Path(model).absolute()
        self.label = re.sub(r"[^\w.+-]+", "_", label or self.model.stem).lstrip(".")

    @cached_property
    def name(self) -> str:
        """The model's name in a score's signature. BLEU is comparable only under the same model."""
        return f"kytea-{self.label}-{sha256(self.model)[:8]}"

    def words(self, text: str) -> list[str]:
        """Splits the text into words. Joined together they give `text` again, white space included."""
        # KyTea reads C strings of valid UTF-8.
        runs = re.split("([\0\ud800-\udfff]+)", text)
        return [word for n, run in enumerate(runs) if run for word in ([run] if n % 2 else self._cut(run))]

    def segment(self, text: str) -> str:
        """Gives the text with a space between each two words."""
        return " ".join(" ".join(self.words(text)).split())

    def check(self) -> None:
        """Loads the model in another process, and raises InputError if that hangs or crashes."""
        with self.model.open("rb") as stream:
            header = stream.readline(100)
        if not re.fullmatch(rb"KyTea \S+ [BT] utf8\s*", header):
            hint = " Unpack it with gunzip." if header.startswith(b"\x1f\x8b") else ""
            raise InputError(f"{self.model} is not a KyTea model for UTF-8 text.{hint}")
        patience = _SECONDS_TO_LOAD + self.model.stat().st_size / _BYTES_A_SECOND
        with self._linked() as folder:
            try:
                command = [sys.executable, "-P", "-c", _LOAD]
                subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=patience)
            except subprocess.SubprocessError as error:
                raise InputError(f"KyTea cannot load {self.model}. Is the file complete?") from error

    def _cut(self, text: str) -> list[str]:
        try:
            return list(self._loaded.getWS(text))
        except RuntimeError:
            # It numbers each new character that it meets, and runs out of numbers at 65,535.
            del self._loaded
            return list(self._loaded.getWS(text))

    @cached_property
    def _loaded(self) -> Any:
        import Mykytea

        with self._linked() as folder:
            # Other threads would see a change of directory, so it is made only where the path has a space.
            place, model = (chdir(folder), "model") if " " in folder else (nullcontext(), f"{folder}/model")
            try:
                with place:
                    return Mykytea.Mykytea(f"-notags -model {model}")
            except RuntimeError as error:
                raise InputError(f"KyTea cannot load {self.model}: {error}") from error

    def _linked(self) -> "tempfile.TemporaryDirectory[str]":
        """KyTea cuts a path at its first space, so it is given a link with a plain name."""
        folder = tempfile.TemporaryDirectory(prefix="jhu-robust-")
        Path(folder.name, "model").symlink_to(self.model)
        return folder


def model_in(folder: Path) -> Path:
    """Finds the file of the KyTea model in the folder of a run or of a system."""
    for place in (folder, folder / "kytea", folder / "text"):
        if models := sorted(place.glob(f"[!.]*{SUFFIX}")):
            return models[0]
    raise InputError(f"There is no KyTea model (*{SUFFIX}) in {folder}.")


class NoDefaultModelError(InputError):
    """It is not installed and could not be downloaded."""


def named_model() -> Path | None:
    """The one that KyTea's own variable names."""
    named = os.environ.get("KYTEA_MODEL")
    if named and not with_home(named).is_file():
        raise InputError(f"KYTEA_MODEL is {named}, which is not a file.")
    return with_home(named) if named else None


def default_model(announce: Callable[[str], None]) -> KyTea:
    if named := named_model():
        kytea = KyTea(named)
    else:
        own = data_home() / "kytea" / f"{_LABEL}{SUFFIX}"
        places = [own, *(Path(prefix, "share/kytea/model.bin") for prefix in _PREFIXES)]
        kytea = KyTea(next(filter(Path.is_file, places), None) or _download(own, announce), _LABEL)
    kytea.check()
    return kytea


def _download(model: Path, announce: Callable[[str], None]) -> Path:
    from jhu_robust.corpus.catalogue.download import download  # urllib is slow to import

    address = os.environ.get("JHU_ROBUST_KYTEA_URL") or _ADDRESS
    problem = f"KyTea's default model is not installed, and {address}"
    announce(f"Downloading KyTea's default model into {model}")
    try:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "model.bin.gz")
            download(address, file, lambda *_: None)
            packed = file.read_bytes()
    except DownloadError as error:
        raise NoDefaultModelError(f"{problem} could not be fetched: {error}.") from error
    if hashlib.sha1(b"blob %d\0" % len(packed) + packed).hexdigest() != _GIT_BLOB:
        raise NoDefaultModelError(f"{problem} did not give the expected file (git blob {_GIT_BLOB}).")
    with written_aside(model) as aside:
        aside.write_bytes(gzip.decompress(packed))
    return model
