"""The Moses pipeline: normalise punctuation, remove non-printing characters, tokenise without escaping."""

import re
from functools import cached_property
from itertools import groupby

import regex
from sacremoses import MosesDetokenizer, MosesPunctNormalizer, MosesTokenizer

from jhu_robust.languages import primary_language

_NON_PRINTING = regex.compile(r"\p{C}")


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
            pattern, padding = MosesTokenizer.PAD_NOT_ISALNUM
            self.PAD_NOT_ISALNUM = regex.compile(f"(?![{letters}]){pattern.pattern}"), padding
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
    """`letters` is the inside of a character class: what else belongs to a word."""

    def __init__(self, language: str, letters: str = "") -> None:
        self._letters = letters
        self._language = primary_language(language)
        rules = MosesPunctNormalizer(self._language).substitutions
        self._punctuation_rules = [
            (_needed_text(pattern), re.compile(pattern), replacement) for pattern, replacement in rules
        ]

    @cached_property
    def _tokenizer(self) -> _Tokenizer:
        return _Tokenizer(self._language, self._letters)

    @cached_property
    def _detokenizer(self) -> MosesDetokenizer:
        return MosesDetokenizer(self._language)

    def normalize_punctuation(self, text: str) -> str:
        # Moses's script sees the line end, and its rule for a closing quote matches it.
        text += "\n"
        for needed, pattern, replacement in self._punctuation_rules:
            if needed in text:
                text = pattern.sub(replacement, text)
        return text.removesuffix("\n")

    def tokenize(self, text: str) -> str:
        # A space takes their place, as in Moses's own script: removing a tab must not join two words.
        text = _NON_PRINTING.sub(" ", self.normalize_punctuation(text))
        return " ".join(self._tokenizer.tokenize(text, escape=False))

    def detokenize(self, text: str) -> str:
        return str(self._detokenizer.detokenize(text.split(), unescape=False))

    def detokenize_foreign(self, text: str) -> str:
        """For text from someone else's Moses, which escapes by default."""
        return str(self._detokenizer.detokenize(text.split(), unescape=True))
