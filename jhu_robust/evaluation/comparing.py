"""Compares two systems' translations of one test set."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from jhu_robust.corpus import CorpusFormat
from jhu_robust.engines import Listener
from jhu_robust.errors import InputError
from jhu_robust.evaluation.differences import marked, words_gained
from jhu_robust.evaluation.scored_files import ScoredText, read_scored_files
from jhu_robust.languages import Pair
from jhu_robust.metrics import Evaluation, ScoringSettings
from jhu_robust.metrics.evaluation import composed
from jhu_robust.metrics.registry import STANDARD_METRICS, metric_info
from jhu_robust.metrics.settings import blindness
from jhu_robust.notices import LOGGER
from jhu_robust.results.comparison import Comparison
from jhu_robust.text.kytea import KyTea


def compare_files(
    hypotheses: Sequence[Path | str],
    references: Sequence[Path | str],
    pair: Pair | str,
    *,
    source: Path | str | None = None,
    domains: Path | str | None = None,
    noise: Path | str | None = None,
    metrics: Iterable[str] = (),
    scoring: ScoringSettings | None = None,
    kytea: KyTea | None = None,
    systems: Sequence[str] = (),
    translator: str | None = None,
    format: CorpusFormat | None = None,
    columns: tuple[int, int] | None = None,
    threads: int | None = None,
    listener: Listener | None = None,
) -> Comparison:
    """Compares two systems' translations, given as files. `render_comparison` makes a page of the result.

    `hypotheses` is two files, or files from which `systems` chooses two systems by name. Without `kytea`,
    Japanese is split into characters. The other arguments are the options of `jhu-robust compare`.
    """
    files = read_scored_files(
        hypotheses,
        references,
        pair,
        source=source,
        domains=domains,
        noise=noise,
        systems=systems,
        translator=translator,
        format=format,
        columns=columns,
    )
    if not source:
        LOGGER.info(
            "No source was given, so lengths are the reference's. A file with both sides can be both."
        )
    given = files.text.translations
    order = systems if set(systems) == set(given) else given
    text = replace(files.text, translations={files.short_names[name]: given[name] for name in order})
    return compare_outputs(
        text, scoring or ScoringSettings(), metrics, kytea=kytea, threads=threads, listener=listener
    )


def compare_outputs(
    text: ScoredText,
    settings: ScoringSettings,
    metrics: Iterable[str] = (),
    *,
    kytea: KyTea | None = None,
    threads: int | None = None,
    listener: Listener | None = None,
) -> Comparison:
    """Scores two systems by BLEU, chrF and any further `metrics`, and finds where their translations differ.

    The second system is tested against the first, on the whole test set and by domain, length and noise.
    """
    if len(systems := list(text.translations)) != 2:
        raise InputError(
            f"A comparison needs two systems, but there are {len(systems)}: {', '.join(systems)}."
            " Where a file holds several, choose two with --system."
        )
    settings = settings.for_language(text.pair.target, has_kytea=bool(kytea))
    if not kytea and (blind := blindness(settings.tokenize, text.pair.target, "use the tokeniser")):
        LOGGER.warning("%s.", blind)
    setup = replace(text.metric_setup(settings, kytea), threads=threads, listener=listener)
    evaluation = Evaluation(text.translations, setup, [*STANDARD_METRICS, *metrics])
    places, scored = evaluation.places, set(evaluation.places)
    groups = [
        group for group in text.groups(["domain", "length", "noise"]) if not scored.isdisjoint(group.segments)
    ]
    members = [set(group.segments) for group in groups]
    first, second = (composed(text.translations[system][place] for place in places) for system in systems)
    streams = (text.references, *text.extra_references)
    references = [
        composed(own for each in streams if (own := each[place]) and own.strip()) for place in places
    ]
    scores = [[evaluation.segment_scores(name, system) for system in systems] for name in evaluation.metrics]
    words = kytea.segment if kytea else str
    return {
        "pair": str(text.pair),
        "systems": systems,
        "metrics": list(map(metric_info, evaluation.metrics)),
        "scores": evaluation.to_json(systems[0], groups),
        "groups": [(group.kind, group.name) for group in groups],
        "words": words_gained(
            list(map(words, first)),
            list(map(words, second)),
            [list(map(words, own)) for own in references],
            bool(kytea),
        ),
        "segments": [
            {
                "line": text.lines[place] if text.lines else place + 1,
                "source": text.sources[place] if text.sources else "",
                "references": references[row],
                "translations": marked(first[row], second[row], references[row]),
                "scores": [[own[row] for own in of_metric] for of_metric in scores],
                "groups": [number for number, own in enumerate(members) if place in own],
            }
            for row, place in enumerate(places)
        ],
    }
