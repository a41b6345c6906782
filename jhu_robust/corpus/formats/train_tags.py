"""IWSLT's train.tags: one segment a line, between lines of tagged facts about each talk."""

import re
from collections.abc import Iterator

from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.segment import Document, Segment

_FACT = re.compile(
    r"\s*</?(?:doc|url|keywords|speaker|talkid|title|description|reviewer|translator|transcript)[\s/>]"
)
_TALK_ID = re.compile(r"\s*<talkid>(.*)</talkid>")


def segments(file: CorpusFile) -> Iterator[Segment]:
    talk = Document()
    for line, text in enumerate(file.lines(), 1):
        if talk_id := _TALK_ID.match(text):
            talk = Document(talk_id[1].strip())
        elif not _FACT.match(text):
            yield Segment(text.strip(" "), line, talk)
