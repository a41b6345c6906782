"""Options that several commands share."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from jhu_robust.errors import InputError
from jhu_robust.limits import LARGEST_SEED, MOST_THREADS

if TYPE_CHECKING:
    from jhu_robust.system import Backend, System
    from jhu_robust.workflow.slurm import Site

PairOption = Annotated[
    str, typer.Option("--pair", metavar="SRC-TGT", help="Source and target language, such as fr-en.")
]
SystemArgument = Annotated[
    str,
    typer.Argument(
        metavar="SYSTEM",
        help="A system's folder, such as work/fr-en-demo/systems/best, or else hf:NAME, the folder of a "
        "Transformers model, api:URL, or cmd:COMMAND.",
    ),
]
SystemPairOption = Annotated[
    str | None,
    typer.Option(
        "--pair",
        metavar="SRC-TGT",
        help="The language pair, such as fr-en. "
        "It is needed with hf:, cmd: or the folder of a Transformers model.",
    ),
]
AskedHardening = bool | dict[str, bool | str] | None
AllowCommandsOption = Annotated[
    bool,
    typer.Option(
        "--allow-commands",
        help="Let a recipe or a stored system run the command or call the server that it names.",
    ),
]
HardenOption = Annotated[
    bool | None,
    typer.Option(
        "--harden/--no-harden",
        help="--harden also repairs noisy words, and --no-harden gives the bare model. Unless the system was "
        "stored with one of them, links, emoji, markup and unknown characters are carried through.",
    ),
]
WithoutOption = Annotated[
    str | None,
    typer.Option(
        "--without", metavar="PARTS", help="The parts of hardening to switch off, such as spelling,chat."
    ),
]
WordListOption = Annotated[
    list[str] | None,
    typer.Option(
        "--word-list",
        metavar="KIND=FILE",
        help="A list of your own for --harden. KIND is keep, abbreviations or pairs. Repeat it for each.",
    ),
]
TermsOption = Annotated[
    Path | None,
    typer.Option(
        "--terms", metavar="FILE", help="A table with a source term and its translation in each row."
    ),
]
TermListOption = Annotated[
    str | None,
    typer.Option(
        "--term-list",
        metavar="NAME",
        help="The terms to use where each record of the source has several lists, such as proper or random. "
        "noterm uses none.",
    ),
]
SettingsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="Change a setting of a pretrained model or a command, such as beam=2, or prefix= for no prefix.",
    ),
]
SourceOption = Annotated[
    Path, typer.Option("--source", metavar="FILE", help="The test set that was translated, in any format.")
]
DataOption = Annotated[
    Path | None,
    typer.Option(
        "--data",
        metavar="DIR",
        help="The folder in which corpora are looked for first. Default: JHU_ROBUST_DATA.",
    ),
]
OverridesOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="Override a key of the recipe, such as training.seed=2 or resources.cores=8. May be repeated.",
    ),
]
ExecutorOption = Annotated[
    Literal["local", "slurm"],
    typer.Option("--executor", help="Run the steps on this machine, or as Slurm jobs."),
]
SiteOption = Annotated[
    Path | None,
    typer.Option(
        "--site",
        metavar="FILE",
        help="A YAML file with the partitions and resources that steps request from Slurm. "
        "Default: JHU_ROBUST_SITE.",
    ),
]
VerboseOption = Annotated[
    bool,
    typer.Option("--verbose", help="Print a line for every step, even for those that end within seconds."),
]
ThreadsOption = Annotated[
    int | None,
    typer.Option(
        "--threads",
        metavar="N",
        min=1,
        max=MOST_THREADS,
        help="The number of CPU threads to use in all. Default: one for each core.",
    ),
]
SeedOption = Annotated[
    int, typer.Option("--seed", metavar="N", min=0, max=LARGEST_SEED, help="The random seed.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print every figure as JSON, unrounded.")]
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
        help="Accept a file that fails these checks, which are jhu-robust's own and not the organisers': "
        "empty, copied, repeated, language, markers, entities, tags, paragraphs, changed-source, checksum "
        "or incomplete.",
    ),
]


def parse_names(text: str | None) -> list[str]:
    """Reads names that have commas or spaces between them."""
    return list(dict.fromkeys((text or "").replace(",", " ").split()))


def parse_allow(given: list[str] | None) -> list[str]:
    from jhu_robust.submission.problems import require_known

    require_known(names := parse_names(" ".join(given or [])))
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


def with_threads(overrides: list[str] | None, threads: int | None) -> list[str]:
    """For a command that runs steps, --threads is short for --set resources.cores=N."""
    return [*(overrides or ()), *([f"resources.cores={threads}"] if threads else ())]


def open_system(
    name: str,
    pair: str | None,
    allow_commands: bool,
    harden: AskedHardening,
    settings: list[str] | None,
    threads: int | None,
    backend: "Backend | None" = None,
    int8: bool | None = None,
    terms: Path | None = None,
    samples: int | None = None,
) -> "System":
    """Opens SYSTEM with the values of the options that go with it."""
    from jhu_robust.system import System

    return System(
        name,
        backend,
        int8,
        threads,
        pair=pair,
        allow_commands=allow_commands,
        harden=harden,
        settings=parse_settings(settings),
        terms=terms,
        samples=samples,
    )


def parse_hardening(harden: bool | None, without: str | None, word_lists: list[str] | None) -> AskedHardening:
    from jhu_robust.text.word_lists import LIST_KINDS

    if without is None and not word_lists:
        return harden
    if not harden:
        option = "--word-list is for hardening" if word_lists else "--without names parts of hardening"
        raise InputError(f"{option}, so it needs --harden.")
    parts: dict[str, bool | str] = dict.fromkeys(parse_names(without), False)
    for each in word_lists or ():
        kind, _, file = each.partition("=")
        if kind not in LIST_KINDS or not file:
            raise InputError(
                f"--word-list {each}: write KIND=FILE, where KIND is one of {', '.join(LIST_KINDS)}."
            )
        if kind in parts:
            raise InputError(f"The list `{kind}` is named twice. Put its entries into one file.")
        parts[kind] = file
    return parts


def parse_settings(settings: list[str] | None) -> dict[str, str]:
    for each in settings or ():
        if "=" not in each:
            raise InputError(f"--set {each}: write KEY=VALUE, such as beam=2.")
    return dict(each.partition("=")[::2] for each in settings or ())
