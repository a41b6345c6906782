"""Puts right the spaces that Moses's detokenizer gets wrong, whatever the source was."""

from collections.abc import Callable

import regex

from jhu_robust.text.markers import PLACEHOLDER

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
