"""Finding what organisers would refuse, before they do."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from jhu_robust.corpus.alignment import is_padding
from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.documents.tags import is_html
from jhu_robust.corpus.lines import read_lines
from jhu_robust.corpus.segment import Segment
from jhu_robust.errors import InputError, SubmissionError
from jhu_robust.languages import Pair
from jhu_robust.submission.formats import SubmissionFormat, format_of_suffix
from jhu_robust.submission.manifest import manifest_problems, overruled_before
from jhu_robust.submission.plausibility import implausibilities, rows_by_pair, rows_of_pair
from jhu_robust.submission.problems import Problem, refuse_if_any, require_known
from jhu_robust.submission.records import Record, WmtTestSet, listing, read_records, syntax_problems
from jhu_robust.submission.shapes import leftover_markers, shape_problems
from jhu_robust.submission.source import Source, refuse_pipe
from jhu_robust.submission.structure import read_strictly
from jhu_robust.submission.warnings import record_warnings, translation_warnings
from jhu_robust.wording import count_of

_FORMAT_OF_CONTENT: dict[str, SubmissionFormat] = {
    "sgml": "sgm",
    "iwslt-xml": "sgm",
    "wmt-xml": "xml",
    "jsonl": "jsonl",
}


@dataclass(frozen=True)
class Summary:
    """A submission that passed. Text and JSONL do not name their system."""

    format: SubmissionFormat
    segments: int
    system: str | None
    warnings: tuple[str, ...]
    missing_records: int = 0
    """The records of a JSONL source that the file lacks. The site may refuse it until there are none."""


def check_submission(
    path: Path | str,
    source: Path | str,
    pair: Pair | str | None,
    *,
    columns: tuple[int, int] | None = None,
    allow: Iterable[str] = (),
) -> Summary:
    """Raises SubmissionError, listing the problems, unless `path` is a sound translation of `source`.

    Without a pair, it must answer every record of a WMT JSONL source. `allow` names the checks to
    overrule, as `--allow` does, beside those that the manifest records.
    """
    path, source, pair = Path(path), Path(source), Pair.parse(str(pair)) if pair else None
    refuse_pipe(path)
    require_known(allow := set(allow))
    allow |= overruled_before(path)
    if pair is None:
        return _check_entry(path, WmtTestSet.read(source), allow)
    test_set = Source.read(source, pair, columns)
    try:
        format = format_of_suffix(path) or _FORMAT_OF_CONTENT.get(CorpusFile(path).format, "txt")
        if format == "jsonl" and (whole_set := WmtTestSet.find(source)) and whole_set.is_blind:
            return _check_entry(path, whole_set, allow, test_set)
        found, problems = examine(path, format, test_set)
    except InputError as error:
        raise SubmissionError(str(error)) from error
    overruled = refuse_if_any(problems + manifest_problems(path), path, allow)
    warnings = [*translation_warnings(found, test_set), *_overruled_warnings(overruled)]
    if format == "txt" and sum(1 for _ in read_lines(path)) != len(found):
        warnings.append(
            "it differs from its source in the blank lines at its end. In case the organisers count them, "
            "hand in the file that `jhu-robust submit` writes from it"
        )
    if format != "jsonl" and any(segment.with_breaks for segment in test_set.segments):
        warnings.append("its source has documents of several lines, whose line breaks only JSONL can hold")
    missing: list[Record] = []
    if format == "jsonl" and (whole_set := WmtTestSet.find(source)):
        missing = _missing(whole_set, read_records(path))
        warnings += _missing_warnings(missing, whole_set)
    return Summary(format, len(found), found[0].author or None, tuple(warnings), len(missing))


def examine(path: Path, format: SubmissionFormat, source: Source) -> tuple[list[Segment], list[Problem]]:
    """The translations of one pair in the file, and its problems."""
    found, problems = read_strictly(path, format, source)
    if format == "txt":
        found = _without_padding(found, source)
    problems += map(Problem, _id_problems(found, source))
    whole_set = WmtTestSet.find(source.path) if format == "jsonl" else None
    of_records = list(whole_set.problems(read_records(path))) if whole_set else []
    if len(found) != len(source.segments):
        # One wrong id among the records of several pairs spoils the count, so it is named first.
        return found, [*of_records, count_problem(len(found), source), *problems]
    implausible = list(implausibilities(rows_of_pair(found, source), source.pair))
    if whole_set:
        return found, [*(problems or of_records), *implausible]
    for number, (translation, original) in enumerate(zip(found, source.segments, strict=True), 1):
        place = f"line {number}" if format == "txt" else f"line {translation.line} (translation {number})"
        own = list(
            leftover_markers(translation.text, original.text, source.has_documents and is_html(original.text))
        )
        if format == "jsonl" and source.has_documents and translation.text:
            own += shape_problems(translation.whole_text, original.whole_text)
        problems += [problem._replace(message=f"{place}: {problem.message}") for problem in own]
    return found, problems + implausible


def check_records(path: Path, test_set: WmtTestSet) -> list[Problem]:
    """The problems of a JSONL file of any pairs, apart from the records that it lacks."""
    answers = read_records(path)
    empty = [] if answers else [Problem("it has no record")]
    return [
        *empty,
        *map(Problem, syntax_problems(path)),
        *test_set.problems(answers),
        *implausible_records(answers, test_set),
    ]


def implausible_records(answers: list[Record], test_set: WmtTestSet) -> Iterator[Problem]:
    for pair, rows in rows_by_pair(answers, test_set).items():
        yield from implausibilities(rows, pair)


def count_problem(count: int, source: Source) -> Problem:
    lines = (
        f", which are {len(source.lines)} lines to translate"
        if len(source.lines) != len(source.segments)
        else ""
    )
    return Problem(
        f"it has {count} translations, but {source.path} has {len(source.segments)} segments{lines}"
    )


def _check_entry(path: Path, test_set: WmtTestSet, allow: set[str], pair: Source | None = None) -> Summary:
    """With `pair`, only its records are due. They were found by a guess, which a user may overrule."""
    try:
        answers, problems = read_records(path), check_records(path, test_set)
    except InputError as error:
        raise SubmissionError(str(error)) from error
    missing = _missing(test_set, answers)
    due = {each.line for each in (pair.segments if pair else test_set.records)}
    lacking = [record for record in missing if record.line in due]
    problems += [Problem(warning, "incomplete") for warning in _missing_warnings(lacking, test_set)]
    overruled = refuse_if_any(problems + manifest_problems(path), path, allow)
    warnings = _missing_warnings(missing, test_set)
    if empty := [record for record in test_set.untranslated(answers) if record not in missing]:
        warnings.append(f"it has {count_of(len(empty), 'empty translation')}: {listing(empty)}")
    warnings += record_warnings(answers, test_set)
    warnings += _overruled_warnings(name for name in overruled if name not in ("incomplete", "empty"))
    return Summary("jsonl", len(answers), None, tuple(warnings), len(missing))


def _missing(test_set: WmtTestSet, answers: list[Record]) -> list[Record]:
    answered = {record.line for record in map(test_set.answered_by, answers) if record}
    return [record for record in test_set.records if record.line not in answered]


def _missing_warnings(missing: list[Record], test_set: WmtTestSet) -> list[str]:
    if not missing:
        return []
    return [
        f"{len(missing)} of the {len(test_set.records)} records of {test_set.path.name} have no translation: "
        f"{listing(missing)}. The submission site may demand every record: give `submit` more translations "
        "or systems, or add --fill-missing to write empty translations"
    ]


def _overruled_warnings(overruled: Iterable[str]) -> Iterator[str]:
    return (f"it fails the check '{name}', which was overruled" for name in overruled)


def _without_padding(found: list[Segment], source: Source) -> list[Segment]:
    """As in `score` and `submit`, blank lines at the end of the longer file do not count."""
    due = len(source.segments)
    if not all(map(is_padding, found[due:] + source.segments[len(found) :])):
        return found
    return found[:due] + [Segment("", line) for line in range(len(found) + 1, due + 1)]


def _id_problems(found: list[Segment], source: Source) -> list[str]:
    """Only the first, since one missing segment displaces all that follow."""
    counts: Counter[str] = Counter()
    for translation, original in zip(found, source.segments, strict=False):
        if not translation.may_match(original):
            return [
                f"line {translation.line} has {translation.label}, where {source.path}, "
                f"line {original.line} has {original.label}"
            ]
        counts[translation.document.id] += 1
        expected = str(counts[translation.document.id])
        if translation.id and not original.id and translation.id != expected:
            return [f"line {translation.line} has {translation.label}, where segment {expected} is expected"]
    return []
