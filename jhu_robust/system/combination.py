"""Chooses among the pooled translations of one or more systems, which may be samples."""

import math
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from statistics import fmean
from typing import Any

from pydantic import ValidationError

from jhu_robust.corpus.lines import in_chunks
from jhu_robust.engines import Listener
from jhu_robust.engines.settings import Sampling
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair
from jhu_robust.limits import MOST_CANDIDATES
from jhu_robust.metrics import MetricSetup, ScoringSettings
from jhu_robust.metrics.neural import release_metric_models
from jhu_robust.metrics.registry import require_usable
from jhu_robust.system.description import CombinationSettings
from jhu_robust.system.minimum_risk import Pool, minimum_bayes_risk, ranked_by_metric
from jhu_robust.system.staged import Share, Staged, checked_candidates, checked_losses
from jhu_robust.system.translator import Loss, Preparation, Translation, Translator, TranslatorSetup
from jhu_robust.text.terms.inline import without_inline_terms

SAMPLES = 32
"""How many samples each member draws by default."""
_TRANSLATIONS_AT_ONCE = 100_000
"""A member is asked for no more than this, so that a long input's candidates are never all in memory."""


def rescored(text: str, losses: Iterable[Loss | None], length_penalty: float) -> Translation:
    """The loss is per character, which all vocabularies share. It is infinite if a member gives none."""
    totals = [loss.per_token * loss.tokens if loss else math.inf for loss in losses]
    return Translation(text, fmean(totals) / (len(text) + 1) ** length_penalty)


class Combination(Translator):
    abilities = frozenset({"backends"})

    def __init__(self, setup: TranslatorSetup) -> None:
        super().__init__(setup)
        self._settings = setup.description.combination or CombinationSettings()
        self._scoring = setup.description.scoring or ScoringSettings()
        self._decoding = setup.description.decoding
        # Lengths are counted by the first member that has a limit.
        self._measure = min(self.members, key=lambda member: member.limit == Translator.limit)
        self.limit = self._measure.limit
        # A hardened member must see a line before it is cut, and files of outputs have only whole lines.
        self.takes_whole_lines = any(member.takes_whole_lines for member in self.members)
        self.translates_any_text = all(member.translates_any_text for member in self.members)
        self._asked = [
            Staged(member) if self.takes_whole_lines and not isinstance(member, Staged) else member
            for member in self.members
        ]

    @property
    def pair(self) -> Pair:
        return self.members[0].pair

    @property
    def in_words(self) -> str:
        return "a combination"

    @cached_property
    def preparation(self) -> Preparation:  # type: ignore[override]
        """The members translate the same pieces, so each gets what any of them asks for."""
        spans, cases, lexicons, tokenized, _, terms = zip(
            *(own.preparation for own in self.members), strict=True
        )
        lexicon = next(filter(None, lexicons), None)
        return Preparation(any(spans), any(cases), lexicon, any(tokenized), follows_terms=any(terms))

    def word_costs(self, words: Sequence[str]) -> Sequence[float | None]:
        """A character that any member lacks is lacking."""
        by_word = zip(*(member.word_costs(words) for member in self.members), strict=True)
        return [None if None in costs else max(costs) for costs in by_word]

    def close(self) -> None:
        super().close()
        if self._settings.metric != "chrf":
            release_metric_models()

    def tokens(self, piece: str) -> list[str]:
        return self.members[0].tokens(_for(self.members[0], piece))

    def length(self, piece: str) -> int:
        """The length is counted by one member, but exceeds `limit` if the piece is too long for any."""
        fits = all(member.length(_for(member, piece)) <= member.limit for member in self.members)
        return self._measure.length(_for(self._measure, piece)) if fits else self.limit + 1

    def candidates(
        self, pieces: Iterable[str], size: int, beam: int | None, listener: Listener | None
    ) -> Iterator[list[Translation]]:
        sources, beam = list(pieces), beam or self._decoding.beam
        offered = self._settings.candidates or (SAMPLES if self._settings.sample else beam)
        at_once = _TRANSLATIONS_AT_ONCE // offered

        def offers(member: Translator) -> Iterator[list[Translation]]:
            given = [_for(member, source) for source in sources]
            if not member.translates_any_text:
                # Outputs that were made elsewhere are recognised by their whole set.
                yield from checked_candidates(
                    member, given, self._settings.candidates or sys.maxsize, beam, listener
                )
                return
            for number, part in enumerate(in_chunks(given, at_once)):
                share = listener
                if listener and len(part) < len(given):
                    share = Share(listener, number * at_once, len(part), len(given))
                yield from checked_candidates(member, part, offered, max(beam, offered), share)

        pools: Iterator[Pool] = (
            (source, [each.text for ranked in by_member for each in ranked])
            for source, *by_member in zip(sources, *map(offers, self._asked), strict=True)
        )
        rank = self._by_risk if self._settings.method == "mbr" else self._rescored
        return (ranked[:size] for part in in_chunks(pools, at_once) for ranked in rank(part, listener))

    def _by_risk(self, pools: list[Pool], listener: Listener | None) -> Iterator[list[Translation]]:
        if self._settings.metric == "chrf":
            return (minimum_bayes_risk(pool) for _, pool in pools)
        require_usable([self._settings.metric])
        setup = MetricSetup((), self._scoring, threads=self.setup.runtime.threads, listener=listener)
        plain = ((without_inline_terms(source), pool) for source, pool in pools)
        return ranked_by_metric(self._settings.metric, setup, plain)

    def _rescored(self, pools: list[Pool], listener: Listener | None) -> Iterator[list[Translation]]:
        pools = [(source, list(dict.fromkeys(pool))) for source, pool in pools]
        pairs = [(source, text) for source, pool in pools for text in pool]
        by_candidate = zip(
            *(
                checked_losses(each, [(_for(each, source), text) for source, text in pairs], listener)
                for each in self._asked
            ),
            strict=True,
        )
        for _, pool in pools:
            losses = zip(pool, islice(by_candidate, len(pool)), strict=True)
            ranked = sorted(
                (rescored(*each, self._decoding.length_penalty) for each in losses), key=lambda t: t.score
            )
            yield [each for each in ranked if each.score < math.inf] or [Translation(pool[0], 0.0)]


def take_sampling(samples: int, settings: Mapping[str, Any]) -> tuple[Sampling, dict[str, Any]]:
    """Parts a caller's settings into those of its samples, and the rest."""
    if not 2 <= samples <= MOST_CANDIDATES:
        raise InputError(f"The number of samples must be between 2 and {MOST_CANDIDATES:,}, not {samples}.")
    own = {key: value for key, value in settings.items() if key in Sampling.model_fields}
    try:
        return Sampling(**own), {key: value for key, value in settings.items() if key not in own}
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"The samples cannot be drawn with this {first['loc'][0]}: {first['msg']}."
        ) from error


def among_samples(member: Translator, samples: int) -> Combination:
    """Gives minimum Bayes risk decoding with a translator that was opened with `Runtime.sampling`."""
    setup = member.setup
    if "sample" not in member.abilities:
        raise InputError(f"{setup.description.name} is {member.in_words}, which cannot draw samples.")
    settings = CombinationSettings(candidates=samples, sample=setup.runtime.sampling)
    description = setup.description.model_copy(update={"combination": settings})
    if member.is_a_chat_model:
        # As in any combination, it has its stages to itself, so that each of its answers is checked.
        member, harden = Staged(member), False if description.harden is False else None
        description = description.model_copy(update={"harden": harden, "stages": ()})
    whole = Combination(replace(setup, description=description, members=[member]))
    whole.abilities &= member.abilities
    return whole


def _for(member: Translator, piece: str) -> str:
    """Only a member that was trained with inline terms can read them."""
    return piece if member.preparation.follows_terms else without_inline_terms(piece)
