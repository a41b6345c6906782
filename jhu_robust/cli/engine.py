"""`jhu-robust engine`: the toolkits that train and decode."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from jhu_robust.errors import InputError

app = typer.Typer(help="Manage the engines that train, decode and score.", no_args_is_help=True)


@app.command()
def install(
    engine: Annotated[
        Literal["sockeye", "mxnet", "comet"],
        typer.Argument(metavar="[ENGINE]", help="The engine to install: sockeye, mxnet or comet."),
    ] = "sockeye",
    wheel: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Take Sockeye from this file, on a machine without a network."),
    ] = None,
    python: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="For mxnet and comet: build the environment on this Python."),
    ] = None,
) -> None:
    """Install an engine into JHU_ROBUST_HOME, which by default is in your user data folder.

    A run installs sockeye and mxnet when it needs them. Only comet must be installed with this command.
    """
    from jhu_robust.engines import comet
    from jhu_robust.engines.mxnet import installation
    from jhu_robust.engines.sockeye import WHEEL

    announce = partial(typer.echo, err=True)
    if engine == "mxnet":
        installation.install(announce, wheel, python)
        typer.echo(f"mxnet {installation.MXNET_VERSION} is in {installation.ENVIRONMENT.folder}")
        return
    if engine == "comet":
        if wheel:
            raise InputError("--wheel is for Sockeye. For comet, set PIP_FIND_LINKS to a folder of wheels.")
        comet.install(announce, python)
        typer.echo(f"comet {comet.ENVIRONMENT.version} is in {comet.ENVIRONMENT.folder}")
        return
    if python:
        raise InputError(
            "--python is for mxnet and comet. Sockeye 3 runs in the Python that runs jhu-robust."
        )
    WHEEL.install(announce, wheel)
    typer.echo(f"{engine} {WHEEL.version} is in {WHEEL.folder}")
