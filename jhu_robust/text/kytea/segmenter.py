"""Segmenting with a KyTea model."""

import re
import subprocess
import sys
import tempfile
from contextlib import chdir, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any

from jhu_robust.errors import InputError
from jhu_robust.files import sha256

SUFFIX = ".kytea"

_SECONDS_TO_LOAD = 10
_BYTES_A_SECOND = 10**6
_LOAD = "import sys, Mykytea; list(Mykytea.Mykytea('-notags -model model').getWS('\\u732b\\u3060'))"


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
