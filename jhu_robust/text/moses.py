"""The Moses pipeline: normalise punctuation, remove non-printing characters, tokenise without escaping."""

import re
from functools import cached_property

import regex
from sacremoses import MosesDetokenizer, MosesPunctNormalizer, MosesTokenizer

from jhu_robust.languages import primary_language

_NON_PRINTING = regex.compile(r"\p{C}")


class _Tokenizer(MosesTokenizer):  # type: ignore[misc]
    """sacremoses builds these sets of thousands of characters anew for every full stop."""

    def __init__(self, lang: str, letters: str) -> None:
        super().__init__(lang)
        if letters:
            # sacremoses would make a token of each kanji; the Perl script that it ports does not.
            pattern, padding = self.PAD_NOT_ISALNUM
            self.PAD_NOT_ISALNUM = regex.compile(f"(?![{letters}]){pattern.pattern}"), padding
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
        self._punctuation_rules = [(re.compile(pattern), replacement) for pattern, replacement in rules]

    @cached_property
    def _tokenizer(self) -> _Tokenizer:
        return _Tokenizer(self._language, self._letters)

    @cached_property
    def _detokenizer(self) -> MosesDetokenizer:
        return MosesDetokenizer(self._language)

    def normalize_punctuation(self, text: str) -> str:
        for pattern, replacement in self._punctuation_rules:
            text = pattern.sub(replacement, text)
        return text

    def tokenize(self, text: str) -> str:
        # A space takes their place, as in Moses's own script: removing a tab must not join two words.
        text = _NON_PRINTING.sub(" ", self.normalize_punctuation(text))
        return " ".join(self._tokenizer.tokenize(text, escape=False))

    def detokenize(self, text: str) -> str:
        return str(self._detokenizer.detokenize(text.split(), unescape=False))

    def detokenize_foreign(self, text: str) -> str:
        """For text from someone else's Moses, which escapes by default."""
        return str(self._detokenizer.detokenize(text.split(), unescape=True))
