"""The learned weights of transparent attention, as a model's folder shows them."""

from dataclasses import dataclass
from pathlib import Path

from jhu_robust.files import write_json
from jhu_robust.records import read_record

MIXTURES_FILE = "transparent_attention.json"

_FORMAT = 1

Mixtures = list[list[float]]
"""For each decoder layer, the shares of the embeddings and of each encoder layer."""


@dataclass(frozen=True)
class _Stored:
    mixtures: Mixtures


def write_mixtures(model: Path, mixtures: Mixtures) -> None:
    rounded = [[round(share, 5) for share in shares] for shares in mixtures]
    write_json(model / MIXTURES_FILE, {"format": _FORMAT, "mixtures": rounded})


def read_mixtures(model: Path) -> Mixtures | None:
    file = model / MIXTURES_FILE
    return read_record(file, _FORMAT, _Stored).mixtures if file.is_file() else None
