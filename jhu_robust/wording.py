"""How counts, times, sizes and tables are put into text."""

import textwrap
from collections.abc import Sequence

_CAPTION_WIDTH = 110


def count_of(count: int, noun: str) -> str:
    """Such as `1 line` or `2 lines`."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def first_few(names: Sequence[str], most: int) -> str:
    """Such as `a, b` or `a, b, c, ...`."""
    return ", ".join([*names[:most], "..."] if names[most:] else names)


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    hours, minutes = divmod(int(seconds) // 60, 60)
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min {int(seconds) % 60:02} s"


def size(megabytes: float) -> str:
    return f"{megabytes / 1000:,.1f} GB" if megabytes >= 1000 else f"{max(megabytes, 1):.0f} MB"


def wrapped(caption: str) -> str:
    """Breaks lines only at spaces, so that a path or a signature can still be copied."""
    return textwrap.fill(caption, _CAPTION_WIDTH, break_long_words=False, break_on_hyphens=False)


def aligned(rows: Sequence[Sequence[str]], has_figures: bool = False) -> str:
    """Lays out a table in columns. With `has_figures`, all but the first are aligned to the right."""
    from rich.cells import cell_len  # a Japanese character is two cells wide

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(column: int, cell: str) -> str:
        padding = " " * (widths[column] - cell_len(cell))
        return padding + cell if has_figures and column else cell + padding

    return "\n".join("  ".join(padded(*each) for each in enumerate(row)).rstrip() for row in rows)
