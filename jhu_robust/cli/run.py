"""`jhu-robust run`, `status` and `clean`: running a recipe, and looking after its work folder."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jhu_robust.cli import options

if TYPE_CHECKING:
    from jhu_robust.recipe import Run


def run(
    recipe: Annotated[
        str, typer.Argument(metavar="RECIPE", help="A built-in name, such as fr-en, or a YAML file.")
    ],
    scale: Annotated[
        str | None,
        typer.Option(
            metavar="S",
            help="The size of the experiment: demo, small or paper. "
            "Default: the recipe's `scale`, or else demo.",
        ),
    ] = None,
    work: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder for the runs and their shared cache.")
    ] = Path("work"),
    data: options.DataOption = None,
    submissions: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder for the packaged submissions.")
    ] = Path("submissions"),
    name: Annotated[
        str | None,
        typer.Option(
            "--name", metavar="NAME", help="Give this run a folder of its own, WORK/RECIPE-SCALE-NAME."
        ),
    ] = None,
    overrides: options.OverridesOption = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would run and why; change nothing.")
    ] = False,
    probe: Annotated[
        bool, typer.Option("--probe", help="A dry run that times a few updates, to estimate training hours.")
    ] = False,
    executor: options.ExecutorOption = "local",
    site: options.SiteOption = None,
    allow_commands: options.AllowCommandsOption = False,
    verbose: options.VerboseOption = False,
    threads: options.ThreadsOption = None,
) -> None:
    """Run a recipe. Steps that have run before are taken from the cache, so a stopped run resumes."""
    from jhu_robust.cli.progress import display
    from jhu_robust.recipe import Run, load_recipe
    from jhu_robust.report import score_table_text

    slurm = options.chosen_site(executor, site)
    loaded = load_recipe(recipe, scale, options.with_threads(overrides, threads), data, variant=name)
    planned = Run(loaded, work, submissions, allow_commands=allow_commands)
    for warning in loaded.warnings:
        typer.echo(f"warning: {warning}", err=True)
    if dry_run or probe:
        _print_plan(planned, probe)
        return
    with display(verbose=verbose) as progress:
        results = planned.execute(progress.observe, progress.say, slurm)
        progress.summarize()
    typer.echo(f"{score_table_text(results)}\n")
    typer.echo(
        f"report:     {planned.folder / 'report.html'}\nsystem:     {planned.folder / 'systems' / 'best'}"
    )
    for file in planned.submissions:
        typer.echo(f"submission: {submissions / file.name} (checked)")


def _print_plan(planned: "Run", probe: bool) -> None:
    from jhu_robust.cli.estimates import hours_text, sizes_text
    from jhu_robust.cli.progress import step_table

    for notice in planned.notices:
        typer.echo(notice)
    plan = planned.dry_run()
    pending, cached = plan.having("waiting", "undecided"), len(plan.having("cached"))
    if not pending:
        typer.echo(f"Nothing to do: all {cached} steps are up to date.")
        return
    typer.echo(step_table(pending, {"waiting": "would run", "undecided": "then"}))
    typer.echo(f"{len(pending)} to run, {cached} up to date.\n")
    for note in (note for step in pending for note in step.notes):
        typer.echo(note)
    if planned.recipe.left_out:
        typer.echo(
            f"These systems are left out: {', '.join(planned.recipe.left_out)}. "
            "To add them, name them in `only`, or set only=all."
        )
    typer.echo(sizes_text(planned.graph, plan))
    typer.echo(hours_text(planned.graph, plan) if probe else "--probe estimates the hours of training.")


def status(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder, such as work/fr-en-demo.")],
) -> None:
    """Show each step of a run: done, running, waiting or failed."""
    from jhu_robust.cli.progress import step_table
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
    from jhu_robust.wording import aligned, size
    from jhu_robust.workflow import cleaning

    freed = {
        label: count / 10**6 for label, count in cleaning.clean(work, everything, dry_run).items() if count
    }
    if not freed:
        typer.echo("Nothing to free.")
        return
    typer.echo(aligned([[label, size(megabytes)] for label, megabytes in freed.items()]))
    typer.echo(f"{'Would free' if dry_run else 'Freed'} {size(sum(freed.values()))}.")
