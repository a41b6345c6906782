"""Puts a source's inline tags around the words of its translation, whatever system made that."""

from collections.abc import Callable, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import regex

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
WORD = regex.compile(
    rf"(?=[{_UNSPACED}])\X|(?:(?![{_UNSPACED}])\w)+(?:[-'’.,:](?![{_UNSPACED}])\w+)*|(?=\S)\X"
)
_WORD_START, _WORD_END = regex.compile(r"^\w+"), regex.compile(r"(?r)\w+$")
_NEEDS_A_SPACE = regex.compile(rf"(?![{_UNSPACED}.,;:!?)\]、。])\S")
# Below this likeness the words have nothing to do with the phrase, and only their place counts.
_LEAST_LIKENESS = 0.45
_WEIGHT_OF_PLACE = 0.25
_MOST_STARTS_TRIED = 80
_LONGEST_PHRASE_COMPARED = 200


class Mark(NamedTuple):
    """An element, with the part of the source's text that it holds. Code and images hold none."""

    start: int
    end: int
    opening: str
    closing: str
    inner: tuple["Mark", ...]
    is_spaced: bool = False


class _Placed(NamedTuple):
    start: int
    end: int
    mark: Mark


def with_marks(
    translation: str,
    source: str,
    marks: Sequence[Mark],
    phrases: Mapping[str, str],
    escape: Callable[[str], str],
) -> str:
    """Every mark appears once, and none overlaps another, so the result is as well-formed as the source."""

    def render(text: str, start: int, end: int, marks: Sequence[Mark]) -> str:
        words = [match.span() for match in WORD.finditer(text)]
        placed: list[_Placed] = []
        # Phrases choose first, so that an image or some code does not come to stand in the middle of one.
        for mark in sorted(marks, key=lambda mark: mark.start == mark.end):
            before, after = source[start : mark.start], source[mark.end : end]
            shares = [(place - start) / max(1, end - start) for place in (mark.start, mark.end)]
            shares = [0.0 if not before.strip() else shares[0], 1.0 if not after.strip() else shares[1]]
            phrase = source[mark.start : mark.end].strip()
            forms = {phrase, phrases.get(phrase, "")} - {""}
            inside = _inside_a_word(text, placed, before, source[mark.start : mark.end], after)
            placed.append(_Placed(*(inside or _place(text, words, placed, shares, forms)), mark))
        parts, done = [], 0
        for first, last, mark in sorted(placed, key=lambda each: (each.start, each.end, each.mark.start)):
            parts.append(escape(text[done:first]))
            whole = mark.opening + render(text[first:last], mark.start, mark.end, mark.inner) + mark.closing
            parts.append(_spaced(whole, "".join(parts), text[last:]) if mark.is_spaced else whole)
            done = last
        return "".join([*parts, escape(text[done:])])

    return render(translation, 0, len(source), marks)


def _inside_a_word(
    text: str, taken: list[_Placed], before: str, marked: str, after: str
) -> tuple[int, int] | None:
    """A mark on part of a word, as in H<sub>2</sub>O, stays there if the translation has that word too."""
    head, tail = "".join(_WORD_END.findall(before)), "".join(_WORD_START.findall(after))
    if not (marked.strip() == marked != "" and (head or tail)):
        return None
    for found in regex.finditer(rf"(?<!\w){regex.escape(head + marked + tail)}(?!\w)", text):
        start, end = found.start() + len(head), found.end() - len(tail)
        if _is_free(start, end, taken):
            return start, end
    return None


def _is_free(start: int, end: int, taken: list[_Placed]) -> bool:
    return not any(each.start < end and start < each.end for each in taken)


def _place(
    text: str, words: list[tuple[int, int]], taken: list[_Placed], shares: list[float], forms: set[str]
) -> tuple[int, int]:
    """The run of free words that is most like one of `forms`, and nearest to the source's place."""
    wanted_start, wanted_end = (share * len(text) for share in shares)

    def is_free(start: int, end: int) -> bool:
        return _is_free(start, end, taken)

    if shares == [0.0, 1.0] and forms and is_free(0, len(text)):
        return 0, len(text)
    starts = sorted(range(len(words)), key=lambda n: abs(words[n][0] - wanted_start))[:_MOST_STARTS_TRIED]
    lengths = {len(WORD.findall(form)) + more for form in forms for more in (-1, 0, 1)} - {0}
    runs = {(words[n][0], words[min(n + length, len(words)) - 1][1]) for n in starts for length in lengths}

    def fitness(run: tuple[int, int]) -> float:
        offset = (abs(run[0] - wanted_start) + abs(run[1] - wanted_end)) / (2 * len(text))
        likeness = max(_likeness(text[run[0] : run[1]], form) for form in forms)
        has_words = bool(regex.search(r"\w", text[run[0] : run[1]]))
        return (likeness if likeness >= _LEAST_LIKENESS else 0) - _WEIGHT_OF_PLACE * offset + has_words

    if free := [run for run in sorted(runs) if is_free(*run)]:
        return max(free, key=fitness)
    if not forms and shares[1] == 1.0:
        wanted_start = len(text)
    gaps = [
        place for place in (0, *(edge for word in words for edge in word), len(text)) if is_free(place, place)
    ]
    place = min(gaps, key=lambda each: abs(each - wanted_start))
    return place, place


def _likeness(one: str, other: str) -> float:
    one, other = (text[:_LONGEST_PHRASE_COMPARED].casefold().rstrip(".!?。") for text in (one, other))
    return SequenceMatcher(None, one, other, autojunk=False).ratio()


def _spaced(element: str, before: str, after: str) -> str:
    left = (
        " "
        if before and not before[-1].isspace() and not regex.match(f"[{_UNSPACED}(、。]", before[-1])
        else ""
    )
    return left + element + (" " if _NEEDS_A_SPACE.match(after) else "")
