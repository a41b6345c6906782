"""Loads any model into CTranslate2. Conversions are kept, so that a model starts quickly the next time."""

import ctypes
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

import ctranslate2
from filelock import BaseFileLock, FileLock, Timeout

from jhu_robust.engines.child import is_given_a_gpu
from jhu_robust.engines.ctranslate2.seven_bits import int8_files
from jhu_robust.errors import GpuUnusableError
from jhu_robust.files import data_home, remove, written_aside
from jhu_robust.workflow import package_versions
from jhu_robust.workflow.fingerprint import digest

_CUBLAS = ("libcublasLt.so.12", "libcublas.so.12")

_CONVERSION_VERSION = 2
"""Raise it when the same files are loaded or converted differently."""

_KEPT_CONVERSIONS = 4
"""A search converts a model for every trial."""


class Loader(NamedTuple):
    """Its methods take a `kind`, which is CTranslate2's `Translator`, `Generator` or `Encoder`."""

    device: str
    threads: int
    int8: bool
    half: Literal["float16", "bfloat16"] | None = None
    """The precision on a GPU that has it. float16 is the more exact, and bfloat16 cannot overflow."""

    @property
    def compute_type(self) -> str:
        full, half = ("int8", f"int8_{self.half}") if self.int8 else ("float32", self.half or "")
        offered = ctranslate2.get_supported_compute_types("cuda") if self.device == "cuda" else ()
        return half if half in offered else full

    @property
    def batches_at_once(self) -> int:
        """A batch on each core is faster than all cores on each batch, and the weights are shared."""
        return self.threads if self.device == "cpu" else 1

    def load(self, kind: Any, folder: Path) -> Any:
        return kind(
            str(folder),
            device=self.device,
            compute_type=self.compute_type,
            inter_threads=self.batches_at_once,
            intra_threads=1,
            max_queued_batches=-1,
            files=int8_files(folder) if self.int8 and self.device == "cpu" else None,
        )

    def load_converted(
        self, kind: Any, original: Path, variant: object, convert: Callable[[Path], None]
    ) -> Any:
        """Loads a model of Transformers. `convert` runs only if this variant of these files is not kept."""
        folder = data_home() / "converted" / _conversion_name(original, variant)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with _lock(folder):
            if not folder.is_dir():
                with written_aside(folder) as aside:
                    convert(aside)
            folder.touch()
            model = self.load(kind, folder)
        _remove_old_conversions(folder.parent)
        return model


def usable_device() -> str:
    """Gives `cpu` or `cuda`. It raises GpuUnusableError if there is a GPU that CTranslate2 cannot use."""
    if not ctranslate2.get_cuda_device_count():
        if is_given_a_gpu():
            raise GpuUnusableError(
                "CTranslate2 sees no GPU. It needs its x86-64 build, and NVIDIA's driver 525 or newer."
            )
        return "cpu"
    try:
        # CTranslate2's wheel does not bring cuBLAS. Once that is loaded, CTranslate2 finds it by its name.
        for file in cublas_files():
            ctypes.CDLL(file, ctypes.RTLD_GLOBAL)
    except OSError as error:
        raise GpuUnusableError(
            f"CTranslate2 cannot load CUDA 12's cuBLAS ({error}). For CTranslate2, install "
            "nvidia-cublas-cu12, which comes with: pip install '.[cuda]'"
        ) from error
    return "cuda"


def cublas_files() -> list[str]:
    """Gives the files of the wheel nvidia-cublas-cu12, which lie off the search path, or else bare names."""
    for folder in (Path(root, "nvidia/cublas/lib") for root in sys.path):
        if all((folder / name).is_file() for name in _CUBLAS):
            return [str(folder / name) for name in _CUBLAS]
    return list(_CUBLAS)


def _conversion_name(folder: Path, variant: object) -> str:
    """It changes with the model's files, and with the libraries that convert it."""
    files = sorted(file for file in folder.iterdir() if file.is_file())
    stamps = [(file.name, (own := file.stat()).st_ino, own.st_size, own.st_mtime_ns) for file in files]
    libraries = package_versions("ctranslate2", "transformers").values()
    return digest([stamps, variant, _CONVERSION_VERSION, *libraries])[:24]


def _lock(folder: Path) -> BaseFileLock:
    """Names share a few locks, because a lock's file cannot safely be removed."""
    return FileLock(folder.with_name(f"{folder.name[0]}.lock"))


def _remove_old_conversions(home: Path) -> None:
    with suppress(FileNotFoundError, Timeout):
        kept = [each for each in home.glob("[!.]*") if each.is_dir()]
        for old in sorted(kept, key=lambda each: each.stat().st_mtime)[:-_KEPT_CONVERSIONS]:
            with _lock(old).acquire(timeout=0):
                # Under its own name, a half-deleted folder would pass for a model.
                remove(old.rename(old.with_name(f".{old.name}.old")))
