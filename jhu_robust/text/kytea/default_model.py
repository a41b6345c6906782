"""KyTea's default model: found on this machine, or downloaded once."""

import gzip
import hashlib
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from jhu_robust.errors import DownloadError, InputError
from jhu_robust.files import data_home, with_home, written_aside
from jhu_robust.text.kytea.segmenter import SUFFIX, KyTea

_ADDRESS = "https://raw.githubusercontent.com/neubig/kytea/master/data/model.bin.gz"
_GIT_BLOB = "19a4d7375511c9b782dba9674fbd2faeb36fad95"
_PREFIXES = (sys.prefix, "/usr/local", "/usr", "/opt/homebrew")
_LABEL = "default"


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
