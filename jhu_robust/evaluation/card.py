"""The card of one or more systems in one call, as `jhu-robust card` makes it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, cast

from jhu_robust.corpus.lines import text_pairs
from jhu_robust.corpus.stored import stored_pairs
from jhu_robust.engines import Listener
from jhu_robust.errors import InputError
from jhu_robust.evaluation.planted_spans import Planted, found_in_order, plant_spans, without
from jhu_robust.evaluation.system_scoring import scoring_for
from jhu_robust.evaluation.test_sets import segmenter
from jhu_robust.files import read_versioned, write_json
from jhu_robust.metrics import (
    Evaluation,
    MetricSetup,
    ScoringSettings,
    corpus_bleu,
    corpus_chrf,
    sentence_chrf,
)
from jhu_robust.metrics.groups import FEWEST_TO_TEST, TOO_FEW_TO_TEST
from jhu_robust.metrics.registry import METRICS, metric_info, metric_versions, require_usable
from jhu_robust.metrics.scoring import Resampled
from jhu_robust.notices import LOGGER
from jhu_robust.results.card import (
    Card,
    CardComparison,
    CardMetric,
    Condition,
    Faults,
    ResampledScore,
    SpanCounts,
    Spans,
)
from jhu_robust.system import System
from jhu_robust.text.broken_output import is_copy, loops, units_of
from jhu_robust.text.kytea import KyTea
from jhu_robust.text.noise import NATURAL, SYNTHETIC, NoiseSettings, WordList, add_noise, read_word_list
from jhu_robust.text.noise.realistic import without_accents
from jhu_robust.text.placeholders import hide
from jhu_robust.workflow import BESIDE_DRIVER, ENGINE_NEEDS, Context, Input, Step, Summary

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


Pairs = Sequence[tuple[str, str]]

CLEAN, NORMALIZED, RAW = "clean", "normalized real text", "raw real text"

_SYNTHETIC_LEVEL, _NATURAL_LEVEL = 0.05, 0.5
_CASES = {"upper case": str.upper, "lower case": str.lower}


def measure_card(
    system: System,
    pairs: Pairs,
    scoring: ScoringSettings,
    *,
    real: tuple[Pairs, Pairs] | None = None,
    words: WordList | None = None,
    seed: int = 1,
    kytea: KyTea | None = None,
    listener: Listener | None = None,
    metrics: Sequence[str] = (),
    threads: int | None = None,
) -> Card:
    """Translates the test set as it is and under each kind of noise, and scores the translations.

    `real` is noisy text as it was written, and as someone has normalised it. Each of the `metrics` is also
    given with an interval and a paired test.
    """
    require_usable(metrics)
    for metric in metrics:
        METRICS[metric].prepare(scoring)
    sources, references = [source for source, _ in pairs], [reference for _, reference in pairs]
    if not any(map(str.strip, sources)):
        raise InputError("The test set has no source text.")
    if real and len(real[0]) != len(real[1]):
        raise InputError(
            f"The raw text has {len(real[0])} segments and the normalised text {len(real[1])}. "
            "They must be two forms of the same sentences."
        )
    sets = {name: (texts, references) for name, texts in _conditions(sources, words, seed).items()}
    for name, form in zip((NORMALIZED, RAW), real[::-1], strict=True) if real else ():
        sets[name] = [source for source, _ in form], [reference for _, reference in form]
    planted = plant_spans(sources, seed)
    inputs = [*chain.from_iterable(texts for texts, _ in sets.values()), *(each.text for each in planted)]
    distinct = list(dict.fromkeys(inputs))
    translated = map(
        dict(zip(distinct, system.translate(distinct, listener=listener), strict=True)).__getitem__, inputs
    )
    outputs = {name: list(islice(translated, len(texts))) for name, (texts, _) in sets.items()}

    def bleu(hypotheses: Sequence[str], wanted: Sequence[str], ignores_case: bool = False) -> float:
        if ignores_case:
            hypotheses, wanted = ([text.casefold() for text in texts] for texts in (hypotheses, wanted))
        return corpus_bleu(hypotheses, wanted, scoring, kytea=kytea)

    rows: list[Condition] = []
    further, setup = {}, MetricSetup((), scoring, kytea=kytea, threads=threads, listener=listener)
    for name, (texts, wanted) in sets.items():
        usual, recase = NORMALIZED if name in (RAW, NORMALIZED) else CLEAN, _CASES.get(name)
        got = [text.casefold() for text in outputs[name]] if recase else outputs[name]
        if metrics:
            both = Outputs(outputs[name], wanted, outputs[usual], sets[usual][1], sets[usual][0])
            further[name] = condition_scores(both, metrics, setup, bool(recase))
        rows.append(
            {
                "condition": name,
                "segments": len(texts),
                "ignores_case": bool(recase),
                "bleu": bleu(outputs[name], wanted, bool(recase)),
                "usual_bleu": bleu(outputs[usual], sets[usual][1], bool(recase)),
                "chrf": corpus_chrf(got, [text.casefold() for text in wanted] if recase else wanted),
                "case_kept": sum(text == recase(text) for text in outputs[name]) if recase else None,
                **count_faults(texts, wanted, outputs[name]),
            }
        )
    with_spans, wanted = list(translated), [references[each.line] for each in planted]
    spans: Spans = {
        **_span_counts(planted, with_spans),
        "rest_bleu": bleu(
            [without(p.spans, text) for p, text in zip(planted, with_spans, strict=True)], wanted
        ),
        "usual_bleu": bleu([outputs[CLEAN][each.line] for each in planted], wanted),
    }
    card: Card = {"conditions": rows, "spans": spans, "translations": outputs[CLEAN]}
    if metrics:
        card["metrics"] = further
    return card


def _conditions(sources: list[str], words: WordList | None, seed: int) -> dict[str, list[str]]:
    """One that leaves the text as it is, such as no accents in English, is left out."""
    noises = [NoiseSettings(kind=kind, prob=_SYNTHETIC_LEVEL, seed=seed) for kind in SYNTHETIC]
    if words:
        noises.append(NoiseSettings(kind=NATURAL, prob=_NATURAL_LEVEL, seed=seed))
    changed = {f"{each.kind} {each.prob:.0%}": list(add_noise(sources, each, words)) for each in noises}
    changed |= {name: list(map(change, sources)) for name, change in _CASES.items()}
    changed["no accents"] = list(map(without_accents, sources))
    return {CLEAN: sources} | {name: texts for name, texts in changed.items() if texts != sources}


def _span_counts(planted: list[Planted], outputs: list[str]) -> SpanCounts:
    both = list(zip(planted, outputs, strict=True))
    return {
        "sentences": len(planted),
        "planted": sum(len(each.spans) for each in planted),
        "kept": sum(min(each.spans.count(s), text.count(s)) for each, text in both for s in set(each.spans)),
        "in_order": sum(found_in_order(each.spans, text) for each, text in both),
    }


def count_faults(sources: Sequence[str], references: Sequence[str], outputs: Sequence[str]) -> Faults:
    """What the source or the reference does too is no fault."""
    counts = Faults(empty=0, looping=0, untranslated=0)
    for texts in zip(sources, references, outputs, strict=True):
        source, reference, output = (units_of(hide(text).text) for text in texts)
        counts["empty"] += bool(source and reference and not output)
        *given, written = map(loops, texts, (source, reference, output))
        counts["looping"] += written and not any(given)
        counts["untranslated"] += is_copy(output, source) and not is_copy(reference, source)
    return counts


class Outputs(NamedTuple):
    """The translations of a text with noise, and of the same text without."""

    noisy: Sequence[str]
    references: Sequence[str]
    usual: Sequence[str]
    usual_references: Sequence[str]
    usual_sources: Sequence[str]
    """A metric that reads the source is given this one, since the noise is no part of what it says."""


def condition_scores(
    outputs: Outputs, metrics: Sequence[str], setup: MetricSetup, ignores_case: bool
) -> dict[str, ResampledScore]:
    def evaluate(texts: Sequence[str], references: Sequence[str]) -> Evaluation:
        if ignores_case:
            texts, references = ([text.casefold() for text in each] for each in (texts, references))
        return Evaluation(
            {"": texts}, replace(setup, references=references, sources=outputs.usual_sources), metrics
        )

    noisy, usual = (
        evaluate(outputs.noisy, outputs.references),
        evaluate(outputs.usual, outputs.usual_references),
    )
    scores: dict[str, ResampledScore] = {}
    for name, summary in noisy.scores()[""].metrics.items():
        own, without_noise = noisy.resampled(name)[""], usual.resampled(name)[""]
        scores[name] = {
            "value": own.score,
            "interval": list(own.interval),
            "signature": summary.signature,
            "usual": without_noise.score,
            "p_against_usual": own.p_against(without_noise),
            "resamples": own.resamples,
        }
    return scores


def compared_metrics(by_system: Mapping[str, Mapping[str, Mapping[str, ResampledScore]]]) -> list[CardMetric]:
    """`by_system` has each system's scores by condition and metric. Each is tested against the first."""
    first = next(iter(by_system.values()))

    def resampled(score: ResampledScore) -> Resampled:
        return Resampled(score["value"], score["resamples"])

    return [
        {
            "metric": metric_info(name),
            "signature": any_score["signature"],
            "scores": [
                {
                    "system": system,
                    "condition": condition,
                    "value": scores[name]["value"],
                    "interval": scores[name]["interval"],
                    "usual": scores[name]["usual"],
                    "p_against_usual": scores[name]["p_against_usual"],
                    "p_against_first": None
                    if own is first
                    else resampled(scores[name]).p_against(resampled(first[condition][name])),
                }
                for system, own in by_system.items()
                for condition, scores in own.items()
            ],
        }
        for name, any_score in next(iter(first.values())).items()
    ]


_WORST = 10
# A line of two words scores 0 or 100, and would crowd out the others.
_FEWEST_CHARACTERS = 15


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
        compared["metrics"] = compared_metrics({name: card["metrics"] for name, card in cards.items()})
    return compared


_FILE, _FORMAT = "card.json", 1


@dataclass(frozen=True, eq=False)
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

    def tools(self) -> Mapping[str, str]:
        return metric_versions(["bleu", *self.metrics], self.scoring)

    def run(self, context: Context) -> Summary:
        real = [list(stored_pairs(corpus.path)) for corpus in self.real]
        with System(self.system.path, threads=context.cores, allow_commands=True) as system:
            card = measure_card(
                system,
                list(stored_pairs(self.test.path)),
                self.scoring,
                real=(real[0], real[1]) if real else None,
                words=read_word_list(self.misspellings.path) if self.misspellings else None,
                kytea=segmenter(self.kytea),
                listener=context,
                metrics=self.metrics,
                threads=context.cores,
            )
        write_json(context.output / _FILE, {"format": _FORMAT, **card})
        return {}


@dataclass(frozen=True, eq=False)
class CompareCards(Step):
    kind = "cards"
    needs = BESIDE_DRIVER

    test_name: str
    test: Input
    cards: dict[str, Input]

    def run(self, context: Context) -> CardComparison:
        cards = {
            name: cast(Card, read_versioned(card.path / _FILE, _FORMAT)) for name, card in self.cards.items()
        }
        return compare_cards(cards, self.test_name, list(stored_pairs(self.test.path)))
