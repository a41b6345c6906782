"""The faults of crawled text, put into a clean corpus on purpose (after Khayrallah and Koehn 2018)."""

import random
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import cycle
from typing import Literal

from jhu_robust.corpus.settings import PollutionSettings

Fault = Literal["misaligned", "copied", "wrong-language"]

_FAULTS: tuple[Fault, ...] = ("misaligned", "copied", "wrong-language")
# As in a crawl, a wrong target comes from nearby, and so is often on the same subject.
_NEIGHBOURS = 200


def pollute(
    pairs: Iterable[tuple[str, str]], settings: PollutionSettings, foreign: Iterable[tuple[str, str]] = ()
) -> Iterator[tuple[Fault | None, tuple[str, str]]]:
    """Each pair, spoiled or not, with its fault. The three are equally likely."""
    draw, strangers = random.Random(settings.seed), cycle(foreign)
    targets: deque[str] = deque(maxlen=_NEIGHBOURS)
    for source, target in pairs:
        fault = draw.choice(_FAULTS) if draw.random() < settings.share else None
        others = [other for other in targets if other != target] if fault == "misaligned" else []
        if others:
            yield fault, (source, draw.choice(others))
        elif fault == "copied":
            yield fault, (draw.choice((source, target)),) * 2
        elif fault == "wrong-language":
            yield fault, next(strangers, (target, source))
        else:
            yield None, (source, target)
        targets.append(target)
