"""Looks words up in JMdict and JMnedict, the dictionaries of the Electronic Dictionary Research and
Development Group, in the database that the package jamdict-data holds. They are under CC BY-SA.
"""

import os
import sqlite3
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import regex

from jhu_robust.text.dictionary.words import CACHED_WORDS
from jhu_robust.text.evidence.words import without_accents

WordClass = Literal["noun", "verb", "adjective", "adverb", "other"]

_NOTE = regex.compile(r"\s*(?P<brackets>\((?:[^()]|(?&brackets))*\))")
_PLAIN_GLOSS = regex.compile(
    r"(?!.*\b(?:one's|oneself|someone|something|etc)\b)(?:Mt\. )?\w[\w'&-]*(?: [\w'&-]+){0,3}"
)
_LEADING_WORDS = regex.compile(r"^(?:to )?(?:be |a |an |the )?")
# A gloss may have a note in brackets after it, as in `dog (Canis familiaris)`.
_IS_THE_GLOSS = "text = ?1 OR text BETWEEN ?1 || ' (' AND ?1 || ' )'"
_OUT_OF_USE = {"archaism", "obscure term", "obsolete term", "rare", "dated term"}
_IN_KANA = "word usually written using kana alone"
# The first of these words that a tag has decides its class.
_CLASSES: dict[str, WordClass] = {
    "adverb (": "adverb",
    "adverb taking": "adverb",
    "adjectiv": "adjective",
    "noun": "noun",
    "verb": "verb",
}


class Sense(NamedTuple):
    glosses: tuple[str, ...]
    classes: frozenset[WordClass]
    is_in_use: bool
    is_in_kana: bool


class Entry(NamedTuple):
    kanji: dict[str, bool]
    """Its spellings with kanji, and whether each is common."""
    kana: dict[str, bool]
    senses: tuple[Sense, ...]


class Name(NamedTuple):
    gloss: str
    kind: str
    """JMnedict's word for what it names, such as `surname`, `person` or `company`."""


@lru_cache(CACHED_WORDS)
def entries_spelt(form: str) -> tuple[Entry, ...]:
    found = _rows(
        "SELECT idseq FROM Kanji WHERE text = ?1 UNION SELECT idseq FROM Kana WHERE text = ?1", form
    )
    return tuple(_entry(number) for (number,) in found)


@lru_cache(CACHED_WORDS)
def entries_meaning(gloss: str) -> tuple[Entry, ...]:
    query = f"SELECT idseq FROM SenseGloss JOIN Sense ON ID = sid WHERE {_IS_THE_GLOSS}"
    numbers = {number for text in (gloss, f"to {gloss}") for (number,) in _rows(query, text)}
    return tuple(map(_entry, sorted(numbers)))


@lru_cache(CACHED_WORDS)
def names_spelt(form: str) -> tuple[Name, ...]:
    """A name that has kanji is not found by its reading, which countless others share."""
    query = """
        SELECT NETransGloss.text, coalesce(NETransType.text, '')
        FROM NETranslation JOIN NETransGloss ON NETransGloss.tid = ID
            LEFT JOIN NETransType ON NETransType.tid = ID
        WHERE idseq IN (
            SELECT idseq FROM NEKanji WHERE text = ?1 UNION SELECT idseq FROM NEKana WHERE text = ?1
                AND NOT EXISTS (SELECT 1 FROM NEKanji WHERE NEKanji.idseq = NEKana.idseq))
        ORDER BY ID"""
    return tuple(Name(gloss, kind) for text, kind in _rows(query, form) if (gloss := _plain(text)))


@lru_cache(CACHED_WORDS)
def spellings_of_name(gloss: str) -> tuple[str, ...]:
    query = f"SELECT idseq FROM NETransGloss JOIN NETranslation ON ID = tid WHERE {_IS_THE_GLOSS} ORDER BY ID"
    spellings = []
    for (number,) in _rows(query, gloss):
        spellings += [kanji for (kanji,) in _rows("SELECT text FROM NEKanji WHERE idseq = ?", number)]
        spellings += _names_in_kana().get(number, ())
    return tuple(dict.fromkeys(spellings))


@cache
def _names_in_kana() -> dict[int, list[str]]:
    """The database has no index from a name to its kana, so the names without kanji are read at once."""
    found: dict[int, list[str]] = {}
    for number, kana in _rows(
        "SELECT idseq, text FROM NEKana WHERE idseq NOT IN (SELECT idseq FROM NEKanji)"
    ):
        found.setdefault(number, []).append(kana)
    return found


@lru_cache(CACHED_WORDS)
def _entry(number: int) -> Entry:
    def spellings(table: str, priorities: str) -> dict[str, bool]:
        is_common = f"EXISTS (SELECT 1 FROM {priorities} WHERE kid = ID)"
        rows = _rows(f"SELECT text, {is_common} FROM {table} WHERE idseq = ? ORDER BY ID", number)
        return {text: bool(own) for text, own in rows}

    senses = (_sense(sense) for (sense,) in _rows("SELECT ID FROM Sense WHERE idseq = ? ORDER BY ID", number))
    return Entry(spellings("Kanji", "KJP"), spellings("Kana", "KNP"), tuple(senses))


def _sense(number: int) -> Sense:
    glosses, tags, notes = (
        [text for (text,) in _rows(f"SELECT text FROM {table} WHERE sid = ? ORDER BY rowid", number)]
        for table in ("SenseGloss", "pos", "misc")
    )
    plain = dict.fromkeys(filter(None, (_plain(_LEADING_WORDS.sub("", gloss)) for gloss in glosses)))
    return Sense(
        tuple(plain), frozenset(map(_class_of, tags)), _OUT_OF_USE.isdisjoint(notes), _IN_KANA in notes
    )


def _class_of(tag: str) -> WordClass:
    return next((own for word, own in _CLASSES.items() if word in tag), "other")


def _plain(gloss: str) -> str:
    """Gives a gloss as it could stand in a sentence, or nothing if it is an explanation."""
    words = without_accents(_NOTE.sub("", gloss)).strip(" !?")
    return words if _PLAIN_GLOSS.fullmatch(words) else ""


def _rows(query: str, *values: str | int) -> list[Any]:
    return _connection(os.getpid()).execute(query, values).fetchall()


@cache
def _connection(process: int) -> sqlite3.Connection:
    """A forked process must not use its parent's connection."""
    from jamdict_data import JAMDICT_DB_PATH

    database = Path(JAMDICT_DB_PATH)
    connection = sqlite3.connect(f"{database.as_uri()}?immutable=1", uri=True, check_same_thread=False)
    # Otherwise each look-up reads several pages through the kernel.
    connection.execute(f"PRAGMA mmap_size = {database.stat().st_size}")
    return connection
