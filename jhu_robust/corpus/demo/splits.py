"""Assigns each meaning to one split, whatever the seed, the languages and the register.

Meanings that differ only in articles, number, tense or pronouns can be worded alike in some language, and
more so in chat. So the split depends only on the content words, which no language and no noise confuses.
"""

from typing import Literal
from zlib import crc32

from jhu_robust.corpus.demo.meaning import Clause, Name, Sentence, Thing

Split = Literal["train", "valid", "test", "blind"]

_SHARES: tuple[Split, ...] = ("train",) * 7 + ("valid", "test", "blind")


def split_of(sentence: Sentence) -> Split:
    words = _content_words(sentence.main)
    if sentence.link:
        words += _content_words(sentence.link.clause)
    return _SHARES[crc32(" ".join(sorted(words)).encode()) % len(_SHARES)]


def _content_words(clause: Clause) -> list[str]:
    words = [clause.quality or clause.verb]
    landmark = clause.place.landmark if clause.place else None
    for entity in (clause.subject, clause.object, clause.recipient, clause.companion, landmark):
        if isinstance(entity, Name):
            words.append(entity.word)
        elif isinstance(entity, Thing):
            words.append(entity.word)
            if entity.adjective:
                words.append(entity.adjective)
            if entity.relative:
                words += _content_words(entity.relative)
    return words
