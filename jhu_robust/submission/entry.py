"""One JSONL file for a whole WMT test set, put together from several systems and outputs."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from jhu_robust.errors import InputError
from jhu_robust.files import sha256, write_json, write_lines, written_aside
from jhu_robust.submission.checking import check_records
from jhu_robust.submission.manifest import build_manifest, manifest_path, recorded_provenance
from jhu_robust.submission.problems import refuse_if_any
from jhu_robust.submission.records import WmtTestSet, read_records
from jhu_robust.submission.source import Source
from jhu_robust.submission.writing import refuse_unusable, whole_translations


class Part(NamedTuple):
    """The translations that one system or one file contributes, by the line of their record in the source."""

    name: str
    translations: Mapping[int, str]
    provenance: Mapping[str, Any]


def part_from_file(path: Path, test_set: WmtTestSet) -> Part:
    """The records may be of any pairs and in any order. Their translations are not changed."""
    translations: dict[int, str] = {}
    for answer in read_records(path):
        record, text = test_set.answered_by(answer), answer.fields.get("hypothesis")
        if record is None or record.line in translations or not isinstance(text, str):
            cause = "repeats an earlier record" if record and isinstance(text, str) else "has no hypothesis"
            cause = (
                cause if record else f"is not one record of {test_set.path}; check its doc_id and tgt_lang"
            )
            raise InputError(f"{path}, line {answer.line}: '{answer.doc_id}' {cause}.")
        translations[record.line] = text
    provenance = {"file": path.name, "sha256": sha256(path), **recorded_provenance(path)}
    return Part(path.name, {line: text for line, text in translations.items() if text}, provenance)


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
        overruled = refuse_if_any(check_records(draft, test_set), output, allow)
        manifest = build_manifest(output.name, sha256(draft), test_set.path, None, count, system, overruled)
        write_json(new_manifest, manifest | {"parts": [part.provenance for part in parts]})
    return manifest_path(output)


def owners_of_records(parts: Sequence[Part], test_set: WmtTestSet) -> dict[int, Part]:
    """Raises InputError if two parts translate one record."""
    owners: dict[int, Part] = {}
    for record in test_set.records:
        for part in (each for each in parts if record.line in each.translations):
            if (earlier := owners.setdefault(record.line, part)) is not part:
                raise InputError(
                    f"Both {earlier.name} and {part.name} translate '{record.doc_id}' into {record.target}. "
                    "Give only one of them."
                )
    return owners


def require_entry_name(test_set: WmtTestSet, system: str, output: Path) -> None:
    if refuse_unusable(test_set.path, system, output) != "jsonl":
        raise InputError(f"Only JSONL can hold several language pairs. End the name {output} in .jsonl.")
