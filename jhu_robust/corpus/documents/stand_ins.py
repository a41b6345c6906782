"""Stand-ins such as `{X1}`, which hold the place of code in a line that may go to any translator.

Our own systems take them for format fields, which are spans. Most other tools copy them.
"""

import re
from collections.abc import Iterator
from itertools import count

STAND_IN = re.compile(r"\{X\d+\}")
# A model may lose the braces, or put spaces into it.
_TRACE = re.compile(r"(?:\{ ?[Xx]|(?<![A-Za-z0-9])X) ?(?P<number>[0-9]{1,9})(?![0-9])(?: ?\})?")


def unused_stand_ins(text: str) -> Iterator[str]:
    """Gives stand-ins that cannot be confused with anything in `text`."""
    used = set(_TRACE.findall(text))
    return (f"{{X{number}}}" for number in count(1) if str(number) not in used)


def with_stand_ins_mended(translation: str, stand_ins: list[str]) -> tuple[str, list[str]]:
    """Gives the translation with each of the stand-ins whole and at most once, and those that it lacks."""
    own, lacking = set(stand_ins), dict.fromkeys(stand_ins)

    def mended(trace: re.Match[str]) -> str:
        if (stand_in := f"{{X{trace['number']}}}") not in own:
            return trace[0]
        is_first = stand_in in lacking
        lacking.pop(stand_in, None)
        return stand_in * is_first

    return _TRACE.sub(mended, translation), list(lacking)
