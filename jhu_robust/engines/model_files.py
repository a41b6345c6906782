"""What the model folders of Sockeye 1.18 and Sockeye 3 have in common."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from jhu_robust.engines.jobs import AverageJob, TokenFiles
from jhu_robust.engines.streaming import RESERVED
from jhu_robust.errors import InputError
from jhu_robust.files import link_or_copy, read_json, stored_lines, write_json
from jhu_robust.records import read_record

WEIGHTS = "params.best"
CONFIG = "config"
VERSION = "version"
VOCABULARIES = ("vocab.src.0.json", "vocab.trg.0.json")
MIXTURES_FILE = "transparent_attention.json"
_MIXTURES_FORMAT = 1


class Vocabularies(NamedTuple):
    source: dict[str, int]
    target: dict[str, int]

    @classmethod
    def read(cls, files: TokenFiles) -> "Vocabularies":
        tokens = (dict.fromkeys([*RESERVED, *stored_lines(file)]) for file in files)
        return cls(*({token: index for index, token in enumerate(side)} for side in tokens))

    @classmethod
    def of_model(cls, folder: Path) -> "Vocabularies":
        """Each is in the order of its ids."""
        return cls(*(_read_vocabulary(folder / name) for name in VOCABULARIES))

    def write(self, folder: Path) -> None:
        for name, vocabulary in zip(VOCABULARIES, self, strict=True):
            write_json(folder / name, vocabulary)


def _read_vocabulary(file: Path) -> dict[str, int]:
    ids = read_json(file)
    if not isinstance(ids, dict) or any(type(index) is not int for index in ids.values()):
        raise InputError(f"{file} is not a vocabulary, which gives each token a number.")
    tokens = sorted(ids, key=ids.__getitem__)
    if tuple(tokens[: len(RESERVED)]) != RESERVED or sorted(ids.values()) != list(range(len(ids))):
        raise InputError(f"{file} must number its tokens from 0, without gaps, after {' '.join(RESERVED)}.")
    for token in tokens:
        if not token or any(c in " \n" or "\ud800" <= c <= "\udfff" for c in token):
            raise InputError(f"{file} has the token {token!r}, which no text can hold.")
    return {token: ids[token] for token in tokens}


def checkpoint_name(updates: int) -> str:
    return f"params.{updates:08d}"


def checkpoints_of(job: AverageJob) -> list[Path]:
    paths = [job.snapshot / "checkpoints" / checkpoint_name(updates) for updates in job.checkpoints]
    for updates, path in zip(job.checkpoints, paths, strict=True):
        if not path.is_file():
            raise InputError(f"{job.snapshot} has no checkpoint at update {updates} to average.")
    return paths


def copy_all_but_weights(model: Path, output: Path) -> None:
    for path in model.iterdir():
        if path.name != WEIGHTS:
            link_or_copy(path, output / path.name)


def require_one_vocabulary(models: tuple[Path, ...], vocabularies: tuple[Vocabularies, ...]) -> None:
    for folder, own in zip(models, vocabularies, strict=True):
        if own != vocabularies[0]:
            raise InputError(f"{models[0]} and {folder} cannot be ensembled: their vocabularies differ.")


Mixtures = list[list[float]]
"""Transparent attention's shares of the embeddings and of each encoder layer, for each decoder layer."""


@dataclass(frozen=True)
class _StoredMixtures:
    mixtures: Mixtures


def write_mixtures(model: Path, mixtures: Mixtures) -> None:
    rounded = [[round(share, 5) for share in shares] for shares in mixtures]
    write_json(model / MIXTURES_FILE, {"format": _MIXTURES_FORMAT, "mixtures": rounded})


def read_mixtures(model: Path) -> Mixtures | None:
    file = model / MIXTURES_FILE
    return read_record(file, _MIXTURES_FORMAT, _StoredMixtures).mixtures if file.is_file() else None
