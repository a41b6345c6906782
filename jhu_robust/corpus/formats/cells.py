"""What a column holds, going by a sample of its cells."""

import re
from collections.abc import Sequence

from jhu_robust.corpus.declared_languages import coded_variety
from jhu_robust.languages import Pair

Column = Sequence[str]

_CODED_ID = re.compile(r"(?=\D*\d)[A-Za-z0-9][\w.:/#|+=-]*|https?://\S+", re.ASCII)
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+(?:[eE][-+]?\d+)?")


def filled(column: Column) -> list[str]:
    return [cell.strip() for cell in column if cell.strip()]


def holds_whole_numbers(column: Column) -> bool:
    return all(cell.isdecimal() for cell in filled(column))


def holds_ids(column: Column) -> bool:
    """Numbers, scores, links, or codes such as `doc-17`. An empty column counts too."""
    return all(map(is_id, filled(column)))


def is_id(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell) or _CODED_ID.fullmatch(cell))


def holds_sentences(column: Column) -> bool:
    """Whether most cells have several words, or would have in a script with spaces."""
    cells = filled(column)
    return 2 * sum(" " in cell or (len(cell) > 3 and not cell.isascii()) for cell in cells) > len(cells)


def holds_language_codes(column: Column, pair: Pair) -> bool:
    """Whether every cell is a code, and some are of `pair`."""
    varieties = [coded_variety(cell) for cell in set(filled(column))]
    wanted = {variety.language for variety in map(coded_variety, pair) if variety}
    return all(varieties) and any(each and each.language in wanted for each in varieties)
