"""The records of a JSON Lines file."""

import json
from collections.abc import Iterator
from typing import Any

from jhu_robust.corpus.corpus_file import CorpusFile


def json_records(file: CorpusFile) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each record with its line."""
    return ((line, _parse(file, line, text)) for line, text in enumerate(file.lines(), 1) if text.strip())


def _parse(file: CorpusFile, line: int, text: str) -> dict[str, Any]:
    try:
        record = json.loads(text)
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "too large or too deeply nested")
        raise file.error(line, f"this is not JSON ({reason}). Put one whole object on each line.") from error
    if not isinstance(record, dict):
        raise file.error(line, "this is not a JSON object. Put one object on each line.")
    return record
