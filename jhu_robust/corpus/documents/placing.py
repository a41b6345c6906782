"""Gives each segment of a test set what a translator should know of it: its document, record and terms."""

from collections.abc import Sequence
from itertools import groupby

from jhu_robust.corpus.corpus_file import RECORD_FORMATS, CorpusFormat
from jhu_robust.corpus.documents.shape import is_json
from jhu_robust.corpus.documents.splitting import LineInDocument, Origin
from jhu_robust.corpus.documents.tags import is_html
from jhu_robust.corpus.segment import Segment
from jhu_robust.corpus.term_lists import Terms


def are_whole_documents(segments: Sequence[Segment], format: CorpusFormat) -> bool:
    """Only a record can hold a whole document."""
    shaped = (each.with_breaks or is_html(each.text) or is_json(each.text) for each in segments)
    return format in RECORD_FORMATS and any(shaped)


def placed(segments: Sequence[Segment], terms: Sequence[Terms], are_whole: bool) -> list[str]:
    """Neighbours with one document id make a document, unless each segment is a whole one."""
    lines: list[str] = []
    both = list(zip(segments, terms, strict=True))
    for name, group in groupby(both, key=lambda each: "" if are_whole else each[0].document.id):
        members = list(group)
        for document in [members] if name else ([each] for each in members):
            texts = tuple(segment.whole_text if are_whole else segment.text for segment, _ in document)
            for place, (segment, own) in enumerate(document):
                origin = Origin(segment.document.id, segment.line, segment.instruction)
                lines.append(LineInDocument.of(texts[place], texts, place, own, origin))
    return lines
