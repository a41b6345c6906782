"""An entry for WMT25's terminology task: each record of the source, with its translation added."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from jhu_robust.corpus.segment import Segment
from jhu_robust.corpus.term_lists import NO_TERMS
from jhu_robust.languages import primary_language
from jhu_robust.submission.problems import Problem
from jhu_robust.submission.records import json_line, line_problems, read_records
from jhu_robust.submission.source import Source

_LISTS = (NO_TERMS, "proper", "random")


def entry_lines(hypotheses: Sequence[str], source: Source) -> Iterator[str]:
    """A source such as the organisers' `full_data` also has references and other lists, which stay out."""
    source_key, target_key = map(primary_language, source.pair)
    for segment, text in zip(source.segments, hypotheses, strict=True):
        terms = segment.term_lists.get(source.term_list, {})
        yield json_line({source_key: segment.whole_text, "terms": terms, target_key: text})


def read_entry(path: Path, source: Source) -> tuple[list[Segment], list[Problem]]:
    """The organisers match the records by their order. In the track of documents they compare the sources."""
    source_key, target_key = map(primary_language, source.pair)
    records, found, problems = read_records(path), [], list(map(Problem, line_problems(path)))
    for line, fields in records:
        if not isinstance(text := fields.get(target_key), str):
            problems.append(Problem(f"line {line}: the record has no translation under `{target_key}`"))
            text = ""
        found.append(Segment(" ".join(text.splitlines()), line, with_breaks=text))
    for (line, fields), original in zip(records, source.segments, strict=False):
        if str(fields.get(source_key, "")).strip() != original.whole_text.strip():
            message = f"line {line}: `{source_key}` is not the text of {source.path}, line {original.line}"
            # One lost record displaces all that follow, so only the first is named.
            return found, [*problems, Problem(message, "changed-source")]
    return found, problems


def doubt_about_name(path: Path, source: Source) -> str | None:
    """The organisers' scripts find an entry by its name, as in `TEAM.2015.enzh.proper.jsonl`."""
    pair = "".join(map(primary_language, source.pair))
    parts = [source.term_list.removesuffix("_terms"), *source.path.name.split(".")]
    mode = next((part for part in parts if part in _LISTS), None)
    if re.fullmatch(rf".+\.{pair}\.(?:{mode or '|'.join(_LISTS)})\.jsonl", path.name):
        return None
    year = "".join(re.findall(r"(?<!\d)20\d\d\.", source.path.name)[:1])
    return f"WMT25's terminology task expects a name such as TEAM.{year}{pair}.{mode or 'proper'}.jsonl"
