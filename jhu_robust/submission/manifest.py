"""The record, kept beside a submission, of what made it. Equal inputs give equal bytes."""

import platform
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path, PurePath
from typing import Any

from jhu_robust.errors import InputError
from jhu_robust.files import read_versioned, sha256
from jhu_robust.languages import Pair
from jhu_robust.submission.problems import Problem
from jhu_robust.system.arguments import without_arguments
from jhu_robust.version import __version__

_FORMAT = 1
_LIBRARIES = ("lxml", "numpy", "sacrebleu", "sacremoses", "sentencepiece", "subword-nmt", "torch")


def manifest_path(submission: Path) -> Path:
    return submission.with_name(f"{submission.name}.manifest.json")


def build_manifest(
    name: str,
    checksum: str,
    source: Path,
    pair: Pair | None,
    segments: int,
    system: str,
    overruled: Sequence[str],
    recipe: Mapping[str, Any] | None = None,
    system_checksums: Mapping[str, str] | None = None,
    versions: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    return {
        "format": _FORMAT,
        "system": system,
        "pair": pair and str(pair),
        "segments": segments,
        **({"allowed": list(overruled)} if overruled else {}),
        "recipe": to_pass_on(recipe),
        "versions": _installed_versions() | dict(versions or {}),
        "checksums": {
            "submission": {"file": name, "sha256": checksum},
            "source": {"file": source.name, "sha256": sha256(source)},
            "system": dict(sorted((system_checksums or {}).items())),
        },
    }


def manifest_problems(submission: Path) -> list[Problem]:
    path = manifest_path(submission)
    if not path.exists():
        return []
    try:
        recorded = read_versioned(path, _FORMAT)["checksums"]["submission"]["sha256"]
    except InputError as error:
        return [Problem(str(error), "checksum")]
    except (KeyError, TypeError):
        return [Problem(f"{path.name} has no checksum of the submission; submit again", "checksum")]
    if recorded != sha256(submission):
        message = f"its checksum differs from the one in {path.name}, so it was changed; submit again"
        return [Problem(message, "checksum")]
    return []


def overruled_before(submission: Path) -> set[str]:
    """The refusals that were overruled when this very file was packaged."""
    allowed = _vouching_manifest(submission).get("allowed")
    return set(map(str, allowed)) if isinstance(allowed, list) else set()


def recorded_provenance(submission: Path) -> dict[str, Any]:
    """What made a submission that becomes part of a larger one."""
    manifest = _vouching_manifest(submission)
    keys = ("system", "pair", "recipe", "versions", "parts")
    return {key: to_pass_on(manifest[key]) for key in keys if key in manifest}


def _vouching_manifest(submission: Path) -> dict[str, Any]:
    path = manifest_path(submission)
    is_sound = submission.is_file() and path.exists() and not manifest_problems(submission)
    return read_versioned(path, _FORMAT) if is_sound else {}


def _installed_versions() -> dict[str, str]:
    versions = {"jhu-robust": __version__, "python": platform.python_version()}
    for library in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[library] = metadata.version(library)
    return versions


def to_pass_on(settings: Any) -> Any:
    """A manifest is sent to other people, so it has no command's arguments and none of this run's folders."""
    return _without_folders(without_arguments(settings))


def _without_folders(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _without_folders(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_folders(item) for item in value]
    if isinstance(value, str | PurePath):
        path = PurePath(value)
        return path.name if path.is_absolute() and path.name else str(value)
    return value
