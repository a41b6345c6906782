"""Makes a card outside a run, for `jhu-robust card` and for Python."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from jhu_robust.corpus.catalogue.fetching import fetch
from jhu_robust.corpus.documents.splitting import terms_of
from jhu_robust.corpus.lines import text_pairs
from jhu_robust.engines import Listener
from jhu_robust.errors import InputError
from jhu_robust.evaluation.card.comparing import compare_cards
from jhu_robust.evaluation.card.measuring import measure_card
from jhu_robust.evaluation.measurement import Measurement, Pairs, sides
from jhu_robust.evaluation.phemt import (
    PhemtChoice,
    Row,
    compare_hits,
    hits_of,
    is_for,
    phemt_listing,
    read_rows,
)
from jhu_robust.files import data_folder
from jhu_robust.languages import Pair
from jhu_robust.metrics import ScoringSettings
from jhu_robust.metrics.groups import FEWEST_TO_TEST, TOO_FEW_TO_TEST
from jhu_robust.metrics.terms import TERMS
from jhu_robust.notices import LOGGER
from jhu_robust.results.card import (
    CardComparison,
    Phemt,
    PhemtRows,
)
from jhu_robust.system import System
from jhu_robust.text.terms.finding import with_terms
from jhu_robust.text.terms.table import read_terms

_GivenPairs = Iterable[tuple[str, str]]


def robustness_card(
    systems: System | Mapping[str, System],
    test: _GivenPairs,
    *,
    test_name: str = "the test set",
    raw: _GivenPairs | None = None,
    normalized: _GivenPairs | None = None,
    natural: Path | str | None = None,
    metrics: Sequence[str] = (),
    terms: Path | str | None = None,
    phemt: PhemtChoice = None,
    data: Path | str | None = None,
    scoring: ScoringSettings | None = None,
    seed: int = 1,
    listener: Listener | None = None,
    announce: Callable[[str], None] = LOGGER.warning,
) -> CardComparison:
    """Measures what typos, case, links and emoji do to a system, or to several systems by name.

    `test` has (source, reference) pairs, as `read_pairs` gives them. `raw` and `normalized` are real noisy
    text and the same text after someone has mended it. `natural` is a file of words and their misspellings.
    Each of the `metrics` is also given with intervals and paired tests. Each system is closed after its turn.

    `terms` is a file of terms. The systems are asked for those that `test` has, and for any that its sources
    carry, and the card shows how many they say under each kind of noise.

    From Japanese to English, the card has PheMT if that is in the folder `data` or has been downloaded.
    `phemt` fetches it and chooses its rows: "test" for those of MTNT's test set, or "all". False omits it.
    """
    named = {systems.name: systems} if isinstance(systems, System) else systems
    if len({system.pair for system in named.values()}) != 1:
        raise InputError(
            "A card needs at least one system, and all its systems must translate the same pair."
        )
    if (raw is None) != (normalized is None):
        raise InputError("Give both the raw and the normalized text, or neither.")
    pairs = list(text_pairs(test))
    real = [list(text_pairs(form)) for form in (raw, normalized) if form is not None]
    if metrics and len(pairs) < FEWEST_TO_TEST:
        LOGGER.warning("%s Do not rely on the p-values.", TOO_FEW_TO_TEST)
    # The first system decides how all are scored.
    first = Measurement.of(next(iter(named.values())), listener, natural, seed, scoring)
    pairs = _with_their_terms(pairs, terms, first.system.pair, are_needed=TERMS in metrics)
    rows, cards, hits = _phemt_rows(first.system.pair, phemt, data, announce), {}, {}
    for name, own in _in_turn(named, first, announce):
        cards[name] = measure_card(own, pairs, real, metrics, sides(pairs)[0])
        hits[name] = hits_of(own, rows) if rows else []
    compared = compare_cards(cards, test_name, pairs)
    if rows:
        compared["phemt"] = compare_hits(hits, phemt or "test", first.scoring)
    return compared


def phemt_alone(
    systems: Mapping[str, System],
    which: PhemtRows,
    data: Path | None,
    scoring: ScoringSettings,
    listener: Listener | None,
    announce: Callable[[str], None],
) -> Phemt:
    """Gives the part of the card that needs no test set."""
    first = Measurement.of(next(iter(systems.values())), listener)
    rows = _phemt_rows(first.system.pair, which, data, announce)
    hits = {name: hits_of(own, rows) for name, own in _in_turn(systems, first, announce)}
    return compare_hits(hits, which, scoring)


def _in_turn(
    systems: Mapping[str, System], first: Measurement, announce: Callable[[str], None]
) -> Iterator[tuple[str, Measurement]]:
    """Opens one system at a time, so that only one is in memory."""
    for name, system in systems.items():
        system.ensure_installed(announce)
        with system:
            yield name, replace(first, system=system)


def _with_their_terms(
    pairs: Pairs, file: Path | str | None, pair: Pair, are_needed: bool
) -> list[tuple[str, str]]:
    sources, references = sides(pairs)
    if file or any(map(terms_of, sources)):
        sources = with_terms(sources, read_terms(Path(file), pair) if file else (), pair.source)
        if not any(map(terms_of, sources)):
            LOGGER.warning(
                "The test set has none of the terms. Check that each row has the %s term first.",
                pair.source,
            )
    elif are_needed:
        raise InputError(
            f"The metric '{TERMS}' needs terms, and the test set has none. Give a file of terms."
        )
    return list(zip(sources, references, strict=True))


def _phemt_rows(
    pair: Pair, choice: PhemtChoice, data: Path | str | None, announce: Callable[[str], None]
) -> list[Row]:
    if choice not in (None, False, "test", "all"):
        raise InputError(f'`phemt` must be "test", "all", False or None, not {choice!r}.')
    if choice and not is_for(pair):
        raise InputError(f"PheMT is for translation from Japanese to English, but the system is for {pair}.")
    folder = data_folder(Path(data) if data else None)
    if not (listing := phemt_listing(pair, choice, folder)):
        if choice is None and is_for(pair):
            announce(
                "The card lacks PheMT, which is not on this machine. `jhu-robust data fetch phemt` gets it."
            )
        return []
    files = fetch(listing, folder)
    if not (rows := read_rows(files, choice or "test")):
        raise InputError(f"PheMT's files, such as {files[0]}, have no rows to score.")
    return rows
