"""Gives Japanese words their usual spelling: `ｹﾞｰﾑ` and `げーむ` become `ゲーム`, and `すげぇ` `すごい`.

Japanese has no spaces, so a sentence is cut into the likeliest words by their frequencies. A variant counts
as the word that it stands for, at a price, and is rewritten only if the best cut has it as a whole word.
"""

import math
import unicodedata
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import regex

from jhu_robust.languages import Pair
from jhu_robust.text.evidence.chat_lists import chat_list
from jhu_robust.text.evidence.words import listed_words
from jhu_robust.text.settings import HardenSettings
from jhu_robust.text.stages.rewording import repair
from jhu_robust.text.stages.stage import Change, Piece, Stage

_HIRAGANA, _KATAKANA = "ぁ-ゖ", "ァ-ヶ"
_TO_KATAKANA = {code: code + ord("ァ") - ord("ぁ") for code in range(ord("ぁ"), ord("ゖ") + 1)}
_TO_HIRAGANA = {katakana: hiragana for hiragana, katakana in _TO_KATAKANA.items()}
_ROWS = {
    "あ": "あかがさざただなはばぱまやらわゃ",
    "い": "いきぎしじちぢにひびぴみり",
    "う": "うくぐすずつづぬふぶぷむゆるゅ",
    "え": "えけげせぜてでねへべぺめれ",
    "お": "おこごそぞとどのほぼぽもよろをょ",
}
_SMALL = dict(zip("あいうえお", "ぁぃぅぇぉ", strict=True))
_LONG_VOWELS = {
    kana: vowel + {"え": "い", "お": "う"}.get(vowel, "") for vowel, row in _ROWS.items() for kana in row
}
"""The letters by which each kana is made long, as in `ねえ`, `せい`, `とお` and `そう`."""
_SLURRED_FROM = {
    "え": "やわよ",
    "け": "か",
    "げ": "がご",
    "せ": "さそ",
    "ぜ": "ざず",
    "て": "たど",
    "べ": "ば",
    "め": "ま",
    "れ": "らろ",
}
"""The end of an adjective is slurred to a long `e`: `やばい` to `やべー`, and `すごい` to `すげー`."""
_LAST_PARTICLES = "かさぜぞただなねのやよわ"

# A half-width letter alone is more often a part of a face than of a word.
_OTHER_WIDTH = regex.compile(r"[ｦ-ﾝ][ｦ-ﾟ]+|[０-９Ａ-Ｚａ-ｚ]+(?:[．，][０-９]+)*")
# A wave dash also marks a range or a gap, as in `あした～金曜` and `～を～する`.
_WAVE_AS_A_VOWEL = (
    rf"(?<=[{_HIRAGANA}])(?<![をがにはの]|から)[～〜]++"
    rf"(?![\p{{Han}}\p{{N}}\p{{Latin}}{_KATAKANA}]|[{_HIRAGANA}]*まで)"
)
_ROWS_IN_BOTH_SCRIPTS = _ROWS | {
    vowel.translate(_TO_KATAKANA): row.translate(_TO_KATAKANA) for vowel, row in _ROWS.items()
}
_VOWEL_THREE_TIMES = "|".join(f"(?<=[{row}]){vowel}{{3,}}" for vowel, row in _ROWS_IN_BOTH_SCRIPTS.items())
_DRAWN_OUT = regex.compile(rf"(?:{_WAVE_AS_A_VOWEL}|{_VOWEL_THREE_TIMES}|(?<=[{_HIRAGANA}{_KATAKANA}])ー)+")
_REPEATED_SMALL_KANA = regex.compile(r"([っぁぃぅぇぉッァィゥェォ])\1+")
_CLIPPED_END = regex.compile(rf"(?<=[\p{{Han}}{_HIRAGANA}]{{2}}[いす{_LAST_PARTICLES}])[っッ](?!\w)")
_BEFORE_A_NEGATION = r"(?<=じゃ|[分わ]から|でき|\p{Han}[らかわまばが])"
_SLURRED_NEGATION = regex.compile(rf"{_BEFORE_A_NEGATION}(?:ね[ーぇえ]+|ん(?=かった))")
_SMALL_VOWEL = "|".join(f"(?<=[{row}]){_SMALL[vowel]}" for vowel, row in _ROWS.items())
_STRETCH = regex.compile(rf"(?:{_SMALL_VOWEL}|(?<=[{_HIRAGANA}])ー)[ーぁぃぅぇぉ]*")

# The reading of a name, as in `道元（どうげん）`, is made of no words.
_READING = rf"(?<=\p{{Han}}[（(])[{_HIRAGANA}ー・、 　]+"
_RUN = regex.compile(rf"{_READING}(*SKIP)(*FAIL)|[\p{{Han}}{_HIRAGANA}{_KATAKANA}ー]+")
_KATAKANA_WORD = regex.compile(rf"[{_KATAKANA}][{_KATAKANA}ー]*")
_KATAKANA_ADJECTIVE = regex.compile(rf"[{_KATAKANA}]{{2,}}(?:い|く|かっ)")
_HIRAGANA_WORD = regex.compile(rf"[{_HIRAGANA}](?:[{_HIRAGANA}ー]{{3,}}|ー[{_HIRAGANA}])")
_LONGEST_WORD = 10

# Each cost is the negative logarithm of a chance, so they add up.
_UNKNOWN, _LONE_STRETCH, _DEAREST_LISTED = 20.0, 12.0, 14.0
_STRETCHED, _SLURRED, _LISTED, _OTHER_SCRIPT, _PLAIN_HIRAGANA = 2.0, 3.0, 4.0, 2.0, 12.0
_RAREST_MEANT, _A_LOANWORD = 1e-6, 3e-7
"""Frequencies. No rarer word is guessed, and no commoner word in katakana is doubted: `コレラ` is cholera."""


class _Word(NamedTuple):
    cost: float
    text: str


class JapaneseVariants(Stage):
    """The switch `spelling` is for widths, long vowels and scripts, and `chat` for the listed forms."""

    name = "variants"

    def __init__(self, pair: Pair, parts: HardenSettings, settled: Collection[str] = ()) -> None:
        """The words in `settled` are left as they are."""
        super().__init__(pair)
        self._respells = parts.spelling
        self._listed = chat_list("ja").abbreviations if parts.chat else {}
        self._settled = regex.compile(r"(\L<words>)", regex.IGNORECASE, words=settled) if settled else None
        self._word = lru_cache(200_000)(self._likeliest_word)

    def change(self, piece: Piece) -> Change | None:
        parts = self._settled.split(piece.text) if self._settled else [piece.text]
        parts[::2] = map(self._usual, parts[::2])
        text = "".join(parts)
        return repair(piece, text)

    def _usual(self, text: str) -> str:
        if self._respells:
            text = _OTHER_WIDTH.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
            text = _REPEATED_SMALL_KANA.sub(r"\1", _DRAWN_OUT.sub("ー", text))
            text = _CLIPPED_END.sub("", text)
            text = _SLURRED_NEGATION.sub(lambda found: "な" if found[0] == "ん" else "ない", text)
        return _RUN.sub(lambda run: _cheapest_cut(run[0], self._word).text, text)

    def _likeliest_word(self, typed: str, ends_a_phrase: bool) -> _Word | None:
        if typed in self._listed:
            return self._meant(typed)
        options = [word] if (word := _as_typed(typed)) else []
        for price, form in _respellings(typed, ends_a_phrase) if self._respells else ():
            if form in self._listed or listed_words("ja").get(form, 0) >= _RAREST_MEANT:
                cost, text = self._meant(form)
                options.append(_Word(cost + price, text))
        return min(options, default=None)

    def _meant(self, form: str) -> _Word:
        """A listed form costs a little less than its own letters, so it wins wherever words end around it."""
        if form not in self._listed:
            return _Word(-math.log(listed_words("ja")[form]), form)
        meaning = self._listed[form].meanings[0]
        own, usual = (_cheapest_cut(text, _as_typed).cost for text in (form, meaning))
        return _Word(min(own - 0.1, usual + _LISTED, _DEAREST_LISTED), meaning)


def _cheapest_cut(run: str, word_of: Callable[[str, bool], _Word | None]) -> _Word:
    """Cuts Japanese letters into words, and gives the sum of their costs and texts. Katakana is never cut."""
    whole = {found.start(): found.end() for found in _KATAKANA_WORD.finditer(run)}
    inside = {place for start, end in whole.items() for place in range(start + 1, end)}
    paths = {0: (0.0, 0, "")}
    for start in (place for place in range(len(run)) if place not in inside):
        shortest = whole.get(start, start + 1)
        for end in range(shortest, max(shortest, min(start + _LONGEST_WORD, len(run))) + 1):
            word = None if end in inside else word_of(run[start:end], start > 0 and end == len(run))
            word = word or (_Word(_UNKNOWN, run[start:end]) if end == shortest else None)
            if word and (cost := paths[start][0] + word.cost) < paths.get(end, (math.inf,))[0]:
                paths[end] = cost, start, word.text
    words, end = [], len(run)
    while end:
        _, end, text = paths[end]
        words.append(text)
    return _Word(paths[len(run)][0], "".join(reversed(words)))


def _as_typed(typed: str, ends_a_phrase: bool = False) -> _Word | None:
    # The list has these as words of their own, because its segmenter cut them off.
    if typed in "ーぁぃぅぇぉ":
        return _Word(_LONE_STRETCH, typed)
    return _Word(-math.log(share), typed) if (share := listed_words("ja").get(typed)) else None


def _respellings(typed: str, ends_a_phrase: bool) -> Iterator[tuple[float, str]]:
    """Gives each spelling that may have been meant, with the price of that guess."""
    if "ー" in typed[:-1] and listed_words("ja").get(typed, 0) >= _RAREST_MEANT:  # such as `ぼーっと`
        return
    if not _KATAKANA_WORD.search(typed):
        yield from _without_stretches(typed, ends_a_phrase)
        if _HIRAGANA_WORD.fullmatch(typed):
            # Hiragana has no `ー` inside a word, so one with it is far likelier to be a loanword.
            yield _OTHER_SCRIPT if "ー" in typed[:-1] else _PLAIN_HIRAGANA, typed.translate(_TO_KATAKANA)
    elif _KATAKANA_ADJECTIVE.fullmatch(typed) or (
        _KATAKANA_WORD.fullmatch(typed) and len(typed) > 3 and listed_words("ja").get(typed, 0) < _A_LOANWORD
    ):
        yield _OTHER_SCRIPT, typed.translate(_TO_HIRAGANA)


def _without_stretches(typed: str, ends_a_phrase: bool) -> Iterator[tuple[float, str]]:
    """Each stretch, such as the `ー` of `たまーに` and `そーだ`, stands for nothing or for a vowel."""
    *parts, rest = _STRETCH.split(typed)
    # Before `っ`, a long vowel is a part of the word, as in `じーっと`.
    if not parts or not all(parts) or len(parts) > 3 or rest.startswith("っ"):
        return
    if typed in ("あー", "えー", "おー"):  # `えー` is surprise, and `ええ` is yes
        return
    if (with_bars := "ー".join([*parts, rest])) in chat_list("ja").abbreviations:
        yield 0.0, with_bars
    if len(stem := "".join(parts) + rest) == 1 and ends_a_phrase and stem in _LAST_PARTICLES:
        yield 0.0, stem
    ways = [[part + vowel for vowel in ("", *_LONG_VOWELS.get(part[-1], ""))] for part in parts]
    forms = ("".join(way) + rest for way in product(*ways))
    yield from ((_STRETCHED * len(parts), form) for form in forms if len(form) > 1)
    if len(stem) > 1 and not rest:
        yield from ((_SLURRED, f"{stem[:-1]}{kana}い") for kana in _SLURRED_FROM.get(stem[-1], ""))
