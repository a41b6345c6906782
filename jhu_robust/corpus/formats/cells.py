"""What a column holds, going by a sample of its cells."""

import re
from collections.abc import Sequence
from statistics import median

import regex

from jhu_robust.corpus.declared_languages import coded_variety
from jhu_robust.languages import UNSPACED, Pair

Column = Sequence[str]

_CODED_ID = re.compile(r"(?=\D*\d)[A-Za-z0-9][\w.:/#|+=-]*|https?://\S+", re.ASCII)
_KEY_OR_TIME = re.compile(
    r"[A-Za-z]\w*(?:[._]\w+)+|\d{1,4}[-/.]\d\d?[-/.]\d{1,4},? \d\d?:[\d:.+Z]+", re.ASCII
)
_UNSPACED_LETTER = regex.compile(f"[{UNSPACED}]")
_FEWEST_LABELS, _FEWEST_WORDS_BESIDE_LABELS = 3, 3
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+(?:[eE][-+]?\d+)?")


def filled(column: Column) -> list[str]:
    return [cell.strip() for cell in column if cell.strip()]


def holds_whole_numbers(column: Column) -> bool:
    return all(cell.isdecimal() for cell in filled(column))


def holds_ids(column: Column) -> bool:
    """Numbers, scores, links, times, or codes such as `doc-17` and `menu.open`; or nothing at all."""
    return all(map(is_id, filled(column)))


def is_id(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell) or _CODED_ID.fullmatch(cell) or _KEY_OR_TIME.fullmatch(cell))


def holds_sentences(column: Column) -> bool:
    """Whether most cells have several words, or would have in a script with spaces."""
    cells = filled(column)
    return 2 * sum(" " in cell or (len(cell) > 3 and not cell.isascii()) for cell in cells) > len(cells)


def holds_labels(column: Column, beside: Column, most_words: int = 1) -> bool:
    """Whether it has only names, such as those of authors or newspapers, beside a column of sentences."""
    cells, texts = filled(column), filled(beside)
    if len(cells) < _FEWEST_LABELS or not texts or any(regex.search(r"\p{STerm}$", cell) for cell in cells):
        return False
    own, other = max(map(_word_count, cells)), median(map(_word_count, texts))
    return own <= most_words and other >= max(_FEWEST_WORDS_BESIDE_LABELS, own + 1)


def _word_count(cell: str) -> float:
    return len(cell.split()) + len(_UNSPACED_LETTER.findall(cell)) / 2


def holds_language_codes(column: Column, pair: Pair) -> bool:
    """Whether every cell is a code, and some are of `pair`."""
    varieties = [coded_variety(cell) for cell in set(filled(column))]
    wanted = {variety.language for variety in map(coded_variety, pair) if variety}
    return all(varieties) and any(each and each.language in wanted for each in varieties)
