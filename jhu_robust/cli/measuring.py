"""What `measure` and `card` share."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jhu_robust.cli.options import parse_columns
from jhu_robust.files import with_home
from jhu_robust.languages import Pair

if TYPE_CHECKING:
    from jhu_robust.metrics import ScoringSettings
    from jhu_robust.system import System
    from jhu_robust.text.kytea import KyTea

JsonOption = Annotated[bool, typer.Option("--json", help="Print every figure, unrounded.")]
BITEXT = "One file with both sides, or SOURCE,TARGET."
NaturalOption = Annotated[
    Path | None, typer.Option("--natural", metavar="FILE", help="A word list, for natural noise.")
]


def read_bitext(bitext: str, pair: Pair, columns: str | None) -> Iterator[tuple[str, str]]:
    """`columns` apply only where it is one table. It warns at the end if a side seems to be wrong."""
    from jhu_robust.corpus import read_pairs
    from jhu_robust.corpus.language_check import with_language_warnings

    files = bitext_files(bitext)
    pairs = read_pairs(files, pair, columns=parse_columns(columns) if len(files) == 1 else None)
    return with_language_warnings(bitext, pairs, pair)


def bitext_files(bitext: str) -> list[Path]:
    return [Path(bitext)] if Path(bitext).exists() else list(map(with_home, bitext.split(",")))


def scoring_for(system: "System") -> tuple["ScoringSettings", "KyTea | None"]:
    """Japanese is segmented by the system's own KyTea model, or else into characters."""
    from jhu_robust.metrics import ScoringSettings
    from jhu_robust.metrics.settings import usual_tokenizer
    from jhu_robust.text.kytea import KyTea, model_in

    settings = ScoringSettings(tokenize=usual_tokenizer(system.pair.target))
    if not settings.needs_kytea(system.pair.target):
        return settings, None
    if folder := own_kytea_folder(system):
        return settings, KyTea(model_in(folder))
    return ScoringSettings(tokenize="char"), None


def own_kytea_folder(system: "System") -> Path | None:
    """Where the system keeps its KyTea model, if it segments Japanese with one."""
    uses_kytea = system.has_sockeye_models and system.text.stages.tokenizer == "kytea"
    return system.text.folder if uses_kytea else None
