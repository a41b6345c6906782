"""The record, kept beside a submission, of what made it. Equal inputs give equal bytes."""

import platform
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

from jhu_robust import __version__
from jhu_robust.errors import InputError
from jhu_robust.files import read_versioned, sha256
from jhu_robust.submission.source import Source

_FORMAT = 1
_LIBRARIES = ("lxml", "numpy", "sacrebleu", "sacremoses", "sentencepiece", "subword-nmt", "torch")


def manifest_path(submission: Path) -> Path:
    return submission.with_name(f"{submission.name}.manifest.json")


def build_manifest(
    name: str,
    checksum: str,
    source: Source,
    system: str,
    recipe: Mapping[str, Any] | None,
    system_checksums: Mapping[str, str] | None,
    versions: Mapping[str, str] | None,
) -> dict[str, Any]:
    return {
        "format": _FORMAT,
        "system": system,
        "pair": str(source.pair),
        "segments": len(source.segments),
        "recipe": _without_folders(recipe),
        "versions": _installed_versions() | dict(versions or {}),
        "checksums": {
            "submission": {"file": name, "sha256": checksum},
            "source": {"file": source.path.name, "sha256": sha256(source.path)},
            "system": dict(sorted((system_checksums or {}).items())),
        },
    }


def manifest_problems(submission: Path) -> list[str]:
    path = manifest_path(submission)
    if not path.exists():
        return []
    try:
        recorded = read_versioned(path, _FORMAT)["checksums"]["submission"]["sha256"]
    except InputError as error:
        return [str(error)]
    except (KeyError, TypeError):
        return [f"{path.name} has no checksum of the submission; submit again"]
    if recorded != sha256(submission):
        return [f"its checksum differs from the one in {path.name}, so it was changed; submit again"]
    return []


def _installed_versions() -> dict[str, str]:
    from importlib import metadata

    versions = {"jhu-robust": __version__, "python": platform.python_version()}
    for library in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[library] = metadata.version(library)
    return versions


def _without_folders(value: Any) -> Any:
    """A manifest is sent to other people, and should not depend on where a run took place."""
    if isinstance(value, Mapping):
        return {key: _without_folders(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_folders(item) for item in value]
    if isinstance(value, str | PurePath):
        path = PurePath(value)
        return path.name if path.is_absolute() and path.name else str(value)
    return value
