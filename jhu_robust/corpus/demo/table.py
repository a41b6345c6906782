"""The notation of the lexicon: a row per line, with cells between bars."""

from typing import NamedTuple


class Phrase(NamedTuple):
    """Words that never inflect."""

    en: str
    fr: str
    de: str
    ja: str


def rows(table: str) -> list[list[str]]:
    return [[cell.strip() for cell in line.split("|")] for line in table.strip().splitlines()]


def sections(table: str) -> list[tuple[str, list[str]]]:
    """Every row, with the `[heading]` that it stands under."""
    heading, found = "", []
    for cells in rows(table):
        if cells[0].startswith("["):
            heading = cells[0].strip("[]")
        else:
            found.append((heading, cells))
    return found


def phrases(table: str) -> dict[str, Phrase]:
    return {cells[0]: Phrase(*cells) for cells in rows(table)}


def words(cell: str) -> list[str]:
    """Split at spaces; an underscore stands for a space inside one entry."""
    return [word.replace("_", " ") for word in cell.split()]
