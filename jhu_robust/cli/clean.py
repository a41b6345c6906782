"""`jhu-robust clean`: frees disk in a work folder."""

from pathlib import Path
from typing import Annotated

import typer


def clean(
    work: Annotated[Path, typer.Argument(metavar="WORK", help="The work folder to clean.")] = Path("work"),
    everything: Annotated[
        bool,
        typer.Option(
            "--all",
            help="Also delete the results that no run uses now, and the state from which trainings resume.",
        ),
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say how much space would be freed, and delete nothing.")
    ] = False,
) -> None:
    """Delete leftovers and intermediate text. Without --all, nothing ever has to be trained again."""
    import jhu_robust.recipe  # noqa: F401 (defines every kind of step)
    from jhu_robust.cli.wording import aligned, size
    from jhu_robust.workflow import cleaning

    freed = {
        label: count / 10**6 for label, count in cleaning.clean(work, everything, dry_run).items() if count
    }
    if not freed:
        typer.echo("Nothing to free.")
        return
    typer.echo(aligned([[label, size(megabytes)] for label, megabytes in freed.items()]))
    typer.echo(f"{'Would free' if dry_run else 'Freed'} {size(sum(freed.values()))}.")
