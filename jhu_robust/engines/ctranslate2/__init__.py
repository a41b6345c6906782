"""CTranslate2: fast translation and scoring with one exported model."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import PositiveInt

from jhu_robust.engines.engine import Engine
from jhu_robust.files import write_json
from jhu_robust.records import read_record
from jhu_robust.workflow import package_versions

_FORMAT = 1


class CTranslate2Engine(Engine):
    name = "ctranslate2"
    abilities = frozenset({"translate", "score", "int8"})
    worker = "jhu_robust.engines.ctranslate2.worker"

    def tools(self) -> dict[str, str]:
        return package_versions("ctranslate2")


@dataclass(frozen=True)
class _Limits:
    max_length: PositiveInt
    output_ratio: float


def write_limits(folder: Path, max_length: int, output_ratio: float) -> None:
    """Beside the exported model, whose own format has no place for them."""
    write_json(
        folder / "limits.json", {"format": _FORMAT, "max_length": max_length, "output_ratio": output_ratio}
    )


def read_limits(folder: Path) -> tuple[int, float]:
    limits = read_record(folder / "limits.json", _FORMAT, _Limits)
    return limits.max_length, limits.output_ratio
