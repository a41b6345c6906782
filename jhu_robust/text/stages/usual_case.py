"""The case that a word usually has, by the language's dictionary and by the model's vocabulary."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import regex

from jhu_robust.text.evidence.words import (
    EVERYDAY,
    GRAMMATICAL,
    PROSE_WORD,
    dictionary,
    frequencies,
    frequency,
)
from jhu_robust.text.settings import LineCase
from jhu_robust.text.stages.casual import is_laughter

WordCosts = Callable[[Sequence[str]], Sequence[float | None]]
"""`Translator.word_costs`."""

LONGEST_ACRONYM = 5

_CACHED_WORDS, _LONGEST_WORD = 100_000, 40
_MARGIN, _WIDE_MARGIN = 1.5, 3.0
"""Capitals must make a word this much cheaper, since any word has one at the start of a sentence.

The wide margin is for a word that may be slang or a slip.
"""
_TOO_COMMON_FOR_A_NAME = {"fr": 1e-6}
"""The French dictionary lacks many ordinary words."""
_WITH_A_DOTLESS_I = ("tr", "az")
_APOSTROPHE = regex.compile("(['’])")
_NO_VOWEL = regex.compile(r"[b-df-hj-np-tv-xz]+")
_OPTION_OR_UNIT = regex.compile(r"(?<=(?:^|\s)--?)|(?<=\d ?)\p{L}{1,2}\b|\p{L}++\d")
"""As in `ls -la`, `5 kg` and `mp3`."""
_ACRONYM_AFTER_THE = regex.compile(r"(?<=\b[Tt]he )(?:us|who|it)\b(?!['’]ll)")

# None of these can stand alone as a pronoun before a verb, as `das` and `die` can.
_GERMAN_DETERMINER = regex.compile(
    r"\b(?:[kmds]?eine[mnrs]?|[kmd]?ein|ne[nm]?|jede[mnrs]?|des|dem|den|[aiv]m|zu[mr]|vom|beim|[ai]ns|guten?|"
    r"(?:schön|ganz|letzt|nächst)e[mnrs]?) $",
    regex.IGNORECASE | regex.REVERSE,
)
_BEFORE_A_GERMAN_ADJECTIVE = regex.compile(r"-| (?!ein|[dms]ein|haben|oder|aber)\p{Ll}+e[mnrs]? \p{L}| d[ei]")
"""In `eine fast leere Tasse`, the determiner belongs to a later word."""
_GERMAN_ENDING = regex.compile(r"e[mnrs]?$")
_LIKE_A_GERMAN_ADJECTIVE = regex.compile(r"\w{3,}(?:isch|lich|ig|al|iv|är|end|iert)e[mnrs]?")
_SELDOM_A_NOUN = frozenset(
    regex.findall(
        r"\w+",
        "acht bisschen damit drei etwas extra fast fünf grad ihnen mal meisten morgen neun ohne paar recht "
        "sechs seit sieben soll statt trotz vier wegen wenig zehn zwei zwischen",
    )
)
_NOUN_FACTOR = 20
"""`haus` is a noun, and no form of `hausen`, because it is this much commoner than `haust`."""


class UsualCase:
    def __init__(self, language: str, word_costs: WordCosts) -> None:
        self._language, self._word_costs = language, word_costs
        self._form = lru_cache(_CACHED_WORDS)(self._find_form)
        self._is_a_noun = lru_cache(_CACHED_WORDS)(self._find_noun)

    def restored(self, text: str, was_shouted: bool = False) -> str:
        """Gives names, acronyms and German nouns their capitals.

        In a shout, a word that no list has is a name or an acronym. Elsewhere it may as well be slang.
        """

        def usual(word: regex.Match[str]) -> str:
            if _OPTION_OR_UNIT.match(text, word.start()):
                return word[0]
            form = self._form(word[0], was_shouted)
            return self._with_a_capital(form) if self._is_a_german_noun(form, word) else form

        restored = PROSE_WORD.sub(usual, text)
        if self._language == "en":
            return _ACRONYM_AFTER_THE.sub(lambda word: word[0].upper(), restored)
        return restored

    def is_at_least(self, word: str, share: float) -> bool:
        return frequency(in_case(word, "lower", self._language), frequencies(self._language)) >= share

    def _find_form(self, word: str, was_shouted: bool) -> str:
        if len(set(word)) < 2 or len(word) > _LONGEST_WORD or not word.islower() or is_laughter(word):
            return word
        head, *rest = _APOSTROPHE.split(word, maxsplit=1)
        if rest:
            # A name may stand first, as in `paris's`, or last, as in `d'italie`.
            apostrophe, tail = rest
            if tail == "s" and len(head) > 2:
                return self._form(head, was_shouted) + apostrophe + tail
            return head + apostrophe + (self._form(tail, was_shouted) if len(tail) > 3 else tail)
        if self.is_at_least(word, GRAMMATICAL) or (self._language == "de" and _is_no_german_noun(word)):
            return word
        forms = word, self._with_a_capital(word), in_case(word, "upper", self._language)
        listed = self._listed(forms)
        if len(word) == 2:
            return self._of_two_letters(forms, listed, was_shouted)
        if listed == [word]:
            return word
        if listed and word not in listed and len(word) > 3:
            return listed[-1] if len(word) == 4 and self._language != "en" else listed[0]
        if cheapest := self._cheapest(forms, _MARGIN if was_shouted or len(listed) > 1 else _WIDE_MARGIN):
            return cheapest
        if listed:
            return word if word in listed else listed[-1]
        if not was_shouted or not dictionary(self._language):
            return word
        if len(word) <= LONGEST_ACRONYM and _NO_VOWEL.fullmatch(word):
            return forms[2]
        if self.is_at_least(word, _TOO_COMMON_FOR_A_NAME.get(self._language, EVERYDAY)):
            return word
        return forms[2] if len(word) < LONGEST_ACRONYM else forms[1]

    def _of_two_letters(self, forms: Sequence[str], listed: Sequence[str], was_shouted: bool) -> str:
        """Any two letters are some rare word, and a piece of every vocabulary, so neither says much."""
        word, _, upper = forms
        if frequencies(self._language) and not self.is_at_least(word, EVERYDAY):
            return upper if was_shouted or listed == [upper] else word
        if word in listed:
            return word
        return self._cheapest(forms, _MARGIN) or (upper if listed == [upper] else word)

    def _listed(self, forms: Sequence[str]) -> list[str]:
        """The dictionary also has `friday`, but with the lemma `Friday`."""
        words = dictionary(self._language)
        lemma = words.get(forms[0], "")
        return [lemma] if lemma in forms[1:] else [form for form in forms if form in words]

    def _cheapest(self, forms: Sequence[str], margin: float) -> str | None:
        """Gives the form that the model's vocabulary clearly prefers, if there is one."""
        lower, *others = self._word_costs(forms)
        priced = [(cost, form) for cost, form in zip(others, forms[1:], strict=True) if cost is not None]
        if lower is None or not priced:
            return None
        cost, form = min(priced)
        return form if cost + margin < lower else forms[0] if lower + margin < cost else None

    def _is_a_german_noun(self, form: str, word: regex.Match[str]) -> bool:
        return (
            self._language == "de" and form.islower() and self._is_a_noun(form, _follows_a_determiner(word))
        )

    def _find_noun(self, word: str, follows_a_determiner: bool) -> bool:
        """For a German word that is also a form of some verb, as most nouns are."""
        words, shares = dictionary("de"), frequencies("de")
        if len(word) < 3 or self.is_at_least(word, GRAMMATICAL) or _is_no_german_noun(word):
            return False
        if word.capitalize() not in words:
            return False
        if follows_a_determiner:
            return True
        third_person = frequency(word + ("et" if word[-1] in "dt" else "t"), shares)
        return words.get(word) == f"{word}en" and frequency(word, shares) > _NOUN_FACTOR * third_person

    def _with_a_capital(self, word: str) -> str:
        return in_case(word[0], "upper", self._language) + word[1:]


def in_case(text: str, case: LineCase, language: str) -> str:
    if language in _WITH_A_DOTLESS_I:
        text = text.replace("i", "İ") if case == "upper" else text.replace("İ", "i").replace("I", "ı")
    return text.upper() if case == "upper" else text.lower()


def _follows_a_determiner(word: regex.Match[str]) -> bool:
    text = word.string
    return bool(_GERMAN_DETERMINER.match(text, 0, word.start())) and not _BEFORE_A_GERMAN_ADJECTIVE.match(
        text, word.end()
    )


def _is_no_german_noun(word: str) -> bool:
    """Any adjective can become a noun, so the dictionary has it with a capital too. Only adjectives and
    pronouns have both the endings `em` and `es`.
    """
    shares, words = frequencies("de"), dictionary("de")
    if word in _SELDOM_A_NOUN or (_LIKE_A_GERMAN_ADJECTIVE.fullmatch(word) and word.title() not in words):
        return True
    return any(
        all(
            frequency(form, shares) or form in words or form.title() in words
            for form in (f"{stem}em", f"{stem}es")
        )
        for stem in {word, _GERMAN_ENDING.sub("", word)}
    )
