"""Takes the translation out of a chat model's answer, and tells when an answer is no translation.

Nothing counts as chatter if the source may have said it, since a text can itself be about translating.
"""

import json
from contextlib import suppress
from enum import StrEnum

import regex

from jhu_robust.corpus.language_id import (
    CLEAR_MARGIN,
    IN_SEVERAL_SCRIPTS,
    WIDE_MARGIN,
    label_of,
    likeliest_rival,
)
from jhu_robust.languages import Pair
from jhu_robust.text.prompts.language_names import language_name
from jhu_robust.text.spans import without_spans
from jhu_robust.text.stages.omissions import letters
from jhu_robust.text.stages.retry import is_broken, units_of

VERSION = 1
"""Raise it when the same answer gives another translation, or is judged otherwise."""

# The patterns are compiled at their first use, which spares the start of every other system.
_THOUGHT = r"think|thinking|thought|reasoning"
_REASONING_STARTS = rf"(?i)<(?:{_THOUGHT})>|\[THINK\]|<\|channel\|?>"
_REASONING_ENDS = rf"(?i)</(?:{_THOUGHT})>|\[/THINK\]|<channel\|>|final<\|message\|>"
REASONING_TOKEN = rf"(?i)</?(?:{_THOUGHT})>|\[/?THINK\]|<\|?(?:channel|message)\|?>"
"""A tokenizer may count these as special tokens, but they must stay until the reasoning is taken out."""

# The stems of `translate` in the languages of WMT.
_OF_TRANSLATING = (
    r"transl|tradu[cçisz]|übersetz|vertal|vertaa|översätt|oversæt|oversett|þýð|překl|přelo|prekl|prelo|prev[oe]d|"
    r"prijevod|tłumacz|fordít|kään+[öt]|tõl[kg]|tulko|vertim|çevir|terjemah|dịch|tafsiri|перев[ео]д|перев[её]л|"
    r"перекла|пераклад|превод|аудар|μετ[αά]φρ|ترجم|תרגו?ם|अनुवाद|অনুবাদ|แปล|訳|[翻]?[译譯]|번역"
)
_ABOUT_TRANSLATING = rf"(?i){_OF_TRANSLATING}"
_COURTESY = r"(?:(?:sure|certainly|of course|okay|ok|absolutely)[!,.]\s+)?"
# Such as `Translation:`, `**German translation:**` and `Sure! Here is the translation into German:`.
_PREAMBLE = (
    rf"(?i){_COURTESY}[^\n:：.!?]{{0,80}}?(?:{_OF_TRANSLATING})[^\n:：.!?]{{0,100}}[:：][*_]*\s*(?=\S)"
)
_COLON = r"[:：](?!//)"
_REMARK_AFTER = (
    r"(?i)\n\s*(?:-{3,}\s*\n|[(\[*_]*(?:notes?|explanation|alternatively|alternatives?|literally|let me know|"
    r"i hope (?:this|that)|(?:this|the|my) translation|translat(?:ion|or'?s?) notes?)\b)"
    r"|\s[(\[](?:note|literally|translator'?s note):"
)
_FENCED = r"(?s)```\w*\n(?P<inner>.*?)\n?```"
_WRAPPED = r"(?s)<(?P<tag>p|div|span|translation|answer)>(?P<inner>.*)</(?P=tag)>"
_IN_QUOTES = r"""["“„«「](?P<inner>[^"“”„«»「」]*)["”“»」]"""
_QUOTATION_MARK = r"""^\W*["“„«»「『'‘‚‹]"""

_ABOUT_THE_TASK = (
    r"(?i)\b(?:(?:can(?:not|['’]t| not)|unable to|not able to|won['’]t|happy to|need to|like me to) "
    r"(?:\w+ ){0,4}translat|(?:provide|share|give me) the (?:\w+ )?(?:text|sentence)|"
    r"the (?:\w+ )?translation (?:of|is|would be)|translates (?:to|as)\b|(?:nothing|no text) to translate|"
    r"(?:text|sentence|phrase) (?:that )?you(?:'ve| have)? provided)"
)
_ABOUT_ITSELF = r"(?i)\b(?:as an AI|I(?:['’]m| am) (?:an AI|a (?:large )?language model))\b"
_OF_AN_AI = r"\b(?:AI|IA|KI|ИИ)\b|(?i:intelligen|inteligen|mod[eè]l|модел|интеллект)|人工|モデル|模型"
_REFUSAL = (
    r"(?i)^(?:(?:I['’]m |I am )?sorry|I apologi[sz]e|unfortunately)?[,.]? ?(?:but )?(?:as \w+ \w+, )?"
    r"I(?: can(?:not|['’]t)|(?:['’]m| am) (?:unable|not able) to) "
    r"(?:assist|comply|fulfil|provide|help (?:you )?with (?:that|this))"
)
_OF_BEING_UNABLE = (
    r"(?i)\b(?:peux|pouvons|puis|pourrai|possible|mesure|kann|können|pued[oe]|podemos|poss[oi]|kan|nemo[hž]|"
    r"nemůž|mog[ęu]|can)|мо[гж]|でき|かね|[不无無][能法]|수 없"
)
_LONGEST_RATIO, _SPARE_LETTERS = 3, 40
_FEWEST_UNITS_TO_IDENTIFY = 4


class Fault(StrEnum):
    """What is wrong with an answer, as the words that follow `the model`."""

    REMARK = "refused, or made a remark"
    LOOP = "wrote nothing, or repeated itself"
    TOO_LONG = "wrote far more than the source says"
    LANGUAGE = "did not write the target language"


def translation_in(answer: str, source: str, pair: Pair) -> str:
    """Gives the answer on one line, without reasoning, a preamble, a closing remark or a wrapping."""
    text = _without_remark(_without_reasoning(answer, source).strip(), source)
    text = _unwrapped(_without_preamble(_unwrapped(text, source), source, pair), source)
    return " ".join(text.split())


def is_reasoning(answer: str, source: str) -> bool:
    """Whether an unfinished answer has not yet come to the translation."""
    return bool(regex.search(_REASONING_STARTS, answer)) and not _without_reasoning(answer, source).strip()


def has_run_away(answer: str, source: str, pair: Pair) -> bool:
    """Whether more of an unfinished answer would be of no use."""
    said = _without_reasoning(answer, source).strip()
    if _without_remark(said, source) != said:
        return True
    text = translation_in(answer, source, pair)
    return _is_far_longer(text, source) or (any(map(str.isalnum, text)) and is_broken(source, text))


def fault_of(translation: str, source: str, pair: Pair) -> Fault | None:
    if _is_a_remark(translation, source):
        return Fault.REMARK
    if is_broken(source, translation):
        return Fault.LOOP
    if _is_far_longer(translation, source):
        return Fault.TOO_LONG
    return Fault.LANGUAGE if _is_in_another_language(translation, pair) else None


def has_chatter(translation: str, source: str, pair: Pair) -> bool:
    """Whether an output that was made elsewhere still has a chat model's reasoning, preamble or remark."""
    text = translation.strip()
    without = (_without_reasoning(text, source), _without_preamble(text, source, pair))
    has_a_remark = "\n" not in source and _without_remark(text, source) != text
    return any(each != text for each in without) or has_a_remark or _is_a_remark(text, source)


def _without_reasoning(answer: str, source: str) -> str:
    """Some templates open the reasoning themselves, so its end alone counts too."""
    if regex.search(REASONING_TOKEN, source):
        return answer
    return regex.split(_REASONING_STARTS, regex.split(_REASONING_ENDS, answer)[-1])[0]


def _without_preamble(text: str, source: str, pair: Pair) -> str:
    has_a_colon_more = len(regex.findall(_COLON, text)) > len(regex.findall(_COLON, source))
    if (found := regex.match(_PREAMBLE, text)) and (
        "\n" in found[0] or (has_a_colon_more and not regex.search(_ABOUT_TRANSLATING, source))
    ):
        return text[found.end() :]
    label = regex.match(rf"[*_]*{regex.escape(language_name(pair.target))}[*_]*:[*_]*\s*(?=\S)", text)
    return text[label.end() :] if label and has_a_colon_more else text


def _without_remark(text: str, source: str) -> str:
    """A remark on a line of its own cannot come from a paragraph, but one in brackets can."""
    for found in regex.finditer(_REMARK_AFTER, text):
        is_from_the_source = "(" in source or "[" in source or "（" in source
        # An instruction may ask for each sentence on its own line, and then the source is not yet used up.
        is_early = letters(text[: found.start()]) < 0.6 * letters(source)
        if not (is_early or (found[0][0] != "\n" and is_from_the_source)):
            return text[: found.start()].rstrip()
    return text


def _unwrapped(text: str, source: str) -> str:
    """An instruction that asks for HTML or JSON makes some models wrap even a plain paragraph."""
    if "```" not in source and (found := regex.fullmatch(_FENCED, text)):
        text = found["inner"].strip()
    if text[:1] in ("{", "[") and source[:1] not in ("{", "["):
        with suppress(ValueError, RecursionError):
            content = json.loads(text)
            (only,) = content.values() if isinstance(content, dict) else content
            text = only.encode().decode() if isinstance(only, str) else text
    if (found := regex.fullmatch(_WRAPPED, text)) and f"<{found['tag']}>" not in source:
        text = found["inner"].strip()
    if (found := regex.fullmatch(_IN_QUOTES, text)) and not regex.match(_QUOTATION_MARK, source):
        text = found["inner"].strip()
    return text


def _is_a_remark(text: str, source: str) -> bool:
    return any(
        regex.search(remark, text) and not regex.search(excuse, source)
        for remark, excuse in (
            (_ABOUT_THE_TASK, _ABOUT_TRANSLATING),
            (_ABOUT_ITSELF, _OF_AN_AI),
            (_REFUSAL, _OF_BEING_UNABLE),
        )
    )


def _is_far_longer(text: str, source: str) -> bool:
    """Digits and signs count too, though they cannot be compared as closely as letters."""
    most = _LONGEST_RATIO * letters(source) + _SPARE_LETTERS
    return letters(text) > most or len(text) > 2 * (most + len(source))


def _is_in_another_language(text: str, pair: Pair) -> bool:
    """A model that goes astray mostly writes English or the source's language, so less evidence will do."""
    words, target, source = without_spans(text), label_of(pair.target), label_of(pair.source)
    if not target or len(units_of(words)) < _FEWEST_UNITS_TO_IDENTIFY:
        return False
    written, margin = likeliest_rival(words, target, source)
    if written in (source, "en"):
        return margin > CLEAR_MARGIN
    return margin > WIDE_MARGIN and target not in IN_SEVERAL_SCRIPTS
