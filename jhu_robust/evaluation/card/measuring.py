"""The robustness card: what a system does with text that is not as clean as its training data."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import cast

from jhu_robust.corpus.catalogue.fetching import fetch
from jhu_robust.corpus.documents.splitting import carrying, terms_of
from jhu_robust.corpus.lines import text_pairs
from jhu_robust.corpus.stored import stored_pairs, stored_sources
from jhu_robust.engines import Listener
from jhu_robust.errors import InputError
from jhu_robust.evaluation.measurement import Measurement, Pairs, sides, step_measurement
from jhu_robust.evaluation.phemt import (
    PhemtChoice,
    Row,
    compare_hits,
    hits_of,
    is_for,
    phemt_listing,
    read_rows,
    stored_hits,
)
from jhu_robust.evaluation.planted_spans import Planted, found_in_order, plant_spans, without
from jhu_robust.files import data_folder, read_versioned, write_json
from jhu_robust.languages import Pair
from jhu_robust.metrics import ScoringSettings
from jhu_robust.metrics.bootstrap import confidence_interval, p_value
from jhu_robust.metrics.groups import FEWEST_TO_TEST, TOO_FEW_TO_TEST
from jhu_robust.metrics.registry import (
    METRICS,
    STANDARD_METRICS,
    metric_info,
    metric_versions,
    require_usable,
)
from jhu_robust.metrics.scoring import Evaluation, sentence_chrf
from jhu_robust.metrics.terms import TERMS
from jhu_robust.notices import LOGGER
from jhu_robust.results.card import (
    Card,
    CardComparison,
    CardMetric,
    ConditionScore,
    Faults,
    Phemt,
    PhemtRows,
    ResampledScore,
    Spans,
)
from jhu_robust.system import System
from jhu_robust.text.evidence.words import without_accents
from jhu_robust.text.noise.settings import NATURAL, SYNTHETIC, NoiseKind
from jhu_robust.text.spans import without_spans
from jhu_robust.text.stages.retry import is_copy, loops, units_of
from jhu_robust.text.terms.finding import with_terms
from jhu_robust.text.terms.table import read_terms
from jhu_robust.workflow import BESIDE_DRIVER, ENGINE_NEEDS, Context, Input, Step

_GivenPairs = Iterable[tuple[str, str]]

_CLEAN, _NORMALIZED, _RAW, _WITH_SPANS = "clean", "normalized real text", "raw real text", "with spans"
_SYNTHETIC_LEVEL, _NATURAL_LEVEL = 0.05, 0.5
_CASES = {"upper case": str.upper, "lower case": str.lower}
_WORST = 10
# A line of two words scores 0 or 100, and would crowd out the others.
_FEWEST_CHARACTERS = 15
_FILE, _FORMAT = "card.json", 1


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
        cards[name] = _measure_card(own, pairs, real, metrics, sides(pairs)[0])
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


def _measure_card(
    measurement: Measurement,
    pairs: Pairs,
    real: Sequence[Pairs],
    metrics: Sequence[str],
    asked: Sequence[str],
) -> Card:
    """Translates the test set as it is and under each kind of noise, and scores the translations.

    `real` is empty, or has noisy text as it was written and as someone has normalised it. `asked` has
    the sources of `pairs` with the terms to score, which include any that are stored with the system.
    """
    metrics = [name for name in metrics if name != TERMS]
    require_usable(metrics)
    for metric in metrics:
        METRICS[metric].prepare(measurement.scoring)
    sources, references = _conditions(measurement, pairs, real)
    planted = plant_spans(sources[_CLEAN], measurement.seed)
    with_spans = [carrying(each.text, terms_of(sources[_CLEAN][each.line])) for each in planted]
    outputs = measurement.translated({**sources, _WITH_SPANS: with_spans})

    @cache
    def scored(name: str, ignores_case: bool) -> Evaluation:
        texts, wanted = outputs[name], references[name]
        if ignores_case:
            texts, wanted = ([text.casefold() for text in each] for each in (texts, wanted))
        # A metric that reads the source gets it without the noise, which is no part of what it says.
        return measurement.scored({name: texts}, wanted, [*STANDARD_METRICS, *metrics], sources[_usual(name)])

    spans = _spans(measurement, planted, outputs, references[_CLEAN])
    card: Card = {"conditions": [], "spans": spans, "translations": outputs[_CLEAN]}
    for name, texts in sources.items():
        recase = _CASES.get(name)
        noisy, usual = scored(name, bool(recase)), scored(_usual(name), bool(recase))
        card["conditions"].append(
            {
                "condition": name,
                "segments": len(texts),
                "ignores_case": bool(recase),
                "bleu": noisy.values("bleu")[name],
                "usual_bleu": usual.values("bleu")[_usual(name)],
                "chrf": noisy.values("chrf")[name],
                "case_kept": sum(text == recase(text) for text in outputs[name]) if recase else None,
                **count_faults(texts, references[name], outputs[name]),
            }
        )
        if metrics:
            card.setdefault("metrics", {})[name] = {each: _tested(each, noisy, usual) for each in metrics}
    for name, score in _term_scores(measurement, outputs, asked, sources).items():
        card.setdefault("metrics", {}).setdefault(name, {})[TERMS] = score
    return card


def _term_scores(
    measurement: Measurement,
    outputs: Mapping[str, list[str]],
    asked: Sequence[str],
    conditions: Iterable[str],
) -> dict[str, ResampledScore]:
    """The terms of the clean text count under every noise, also where a typo hides them from the system."""
    if not any(map(terms_of, asked)):
        return {}
    scored = {
        name: measurement.scored({name: outputs[name]}, (), [TERMS], asked)
        for name in conditions
        if _usual(name) == _CLEAN
    }
    if not (covered := scored[_CLEAN].covered(TERMS)):
        return {}
    if covered < FEWEST_TO_TEST:
        LOGGER.warning("Fewer than %d segments have a term. Do not rely on the p-values.", FEWEST_TO_TEST)
    return {name: _tested(TERMS, each, scored[_CLEAN]) for name, each in scored.items()}


def _conditions(
    measurement: Measurement, pairs: Pairs, real: Sequence[Pairs]
) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """Gives the sources and the references of each condition.

    A condition that leaves the text as it is, such as no accents in English, is left out.
    """
    clean, wanted = sides(pairs)
    if not any(map(str.strip, clean)):
        raise InputError("The test set has no source text.")
    levels: dict[NoiseKind, float] = dict.fromkeys(SYNTHETIC, _SYNTHETIC_LEVEL)
    if measurement.words:
        levels[NATURAL] = _NATURAL_LEVEL
    changed = {f"{kind} {prob:.0%}": measurement.noised(clean, kind, prob) for kind, prob in levels.items()}
    changed |= {name: list(map(change, clean)) for name, change in _CASES.items()}
    changed["no accents"] = list(map(without_accents, clean))
    sources = {_CLEAN: clean} | {
        name: list(map(carrying, texts, map(terms_of, clean)))
        for name, texts in changed.items()
        if texts != clean
    }
    references = dict.fromkeys(sources, wanted)
    if real:
        raw, normalized = real
        if len(raw) != len(normalized):
            raise InputError(
                f"The raw text has {len(raw)} segments and the normalised text {len(normalized)}. "
                "They must be two forms of the same sentences."
            )
        sources[_NORMALIZED], references[_NORMALIZED] = sides(normalized)
        sources[_RAW], references[_RAW] = sides(raw)
    return sources, references


def _usual(condition: str) -> str:
    """Gives the condition that has the same text without the noise."""
    return _NORMALIZED if condition in (_RAW, _NORMALIZED) else _CLEAN


def _spans(
    measurement: Measurement, planted: list[Planted], outputs: dict[str, list[str]], references: list[str]
) -> Spans:
    both = list(zip(planted, outputs[_WITH_SPANS], strict=True))
    texts = {
        _WITH_SPANS: [without(each.spans, text) for each, text in both],
        _CLEAN: [outputs[_CLEAN][each.line] for each in planted],
    }
    bleu = measurement.scored(texts, [references[each.line] for each in planted]).values("bleu")
    return {
        "sentences": len(planted),
        "planted": sum(len(each.spans) for each in planted),
        "kept": sum(min(each.spans.count(s), text.count(s)) for each, text in both for s in set(each.spans)),
        "in_order": sum(found_in_order(each.spans, text) for each, text in both),
        "rest_bleu": bleu[_WITH_SPANS],
        "usual_bleu": bleu[_CLEAN],
    }


def _tested(metric: str, noisy: Evaluation, usual: Evaluation) -> ResampledScore:
    """Tests a score under noise against that of the same text without the noise."""
    (value,), (usual_value,) = (each.values(metric).values() for each in (noisy, usual))
    (resamples,), (usual_resamples,) = (each.resamples(metric).values() for each in (noisy, usual))
    return {
        "value": value,
        "interval": list(confidence_interval(resamples)),
        "signature": noisy.signature(metric),
        "usual": usual_value,
        "p_against_usual": p_value(resamples, usual_resamples, value - usual_value),
        "resamples": resamples,
    }


def count_faults(sources: Sequence[str], references: Sequence[str], outputs: Sequence[str]) -> Faults:
    """Counts the outputs that are broken. What the source or the reference does too is no fault."""
    counts = Faults(empty=0, looping=0, untranslated=0)
    for texts in zip(sources, references, outputs, strict=True):
        source, reference, output = (units_of(without_spans(text)) for text in texts)
        counts["empty"] += bool(source and reference and not output)
        *given, written = map(loops, texts, (source, reference, output))
        counts["looping"] += written and not any(given)
        counts["untranslated"] += is_copy(output, source) and not is_copy(reference, source)
    return counts


def compare_cards(cards: Mapping[str, Card], test: str, pairs: Pairs) -> CardComparison:
    """Sets the cards of named systems side by side. `test` is the name of the test set that `pairs` holds.

    The worst segments are those where the first system is furthest below the second, if there is a second.
    """
    references = [reference for _, reference in pairs]
    chrf = {name: sentence_chrf(card["translations"], references) for name, card in cards.items()}
    own, other, *_ = *chrf.values(), [0.0] * len(pairs)
    lines = sorted(
        range(len(pairs)), key=lambda n: (len(references[n]) < _FEWEST_CHARACTERS, own[n] - other[n])
    )
    compared: CardComparison = {
        "test": test,
        "systems": [
            {"system": name, "conditions": card["conditions"], "spans": card["spans"]}
            for name, card in cards.items()
        ],
        "worst": [
            {
                "line": line + 1,
                "source": pairs[line][0],
                "reference": references[line],
                "translations": [
                    {"system": name, "text": card["translations"][line], "chrf": chrf[name][line]}
                    for name, card in cards.items()
                ],
            }
            for line in lines[:_WORST]
        ],
    }
    if all("metrics" in card for card in cards.values()):
        compared["metrics"] = [
            _compared_by(name, cards) for name in next(iter(cards.values()))["metrics"][_CLEAN]
        ]
    return compared


def _compared_by(metric: str, cards: Mapping[str, Card]) -> CardMetric:
    """Lists one metric's scores under every condition. Each system is tested against the first."""
    first, scores = next(iter(cards.values())), list[ConditionScore]()
    for system, card in cards.items():
        for condition, by_metric in card["metrics"].items():
            if metric not in by_metric:  # the real text has no terms
                continue
            own, other = by_metric[metric], first["metrics"][condition][metric]
            p = p_value(own["resamples"], other["resamples"], own["value"] - other["value"])
            scores.append(
                {
                    "system": system,
                    "condition": condition,
                    "value": own["value"],
                    "interval": own["interval"],
                    "usual": own["usual"],
                    "p_against_usual": own["p_against_usual"],
                    "p_against_first": None if card is first else p,
                }
            )
    signature = first["metrics"][_CLEAN][metric]["signature"]
    return {"metric": metric_info(metric), "signature": signature, "scores": scores}


class MeasureCard(Step):
    kind = "card"
    version = 3
    needs = ENGINE_NEEDS

    system: Input
    test: Input
    real: tuple[Input, ...]
    """The raw and the normalised corpus, or none."""
    misspellings: Input | None
    scoring: ScoringSettings
    kytea: Input | None
    versions: dict[str, str]
    metrics: tuple[str, ...] = ()
    with_terms: tuple[Input, ...] = ()
    """If the test set has terms, its sources with those that a system is given, and with those to score."""

    def tools(self) -> Mapping[str, str]:
        return metric_versions(["bleu", *self.metrics, *[TERMS] * bool(self.with_terms)], self.scoring)

    def run(self, context: Context) -> None:
        pairs, *real = (list(stored_pairs(corpus.path)) for corpus in (self.test, *self.real))
        asked: list[str] = []
        if self.with_terms:
            given, asked = (list(stored_sources(sources.path)) for sources in self.with_terms)
            pairs = list(zip(given, sides(pairs)[1], strict=True))
        with step_measurement(context, self.system, self.scoring, self.kytea, self.misspellings) as own:
            card = _measure_card(own, pairs, real, self.metrics, asked)
        write_json(context.output / _FILE, {"format": _FORMAT, **card})


class CompareCards(Step):
    kind = "cards"
    needs = BESIDE_DRIVER

    test_name: str
    test: Input
    cards: dict[str, Input]
    phemt: dict[str, Input]
    """The same systems' hits on PheMT, or none."""
    phemt_rows: PhemtRows
    scoring: ScoringSettings

    def run(self, context: Context) -> CardComparison:
        cards = {
            name: cast(Card, read_versioned(card.path / _FILE, _FORMAT)) for name, card in self.cards.items()
        }
        compared = compare_cards(cards, self.test_name, list(stored_pairs(self.test.path)))
        hits = {name: stored_hits(measured) for name, measured in self.phemt.items()}
        if any(hits.values()):
            compared["phemt"] = compare_hits(hits, self.phemt_rows, self.scoring)
        return compared
