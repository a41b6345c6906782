"""The Moses pipeline: normalise punctuation, remove non-printing characters, tokenise without escaping."""

import re
from collections.abc import Callable
from functools import cached_property
from itertools import groupby
from typing import Any

import regex
from sacremoses import MosesDetokenizer, MosesPunctNormalizer, MosesTokenizer

from jhu_robust.languages import primary_language, standard_language
from jhu_robust.text.markers import PLACEHOLDER

_NON_PRINTING = regex.compile(r"\p{C}")
# Persian and Indic words are spelled with joiners.
_NON_PRINTING_BUT_JOINERS = regex.compile(r"(?!(?<=[\p{L}\p{M}])[\u200c\u200d]\p{L})\p{C}")
_ALL_LETTERS = r"\p{M}\p{Hangul}\u200c\u200d"

_LETTER = r"[\p{L}\p{M}]"
_UNSPACED = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
_ELIDED = r"(?i:\p{L}|qu|\p{L}+qu|aujourd|prud|un|(?:a|da|de|ne|su|que)ll|quest|senz|tutt|cos|dov|com)"
_CLITIC = r"(?:[sntmdr]|ll|re|ve|ne|ner|nen|em|clock)"
# What stands before and after an apostrophe that lies inside a word.
_APOSTROPHES = {
    **dict.fromkeys(("fr", "it", "oc", "ga", "co", "lb"), (_ELIDED, rf"{_LETTER}+")),
    "ca": (rf"(?:{_ELIDED}|{_LETTER}+(?= ' (?:[lmnst]|ls|ns)\b))", rf"{_LETTER}+"),
    **dict.fromkeys(("tr", "az"), (r"[\p{Lu}\d][\p{L}\d]*", r"\p{Ll}+")),
    **dict.fromkeys(("uk", "be"), (rf"{_LETTER}+", rf"[яюєїеёі]{_LETTER}*")),
}
_CLITICS = (r"[\p{L}\p{M}\d]+", _CLITIC)
_LONE_APOSTROPHE = regex.compile(rf"(?<={_LETTER}) ' (?={_LETTER})")

_BEFORE_MOSES: list[tuple[regex.Pattern[str], str | Callable[[regex.Match[str]], str]]] = [
    # A mark that Moses does not know as a letter, such as a Thai tone mark.
    (
        regex.compile(rf"(?<={_UNSPACED})(?: (\p{{M}}))+(?: (?={_UNSPACED}))?"),
        lambda match: "".join(match.captures(1)),
    ),
    (regex.compile(r"(?<=\S) (?=\p{M})"), ""),
    (regex.compile(r"(?<=(?<![\d.,])\d{1,3}) : (?=\d{1,2}(?![\d\p{L}]|[.,]\d))"), ":"),
    (regex.compile(r"(?<=\d) / (?=\d)"), "/"),
    (regex.compile(r"(?<=[lL]) · (?=[lL])"), "·"),
    # At the start of a line, the tokenizer leaves an opening quotation mark on its word.
    (regex.compile(rf"^'(?={_LETTER})"), "' "),
]
_AFTER_MOSES = [
    # It puts a currency sign on the next word, also where the sign follows its amount.
    (regex.compile(rf"(?<=(?:[\d{PLACEHOLDER}]|\d, ?-) \p{{Sc}})(?=[\p{{L}}(\[-])"), " "),
    (regex.compile(r" (?=[،؛؟۔।॥։።၊။។](?: |$))"), ""),
    (regex.compile(r" ?([，。、；：！？（）「」『』《》【】]) ?"), r"\1"),
]


def _needed_text(pattern: str) -> str:
    """What every match holds, or "". Looking for it first is far quicker than trying the pattern."""
    from re import _parser  # type: ignore[attr-defined]

    runs = groupby(_parser.parse(pattern), lambda item: item[0] is _parser.LITERAL)
    literals = ("".join(chr(code) for _, code in run) for is_literal, run in runs if is_literal)
    return max(literals, key=len, default="")


class _Guarded:
    def __init__(self, pattern: re.Pattern[str]) -> None:
        self._pattern, self._needed = pattern, _needed_text(pattern.pattern)

    def sub(self, replacement: str, text: str) -> str:
        return self._pattern.sub(replacement, text) if self._needed in text else text


class _Tokenizer(MosesTokenizer):  # type: ignore[misc]
    """sacremoses builds these sets of thousands of characters anew for every full stop."""

    def __init__(self, lang: str, letters: str) -> None:
        super().__init__(lang)
        if letters:
            # sacremoses would make a token of each kanji; the Perl script that it ports does not.
            pattern, padding = self.PAD_NOT_ISALNUM
            self.PAD_NOT_ISALNUM: tuple[Any, str] = (
                regex.compile(f"(?![{letters}]){pattern.pattern}"),
                padding,
            )
        for name in ("COMMA_SEPARATE_1", "COMMA_SEPARATE_2", "COMMA_SEPARATE_3", "TRAILING_DOT_APOSTROPHE"):
            pattern, replacement = getattr(self, name)
            setattr(self, name, (_Guarded(pattern), replacement))
        for name in ("ENGLISH_SPECIFIC_APOSTROPHE", "FR_IT_SPECIFIC_APOSTROPHE"):
            setattr(
                self, name, [(_Guarded(pattern), replacement) for pattern, replacement in getattr(self, name)]
            )
        self._lower = frozenset(self.IsLower)
        self._alphabetic = frozenset(self.IsAlpha)

    def islower(self, text: str) -> bool:
        return self._lower.issuperset(text)

    def isanyalpha(self, text: str) -> bool:
        return not self._alphabetic.isdisjoint(text)


class Moses:
    """`letters` is the inside of a character class: what else belongs to a word.

    With `faithful` it departs from the Moses scripts where they lose something: it knows three-letter
    codes, keeps `12 500` apart from `12,500`, and cuts no word at a mark or between Hangul syllables.
    """

    def __init__(self, language: str, letters: str = "", faithful: bool = False) -> None:
        self._letters = letters + _ALL_LETTERS if faithful else letters
        self._non_printing = _NON_PRINTING_BUT_JOINERS if faithful else _NON_PRINTING
        self._standard_language = standard_language(language)
        self._language = self._standard_language if faithful else primary_language(language)
        rules = MosesPunctNormalizer(self._language, norm_numbers=not faithful).substitutions
        self._punctuation_rules = [
            (_needed_text(pattern), re.compile(pattern), replacement) for pattern, replacement in rules
        ]

    @cached_property
    def _tokenizer(self) -> _Tokenizer:
        return _Tokenizer(self._language, self._letters)

    def normalize_punctuation(self, text: str) -> str:
        # Moses's script sees the line end, and its rule for a closing quote matches it.
        text += "\n"
        for needed, pattern, replacement in self._punctuation_rules:
            if needed in text:
                text = pattern.sub(replacement, text)
        return text.removesuffix("\n")

    def tokenize(self, text: str) -> str:
        # A space takes their place, as in Moses's own script: removing a tab must not join two words.
        text = self._non_printing.sub(" ", self.normalize_punctuation(text))
        return " ".join(self._tokenizer.tokenize(text, escape=False))

    def detokenize(self, text: str) -> str:
        tokens = joined_before_moses(" ".join(text.split()), self._standard_language).split()
        return mended_after_moses(
            MosesDetokenizer(self._standard_language).detokenize(tokens, unescape=False)
        )

    def detokenize_foreign(self, text: str) -> str:
        """For text from someone else's Moses, which escapes by default. Trainings rest on its result."""
        return str(MosesDetokenizer(self._language).detokenize(text.split(), unescape=True))


def joined_before_moses(tokens: str, language: str) -> str:
    """Joins the tokens of times, dates and words that have an apostrophe or a mark inside."""
    for pattern, replacement in _BEFORE_MOSES:
        tokens = pattern.sub(replacement, tokens)
    if " ' " in tokens:
        before, after = _APOSTROPHES.get(language, _CLITICS)
        tokens = regex.sub(rf"(?<=(?<![^ ']){before}) ' (?={after}(?![^ ]))", "'", tokens)
        # A quotation mark would have a partner.
        if tokens.split().count("'") == 1 and not (language == "en" and "s ' " in tokens):
            tokens = _LONE_APOSTROPHE.sub("'", tokens)
    return tokens


def mended_after_moses(text: str) -> str:
    for pattern, replacement in _AFTER_MOSES:
        text = pattern.sub(replacement, text)
    return text
