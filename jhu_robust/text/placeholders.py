"""Puts a placeholder where each protected span was, and the spans back into a translation.

All placeholders are alike, so the model has one token to learn, and spans come back in the source's order.
"""

import random
from collections.abc import Sequence
from typing import NamedTuple

import regex

from jhu_robust.text.markers import PLACEHOLDER
from jhu_robust.text.spans import find_spans

_REPEATED = regex.compile(rf"{PLACEHOLDER}(?:\s*{PLACEHOLDER})+")
_SPACED_PLACEHOLDER = regex.compile(rf" ?{PLACEHOLDER}")
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}、。]"
_SPACED_WORD = regex.compile(rf"(?!{_UNSPACED})[\p{{L}}\p{{N}}]")
_WORD_END = regex.compile(rf"^|(?<=\S)(?=\s)|(?<={_UNSPACED})(?!\p{{M}})|$")
_SENTENCE_END = regex.compile(r"[.!?…。！？][\s\"”»)]*$", regex.REVERSE)
_COPIED_WORD = regex.compile(r"(?<![\p{Latin}0-9'’-])[\p{Lu}0-9][\p{Latin}0-9]++(?![-'’])")


class Hidden(NamedTuple):
    text: str
    spans: list[str]


def hide(line: str) -> Hidden:
    """Spans with only white space between them count as one."""
    parts: list[str] = []
    spans: list[str] = []
    done = 0
    for start, end, _ in find_spans(line):
        if spans and not line[done:start].strip():
            spans[-1] += line[done:end]
        else:
            parts.append(line[done:start])
            spans.append(line[start:end])
        done = end
    return Hidden(PLACEHOLDER.join([*parts, line[done:]]), spans)


def peel(line: str) -> tuple[str, str, str]:
    """The spans before the sentence, the sentence, and the spans after it. Models need only the middle."""
    spans = find_spans(line)
    start, end = 0, len(line)
    for span in spans:
        if line[start : span.start].strip() or (span.is_word and line[span.end :].lstrip()[:1].islower()):
            break
        start = span.end
    run: list[tuple[int, bool]] = []
    for span in reversed(spans):
        if span.start < start or line[span.end : run[-1][0] if run else end].strip():
            break
        run.append((span.start, span.is_word))
    if run and _SENTENCE_END.match(line, 0, run[-1][0]):
        end = run[-1][0]
    for place, is_word in run:
        if is_word:
            break
        end = min(end, place)
    middle = line[start:end]
    start, end = start + len(middle) - len(middle.lstrip()), end - len(middle) + len(middle.rstrip())
    return line[:start].lstrip(), line[start:end], line[max(start, end) :].rstrip()


def restore(translation: str, source: Hidden) -> str:
    """A placeholder too many is removed. A span whose placeholder is missing goes where the source had it."""
    wanted = len(source.spans)
    if translation.count(PLACEHOLDER) > wanted:
        translation = _REPEATED.sub(PLACEHOLDER, translation)
        for surplus in reversed(list(_SPACED_PLACEHOLDER.finditer(translation))[wanted:]):
            before, after = translation[: surplus.start()], translation[surplus.end() :]
            translation = before + " " * bool(_SPACED_WORD.match(after)) + after
    places = [match.start() / len(source.text) for match in regex.finditer(PLACEHOLDER, source.text)]
    for share in places[translation.count(PLACEHOLDER) :]:
        translation = insert_at(translation, PLACEHOLDER, share, translation.rfind(PLACEHOLDER) + 1)
    first, *others = translation.strip().split(PLACEHOLDER)
    return kept_apart([first, *(part for pair in zip(source.spans, others, strict=True) for part in pair)])


def kept_apart(parts: Sequence[str]) -> str:
    """Joins text and spans, which alternate, with a space wherever a span would run into its neighbour."""
    joined = parts[0]
    for span, after in zip(parts[1::2], parts[2::2], strict=True):
        before = joined[-1:]
        if before.strip() and span[:1].strip() and not _stays_whole(before, span, ""):
            joined += " "
        needs_space = after[:1].strip() and span[-1:].strip() and not _stays_whole("", span, after[:8])
        joined += span + " " * bool(needs_space) + after
    return joined


def insert_at(text: str, span: str, share: float, earliest: int = 0) -> str:
    """Between two words, as near as can be to that share of the text's length."""
    places = [match.start() for match in _WORD_END.finditer(text) if match.start() >= earliest]
    place = min(places, key=lambda each: abs(each - share * len(text)))
    before, after = text[:place].rstrip(), text[place:].lstrip()
    space = " " * (not regex.match(_UNSPACED, before[-1:] or after))
    return space.join(filter(None, [before, span, after]))


def plant(source: str, target: str, draw: random.Random) -> tuple[str, str]:
    """A placeholder on both sides of a training pair, since few corpora have spans enough to learn from.

    It takes the place of a name or number that both sides share. Failing that, it goes between two words.
    """
    in_source, in_target = (_COPIED_WORD.findall(side) for side in (source, target))
    shared = [
        word for word in in_source if word in in_target and source.count(word) == target.count(word) == 1
    ]
    if shared and draw.random() < 0.5:
        word = draw.choice(shared)
        return source.replace(word, PLACEHOLDER), target.replace(word, PLACEHOLDER)
    share = draw.random()
    return insert_at(source, PLACEHOLDER, share), insert_at(target, PLACEHOLDER, share)


def _stays_whole(before: str, span: str, after: str) -> bool:
    if _SPACED_WORD.match(before) and _SPACED_WORD.match(span):
        return False
    alone = [(each.start + len(before), each.end + len(before)) for each in find_spans(span)]
    return set(alone) <= {(each.start, each.end) for each in find_spans(before + span + after)}
