"""CTranslate2: fast translation and scoring with one exported model."""

from pathlib import Path

from jhu_robust.engines.engine import Engine
from jhu_robust.files import read_versioned, write_json
from jhu_robust.workflow import package_versions

_FORMAT = 1


class CTranslate2Engine(Engine):
    name = "ctranslate2"
    abilities = frozenset({"translate", "score", "int8"})
    worker = "jhu_robust.engines.ctranslate2.worker"

    def tools(self) -> dict[str, str]:
        return package_versions("ctranslate2")


def write_limits(folder: Path, max_length: int, output_ratio: float) -> None:
    """Beside the exported model, whose own format has no place for them."""
    write_json(
        folder / "limits.json", {"format": _FORMAT, "max_length": max_length, "output_ratio": output_ratio}
    )


def read_limits(folder: Path) -> tuple[int, float]:
    limits = read_versioned(folder / "limits.json", _FORMAT)
    return limits["max_length"], limits["output_ratio"]
