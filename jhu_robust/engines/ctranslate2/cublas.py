"""CTranslate2 needs CUDA 12's cuBLAS at its first translation on a GPU, and its wheel does not bring it."""

import ctypes
import sys
from pathlib import Path

_LIBRARIES = ("libcublasLt.so.12", "libcublas.so.12")

REMEDY = "For CTranslate2, install nvidia-cublas-cu12, which comes with: pip install '.[cuda]'"


def cublas_files() -> list[str]:
    """Those of the wheel nvidia-cublas-cu12, which lie off the loader's path; else the system's names."""
    for folder in (Path(root, "nvidia/cublas/lib") for root in sys.path):
        if all((folder / name).is_file() for name in _LIBRARIES):
            return [str(folder / name) for name in _LIBRARIES]
    return list(_LIBRARIES)


def load_cublas() -> None:
    """Raises OSError. Once it is loaded, CTranslate2 finds it by its name."""
    for file in cublas_files():
        ctypes.CDLL(file, ctypes.RTLD_GLOBAL)
