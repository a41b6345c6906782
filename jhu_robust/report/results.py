"""Reading results.json. docs/runs.md lists its keys."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, StrictFloat

from jhu_robust.evaluation.results import RESULTS_FILE, RESULTS_FORMAT
from jhu_robust.files import read_versioned
from jhu_robust.records import as_record

Results = dict[str, Any]


@dataclass(frozen=True)
class _Bleu:
    system: str
    test: str
    bleu: StrictFloat


@dataclass(frozen=True)
class _Score(_Bleu):
    role: str
    generated: bool
    bleu_ci: tuple[StrictFloat, StrictFloat]
    bleu_p: StrictFloat | None
    signature: str
    chrf: StrictFloat
    chrf_ci: tuple[StrictFloat, StrictFloat]
    chrf_p: StrictFloat | None
    chrf_signature: str


@dataclass(frozen=True)
class _Published(_Bleu):
    source: str


@dataclass(frozen=True)
class _TradeOff:
    system: str
    against: str
    gains: dict[str, StrictFloat]
    losses: dict[str, StrictFloat]


@dataclass(frozen=True)
class _ScoreTable:
    """The part that is printed from a run folder's copy, which a user may have edited."""

    best: str
    baseline: str
    scores: list[_Score]
    copy_source: Annotated[list[_Score], Field(min_length=1)]
    published: tuple[_Published, ...] = ()
    trade_offs: tuple[_TradeOff, ...] = ()


def read_results(path: Path) -> Results:
    """From the file, or from the folder that holds it."""
    file = path / RESULTS_FILE if path.is_dir() else path
    results = read_versioned(file, RESULTS_FORMAT)
    as_record(results, _ScoreTable, file)
    return results
