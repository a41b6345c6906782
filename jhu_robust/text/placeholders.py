"""Puts a placeholder where each protected span was, and the spans back into a translation.

All placeholders are alike, so the model has one token to learn, and spans come back in the source's order.
"""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

import regex

from jhu_robust.text.markers import PLACEHOLDER
from jhu_robust.text.spans import Span, find_spans

_REPEATED = regex.compile(rf"{PLACEHOLDER}(?:\s*{PLACEHOLDER})+")
_SPACED_PLACEHOLDER = regex.compile(rf" ?{PLACEHOLDER}")
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}、。]"
_SPACED_WORD = regex.compile(rf"(?!{_UNSPACED})[\p{{L}}\p{{N}}]")
_WORD_END = regex.compile(rf"^|(?<=\S)(?=\s)|(?<={_UNSPACED})(?!\p{{M}})|$")
_SENTENCE_END = regex.compile(r"[.!?…。！？][\s\"”»)]*$", regex.REVERSE)
_NEEDS_SPACE = regex.compile(rf"(?:{_SPACED_WORD.pattern}|[.,!?])(?:{_SPACED_WORD.pattern}|@)")
_NEW_SENTENCE = regex.compile(r"\s*$|\s+[\p{Lu}\p{Lo}]")
_MARKDOWN_LINK = f"]({PLACEHOLDER})"
_LOOSE_MARKDOWN_LINK = regex.compile(rf"\] ?\( ?{PLACEHOLDER} ?\)")
_OPENING_TAG = regex.compile(r"<\w[^<>]*(?<!/)>$|\[\w+(?:=[^\]]*)?\]$", regex.REVERSE)
_CLOSING_TAG = regex.compile(r"</\w|\[/\w")
_COPIED_WORD = regex.compile(r"(?<![\p{Latin}0-9'’-])[\p{Lu}0-9][\p{Latin}0-9]++(?![-'’])")


class Hidden(NamedTuple):
    text: str
    spans: list[str]

    def parts(self) -> list[str]:
        """Text and spans in turn."""
        first, *others = self.text.split(PLACEHOLDER)
        return [first, *(part for pair in zip(self.spans, others, strict=True) for part in pair)]

    def shown(self) -> str:
        return "".join(self.parts())


def hide(line: str, is_copied: Callable[[str], bool] | None = None, extended: bool = True) -> Hidden:
    """Spans with only white space between them count as one."""
    parts: list[str] = []
    bounds: list[list[int]] = []
    done = 0
    for start, end, _ in find_spans(line, is_copied, extended):
        if bounds and not line[done:start].strip():
            bounds[-1][1] = end
        else:
            parts.append(line[done:start])
            bounds.append([start, end])
        done = end
    return Hidden(PLACEHOLDER.join([*parts, line[done:]]), [line[start:end] for start, end in bounds])


def peel(line: str) -> tuple[str, str, str]:
    """The spans before the sentence, the sentence, and the spans after it. Models need only the middle."""
    spans = find_spans(line)
    start, end = _sentence_start(line, spans), len(line)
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
    if translation.count(PLACEHOLDER) > len(source.spans):
        translation = _REPEATED.sub(PLACEHOLDER, translation)
    wanted, written = _places(source.text), _places(translation)
    if len(written) > len(wanted):
        kept, found = _nearest(wanted, written), list(_SPACED_PLACEHOLDER.finditer(translation))
        for surplus in (found[index] for index in reversed(range(len(found))) if index not in kept):
            before, after = translation[: surplus.start()], translation[surplus.end() :]
            translation = before + " " * bool(_SPACED_WORD.match(after)) + after
    else:
        for index in sorted(set(range(len(wanted))) - _nearest(written, wanted)):
            bounds = [-1, *(match.start() for match in regex.finditer(PLACEHOLDER, translation)), None]
            earliest, latest = (bounds[index] or 0) + 1, bounds[index + 1]
            translation = insert_at(translation, PLACEHOLDER, wanted[index], earliest, latest)
    if _MARKDOWN_LINK in source.text:
        translation = _LOOSE_MARKDOWN_LINK.sub(_MARKDOWN_LINK, translation)
    return kept_apart(
        _spaced_as_in_the_source(Hidden(translation.strip(), source.spans).parts(), source.parts())
    )


def kept_apart(parts: Sequence[str]) -> str:
    """Joins text and spans, which alternate, with a space wherever a span would run into its neighbour."""
    joined = parts[0]
    for span, after in zip(parts[1::2], parts[2::2], strict=True):
        before = joined[-1:]
        if before.strip() and span[:1].strip() and not _stays_whole(before, span, ""):
            joined += " "
        if after[:1].strip() and span[-1:].strip() and not _stays_whole("", span, after[:8]):
            span += " "
        joined += span + after
    return joined


def insert_at(text: str, span: str, share: float, earliest: int = 0, latest: int | None = None) -> str:
    """Between two words, as near as can be to that share of the text's length."""
    ends = (match.start() for match in _WORD_END.finditer(text))
    places = (end for end in ends if earliest <= end and (latest is None or end <= latest))
    place = min(places, key=lambda each: abs(each - share * len(text)), default=earliest)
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


def _spaced_as_in_the_source(parts: list[str], source_parts: list[str]) -> list[str]:
    """A tokenizer puts spaces around a placeholder, but `<b>word</b>` had none inside."""
    for index in range(1, len(parts), 2):
        # Moses takes whatever follows a currency sign for its amount.
        if regex.match(r"\p{Sc}", parts[index - 1][-1:]) and source_parts[index - 1].endswith(" "):
            parts[index - 1] += " "
        if _OPENING_TAG.search(parts[index]) and source_parts[index + 1][:1].strip():
            parts[index + 1] = parts[index + 1].lstrip()
        if _CLOSING_TAG.match(parts[index]) and source_parts[index - 1][-1:].strip():
            parts[index - 1] = parts[index - 1].rstrip()
    return parts


def _sentence_start(line: str, spans: list[Span]) -> int:
    """A name before it is left in, unless a new sentence plainly begins: it may be the subject."""
    start, before_words = 0, None
    for span in spans:
        if line[start : span.start].strip():
            break
        if span.is_word and before_words is None:
            before_words = start
        start = span.end
    begins = _NEW_SENTENCE.match(line, start) and not line[start:].isupper()
    return start if before_words is None or begins else before_words


def _places(text: str) -> list[float]:
    return [match.start() / len(text) for match in regex.finditer(PLACEHOLDER, text)]


def _nearest(few: list[float], many: list[float]) -> set[int]:
    """For each of the few in turn, the nearest of the many that leaves enough for the rest."""
    chosen = [-1]
    for number, place in enumerate(few):
        free = range(chosen[-1] + 1, len(many) - len(few) + number + 1)
        chosen.append(min((abs(many[index] - place), index) for index in free)[1])
    return set(chosen[1:])


def _stays_whole(before: str, span: str, after: str) -> bool:
    if _NEEDS_SPACE.match(before + span[:1]):
        return False
    alone = [(each.start + len(before), each.end + len(before)) for each in find_spans(span)]
    return set(alone) <= {(each.start, each.end) for each in find_spans(before + span + after)}
