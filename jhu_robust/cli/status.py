"""`jhu-robust status`: where a run stands."""

from pathlib import Path
from typing import Annotated

import typer


def status(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder, such as work/fr-en-demo.")],
) -> None:
    """Show each step of a run: done, running, waiting or failed."""
    from jhu_robust.cli.wording import step_table
    from jhu_robust.report import read_results, score_table_text
    from jhu_robust.workflow import read_status

    found = read_status(run)
    if found.steps:
        typer.echo(step_table(found.steps, {"cached": "done"}) + "\n")
    for step in found.steps:
        for warning in step.warnings:
            typer.echo(f"warning: {step.name}: {warning}", err=True)
    for step in found.having("failed"):
        typer.echo(f"{step.name} failed: {step.detail}\n  log: {run.absolute().parent / (step.log or '')}")
    advice = " Run it again to go on." if found.state in ("stopped", "failed") else ""
    done = len(found.having("cached", "done"))
    typer.echo(f"{run}: {found.state}, {done} of {len(found.steps)} steps done.{advice}")
    if "results.json" in found.published:
        typer.echo("\n" + score_table_text(read_results(run)))
