"""Writing a submission and its manifest, or nothing at all."""

import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from jhu_robust.corpus.formats.records import doubt_about_source, names_its_source
from jhu_robust.corpus.lines import text_lines
from jhu_robust.errors import InputError
from jhu_robust.files import require_writable, sha256, write_json, write_lines, written_aside
from jhu_robust.languages import Pair
from jhu_robust.notices import without_notes
from jhu_robust.submission.checking import check_records, count_problem, examine, implausible_records
from jhu_robust.submission.formats import SubmissionFormat, format_of_suffix, render
from jhu_robust.submission.manifest import build_manifest, manifest_path, recorded_provenance
from jhu_robust.submission.problems import Problem, refuse_if_any, require_known
from jhu_robust.submission.records import Record, WmtTestSet, read_records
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


class Part(NamedTuple):
    """The translations that one system or one file contributes, by the line of their record in the source."""

    name: str
    translations: Mapping[int, str]
    provenance: Mapping[str, Any]


def part_from_file(path: Path, test_set: WmtTestSet, pair: Pair | None = None) -> Part:
    """The records may be of any pairs and in any order. Their translations are not changed.

    `pair` gives the target language of a record whose `doc_id` alone leaves a doubt.
    """
    translations: dict[int, str] = {}
    for answer in read_records(path):
        record, text = test_set.answered_by(answer), answer.fields.get("hypothesis")
        if record is None and pair and not answer.target:
            record = test_set.answered_by(answer._replace(fields=answer.fields | {"tgt_lang": pair.target}))
        if record is None or record.line in translations or not isinstance(text, str):
            cause = "repeats an earlier record" if record and isinstance(text, str) else "has no hypothesis"
            cause = (
                cause if record else f"is not one record of {test_set.path}; check its doc_id and tgt_lang"
            )
            raise InputError(f"{path}, line {answer.line}: '{answer.doc_id}' {cause}.")
        translations[record.line] = text
    provenance = {"file": path.name, "sha256": sha256(path), **recorded_provenance(path)}
    return Part(path.name, {line: text for line, text in translations.items() if text.strip()}, provenance)


def part_from_lines(
    name: str, translations: Sequence[str], source: Source, provenance: Mapping[str, Any]
) -> Part:
    """`translations` are those of `source.lines`, or of its whole documents."""
    documents = whole_translations(translations, source, Path(name))
    by_line = {segment.line: text for segment, text in zip(source.segments, documents, strict=True)}
    return Part(name, by_line, {"pair": str(source.pair), **provenance})


def write_entry(
    parts: Sequence[Part],
    test_set: WmtTestSet,
    system: str,
    output: Path,
    allow: Iterable[str] = (),
    fill: bool = False,
) -> Path:
    """Returns the manifest's path. With `fill`, a record that no part translates gets an empty text."""
    require_entry_name(test_set, system, output)
    owners = owners_of_records(parts, test_set)
    lines = (
        record.answered(owners[record.line].translations[record.line] if record.line in owners else "")
        for record in test_set.records
        if fill or record.line in owners
    )
    with written_aside(manifest_path(output)) as new_manifest, written_aside(output) as draft:
        count = write_lines(draft, lines)
        allow = set(allow)
        if fill:
            # Only the records that were filled may be empty.
            given = [
                answer
                for answer, record in zip(read_records(draft), test_set.records, strict=True)
                if record.line in owners
            ]
            refuse_if_any(implausible_records(given, test_set), output, allow)
            allow.add("empty")
        overruled = refuse_if_any(check_records(draft, test_set), output, allow)
        if count < len(test_set.records) and "incomplete" in allow:
            overruled.append("incomplete")
        manifest = build_manifest(output.name, sha256(draft), test_set.path, None, count, system, overruled)
        write_json(new_manifest, manifest | {"parts": [part.provenance for part in parts]})
    return manifest_path(output)


def owners_of_records(parts: Sequence[Part], test_set: WmtTestSet) -> dict[int, Part]:
    """Raises InputError if two parts translate one record, unless its language decides between them."""
    owners: dict[int, Part] = {}
    for record in test_set.records:
        claims = [part for part in parts if record.line in part.translations]
        if claims[1:] and not names_its_source(record.fields):
            doubts = [_doubt_about_claim(part, record) for part in claims]
            claims = [part for part, doubt in zip(claims, doubts, strict=True) if doubt == min(doubts)]
        if claims[1:]:
            raise InputError(
                f"Both {claims[0].name} and {claims[1].name} translate '{record.doc_id}' "
                f"into {record.target}. Give only one of them."
            )
        if claims:
            owners[record.line] = claims[0]
    return owners


def _doubt_about_claim(part: Part, record: Record) -> float:
    """A system was given the record on a guess. A file that was made elsewhere names it by its id."""
    pair = part.provenance.get("pair")
    return doubt_about_source(record.source_text, Pair.parse(pair).source)[1] if pair else -math.inf


def require_entry_name(test_set: WmtTestSet, system: str, output: Path) -> None:
    if refuse_unusable(test_set.path, system, output) != "jsonl":
        raise InputError(f"Only JSONL can hold several language pairs. End the name {output} in .jsonl.")
