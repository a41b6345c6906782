"""One JSONL file for a whole WMT test set, put together from several systems and outputs."""

import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from jhu_robust.corpus.formats.wmt_records import doubt_about_source, names_its_source
from jhu_robust.errors import InputError
from jhu_robust.files import sha256, write_json, write_lines, written_aside
from jhu_robust.languages import Pair
from jhu_robust.submission.checking import check_records, implausible_records
from jhu_robust.submission.manifest import build_manifest, manifest_path, recorded_provenance
from jhu_robust.submission.problems import refuse_if_any
from jhu_robust.submission.records import Record, WmtTestSet, read_records
from jhu_robust.submission.source import Source
from jhu_robust.submission.writing import refuse_unusable, whole_translations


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
