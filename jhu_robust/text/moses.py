"""The Moses pipeline: normalise punctuation, remove non-printing characters, tokenise without escaping."""

import re
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

import regex
from sacremoses import MosesDetokenizer, MosesPunctNormalizer, MosesTokenizer

from jhu_robust.languages import primary_language, standard_language
from jhu_robust.text.markers import PLACEHOLDER

_NON_PRINTING = regex.compile(r"\p{C}")
# Persian and Indic words are spelled with joiners.
_NON_PRINTING_BUT_JOINERS = regex.compile(r"(?!(?<=[\p{L}\p{M}])[\u200c\u200d]\p{L})\p{C}")
_ALL_LETTERS = r"\p{M}\p{Hangul}\u200c\u200d"

# No rule of Moses looks across a space between two letters, or changes a plain word such as `Café`.
_BETWEEN_WORDS = re.compile(r" (?<=[^\W\d_] )(?=[^\W\d_])")
_PLAIN_WORD = re.compile("[A-Z]?[a-zß-öø-ÿ]+")
_CACHED_PIECES = 100_000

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


class _Tokenizer(MosesTokenizer):  # type: ignore[misc]
    """sacremoses builds these sets of thousands of characters anew for every full stop."""

    def __init__(self, lang: str, letters: str) -> None:
        super().__init__(lang)
        if letters:
            # sacremoses would make a token of each kanji; the Perl script that it ports does not.
            # Its pattern is slow to compile, so it stays as it is, and is applied only between our letters.
            pattern, padding = self.PAD_NOT_ISALNUM
            between_letters = regex.compile(f"[^{letters}]+")
            self.PAD_NOT_ISALNUM: Any = between_letters, lambda run: pattern.sub(padding, run[0])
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
        self._punctuation_rules = [(re.compile(pattern), replacement) for pattern, replacement in rules]
        self._tokenize_piece = lru_cache(_CACHED_PIECES)(self._run_moses)

    @cached_property
    def _tokenizer(self) -> _Tokenizer:
        return _Tokenizer(self._language, self._letters)

    def normalize_punctuation(self, text: str) -> str:
        # Moses's script sees the line end, and its rule for a closing quote matches it.
        text += "\n"
        for pattern, replacement in self._punctuation_rules:
            text = pattern.sub(replacement, text)
        return text.removesuffix("\n")

    def tokenize(self, text: str) -> str:
        """sacremoses is slow, so a line is cut between its words, and the result of each piece is kept."""
        return " ".join(map(self._tokenize_piece, _BETWEEN_WORDS.split(text)))

    def _run_moses(self, text: str) -> str:
        if _PLAIN_WORD.fullmatch(text):
            return text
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
