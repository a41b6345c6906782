"""JSON Lines: WMT's records since 2025, and records keyed by language or by `source` and `target`."""

import json
import tempfile
from collections.abc import Iterator
from typing import Any

from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.declared_languages import may_be, same_language
from jhu_robust.corpus.segment import Document, Role, Segment, on_one_line
from jhu_robust.languages import Pair

Record = dict[str, Any]

_SOURCE_KEYS = ("src_text", "source", "src")
_REFERENCE_KEYS = ("tgt_text", "ref_text", "target", "tgt", "reference", "ref")
_COPIED_KEYS = ("dataset_id", "doc_id", "tgt_lang")


def pairs(file: CorpusFile, pair: Pair) -> Iterator[tuple[str, str]]:
    for line, found in _records(file, pair):
        first = {segment.role: segment.text for segment in reversed(found)}
        if "source" not in first or "reference" not in first:
            raise file.error(
                line,
                "the record needs a source and a reference: `src_text` and `refs`, `source` and `target`, "
                f"or `{pair.source}` and `{pair.target}`.",
            )
        yield first["source"], first["reference"]


def segments(file: CorpusFile, pair: Pair) -> Iterator[Segment]:
    for line, found in _records(file, pair):
        if not found:
            raise file.error(line, "the record has no text. Expected `src_text`, `refs` or `hypothesis`.")
        yield from found


def _records(file: CorpusFile, pair: Pair) -> Iterator[tuple[int, list[Segment]]]:
    """The records of `pair`, since one file may hold many pairs; failing that, those of its reverse."""
    others: dict[str, int] = {}
    found = False
    # Whether the reversed records are needed is known only at the end, and a pipe cannot be read twice.
    with tempfile.SpooledTemporaryFile(1 << 20, "w+", encoding="utf-8", newline="\n") as reversed_records:
        for line, text in enumerate(file.lines(), 1):
            if not text.strip():
                continue
            record = _parse(file, line, text)
            source, target = (str(record.get(key) or "") for key in ("src_lang", "tgt_lang"))
            if may_be(source, pair.source) and may_be(target, pair.target):
                found = True
                yield line, _segments(file, line, record, pair)
            elif not found:
                others.setdefault(f"{source or '?'}-{target or '?'}", line)
                if same_language(source, pair.target) and same_language(target, pair.source):
                    reversed_records.write(f"{line} {text}\n")
        reversed_records.seek(0)
        for stored in [] if found else reversed_records:
            number, text = stored.split(" ", 1)
            line = int(number)
            if turned := _turned(_segments(file, line, json.loads(text), pair.reversed())):
                found = True
                yield line, turned
            else:
                raise file.error(line, f"the record is {pair.reversed()}, not {pair}. Correct the pair.")
    if others and not found:
        raise file.error(
            min(others.values()), f"its records are {', '.join(others)}; none is {pair}. Correct the pair."
        )


def _parse(file: CorpusFile, line: int, text: str) -> Record:
    try:
        record = json.loads(text)
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "too large or too deeply nested")
        raise file.error(line, f"this is not JSON ({reason}). Put one whole object on each line.") from error
    if not isinstance(record, dict):
        raise file.error(line, "this is not a JSON object. Put one object on each line.")
    return record


def _segments(file: CorpusFile, line: int, record: Record, pair: Pair) -> list[Segment]:
    translation = record.get("translation")
    by_language = translation if isinstance(translation, dict) else record
    texts: list[tuple[Role, str, Any]] = []
    texts += [("source", "", record[key]) for key in _SOURCE_KEYS if key in record]
    if pair.source in by_language and pair.target in by_language:
        # Beside these, `source` would be where the sentence came from.
        texts = [("source", "", by_language[pair.source]), ("reference", "", by_language[pair.target])]
    else:
        references = record.get("refs") or {}
        if isinstance(references, list):
            references = dict(enumerate(references, 1))
        for name, value in references.items() if isinstance(references, dict) else [("", references)]:
            texts.append(("reference", str(name), value.get("ref") if isinstance(value, dict) else value))
        texts += [("reference", key, record[key]) for key in _REFERENCE_KEYS if record.get(key) is not None]
    if "hypothesis" in record:
        texts.append(("hypothesis", "", record["hypothesis"]))
    attributes = {key: record[key] for key in _COPIED_KEYS if record.get(key) is not None}
    document = Document(str(attributes.get("doc_id", "")), attributes)
    _require_text(file, line, "doc_id, dataset_id or tgt_lang", "".join(map(str, attributes.values())))
    return [
        Segment(_require_text(file, line, role, text), line, document, role=role, author=author)
        for role, author, text in texts
    ]


def _require_text(file: CorpusFile, line: int, what: str, value: Any) -> str:
    if not isinstance(value, str):
        raise file.error(line, f"the {what} is {json.dumps(value)[:40]}. Write it as a string.")
    try:
        value.encode()
    except UnicodeEncodeError as error:
        raise file.error(line, f"the {what} holds half of a surrogate pair. Mend its \\u escape.") from error
    return on_one_line(value)


def _turned(found: list[Segment]) -> list[Segment]:
    first = {segment.role: segment for segment in reversed(found)}
    if "source" not in first or "reference" not in first:
        return []
    document = Document(first["source"].document.id)
    return [
        first["reference"]._replace(role="source", author="", document=document),
        first["source"]._replace(role="reference", document=document),
    ]
