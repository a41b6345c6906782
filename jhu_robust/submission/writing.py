"""Writing a submission and its manifest, or nothing at all."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from jhu_robust.corpus.alignment import aligned_to
from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.documents.splitting import WholeTexts
from jhu_robust.corpus.formats.records import doubt_about_source, names_its_source
from jhu_robust.corpus.lines import text_lines
from jhu_robust.corpus.term_lists import NO_TERMS
from jhu_robust.corpus.translations import read_hypotheses
from jhu_robust.errors import InputError
from jhu_robust.files import require_writable, sha256, write_json, write_lines, written_aside
from jhu_robust.languages import Pair
from jhu_robust.notices import without_notes
from jhu_robust.submission.checking import count_problem, examine, examine_records
from jhu_robust.submission.formats import SubmissionFormat, format_of_suffix, render
from jhu_robust.submission.manifest import (
    build_manifest,
    manifest_path,
    overruled_before,
    recorded_provenance,
    to_pass_on,
)
from jhu_robust.submission.plausibility import implausibilities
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
    term_list: str | None = None,
) -> Path:
    """Packages translations in the format of `output`'s suffix.

    `hypotheses` has a translation for each line of `source_segments`, or one for each whole document.
    `allow` names the checks to overrule, as `--allow` does. Returns the path of the manifest. A submission
    that fails its check changes no file. `term_list` names the list of terms, where the records have several.
    """
    source, pair, output = Path(source), Pair.parse(str(pair)), Path(output)
    hypotheses = list(text_lines(hypotheses, "the translations"))
    format = refuse_unusable(source, system, output)
    test_set = Source.read(source, pair, columns, term_list)
    require_known(allow := list(allow))
    hypotheses = _whole_translations(hypotheses, test_set, output)
    # The submission takes its place first, then the manifest that vouches for it.
    with written_aside(manifest_path(output)) as new_manifest, written_aside(output) as draft:
        write_lines(draft, render(format, hypotheses, test_set, system))
        try:
            with without_notes():
                problems = examine(draft, format, test_set).problems
        except InputError as error:
            problems = [Problem(str(error).replace(str(draft), output.name))]
        packaged = source, pair, len(hypotheses), system, refuse_if_any(problems, output, allow)
        manifest = build_manifest(output.name, sha256(draft), *packaged, recipe, system_checksums, versions)
        write_json(new_manifest, manifest)
    return manifest_path(output)


def read_translations(hypothesis: Path, system: str, source: Source) -> list[str]:
    """Reads translations in any format, as `write_submission` takes them."""
    systems = read_hypotheses(hypothesis, source.pair)
    if len(systems) > 1 and system not in systems:
        raise InputError(f"{hypothesis} holds several systems. Give --system one of {', '.join(systems)}.")
    segments = systems.get(system) or next(iter(systems.values()))
    if source.documents and not any(segment.role or any(segment.key) for segment in segments):
        # Plain text may have a line for each line of the documents.
        lines = [segment.text for segment in segments]
        while lines and not lines[-1].strip() and not source.documents.fits(len(lines)):
            lines.pop()
        return lines
    return WholeTexts(aligned_to(source.segments, segments, str(source.path), str(hypothesis), whole=True))


def _whole_translations(translations: Sequence[str], source: Source, name: Path) -> Sequence[str]:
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
    """What one system or one file contributes to a JSONL file for a whole WMT test set."""

    name: str
    lines: Collection[int]
    """The lines of its records in the source."""
    translate: Callable[[], Iterable[str]]
    """Gives a translation for each of these. It is called only once no two parts are known to overlap."""
    provenance: Mapping[str, Any]
    overruled: Collection[str] = ()


def names_blind_records(file: Path, source: Path) -> bool:
    """Where a source does not name its languages, a file's ids tell its records better than our guess."""
    test_set = WmtTestSet.find(source) if file.is_file() else None
    return bool(test_set and test_set.is_blind and CorpusFile(file).format == "jsonl")


def part_from_file(path: Path, test_set: WmtTestSet, pair: Pair | None, system: str) -> Part:
    """The records of a JSONL file may be of any pairs and in any order. Its translations are not changed.

    `pair` is that of any other file, and of a record whose `doc_id` alone leaves a doubt.
    """
    if CorpusFile(path).format != "jsonl":
        if pair is None:
            raise InputError(f"{path} does not say which records it translates. Give its --pair.")
        read = partial(read_translations, path, system)
        return part_from_lines(
            str(path), Source.read(test_set.path, pair, term_list=NO_TERMS), read, {"file": path.name}
        )
    translations: dict[int, str] = {}
    for answer in read_records(path):
        record, text = test_set.answered_by(answer), answer.fields.get("hypothesis")
        if record is None and pair and not answer.target:
            record = test_set.answered_by(answer._replace(fields=answer.fields | {"tgt_lang": pair.target}))
        place = f"{path}, line {answer.line}: '{answer.doc_id}'"
        if record is None:
            raise InputError(f"{place} is not one record of {test_set.path}; check its doc_id and tgt_lang.")
        if not isinstance(text, str):
            raise InputError(f"{place} has no hypothesis.")
        if record.line in translations:
            raise InputError(f"{place} repeats an earlier record.")
        translations[record.line] = text
    filled = {line: text for line, text in translations.items() if text.strip()}
    provenance = {"file": path.name, "sha256": sha256(path), **recorded_provenance(path)}
    overruled = overruled_before(path) - {"incomplete", "empty"}
    return Part(path.name, filled, filled.values, provenance, overruled)


def part_from_lines(
    name: str, source: Source, translate: Callable[[Source], Sequence[str]], provenance: Mapping[str, Any]
) -> Part:
    """`translate` gives the translations of `source.lines`, or of its whole documents."""
    lines = dict.fromkeys(segment.line for segment in source.segments)
    provenance = {"pair": str(source.pair), **to_pass_on(provenance)}
    return Part(name, lines, lambda: _whole_translations(translate(source), source, Path(name)), provenance)


def write_entry(
    parts: Sequence[Part], test_set: WmtTestSet, system: str, output: Path, allow: Iterable[str], fill: bool
) -> Path:
    """Returns the manifest's path. With `fill`, a record that no part translates gets an empty text."""
    if format_of_suffix(output) != "jsonl":
        raise InputError(f"Only JSONL can hold several language pairs. End the name {output} in .jsonl.")
    owners, allow = _owners_of_records(parts, test_set), set(allow)
    texts: dict[int, str] = {}
    for part in parts:
        translations = zip(part.lines, part.translate(), strict=True)
        texts |= {line: text for line, text in translations if owners[line] is part}
        allow.update(part.overruled)
    records = [record for record in test_set.records if fill or record.line in texts]
    with written_aside(manifest_path(output)) as new_manifest, written_aside(output) as draft:
        count = write_lines(draft, (record.answered(texts.get(record.line, "")) for record in records))
        found = examine_records(draft, test_set)
        if fill:
            # Only the records that were filled may be empty.
            given = [row for row, record in zip(found.rows, records, strict=True) if record.line in texts]
            refuse_if_any(implausibilities(given), output, allow)
            allow.add("empty")
        # A part of an entry may be written, but only `--allow incomplete` lets it pass a later check.
        failed = refuse_if_any(found.problems, output, {*allow, "incomplete"})
        overruled = [name for name in failed if name in allow]
        manifest = build_manifest(output.name, sha256(draft), test_set.path, None, count, system, overruled)
        write_json(new_manifest, manifest | {"parts": [part.provenance for part in parts]})
    return manifest_path(output)


def _owners_of_records(parts: Sequence[Part], test_set: WmtTestSet) -> dict[int, Part]:
    """Raises InputError if two parts translate one record, unless its language decides between them."""
    owners: dict[int, Part] = {}
    for record in test_set.records:
        claims = [part for part in parts if record.line in part.lines]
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
