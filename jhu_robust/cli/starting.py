"""`jhu-robust init` and `doctor`: the commands for getting started."""

from pathlib import Path
from typing import Annotated

import typer

from jhu_robust.cli.options import PairOption, SettingsOption, parse_settings
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair


def init(
    pair: PairOption,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The recipe to write.")],
    start: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="SYSTEM",
            help="Start from this system. A pretrained model, such as hf:NAME, is trained further. "
            "A server, api:URL, or a system of ours becomes the teacher of a Sockeye model.",
        ),
    ] = None,
    settings: SettingsOption = None,
) -> None:
    """Write a commented recipe for your own data, in any language pair."""
    from jhu_robust.recipe.starter import write_starter

    if settings and not start:
        raise InputError("--set is for the system that --from names.")
    write_starter(Pair.parse(pair), output, start, parse_settings(settings))
    typer.echo(f"Wrote {output}. Point its corpora at your files, then: jhu-robust run {output}")


def doctor(
    work: Annotated[Path, typer.Option(metavar="DIR", help="The work folder to check.")] = Path("work"),
    site: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A site file to check against the Slurm cluster.")
    ] = None,
) -> None:
    """Check the installation and the disk, and train and decode with a tiny model on each device."""
    from jhu_robust.tools import diagnose

    failed = False
    for finding in diagnose(work, site):
        typer.echo(f"{finding.verdict:7} {finding.subject}: {finding.detail}")
        failed |= finding.verdict == "FAILED"
    raise typer.Exit(failed)
