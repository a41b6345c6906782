"""Combines systems whose vocabularies differ, by choosing among their pooled translations."""

import math
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from statistics import fmean

from jhu_robust.engines import DecodingSettings, Listener
from jhu_robust.system.description import CombinationSettings
from jhu_robust.system.models import Loss, Models, Translation
from jhu_robust.system.spool import Spool


def minimum_bayes_risk(pool: Sequence[str]) -> list[Translation]:
    """The risk of a translation is 1 - its mean chrF against the whole pool, in which repeats count."""
    from fastchrf import pairwise_chrf

    distinct = list(dict.fromkeys(pool))
    (utilities,) = pairwise_chrf([distinct], [list(pool)])
    risks = (1 - fmean(row) / 100 for row in utilities)
    return sorted(map(Translation, distinct, risks), key=lambda each: each.score)


def rescored(text: str, losses: Iterable[Loss | None], length_penalty: float) -> Translation:
    """Per character, the one unit that all vocabularies share. It loses if a member cannot score it."""
    totals = [loss.per_token * loss.tokens if loss else math.inf for loss in losses]
    return Translation(text, fmean(totals) / (len(text) + 1) ** length_penalty)


class Combination:
    def __init__(
        self, members: Sequence[Models], settings: CombinationSettings, decoding: DecodingSettings
    ) -> None:
        self._members, self._settings, self._decoding = members, settings, decoding
        self.limit = members[0].limit

    def length(self, piece: str) -> int:
        """In the first member's tokens, but over `limit` as soon as it is too long for any."""
        fits = all(member.length(piece) <= member.limit for member in self._members)
        return self._members[0].length(piece) if fits else self.limit + 1

    def candidates(
        self, pieces: Iterable[str], size: int, beam: int | None, scratch: Path, listener: Listener | None
    ) -> Iterator[list[Translation]]:
        sources = Spool(scratch / "pieces", pieces)
        beam = beam or self._decoding.beam
        offered = self._settings.candidates or beam
        offers = [
            member.candidates(sources, offered, max(beam, offered), _new_folder(scratch), listener)
            for member in self._members
        ]
        pools = (
            [each.text for ranked in all_ranked for each in ranked]
            for all_ranked in zip(*offers, strict=True)
        )
        if self._settings.method == "mbr":
            return (minimum_bayes_risk(pool)[:size] for pool in pools)
        distinct = Spool(scratch / "pools", (list(dict.fromkeys(pool)) for pool in pools))
        return (ranked[:size] for ranked in self._rescore(sources, distinct, scratch, listener))

    def _rescore(
        self, sources: Spool[str], pools: Spool[list[str]], scratch: Path, listener: Listener | None
    ) -> Iterator[list[Translation]]:
        def pairs() -> Iterator[tuple[str, str]]:
            return ((source, text) for source, pool in zip(sources, pools, strict=True) for text in pool)

        by_member = [member.losses(pairs(), _new_folder(scratch), listener) for member in self._members]
        by_candidate = zip(*by_member, strict=True)
        for pool in pools:
            losses = zip(pool, islice(by_candidate, len(pool)), strict=True)
            ranked = sorted(
                (rescored(*each, self._decoding.length_penalty) for each in losses), key=lambda t: t.score
            )
            yield [each for each in ranked if each.score < math.inf] or [Translation(pool[0], 0.0)]


def _new_folder(scratch: Path) -> Path:
    return Path(tempfile.mkdtemp(dir=scratch))
