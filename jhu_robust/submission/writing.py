"""Writing a submission and its manifest, or nothing at all."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from jhu_robust.corpus.lines import text_lines
from jhu_robust.errors import InputError
from jhu_robust.files import require_writable, sha256, write_json, write_lines, written_aside
from jhu_robust.languages import Pair
from jhu_robust.notices import without_notes
from jhu_robust.submission.checking import count_problem, examine
from jhu_robust.submission.formats import SubmissionFormat, format_of_suffix, render
from jhu_robust.submission.manifest import build_manifest, manifest_path
from jhu_robust.submission.problems import Problem, refuse_if_any, require_known
from jhu_robust.submission.source import Source, refuse_pipe


def write_submission(
    hypotheses: Sequence[str],
    source: Path | str,
    pair: Pair | str,
    system: str,
    output: Path | str,
    recipe: Mapping[str, Any] | None = None,
    system_checksums: Mapping[str, str] | None = None,
    versions: Mapping[str, str] | None = None,
    *,
    columns: tuple[int, int] | None = None,
    allow: Iterable[str] = (),
) -> Path:
    """Packages translations in the format of `output`'s suffix.

    `hypotheses` has a translation for each line of `source_segments`, or one for each whole document.
    `allow` names the checks to overrule, as `--allow` does. Returns the path of the manifest. A submission
    that fails its check changes no file.
    """
    source, pair, output = Path(source), Pair.parse(str(pair)), Path(output)
    hypotheses = list(text_lines(hypotheses, "the translations"))
    format = refuse_unusable(source, system, output)
    test_set = Source.read(source, pair, columns)
    require_known(allow := list(allow))
    hypotheses = whole_translations(hypotheses, test_set, output)
    # The submission takes its place first, then the manifest that vouches for it.
    with written_aside(manifest_path(output)) as new_manifest, written_aside(output) as draft:
        write_lines(draft, render(format, hypotheses, test_set, system))
        try:
            with without_notes():
                _, problems = examine(draft, format, test_set)
        except InputError as error:
            problems = [Problem(str(error).replace(str(draft), output.name))]
        packaged = source, pair, len(hypotheses), system, refuse_if_any(problems, output, allow)
        manifest = build_manifest(output.name, sha256(draft), *packaged, recipe, system_checksums, versions)
        write_json(new_manifest, manifest)
    return manifest_path(output)


def whole_translations(translations: Sequence[str], source: Source, name: Path) -> Sequence[str]:
    """One translation for each segment, with the lines of documents joined."""
    whole = (source.documents and source.documents.joined(translations)) or translations
    if len(whole) != len(source.segments):
        refuse_if_any([count_problem(len(translations), source)], name)
    return whole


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
