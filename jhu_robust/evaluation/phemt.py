"""PheMT (Fujii et al. 2020): whether a translation has the English for one hard Japanese expression."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple

from jhu_robust.corpus.catalogue import Listing, load_catalogue
from jhu_robust.corpus.catalogue.fetching import is_on_this_machine
from jhu_robust.corpus.cleaning import HeldOutText
from jhu_robust.corpus.lines import read_lines
from jhu_robust.corpus.stored import stored_pairs
from jhu_robust.errors import InputError
from jhu_robust.evaluation.measurement import Measurement, step_measurement
from jhu_robust.files import read_versioned, write_json
from jhu_robust.languages import Pair, standard_language
from jhu_robust.metrics import ScoringSettings
from jhu_robust.metrics.bootstrap import confidence_interval, p_value, resampled_totals
from jhu_robust.metrics.groups import FEWEST_TO_TEST
from jhu_robust.results.card import Phemt, PhemtRows, PhenomenonScore
from jhu_robust.workflow import BESIDE_DRIVER, ENGINE_NEEDS, Context, Input, Step

PhemtChoice = PhemtRows | Literal[False] | None
"""None is the default, which scores the `test` rows if PheMT is on this machine."""

_PHENOMENA = ("names", "abbreviations", "colloquial forms", "variants")
"""In the order of the catalogue's files."""
_COLUMNS = ("sid", "ja", "en", "expr", "aligned_expr", "normalized")
_IN_THE_TEST_SET = "te"
_Z = 1.96
_FILE, _FORMAT = "phemt.json", 1


class Row(NamedTuple):
    phenomenon: str
    part: str
    """The start of its id, which names its set in MTNT: `tr`, `de`, `te`, or `bl` for the blind set."""
    source: str
    reference: str
    expected: str
    normalized: str | None
    """The source with the usual form of the expression. A name has no such form."""


class Hit(NamedTuple):
    """Whether a row's translation has the expected expression."""

    phenomenon: str
    exactly: bool
    in_any_case: bool
    when_normalized: bool | None


def is_for(pair: Pair) -> bool:
    return tuple(map(standard_language, pair)) == ("ja", "en")


def phemt_listing(pair: Pair, choice: PhemtChoice, data: Path | None) -> Listing | None:
    """Gives PheMT's files if a card is to have it. They are downloaded only if `choice` asks for them."""
    if choice is False or not is_for(pair):
        return None
    listing = load_catalogue().listing("phemt")
    return listing if choice or is_on_this_machine(listing, data) else None


def read_rows(files: Iterable[Path], which: PhemtRows, seen: Iterable[tuple[str, str]] = ()) -> list[Row]:
    """Leaves out each row that shares either side with a pair of `seen`, as cleaning would.

    If most rows of one of MTNT's sets do, that whole set is left out, since copies of it differ a little.
    """
    rows = [row for both in zip(_PHENOMENA, files, strict=True) for row in _rows_of(*both, which)]
    # A corpus can be large, so only those of its pairs are remembered that match a row.
    own = HeldOutText((row.source, row.reference) for row in rows)
    shared = HeldOutText(pair for pair in seen if pair in own)
    unseen = [row for row in rows if (row.source, row.reference) not in shared]
    total, left = (Counter(row.part for row in each) for each in (rows, unseen))
    return [row for row in unseen if 2 * left[row.part] >= total[row.part]]


def _rows_of(phenomenon: str, file: Path, which: PhemtRows) -> Iterator[Row]:
    lines = ((number, line.split("\t")) for number, line in enumerate(read_lines(file), 1) if line.strip())
    _, titles = next(lines, (0, []))
    needed = _COLUMNS[:-1] if phenomenon == "names" else _COLUMNS
    if missing := [title for title in needed if title not in titles]:
        raise InputError(f"{file} is not a file of PheMT, because it has no column '{missing[0]}'.")
    for number, cells in lines:
        row = dict(zip(titles, map(str.strip, cells), strict=False))
        if not all(map(row.get, needed)) or row["expr"] not in row["ja"]:
            raise InputError(
                f"{file}, line {number} is not a row of PheMT: a cell is missing, or `ja` lacks `expr`."
            )
        if which == "all" or row["sid"].startswith(_IN_THE_TEST_SET):
            normalized = row["ja"].replace(row["expr"], row["normalized"]) if "normalized" in needed else None
            yield Row(phenomenon, row["sid"][:2], row["ja"], row["en"], row["aligned_expr"], normalized)


def hits_of(measurement: Measurement, rows: Sequence[Row]) -> list[Hit]:
    """As in PheMT's own script, the expression must stand in the translation letter for letter."""
    sources = [row.source for row in rows]
    outputs = measurement.translated(
        {"raw": sources, "usual": [row.normalized or row.source for row in rows]}
    )
    return [
        Hit(
            row.phenomenon,
            row.expected in raw,
            row.expected.casefold() in raw.casefold(),
            row.expected in usual if row.normalized else None,
        )
        for row, raw, usual in zip(rows, outputs["raw"], outputs["usual"], strict=True)
    ]


def compare_hits(hits: Mapping[str, Sequence[Hit]], which: PhemtRows, scoring: ScoringSettings) -> Phemt:
    """Gives the accuracies of named systems on the same rows. Each system is tested against the first."""
    groups = {system: _grouped(own) for system, own in hits.items()}
    first, scores = next(iter(groups.values())), list[PhenomenonScore]()
    for system, own in groups.items():
        for name, (said, usual) in own.items():
            score: PhenomenonScore = {
                "system": system,
                "phenomenon": name,
                "rows": len(said),
                "accuracy": _percent(said),
                "interval": _wilson_interval(said),
            }
            if usual:
                ours, theirs = _resampled([said, usual], scoring)
                score["normalized"] = _percent(usual)
                score["loss_interval"] = list(confidence_interval(list(map(float.__sub__, theirs, ours))))
            if own is not first and len(said) >= FEWEST_TO_TEST:
                other, _ = first[name]
                ours, theirs = _resampled([said, other], scoring)
                score["p_against_first"] = p_value(ours, theirs, _percent(said) - _percent(other))
            scores.append(score)
    return {"rows": which, "scores": scores}


def _grouped(hits: Sequence[Hit]) -> dict[str, tuple[list[bool], list[bool]]]:
    """Gives the hits for each line of the table, and those with the normalised source if it has any."""
    chosen = {name: [hit for hit in hits if hit.phenomenon == name] for name in _PHENOMENA}
    chosen["all but names"] = [hit for hit in hits if hit.when_normalized is not None]
    groups = {
        name: ([hit.exactly for hit in own], [usual for *_, usual in own if usual is not None])
        for name, own in chosen.items()
    }
    groups["all"] = [hit.exactly for hit in hits], []
    groups["all, ignoring case"] = [hit.in_any_case for hit in hits], []
    return {name: group for name, group in groups.items() if group[0]}


def _percent(said: Sequence[bool]) -> float:
    return 100 * sum(said) / len(said)


def _resampled(columns: Sequence[Sequence[bool]], scoring: ScoringSettings) -> list[list[float]]:
    tables = [[[hit] for hit in column] for column in columns]
    totals = resampled_totals(tables, scoring.resamples, scoring.seed)
    return [[100 * total / len(columns[0]) for (total,) in own] for own in totals]


def _wilson_interval(said: Sequence[bool]) -> list[float]:
    """The test set has only nine variants. Resampling would give no hits among those the interval 0 to 0."""
    right, count = sum(said), len(said)
    spread = _Z * math.sqrt(right * (count - right) / count + _Z**2 / 4)
    ends = ((right + _Z**2 / 2 + side * spread) / (count + _Z**2) for side in (-1, 1))
    return [100 * min(max(end, 0.0), 1.0) for end in ends]


class ChoosePhemtRows(Step):
    kind = "phemt-rows"
    needs = BESIDE_DRIVER

    files: tuple[Input, ...]
    which: PhemtRows
    seen: tuple[Input, ...]
    """The corpora that the recipe trains and validates on."""

    def run(self, context: Context) -> None:
        seen = chain.from_iterable(stored_pairs(corpus.path) for corpus in self.seen)
        rows = read_rows([file.path for file in self.files], self.which, seen)
        if not rows:
            context.warn("The card lacks PheMT, because the recipe trains or validates on all its rows.")
        write_json(context.output / _FILE, {"format": _FORMAT, "rows": rows})


class MeasurePhemt(Step):
    kind = "phemt"
    needs = ENGINE_NEEDS

    system: Input
    rows: Input
    versions: dict[str, str]

    def run(self, context: Context) -> None:
        rows = [Row(*each) for each in read_versioned(self.rows.path / _FILE, _FORMAT)["rows"]]
        with step_measurement(context, self.system, ScoringSettings(), None, None) as own:
            write_json(context.output / _FILE, {"format": _FORMAT, "hits": hits_of(own, rows)})


def stored_hits(measured: Input) -> list[Hit]:
    """Reads the output of `MeasurePhemt`."""
    return [Hit(*each) for each in read_versioned(measured.path / _FILE, _FORMAT)["hits"]]
