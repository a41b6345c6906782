"""`jhu-robust run`: a recipe, from corpora to a report and submissions."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from jhu_robust.workflow import RunStatus


def run(
    recipe: Annotated[
        str, typer.Argument(metavar="RECIPE", help="A built-in name, such as fr-en, or a YAML file.")
    ],
    scale: Annotated[
        str | None, typer.Option(metavar="S", help="demo, small or paper. Default: the recipe's, else demo.")
    ] = None,
    work: Annotated[Path, typer.Option(metavar="DIR", help="Holds the runs and their shared cache.")] = Path(
        "work"
    ),
    data: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where corpora are looked for. Default: JHU_ROBUST_DATA."),
    ] = None,
    submissions: Annotated[Path, typer.Option(metavar="DIR", help="Gets the packaged files.")] = Path(
        "submissions"
    ),
    overrides: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Such as decoding.beam=4 or resources.cores=8."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would run and why; change nothing.")
    ] = False,
    executor: Annotated[Literal["local"], typer.Option(help="Where steps run.")] = "local",
) -> None:
    """Run a recipe, or whatever is left of it."""
    from jhu_robust.cli.progress import display
    from jhu_robust.recipe import Run, load_recipe
    from jhu_robust.report import score_table_text

    loaded = load_recipe(recipe, scale, overrides or [], data)
    planned = Run(loaded, work, submissions)
    for warning in loaded.warnings:
        typer.echo(f"warning: {warning}", err=True)
    if dry_run:
        _print_plan(planned.dry_run())
        return
    with display() as progress:
        results = planned.execute(progress.observe, progress.say)
        if progress.latest and not progress.latest.having("done"):
            progress.say(f"Nothing to do: all {len(progress.latest.steps)} steps are up to date.")
    typer.echo(f"{score_table_text(results)}\n")
    typer.echo(
        f"report:     {planned.folder / 'report.html'}\nsystem:     {planned.folder / 'systems' / 'best'}"
    )
    for file in planned.submissions:
        typer.echo(f"submission: {submissions / file.name} (checked)")


def _print_plan(plan: "RunStatus") -> None:
    from jhu_robust.cli.wording import step_table

    pending, cached = plan.having("waiting", "undecided"), len(plan.having("cached"))
    if pending:
        typer.echo(step_table(pending, {"waiting": "would run", "undecided": "then"}))
        typer.echo(f"{len(pending)} to run, {cached} up to date.")
    else:
        typer.echo(f"Nothing to do: all {cached} steps are up to date.")
