"""`jhu-robust engine`: the toolkits that train and decode."""

from pathlib import Path
from typing import Annotated, Literal

import typer

app = typer.Typer(help="Manage the engines that train and decode.", no_args_is_help=True)


@app.command()
def install(
    engine: Annotated[Literal["sockeye"], typer.Argument()] = "sockeye",
    wheel: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Install from this file, on a machine without a network."),
    ] = None,
) -> None:
    """Put an engine into your data folder, or JHU_ROBUST_HOME. A run does this itself when it has to."""
    from jhu_robust.engines.sockeye import WHEEL

    WHEEL.install(lambda line: typer.echo(line, err=True), wheel)
    typer.echo(f"{engine} {WHEEL.version} is in {WHEEL.folder}")
