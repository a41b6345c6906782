"""The safety net under the readers: whether each side of a file is text, and in the language that is due."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from jhu_robust.corpus.formats.cells import is_id
from jhu_robust.corpus.language_id import CLEAR_MARGIN, label_of, likeliest_rival
from jhu_robust.corpus.segment import Side
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair
from jhu_robust.notices import LOGGER

_Item = TypeVar("_Item")

_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 300
# A word or two cannot be clearly in any language, but many lines that each lean one way are a sign.
_SLIGHT_MARGIN = 2.0
_MOST = 0.65
_MANY = 0.3
_NEARLY_ALL = 0.9
_FEWEST_LINES_TO_STOP = 3
_FEWEST_LINES_A_LABEL = 20


class Finding(NamedTuple):
    message: str
    is_certain: bool


class EvenSample(Generic[_Item]):
    """Keeps evenly spaced items of a stream whose length is not known."""

    def __init__(self, items: Iterable[_Item] = ()) -> None:
        self.items: list[_Item] = []
        self._seen, self._stride = 0, 1
        for item in items:
            self.add(item)

    def add(self, item: _Item) -> _Item:
        if self._seen % self._stride == 0:
            self.items.append(item)
            if len(self.items) == 2 * _SAMPLE_LINES:
                self.items, self._stride = self.items[::2], 2 * self._stride
        self._seen += 1
        return item


class _Side:
    def __init__(self, lines: Iterable[str], language: str, other: str) -> None:
        self.language, self.label = language, label_of(language)
        self.lines = [line[:_SAMPLE_CHARACTERS].strip() for line in lines if line.strip()]
        self._texts = [line for line in self.lines if _is_text(line)]
        self._rivals = [likeliest_rival(line, self.label, label_of(other)) for line in self._texts]

    @property
    def holds_no_text(self) -> bool:
        words = {line for line in self.lines if " " not in line and line.isascii()}
        are_labels = words == set(self.lines) and _FEWEST_LINES_A_LABEL * len(words) <= len(self.lines)
        return bool(self.lines) and (are_labels or len(self._texts) <= (1 - _NEARLY_ALL) * len(self.lines))

    def foreign_share(self, margin: float, label: str | None = None) -> float:
        """The share of its lines that are in another language, or in the one called `label`."""
        foreign = [rival for rival, lead in self._rivals if lead > margin and label in (None, rival)]
        return len(foreign) / max(1, len(self._rivals))

    def doubt(self) -> str | None:
        if self.holds_no_text:
            return f"holds ids, numbers or labels, such as {self.lines[0][:30]!r}, and no text"
        foreign = Counter(rival for rival, lead in self._rivals if lead > CLEAR_MARGIN)
        for label, count in foreign.most_common(1) if self.label else ():
            if count >= max(_MANY * len(self._rivals), min(2, len(self._rivals))):
                return (
                    f"seems to be in the wrong language: {count} of {len(self._rivals)} sampled lines are in "
                    f"{label}, not {self.language}"
                )
        return None


def doubt_about_side(lines: Iterable[str], pair: Pair, side: Side) -> str | None:
    """What is wrong with these lines as that side of `pair`, as the end of a sentence about them."""
    return _Side(EvenSample(lines).items, *(pair if side == "source" else pair.reversed())).doubt()


def is_in_language(lines: Iterable[str], pair: Pair, side: Side) -> bool:
    """Whether these lines are in that side's language rather than the other's. If in doubt, they are not."""
    own, other = pair if side == "source" else pair.reversed()
    as_other = _Side(EvenSample(lines).items, other, own)
    return (
        bool(as_other.label and label_of(own)) and as_other.foreign_share(_SLIGHT_MARGIN, label_of(own)) > 0.5
    )


def warn_about_language(name: object, lines: Iterable[str], pair: Pair, side: Side) -> None:
    if doubt := doubt_about_side(lines, pair, side):
        LOGGER.warning("%s %s. Check the file and the pair.", name, doubt)


def with_language_warnings(
    name: str, pairs: Iterable[tuple[str, str]], pair: Pair
) -> Iterator[tuple[str, str]]:
    """Passes the pairs on, and warns after the last one."""
    seen = EvenSample[tuple[str, str]]()
    yield from map(seen.add, pairs)
    check_sides(name, seen.items, pair, may_stop=False)


def check_sides(name: str, sample: Sequence[tuple[str, str]], pair: Pair, may_stop: bool) -> None:
    """Warns of doubtful sides. With `may_stop`, those that are clearly swapped or no text are an error."""
    for message, is_certain in corpus_findings(sample, pair):
        if is_certain and may_stop:
            raise InputError(
                f"{name}: {message}. Correct `source` and `target`, or give `columns`. "
                "If the corpus is right as it is, set `check_languages: false` for it, or give `filter` "
                "--no-check-languages."
            )
        LOGGER.warning("%s: %s.", name, message)


def corpus_findings(sample: Sequence[tuple[str, str]], pair: Pair) -> list[Finding]:
    """Only sides that are swapped, or that are no text, are certain."""
    source = _Side((line for line, _ in sample), *pair)
    target = _Side((line for _, line in sample), *pair.reversed())
    is_enough = min(len(source.lines), len(target.lines)) >= _FEWEST_LINES_TO_STOP
    for margin in (CLEAR_MARGIN, _SLIGHT_MARGIN):
        if _are_swapped(source, target, margin):
            message = (
                f"its sides seem to be swapped: the source is in {pair.target} ({source.lines[0][:40]!r}) "
                f"and the target is in {pair.source} ({target.lines[0][:40]!r})"
            )
            return [Finding(message, is_enough and margin == CLEAR_MARGIN)]
    return [
        Finding(f"its {name} {doubt}", is_enough and side.holds_no_text)
        for name, side in (("source", source), ("target", target))
        if (doubt := side.doubt())
    ]


def _are_swapped(source: _Side, target: _Side, margin: float) -> bool:
    """Each language that can be identified stands on the other's side, and not on its own."""

    def has_moved(own: _Side, other: _Side) -> bool:
        return min(own.foreign_share(margin), other.foreign_share(margin, own.label)) >= _MOST

    sides = [(own, other) for own, other in ((source, target), (target, source)) if own.label]
    return source.label != target.label and all(has_moved(*each) for each in sides)


def _is_text(line: str) -> bool:
    return bool(re.search(r"[^\W\d_]", line)) and not is_id(line)
