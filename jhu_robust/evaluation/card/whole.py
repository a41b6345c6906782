"""The card of one or more systems in one call, as `jhu-robust card` makes it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from jhu_robust.corpus.lines import text_pairs
from jhu_robust.engines import Listener
from jhu_robust.errors import InputError
from jhu_robust.evaluation.card.comparison import compare_cards
from jhu_robust.evaluation.card.measuring import measure_card
from jhu_robust.evaluation.system_scoring import scoring_for
from jhu_robust.metrics import ScoringSettings
from jhu_robust.metrics.groups import FEWEST_TO_TEST, TOO_FEW_TO_TEST
from jhu_robust.notices import LOGGER
from jhu_robust.results.card import CardComparison
from jhu_robust.system import System
from jhu_robust.text.noise import read_word_list

_Pairs = Iterable[tuple[str, str]]


def robustness_card(
    systems: System | Mapping[str, System],
    test: _Pairs,
    *,
    test_name: str = "the test set",
    raw: _Pairs | None = None,
    normalized: _Pairs | None = None,
    natural: Path | str | None = None,
    metrics: Sequence[str] = (),
    scoring: ScoringSettings | None = None,
    seed: int = 1,
    listener: Listener | None = None,
    announce: Callable[[str], None] = LOGGER.warning,
) -> CardComparison:
    """Measures what typos, case, links and emoji do to a system, or to several systems by name.

    `test` has (source, reference) pairs, as `read_pairs` gives them. `raw` and `normalized` are real noisy
    text and the same text after someone has mended it. `natural` is a file of words and their misspellings.
    Each of the `metrics` is also given with intervals and paired tests. Each system is closed after its turn.
    """
    named = {systems.name: systems} if isinstance(systems, System) else systems
    if len({system.pair for system in named.values()}) != 1:
        raise InputError(
            "A card needs at least one system, and all its systems must translate the same pair."
        )
    if (raw is None) != (normalized is None):
        raise InputError("Give both the raw and the normalized text, or neither.")
    pairs = list(text_pairs(test))
    real = (
        None if raw is None or normalized is None else (list(text_pairs(raw)), list(text_pairs(normalized)))
    )
    if metrics and len(pairs) < FEWEST_TO_TEST:
        LOGGER.warning("%s Do not rely on the p-values.", TOO_FEW_TO_TEST)
    words = read_word_list(natural) if natural else None
    settings, kytea = scoring_for(next(iter(named.values())), scoring)
    cards = {}
    for name, system in named.items():
        system.ensure_installed(announce)
        with system:
            cards[name] = measure_card(
                system,
                pairs,
                settings,
                real=real,
                words=words,
                seed=seed,
                kytea=kytea,
                threads=system.translator.setup.runtime.threads,
                listener=listener,
                metrics=metrics,
            )
    return compare_cards(cards, test_name, pairs)
