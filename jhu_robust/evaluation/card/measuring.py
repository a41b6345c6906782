"""One system's card."""

from collections.abc import Sequence
from itertools import chain, islice

from jhu_robust.engines import Listener
from jhu_robust.errors import InputError
from jhu_robust.evaluation.card.faults import count_faults
from jhu_robust.evaluation.card.metric_scores import Outputs, condition_scores
from jhu_robust.evaluation.card.planted_spans import Planted, found_in_order, plant_spans, without
from jhu_robust.metrics import MetricSetup, ScoringSettings, corpus_bleu, corpus_chrf
from jhu_robust.metrics.registry import METRICS, require_usable
from jhu_robust.results.card import Card, Condition, SpanCounts, Spans
from jhu_robust.system import System
from jhu_robust.text.kytea import KyTea
from jhu_robust.text.noise import NATURAL, SYNTHETIC, NoiseSettings, WordList, add_noise
from jhu_robust.text.noise.realistic import without_accents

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
