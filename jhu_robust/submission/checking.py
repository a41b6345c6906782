"""Finding what organisers would refuse, before they do."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from jhu_robust.corpus.alignment import is_padding
from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.lines import read_lines
from jhu_robust.corpus.segment import Segment
from jhu_robust.errors import InputError, SubmissionError
from jhu_robust.languages import Pair
from jhu_robust.submission.formats import SubmissionFormat, format_of_suffix
from jhu_robust.submission.manifest import manifest_problems
from jhu_robust.submission.markers import leftover_markers
from jhu_robust.submission.source import Source, refuse_pipe
from jhu_robust.submission.structure import read_strictly
from jhu_robust.submission.warnings import translation_warnings

_PROBLEMS_SHOWN = 10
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


def check_submission(
    path: Path, source: Path, pair: Pair, *, columns: tuple[int, int] | None = None
) -> Summary:
    """Raise SubmissionError, listing the problems, unless `path` is a sound translation of `source`."""
    refuse_pipe(path)
    test_set = Source.read(source, pair, columns)
    try:
        format = format_of_suffix(path) or _FORMAT_OF_CONTENT.get(CorpusFile(path).format, "txt")
        found, problems = examine(path, format, test_set)
    except InputError as error:
        raise SubmissionError(str(error)) from error
    refuse_if_any(problems + manifest_problems(path), path)
    warnings = list(translation_warnings([segment.text for segment in found], test_set))
    if format == "txt" and sum(1 for _ in read_lines(path)) != len(found):
        warnings.append(
            "it differs from its source in the blank lines at its end. In case the organisers count them, "
            "hand in the file that `jhu-robust submit` writes from it"
        )
    return Summary(format, len(found), found[0].author or None, tuple(warnings))


def examine(path: Path, format: SubmissionFormat, source: Source) -> tuple[list[Segment], list[str]]:
    """The translations in the file, and its problems."""
    found, problems = read_strictly(path, format, source)
    if format == "txt":
        found = _without_padding(found, source)
    problems += _id_problems(found, source)
    if len(found) != len(source.segments):
        return found, [count_problem(len(found), source), *problems]
    for number, (translation, original) in enumerate(zip(found, source.segments, strict=True), 1):
        place = f"line {number}" if format == "txt" else f"line {translation.line} (translation {number})"
        problems += [f"{place}: {marker}" for marker in leftover_markers(translation.text, original.text)]
    return found, problems


def _without_padding(found: list[Segment], source: Source) -> list[Segment]:
    """As in `score` and `submit`, blank lines at the end of the longer file do not count."""
    due = len(source.segments)
    if not all(map(is_padding, found[due:] + source.segments[len(found) :])):
        return found
    return found[:due] + [Segment("", line) for line in range(len(found) + 1, due + 1)]


def count_problem(count: int, source: Source) -> str:
    return f"it has {count} translations, but {source.path} has {len(source.segments)} segments"


def refuse_if_any(problems: list[str], path: Path) -> None:
    if not problems:
        return
    shown = problems[:_PROBLEMS_SHOWN]
    if len(problems) > len(shown):
        shown.append(f"and {len(problems) - len(shown)} more")
    raise SubmissionError("\n  ".join([f"{path} is not a valid submission:", *shown]))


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
            return [f"line {translation.line} has {translation.label}, where segment {expected} is due"]
    return []
