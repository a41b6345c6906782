"""Where two translations differ, and which words of the reference each has right."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import reduce
from itertools import groupby
from operator import itemgetter, or_

import regex

from jhu_robust.results.comparison import WordCount

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_SPACED_WORD = rf"(?:(?![{_UNSPACED}])\w)+(?:['’](?![{_UNSPACED}])\w+)*"
# Differences are marked character by character in text without spaces. All of a text is in some token.
_TOKEN = regex.compile(rf"{_SPACED_WORD}|\s+|\X")
# There, a run of one script is the nearest thing to a word.
_WORD = regex.compile(
    rf"{_SPACED_WORD}|\p{{Han}}+|[\p{{Katakana}}ー]+|[{_UNSPACED}--\p{{Han}}\p{{Katakana}}]+", regex.V1
)
_SEGMENTED_WORD = regex.compile(r"\w+")
_WORDS_LISTED = 25


def marked(first: str, second: str, references: Sequence[str]) -> list[list[tuple[str, str]]]:
    """Both translations in pieces, as `ComparedSegment.translations` has them."""
    tokens = [_TOKEN.findall(text) for text in (first, second)]
    words = [[token for token in own if not token.isspace()] for own in tokens]
    blocks = SequenceMatcher(None, words[0], words[1], autojunk=False).get_matching_blocks()
    wanted = {token for text in references for token in _TOKEN.findall(text)}
    both = []
    for side, own in enumerate(tokens):
        shared = {block[side] + n for block in blocks for n in range(block.size)}
        of_words = [
            "" if n in shared else "right" if word in wanted else "other"
            for n, word in enumerate(words[side])
        ]
        marks, done = [], 0
        for token in own:
            # A space is marked only within a marked phrase.
            is_edge = token.isspace() and len(set(of_words[max(0, done - 1) : done + 1])) != 1
            marks.append("" if is_edge else of_words[min(done, len(of_words) - 1)])
            done += not token.isspace()
        runs = groupby(zip(own, marks, strict=True), itemgetter(1))
        both.append([("".join(token for token, _ in run), mark) for mark, run in runs])
    return both


def words_gained(
    first: Sequence[str], second: Sequence[str], references: Sequence[Sequence[str]], is_segmented: bool
) -> list[list[WordCount]]:
    """For each system, the words of the references that it has right more often than the other."""
    pattern = _SEGMENTED_WORD if is_segmented else _WORD

    def words(text: str) -> Counter[str]:
        return Counter(pattern.findall(text))

    total, right = Counter[str](), (Counter[str](), Counter[str]())
    places: dict[str, list[int]] = defaultdict(list)
    for place, (text, rival, own) in enumerate(zip(first, second, references, strict=True)):
        wanted: Counter[str] = reduce(or_, map(words, own), Counter())
        one, other = words(text) & wanted, words(rival) & wanted
        for counter, found in zip((total, *right), (wanted, one, other), strict=True):
            counter.update(found)
        for word in (one - other) | (other - one):
            places[word].append(place)

    def listed(leads: Counter[str]) -> list[WordCount]:
        # Common words differ most by chance alone, so a lead is weighed as in a sign test.
        ranked = sorted(leads, key=lambda word: (-leads[word] / len(places[word]) ** 0.5, word))
        return [
            {"word": w, "in_references": total[w], "right": [own[w] for own in right], "segments": places[w]}
            for w in ranked[:_WORDS_LISTED]
        ]

    return [listed(right[0] - right[1]), listed(right[1] - right[0])]
