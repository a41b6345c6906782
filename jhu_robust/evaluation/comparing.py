"""Compares two systems' translations of one test set."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import reduce
from itertools import groupby
from math import isnan
from operator import itemgetter, or_
from pathlib import Path

import regex

from jhu_robust.corpus import CorpusFormat
from jhu_robust.engines import Listener
from jhu_robust.errors import InputError
from jhu_robust.evaluation.scored_files import ScoredText, read_scored_files
from jhu_robust.languages import UNSPACED, Pair
from jhu_robust.metrics import ScoringSettings
from jhu_robust.metrics.registry import STANDARD_METRICS, metric_info
from jhu_robust.metrics.scoring import Evaluation, composed
from jhu_robust.metrics.settings import blindness
from jhu_robust.metrics.terms import TERMS
from jhu_robust.notices import LOGGER
from jhu_robust.results.comparison import Comparison, WordCount
from jhu_robust.text.kytea import KyTea

_SPACED_WORD = rf"(?:(?![{UNSPACED}ー])\w)+(?:['’](?![{UNSPACED}ー])\w+)*"
# Differences are marked character by character in text without spaces. All of a text is in some token.
_TOKEN = regex.compile(rf"{_SPACED_WORD}|\s+|\X")
# There, a run of one script is the nearest thing to a word.
_WORD = regex.compile(
    rf"{_SPACED_WORD}|\p{{Han}}+|[\p{{Katakana}}ー]+|[{UNSPACED}ー--\p{{Han}}\p{{Katakana}}]+", regex.V1
)
_SEGMENTED_WORD = regex.compile(r"\w+")
_WORDS_LISTED = 25


def compare_files(
    hypotheses: Sequence[Path | str],
    references: Sequence[Path | str],
    pair: Pair | str,
    *,
    source: Path | str | None = None,
    domains: Path | str | None = None,
    noise: Path | str | None = None,
    terms: Path | str | None = None,
    term_list: str | None = None,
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
    metrics = list(metrics)
    files = read_scored_files(
        hypotheses,
        references,
        pair,
        source=source,
        domains=domains,
        noise=noise,
        terms=terms,
        term_list=term_list,
        needs_terms=TERMS in metrics,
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
    evaluation = Evaluation(text.translations, setup, text.with_term_metric([*STANDARD_METRICS, *metrics]))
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
    metrics = list(filter(evaluation.covered, evaluation.metrics))
    scores = [
        [[None if isnan(n) else n for n in evaluation.segment_scores(name, system)] for system in systems]
        for name in metrics
    ]
    words = kytea.segment if kytea else str
    return {
        "pair": str(text.pair),
        "systems": systems,
        "metrics": list(map(metric_info, metrics)),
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


def marked(first: str, second: str, references: Sequence[str]) -> list[list[tuple[str, str]]]:
    """Both translations in pieces, as `ComparedSegment.translations` has them."""
    tokens = [_TOKEN.findall(text) for text in (first, second)]
    words = [[token for token in own if not token.isspace()] for own in tokens]
    blocks = SequenceMatcher(None, words[0], words[1], autojunk=False).get_matching_blocks()
    wanted = {token for text in references for token in _TOKEN.findall(text)}
    both = []
    for side, own in enumerate(tokens):
        shared = {block[side] + n for block in blocks for n in range(block.size)}
        of_words = [
            "" if n in shared else "right" if word in wanted else "other"
            for n, word in enumerate(words[side])
        ]
        marks, done = [], 0
        for token in own:
            # A space is marked only within a marked phrase.
            is_edge = token.isspace() and len(set(of_words[max(0, done - 1) : done + 1])) != 1
            marks.append("" if is_edge else of_words[min(done, len(of_words) - 1)])
            done += not token.isspace()
        runs = groupby(zip(own, marks, strict=True), itemgetter(1))
        both.append([("".join(token for token, _ in run), mark) for mark, run in runs])
    return both


def words_gained(
    first: Sequence[str], second: Sequence[str], references: Sequence[Sequence[str]], is_segmented: bool
) -> list[list[WordCount]]:
    """For each system, the words of the references that it has right more often than the other."""
    pattern = _SEGMENTED_WORD if is_segmented else _WORD

    def words(text: str) -> Counter[str]:
        return Counter(pattern.findall(text))

    total, right = Counter[str](), (Counter[str](), Counter[str]())
    places: dict[str, list[int]] = defaultdict(list)
    for place, (text, rival, own) in enumerate(zip(first, second, references, strict=True)):
        wanted: Counter[str] = reduce(or_, map(words, own), Counter())
        one, other = words(text) & wanted, words(rival) & wanted
        for counter, found in zip((total, *right), (wanted, one, other), strict=True):
            counter.update(found)
        for word in (one - other) | (other - one):
            places[word].append(place)

    def listed(leads: Counter[str]) -> list[WordCount]:
        # Common words differ most by chance alone, so a lead is weighed as in a sign test.
        ranked = sorted(leads, key=lambda word: (-leads[word] / len(places[word]) ** 0.5, word))
        return [
            {"word": w, "in_references": total[w], "right": [own[w] for own in right], "segments": places[w]}
            for w in ranked[:_WORDS_LISTED]
        ]

    return [listed(right[0] - right[1]), listed(right[1] - right[0])]
