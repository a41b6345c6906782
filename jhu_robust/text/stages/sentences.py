"""Cuts a line into sentences, or into pieces that fit the model, and joins their translations.

Posts often lack capitals, so a lower-case word can start a sentence. Languages are given by standard codes.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from runpy import run_path

import regex

from jhu_robust.languages import Pair
from jhu_robust.text.graphemes import GRAPHEME
from jhu_robust.text.stages.stage import Change, Piece, Stage


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_CLOSERS = r"""(?:["')\]”’“«」』）]|\s*+»)*+"""
# After the stops of these scripts the next sentence starts without a space.
_UNSPACED_STOPS = "。！？｡។။།"
_PUNCTUATED_END = (
    rf"(?P<stop>[[\p{{Sentence_Terminal}}…]--[{_UNSPACED_STOPS}]]++)(?P<closers>{_CLOSERS})(?:\s+|$)"
    rf"|(?P<stop>[{_UNSPACED_STOPS}]++)(?P<closers>{_CLOSERS.replace('“«', '')})\s*"
)
_END = regex.compile(rf"(?V1)(?<![\p{{Sentence_Terminal}}…])(?:{_PUNCTUATED_END})|(?<!\s)\s{{2,}}+")
_UNSPACED_STOP = regex.compile(f"[{_UNSPACED_STOPS}]")
_LONGEST_WORD = 40
_LAST_WORD = regex.compile(r"[\p{L}\p{M}\p{N}.°º-]*$", regex.REVERSE)
_INITIALS = regex.compile(r"(?:\p{L}{1,2}\.-?)+\p{L}|\p{Lu}|EE|UU")
_FIRST_WORD = regex.compile(r"[\p{L}\p{N}]{1,40}|.", regex.S)
_ORDINAL = regex.compile(r"\d{1,3}|\d{1,2}\.\d{1,2}|[IVX]{2,5}")
_LIST_NUMBER = regex.compile(r"\W*(?:\d{1,3}(?:\.\d{1,3})*|\p{L})")
_AMOUNT = regex.compile(r"\d++(?![.)] )")
_HAS_NO_VOWEL = regex.compile(r"[b-df-hj-np-tv-xzB-DF-HJ-NP-TV-XZ]+")
_QUOTATION = regex.compile(r"「[^「」]{0,200}」|『[^『』]{0,200}』|（[^（）]{0,200}）|“[^“”]{0,200}”")
_ASIDE = regex.compile(r"\([^()]{0,60}\)|\[[^\[\]]{0,60}\]")
_OMISSION = regex.compile(r"[(\[](?:\.{3}|…)[)\]]")
# What cannot start a sentence: a comma, a dash before a small letter, or the last few signs of the line.
_LEFT_OVER = regex.compile(r"[,;、，]|(?<!\w\. )[-–—] \p{Ll}{2}|[\p{P}\s]{1,8}$")
# A Japanese particle ties what stands before it to the sentence, as in `本当？と聞いた`.
_PARTICLE = regex.compile(r"を|と|って|など|みたい|的[なに]|[はがにのでもへ][\p{Han}\p{Katakana}]")
_PARTICLE_AFTER_A_QUOTATION = regex.compile(
    r"[をとはがにのでもへやだ的]|って|など|なんて|から|まで|より|みたい"
)
_ONLY_LIKE_A_PARTICLE = regex.compile(
    r"とこ[ろや]|とても|とにかく|とりあえず|とも(?:かく|あれ|だち)|とうとう|とっと|とん[でか]|はい|はじめ|もう|もし|もちろん|"
    r"でも|では|やはり|やっ|だから|だが|だけど|だって|のち"
)
# As in `"Ready?" Ann asked.` In French and German the verb comes first, and its small letter shows as much.
_WHO_SAID_IT = regex.compile(
    r"(?:[\w'’.-]{1,30} ){1,4}(?:(?:ask|add|answer|demand|exclaim|explain|insist|laugh|mutter|scream|shout|"
    r"whisper|wonder|yell)(?:s|ed)|says|said|tells|told|(?:cri|repli|inquir|jok|continu)e[sd]|writes|wrote)\b"
    r"(?![:,]? [\"“‘'])"
)
_SPACED_INITIAL = regex.compile(r"(?<=(?:^|[\s(])\p{L}\. \p{L})\.|(?<=(?:^|[\s(])\p{L})\. \p{L}\.")
"""Either stop of `e. g.`"""
_CUT_SHORT = regex.compile(r"\p{Ll}+(?:[bdfgkmnpstz]l|ch?l)")
"""No German word ends like `engl.` or `tägl.`"""
WRITE_ORDINALS_WITH_A_STOP = frozenset(
    regex.findall(r"\w+", "bs cs da de et eu fi fo hr hu is ko lb lv nb nn no pl sk sl sr tr")
)
_WRITE_YEARS_WITH_A_STOP = ("hu", "ko")
_LONGEST_ABBREVIATION = 4
_ENDS_IN_A_NAME = regex.compile(r"\b\p{Lu}[\p{L}'’]*$", regex.REVERSE)
_LIKE_AN_ABBREVIATION = regex.compile(r"(?:\S \W?\p{Lu}\p{Ll}{1,4}|\w\.\w+| )$", regex.REVERSE)
_STARTS_WITH_A_CAPITAL = regex.compile(r"\W{0,8}\p{Lu}")

_LISTED_LANGUAGES = ("de", "en", "fr")
"""The lists below add these languages' abbreviations to those of Moses, which are mostly titles. In any other
language, every short word before a number is taken for an abbreviation."""

_NEVER_END_A_SENTENCE = _words(
    "abs approx assn av avda ave avg bd blvd bros bzw ca cf chap dept dr dra eq esp evtl ggf govt inkl mgr "
    "mlle mme mr mrs ms mt nr pp pr prof resp sig sra st ste vgl viz vs zzgl вул ул "
    "allg capt ehem frz geb griech insb ital lt sgt"
)
_MAY_END_A_SENTENCE = _words("al co corp env etc ex inc incl jr ltd max min mwst oz sept sr usw")
"""These end a sentence as often as not, so a capital after them starts the next."""

_BEFORE_A_NUMBER = _words(
    "abb apr app apt art aufl aug avr col dec déc dép dez ed éd ext feb fév févr fig figs fri jan janv juil "
    "jul jun kap mon no nos nov num oct okt op para ref réf sec sect sep tab tel tél thu thurs "
    "tue tues vol vols"
)
"""These count before a number or another of them, and some before a word in lower case."""

_PRONOUNS = _words("i he she we they you it je j tu il ils elle elles on nous vous c ich du er es wir")
_SENTENCE_STARTERS = _words(
    "And But He It She That The Then There They This We You Elle Elles Il Ils Je Mais Nous Vous "
    "Aber Er Es Ich Wir"
)
"""After initials or an ordinal, these show that the sentence has ended."""

# These words have a capital only at the start of a sentence. So the lists lack `I`, German `Sie`, and every
# noun, name or verb.
_OPENERS = {
    "de": "aber also als auch außerdem da dann das dass dem den denn der deshalb die dies diese dieser "
    "dieses doch du ein eine er es hier ich im in ja jetzt man mein meine mit nein nicht nur oder so und "
    "vielleicht warum was weil wenn wer wie wir wo",
    "en": "after also an and anyone anyway as at because but for he her here his how however if in it its "
    "just maybe my no not now oh on one or our she so some thanks that the their then there these they this "
    "those we well what when where which while who why yeah yes you your",
    "fr": "ah alors après au aussi avec bah ben bien bon bref c ça ca car ce cela ces cet cette chez comme "
    "comment d dans de depuis déjà des donc du elle elles en encore enfin et franchement ici il ils j je l "
    "la là le les ma mais même merci mes moi mon ne non nous oh on ou où ouais oui par parce pas perso pour "
    "pourquoi puis qu quand que quel quelle quelqu qui quoi s sa sans ses si sinon son sur t ta ton toi "
    "tous tout très tu un une voilà vous y",
}
_OPENING_WORDS = {language: set(words.title().split()) for language, words in _OPENERS.items()}
# A second capital, as in `The Hague` or `Your Child`, belongs to a name or a heading.
_WORD_THAT_OPENS = regex.compile(r"""(?:[*•«“"(-]\s*)?(\p{Lu}\p{Ll}*+)(?!\s*+\p{Lu}|[\p{L}\p{N}.-])""")
_QUOTED_POST = regex.compile(r">+ ?\p{L}{2}")

# Thai, Lao, Khmer, Burmese and Tibetan have no space between words, but they do between sentences.
_NO_SPACE_BETWEEN_SENTENCES = ("ja", "zh", "yue", "wuu", "lzh")
_WEAKER_ENDS = [
    regex.compile(r"[。！？]++(?![」』）”])\s*"),
    regex.compile(r"[;:,]\s+|[、，；：]\s*"),
    # Not within `12 500` or `5 €`.
    regex.compile(r"(?<![\d\p{Sc}\s])\s++|(?<!\s)\s++(?![\d\p{Sc}%])"),
    regex.compile(r"\s+"),
    # Not within `283,82` or `notes.txt`, in a script without spaces.
    regex.compile(rf"[!-~]++(?!\p{{M}})|{GRAPHEME}"),
    regex.compile(GRAPHEME),
    regex.compile(r"(?s)."),
]


class Sentences(Stage):
    """Has each sentence translated on its own."""

    name = "sentences"
    shapes_training = False

    def change(self, piece: Piece) -> Change | None:
        return cut(piece, list(sentences(piece.text, self.language)), self.target_language)


class Length(Stage):
    """Cuts a piece that is longer than the translator takes, or than `split_above`."""

    name = "sentences"
    shapes_training = False

    def __init__(
        self, pair: Pair, length: Callable[[Piece], int], limit: int, split_above: int | None
    ) -> None:
        super().__init__(pair)
        self._length, self._limit, self._split_above = length, limit, split_above

    def change(self, piece: Piece) -> Change | None:
        def length(text: str) -> int:
            return self._length(piece.part(text))

        if self._limit == sys.maxsize and self._split_above is None:
            return None
        parts = split_line(piece.text, self.language, length, self._limit, self._split_above)
        return cut(piece, parts, self.target_language)


def cut(piece: Piece, parts: Sequence[str], target_language: str) -> Change | None:
    if list(parts) == [piece.text]:
        return None
    return Change(list(map(piece.part, parts)), partial(_joined, target_language))


def _joined(language: str, *translations: str) -> str:
    return join_pieces(translations, language)


def split_line(
    line: str, language: str, length: Callable[[str], int], limit: int, split_above: int | None = None
) -> list[str]:
    """A line longer than `split_above` is cut at every sentence end, and no piece exceeds `limit`.

    Only a sentence that is itself too long is cut further: at a clause, else a word, else a character.
    """
    if not line.strip():
        return []
    if length(line) <= (limit if split_above is None else min(limit, split_above)):
        return [line]
    return [piece for sentence in sentences(line, language) for piece in _halve(sentence, length, limit)]


def join_pieces(pieces: Sequence[str], language: str) -> str:
    always_spaced = language not in _NO_SPACE_BETWEEN_SENTENCES
    parts: list[str] = []
    for piece in filter(None, pieces):
        if parts and (always_spaced or (parts[-1][-1].isascii() and piece[0].isascii())):
            parts.append(" ")
        parts.append(piece)
    return "".join(parts)


def _halve(text: str, length: Callable[[str], int], limit: int) -> Iterator[str]:
    if len(text) <= 1 or length(text) <= limit:
        yield text
        return
    for half in halves(text):
        yield from _halve(half, length, limit)


def halves(text: str) -> list[str]:
    """The cut is at the strongest boundary near the middle, so that neither half is a fragment."""
    middle = len(text) / 2
    for boundary in _WEAKER_ENDS:
        cuts = [match.end() for match in boundary.finditer(text) if abs(match.end() - middle) <= 0.8 * middle]
        if cuts:
            cut = min(cuts, key=lambda position: abs(position - middle))
            return list(filter(None, (text[:cut].strip(), text[cut:].strip())))
    return [text]


def sentences(line: str, language: str) -> Iterator[str]:
    """Punctuation ends a sentence. A run of spaces does so only where another plainly begins after it."""
    start, enclosed = 0, _enclosed(line)
    is_greek = language == "el"
    for end in _END.finditer(line.replace(";", "?") if is_greek else line):
        if end.end() < len(line) and end.end() not in enclosed and _ends_here(line, start, end, language):
            yield line[start : end.end()].strip()
            start = end.end()
    if line[start:].strip():
        yield line[start:].strip()


def _enclosed(line: str) -> set[int]:
    """Gives the places within short brackets, and within Japanese or Chinese quotations."""
    found = list(_ASIDE.finditer(line)) if "(" in line or "[" in line else []
    if not line.isascii() and _UNSPACED_STOP.search(line):
        found += _QUOTATION.finditer(line)
    return {place for each in found for place in range(each.start() + 1, each.end())}


def _ends_here(line: str, start: int, end: regex.Match[str], language: str) -> bool:
    before, stop = line[max(start, end.start() - _LONGEST_WORD) : end.start()], end["stop"]
    if not before.strip():
        return False
    if not stop:
        return _opens_a_line(line, end.end(), language)
    if _goes_on(line, end):
        return False
    word, following = _LAST_WORD.search(before), _FIRST_WORD.match(line, end.end())
    assert word and following
    is_small = following[0][0].islower()
    if end["closers"]:
        return not (is_small or (stop != "." and _WHO_SAID_IT.match(line, end.end())))
    if stop != "." and not stop.strip(".…"):
        return not (is_small or _AMOUNT.match(line, end.end()))
    if stop == "!" and language != "de" and _ends_a_title(before, line, end.end(), language):
        return False
    # A writer who gave this sentence a capital would give the next one a capital too.
    is_doubtful = is_small and bool(_STARTS_WITH_A_CAPITAL.match(line, start) or before[-1].isdigit())
    opens = following[0] in _PRONOUNS or following[0].title() in _OPENING_WORDS.get(language, ())
    if stop != ".":
        is_after_a_name = stop == "!" and bool(_ENDS_IN_A_NAME.search(before))
        return not is_doubtful or len(stop) > 1 or (following[0] in _PRONOUNS if is_after_a_name else opens)
    if end.start() - start <= len(before) and _LIST_NUMBER.fullmatch(before):
        return False
    if is_doubtful and (
        _LIKE_AN_ABBREVIATION.search(before) or not (opens or len(word[0]) > _LONGEST_ABBREVIATION)
    ):
        return False
    if _SPACED_INITIAL.match(line, end.start()) and following[0] not in _SENTENCE_STARTERS:
        return False
    return not _is_abbreviation(word[0].lstrip(".-"), following[0], language)


def _goes_on(line: str, end: regex.Match[str]) -> bool:
    """Whether the sentence goes on, whatever word stands before the stop."""
    if _LEFT_OVER.match(line, end.end()) or _OMISSION.match(line, end.start() - 1):
        return True
    particle = _PARTICLE_AFTER_A_QUOTATION if end["closers"] else _PARTICLE
    return bool(particle.match(line, end.end())) and not _ONLY_LIKE_A_PARTICLE.match(line, end.end())


def _ends_a_title(before: str, line: str, after: int, language: str) -> bool:
    """Whether `!` belongs to a name within the sentence, as in `the Wham! Christmas song`.

    After a name, only a word that plainly opens a sentence shows that one has ended.
    """
    name, following = _ENDS_IN_A_NAME.search(before), _FIRST_WORD.match(line, after)
    if not (name and following and language in _OPENERS and name[0].istitle()):
        return False
    has_opened = following[0].lower() in _PRONOUNS or _opens_a_line(line, after, language)
    return before[: name.start()].strip()[-1:].isalpha() and following[0][0].isalpha() and not has_opened


def _opens_a_line(text: str, start: int, language: str) -> bool:
    """Whether a run of spaces before `start` is a lost line break, as before `But then` or `> a quote`.

    Spaces alone are no evidence: a cut in `You must not  take this drug` would turn a warning into an order.
    """
    word = _WORD_THAT_OPENS.match(text, start)
    return bool(_QUOTED_POST.match(text, start) or (word and word[1] in _OPENING_WORDS.get(language, ())))


def _is_abbreviation(word: str, following: str, language: str) -> bool:
    """Whether the full stop after `word` belongs to it, given the next word."""
    lower, starts_a_sentence = word.lower(), following in _SENTENCE_STARTERS
    if _ORDINAL.fullmatch(word) or (language in _WRITE_YEARS_WITH_A_STOP and word.isdecimal()):
        return language in WRITE_ORDINALS_WITH_A_STOP and not starts_a_sentence
    if lower in _MAY_END_A_SENTENCE and not (lower == "sr" and language in ("es", "pt")):
        return not following[0].isupper() or (following.isupper() and len(following) > 1)
    if _INITIALS.fullmatch(word):
        return not (starts_a_sentence and ("." in word or language == "en"))
    if lower in _NEVER_END_A_SENTENCE or word in _moses_prefixes(language):
        return True
    if language == "de" and _CUT_SHORT.fullmatch(word):
        return not starts_a_sentence
    if lower in _BEFORE_A_NUMBER or lower.endswith("str"):
        # In lower case, some of them are words: `I like art. it is fun.`
        if following[0].islower() and ((word.istitle() and word != "No") or not word.isascii()):
            return True
        return any(map(str.isdigit, following)) or following.lower() in _BEFORE_A_NUMBER
    if not word.isalpha() or len(word) > _LONGEST_ABBREVIATION:
        return False
    is_likely = bool(_HAS_NO_VOWEL.fullmatch(word))
    if language in _LISTED_LANGUAGES:
        return is_likely and not following[0].isupper()
    # As in `obr. 3` and `tzv. problém`.
    return following[0].isdigit() or (following[0].islower() and (is_likely or word.istitle()))


@cache
def _moses_prefixes(language: str) -> frozenset[str]:
    """Read from sacremoses's table, since importing the package takes a quarter of a second."""
    package = find_spec("sacremoses")
    assert package and package.origin
    table = Path(package.origin).with_name("_data_nonbreaking_prefixes.py")
    lists = run_path(str(table))["NONBREAKING_PREFIXES"]
    lines = lists.get(f"nonbreaking_prefix.{language}", lists["nonbreaking_prefix.en"]).splitlines()
    return frozenset(line.strip() for line in lines if line.strip() and not line.lstrip().startswith("#"))
