"""Writing a submission and its manifest, or nothing at all."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from jhu_robust.errors import InputError
from jhu_robust.files import require_writable, sha256, write_json, write_lines, written_aside
from jhu_robust.languages import Pair
from jhu_robust.submission.checking import count_problem, examine, refuse_if_any
from jhu_robust.submission.formats import SubmissionFormat, format_of_suffix, render
from jhu_robust.submission.manifest import build_manifest, manifest_path
from jhu_robust.submission.source import Source, refuse_pipe


def write_submission(
    hypotheses: Sequence[str],
    source: Path,
    pair: Pair,
    system: str,
    output: Path,
    recipe: Mapping[str, Any] | None = None,
    system_checksums: Mapping[str, str] | None = None,
    versions: Mapping[str, str] | None = None,
    *,
    columns: tuple[int, int] | None = None,
) -> Path:
    """Package one translation per source segment in the format of `output`'s suffix.

    Returns the path of the manifest. A submission that fails its check changes no file.
    """
    format = refuse_unusable(source, system, output)
    test_set = Source.read(source, pair, columns)
    if len(hypotheses) != len(test_set.segments):
        refuse_if_any([count_problem(len(hypotheses), test_set)], output)
    # The submission takes its place first, then the manifest that vouches for it.
    with written_aside(manifest_path(output)) as new_manifest, written_aside(output) as draft:
        write_lines(draft, render(format, hypotheses, test_set, system))
        try:
            _, problems = examine(draft, format, test_set)
        except InputError as error:
            problems = [str(error).replace(str(draft), output.name)]
        refuse_if_any(problems, output)
        manifest = build_manifest(
            output.name, sha256(draft), test_set, system, recipe, system_checksums, versions
        )
        write_json(new_manifest, manifest)
    return manifest_path(output)


def refuse_unusable(source: Path, system: str, output: Path) -> SubmissionFormat:
    """The checks that need no translation. Returns the format of `output`."""
    format = format_of_suffix(output)
    if format is None:
        raise InputError(f"{output} has no known format. End its name in .txt, .sgm, .xml or .jsonl.")
    require_system_name(system)
    refuse_to_overwrite(source, output)
    require_writable(output, manifest_path(output))
    refuse_pipe(source)
    return format


def require_system_name(name: str) -> None:
    if not name.strip() or not name.isprintable():
        raise InputError(f"{name!r} cannot name a system. Use letters, digits and punctuation.")


def refuse_to_overwrite(given: Path, output: Path) -> None:
    if output.is_dir():
        raise InputError(f"{output} is a folder. Name a file inside it.")
    for written in (output, manifest_path(output)):
        if written.exists() and not written.is_file():
            raise InputError(f"{written} is not a regular file. Choose another name for the submission.")
        if written.exists() and given.exists() and written.samefile(given):
            raise InputError(f"{written} is also an input. Choose another name for the submission.")
