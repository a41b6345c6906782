"""Finding what organisers would refuse, before they do."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from jhu_robust.corpus.alignment import is_padding
from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.documents.tags import is_html
from jhu_robust.corpus.language_check import doubt_about_side
from jhu_robust.corpus.segment import Segment
from jhu_robust.errors import InputError, SubmissionError
from jhu_robust.languages import Pair
from jhu_robust.submission.formats import SubmissionFormat, format_of_suffix
from jhu_robust.submission.manifest import manifest_problems, overruled_before
from jhu_robust.submission.plausibility import Row, doubts, implausibilities
from jhu_robust.submission.problems import Problem, refuse_if_any, require_known
from jhu_robust.submission.records import WmtTestSet, read_records, syntax_problems
from jhu_robust.submission.shapes import leftover_markers, shape_problems
from jhu_robust.submission.source import Source, refuse_pipe
from jhu_robust.submission.structure import read_strictly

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


class Findings(NamedTuple):
    """What was found in a submission, before any refusal is overruled."""

    rows: list[Row]
    problems: list[Problem]
    warnings: list[str]
    system: str | None = None
    missing_records: int = 0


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
    test_set = Source.read(source, pair, columns) if pair else WmtTestSet.read(source)
    format: SubmissionFormat = "jsonl"
    try:
        if isinstance(test_set, WmtTestSet):
            found = examine_records(path, test_set)
        else:
            format = format_of_suffix(path) or _FORMAT_OF_CONTENT.get(CorpusFile(path).format, "txt")
            found = examine(path, format, test_set)
    except InputError as error:
        raise SubmissionError(str(error)) from error
    overruled = refuse_if_any(found.problems + manifest_problems(path), path, allow)
    warnings = [*found.warnings, *doubts(found.rows)]
    if isinstance(test_set, Source) and (doubt := doubt_about_side(test_set.lines, test_set.pair, "source")):
        warnings.append(f"its source, {source.name}, {doubt}")
    # In JSONL, the warnings above have named the records that are missing or were filled in.
    unnamed = [name for name in overruled if format != "jsonl" or name not in ("incomplete", "empty")]
    warnings += (f"it fails the check '{name}', which was overruled" for name in unnamed)
    return Summary(format, len(found.rows), found.system, tuple(warnings), found.missing_records)


def examine(path: Path, format: SubmissionFormat, source: Source) -> Findings:
    """Examines the translations of one language pair."""
    if format == "jsonl" and (whole_set := WmtTestSet.find(source.path)):
        return examine_records(path, whole_set, source)
    found, problems = read_strictly(path, format, source)
    due, warnings = len(source.segments), []
    # As in `score` and `submit`, blank lines at the end of the longer file do not count.
    surplus = found[due:] + source.segments[len(found) :]
    if format == "txt" and surplus and all(map(is_padding, surplus)):
        found = found[:due] + [Segment("", line) for line in range(len(found) + 1, due + 1)]
        warnings.append(
            "it differs from its source in the blank lines at its end. In case the organisers count them, "
            "hand in the file that `jhu-robust submit` writes from it"
        )
    if format != "jsonl" and any(segment.with_breaks for segment in source.segments):
        warnings.append("its source has documents of several lines, whose line breaks only JSONL can hold")
    problems += map(Problem, _id_problems(found, source))
    if len(found) != due:
        return Findings([], [count_problem(len(found), source), *problems], warnings)
    rows, are_documents = [], source.has_documents
    for number, (new, old) in enumerate(zip(found, source.segments, strict=True), 1):
        ours, theirs = (new.whole_text, old.whole_text) if are_documents else (new.text, old.text)
        rows.append(Row(f"segment {number}", ours, theirs, source.pair, are_documents))
        own = list(leftover_markers(ours, theirs, are_documents and is_html(old.text)))
        if format == "jsonl" and are_documents and ours:
            own += shape_problems(ours, theirs)
        place = f"line {number}" if format == "txt" else f"line {new.line} (translation {number})"
        problems += (problem.at(place) for problem in own)
    return Findings(rows, [*problems, *implausibilities(rows)], warnings, found[0].author or None)


def examine_records(path: Path, test_set: WmtTestSet, source: Source | None = None) -> Findings:
    """Examines a JSONL file of any language pairs. With `source`, only the records of its pair are due."""
    by_line, problems = test_set.matched(read_records(path))
    due = {each.line for each in (source.segments if source else test_set.records)}
    # The records of a pair in a blind set were found by a guess, which a user may overrule.
    are_all_judged = source is None or test_set.is_blind
    rows = [
        row._replace(pair=source.pair) if source and line in due else row
        for line, row in by_line.items()
        if line in due or are_all_judged
    ]
    problems = [*map(Problem, syntax_problems(path)), *problems, *implausibilities(rows)]
    missing = [record for record in test_set.records if record.line not in by_line]
    if lacking := [record for record in missing if record.line in due]:
        problems.append(Problem(test_set.lack_of(lacking), "incomplete" if are_all_judged else None))
    return Findings(rows, problems, [test_set.lack_of(missing)] if missing else [], None, len(missing))


def count_problem(count: int, source: Source) -> Problem:
    message = f"it has {count} translations, but {source.path} has {len(source.segments)} segments"
    if len(source.lines) != len(source.segments):
        message += f", which are {len(source.lines)} lines to translate"
    return Problem(message)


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
