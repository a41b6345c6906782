"""Options that several commands share."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from jhu_robust.errors import InputError
from jhu_robust.limits import LARGEST_SEED

if TYPE_CHECKING:
    from jhu_robust.workflow.slurm import Site

PairOption = Annotated[
    str, typer.Option("--pair", metavar="SRC-TGT", help="Source and target language, such as fr-en.")
]
SourceOption = Annotated[
    Path, typer.Option("--source", metavar="FILE", help="The test set that was translated, in any format.")
]
DataOption = Annotated[
    Path | None,
    typer.Option(
        "--data", metavar="DIR", help="Where corpora are looked for first. Default: JHU_ROBUST_DATA."
    ),
]
OverridesOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="A recipe's key, such as training.seed=2 or resources.cores=8."
    ),
]
ExecutorOption = Annotated[Literal["local", "slurm"], typer.Option("--executor", help="Where steps run.")]
SiteOption = Annotated[
    Path | None,
    typer.Option("--site", metavar="FILE", help="What steps ask of Slurm. Default: JHU_ROBUST_SITE."),
]
SeedOption = Annotated[
    int, typer.Option("--seed", metavar="N", min=0, max=LARGEST_SEED, help="Of the random draws.")
]
FormatOption = Annotated[
    str | None,
    typer.Option(
        "--format",
        metavar="NAME",
        help="The corpus format, if it is not recognised: text, tsv, csv, mtnt, mtnt2019, sgml, iwslt-xml, "
        "train-tags, wmt-xml, jsonl, tmx, parquet or xlsx.",
    ),
]
ColumnsOption = Annotated[
    str | None,
    typer.Option("--columns", metavar="S,T", help="A table's source and target columns, counted from 1."),
]
AllowOption = Annotated[
    list[str] | None,
    typer.Option(
        "--allow",
        metavar="NAMES",
        help="Overrule refusals that are ours and not the organisers': markers, entities, tags, "
        "paragraphs, changed-source, checksum or incomplete.",
    ),
]


def parse_allow(given: list[str] | None) -> list[str]:
    from jhu_robust.submission.problems import require_known

    require_known(names := " ".join(given or []).replace(",", " ").split())
    return names


def parse_columns(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    match = re.fullmatch(r"\s*([0-9]{1,6})\s*,\s*([0-9]{1,6})\s*", text)
    if match is None:
        raise InputError(f"--columns takes the source and the target column, such as 2,3, not '{text}'.")
    return int(match[1]), int(match[2])


def chosen_site(executor: str, file: Path | None) -> "Site | None":
    from jhu_robust.recipe import load_site

    if file and executor != "slurm":
        raise InputError("--site describes a cluster: add --executor slurm.")
    return load_site(file) if executor == "slurm" else None
