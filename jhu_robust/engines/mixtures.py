"""The learned weights of transparent attention, as a model's folder shows them."""

from pathlib import Path

from jhu_robust.files import read_versioned, write_json

MIXTURES_FILE = "transparent_attention.json"

_FORMAT = 1

Mixtures = list[list[float]]
"""For each decoder layer, the shares of the embeddings and of each encoder layer."""


def write_mixtures(model: Path, mixtures: Mixtures) -> None:
    rounded = [[round(share, 5) for share in shares] for shares in mixtures]
    write_json(model / MIXTURES_FILE, {"format": _FORMAT, "mixtures": rounded})


def read_mixtures(model: Path) -> Mixtures | None:
    file = model / MIXTURES_FILE
    return list(read_versioned(file, _FORMAT)["mixtures"]) if file.is_file() else None
