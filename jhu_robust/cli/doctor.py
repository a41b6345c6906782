"""`jhu-robust doctor`: whether this machine is ready."""

from pathlib import Path
from typing import Annotated

import typer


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
