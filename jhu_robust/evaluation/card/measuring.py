"""Measures one system under each kind of noise."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from jhu_robust.corpus.documents.splitting import carrying, terms_of
from jhu_robust.errors import InputError
from jhu_robust.evaluation.card.examples import Segments, by_loss
from jhu_robust.evaluation.card.faults import find_faults
from jhu_robust.evaluation.measurement import Measurement, Pairs, sides
from jhu_robust.evaluation.planted_spans import Planted, found_in_order, plant_spans, without
from jhu_robust.metrics.bootstrap import confidence_interval, p_value
from jhu_robust.metrics.groups import FEWEST_TO_TEST, Group
from jhu_robust.metrics.registry import (
    METRICS,
    STANDARD_METRICS,
    require_usable,
)
from jhu_robust.metrics.scoring import Evaluation
from jhu_robust.metrics.terms import TERMS
from jhu_robust.notices import LOGGER
from jhu_robust.results.card import (
    Card,
    ResampledScore,
    Spans,
)
from jhu_robust.text.evidence.words import without_accents
from jhu_robust.text.noise.settings import NATURAL, SYNTHETIC, NoiseKind

CLEAN, _NORMALIZED, _RAW, _WITH_SPANS = "clean", "normalized real text", "raw real text", "with spans"
_SYNTHETIC_LEVEL, _NATURAL_LEVEL = 0.05, 0.5
_CASES = {"upper case": str.upper, "lower case": str.lower}


def measure_card(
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
    planted = plant_spans(sources[CLEAN], measurement.seed)
    with_spans = [carrying(each.text, terms_of(sources[CLEAN][each.line])) for each in planted]
    outputs = measurement.translated({**sources, _WITH_SPANS: with_spans})

    @cache
    def scored(name: str, ignores_case: bool) -> Evaluation:
        texts, wanted = outputs[name], references[name]
        if ignores_case:
            texts, wanted = ([text.casefold() for text in each] for each in (texts, wanted))
        # A metric that reads the source gets it without the noise, which is no part of what it says.
        return measurement.scored({name: texts}, wanted, [*STANDARD_METRICS, *metrics], sources[_usual(name)])

    @cache
    def resampled_bleu(name: str, ignores_case: bool) -> list[float]:
        return scored(name, ignores_case).resamples("bleu")[name]

    spans = _spans(measurement, planted, sources[CLEAN], outputs, references[CLEAN])
    card: Card = {"conditions": [], "spans": spans, "translations": outputs[CLEAN]}
    for name, texts in sources.items():
        recase, base = _CASES.get(name), _usual(name)
        noisy, usual = (scored(each, bool(recase)) for each in (name, base))
        bleu, usual_bleu = noisy.values("bleu")[name], usual.values("bleu")[base]
        p = None
        if name != base and len(noisy.places) >= FEWEST_TO_TEST and noisy.places == usual.places:
            after, before = (resampled_bleu(each, bool(recase)) for each in (name, base))
            p = p_value(after, before, bleu - usual_bleu)
        faults = find_faults(texts, references[name], outputs[name])
        segments = Segments(
            range(len(texts)), texts, outputs[name], sources[base], outputs[base], references[name]
        )
        card["conditions"].append(
            {
                "condition": name,
                "segments": len(texts),
                "ignores_case": bool(recase),
                "bleu": bleu,
                "usual_bleu": usual_bleu,
                "chrf": noisy.values("chrf")[name],
                "case_kept": sum(text == recase(text) for text in outputs[name]) if recase else None,
                "empty": len(faults["empty"]),
                "looping": len(faults["looping"]),
                "untranslated": len(faults["untranslated"]),
                "usual_chrf": usual.values("chrf")[base],
                "p": p,
                "examples": segments.examples({"loss": by_loss(noisy, usual), **faults}),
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
        if _usual(name) == CLEAN
    }
    if not (covered := scored[CLEAN].covered(TERMS)):
        return {}
    if covered < FEWEST_TO_TEST:
        LOGGER.warning("Fewer than %d segments have a term. Do not rely on the p-values.", FEWEST_TO_TEST)
    return {name: _tested(TERMS, each, scored[CLEAN]) for name, each in scored.items()}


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
    sources = {CLEAN: clean} | {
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
    return _NORMALIZED if condition in (_RAW, _NORMALIZED) else CLEAN


def _spans(
    measurement: Measurement,
    planted: list[Planted],
    sources: list[str],
    outputs: dict[str, list[str]],
    references: list[str],
) -> Spans:
    both, lines = list(zip(planted, outputs[_WITH_SPANS], strict=True)), [each.line for each in planted]
    segments = Segments(
        lines,
        [each.text for each in planted],
        outputs[_WITH_SPANS],
        *([texts[line] for line in lines] for texts in (sources, outputs[CLEAN], references)),
    )
    noisy, usual = (
        measurement.scored({_WITH_SPANS: texts}, segments.references, STANDARD_METRICS)
        for texts in ([without(each.spans, text) for each, text in both], segments.usual_outputs)
    )
    # A small test set is used several times, and its repeats are no further evidence.
    once, p = Group("", "", range(len(set(lines)))), None
    if noisy.covered("bleu", once) >= FEWEST_TO_TEST:
        after, before = (each.values("bleu", once)[_WITH_SPANS] for each in (noisy, usual))
        resamples, usual_resamples = (each.resamples("bleu", once)[_WITH_SPANS] for each in (noisy, usual))
        p = p_value(resamples, usual_resamples, after - before)
    kept = [sum(min(each.spans.count(s), text.count(s)) for s in set(each.spans)) for each, text in both]
    lost = [place for place, each in enumerate(planted) if kept[place] < len(each.spans)]
    return {
        "sentences": len(planted),
        "planted": sum(len(each.spans) for each in planted),
        "kept": sum(kept),
        "in_order": sum(found_in_order(each.spans, text) for each, text in both),
        "rest_bleu": noisy.values("bleu")[_WITH_SPANS],
        "usual_bleu": usual.values("bleu")[_WITH_SPANS],
        "p": p,
        "examples": segments.examples({"loss": by_loss(noisy, usual), "lost": lost}),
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
