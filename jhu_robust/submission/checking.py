"""Finding what organisers would refuse, before they do."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.segment import Segment
from jhu_robust.errors import InputError, SubmissionError
from jhu_robust.languages import Pair
from jhu_robust.submission.formats import SubmissionFormat, format_of_suffix
from jhu_robust.submission.manifest import manifest_problems
from jhu_robust.submission.markers import leftover_markers
from jhu_robust.submission.source import Source, refuse_pipe
from jhu_robust.submission.structure import read_strictly

_PROBLEMS_SHOWN = 10
_BROKEN_LINK = ": / /"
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
    return Summary(format, len(found), found[0].author or None, tuple(_warnings(found, test_set)))


def examine(path: Path, format: SubmissionFormat, source: Source) -> tuple[list[Segment], list[str]]:
    """The translations in the file, and its problems."""
    found, problems = read_strictly(path, format, source)
    problems += _id_problems(found, source)
    if len(found) != len(source.segments):
        return found, [count_problem(len(found), source), *problems]
    for number, (translation, original) in enumerate(zip(found, source.segments, strict=True), 1):
        place = f"line {number}" if format == "txt" else f"line {translation.line} (translation {number})"
        problems += [f"{place}: {marker}" for marker in leftover_markers(translation.text, original.text)]
    return found, problems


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


def _warnings(found: list[Segment], source: Source) -> Iterator[str]:
    rows = [(new, old) for new, old in zip(found, source.segments, strict=True) if old.text.strip()]
    if empty := [new.line for new, _ in rows if not new.text.strip()]:
        yield f"{len(empty)} of {len(found)} translations are empty, the first on line {empty[0]}"
    if broken := [new.line for new, old in rows if _BROKEN_LINK in new.text and _BROKEN_LINK not in old.text]:
        yield f"tokenisation has broken a link in {len(broken)} translations, the first on line {broken[0]}"
    copied = sum(new.text.strip() == old.text.strip() for new, old in rows)
    if 2 * copied > len(rows):
        yield f"{copied} of {len(found)} translations are copies of their source"
