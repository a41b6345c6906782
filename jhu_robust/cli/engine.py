"""`jhu-robust engine`: the toolkits that train and decode."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from jhu_robust.errors import InputError

app = typer.Typer(help="Manage the engines that train and decode.", no_args_is_help=True)


@app.command()
def install(
    engine: Annotated[
        Literal["sockeye", "mxnet"], typer.Argument(metavar="[ENGINE]", help="sockeye or mxnet.")
    ] = "sockeye",
    wheel: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Take Sockeye from this file, on a machine without a network."),
    ] = None,
    python: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="For mxnet: build its environment on this Python 3.11."),
    ] = None,
) -> None:
    """Put an engine into your data folder, or JHU_ROBUST_HOME. A run does this itself when it has to."""
    from jhu_robust.engines.mxnet import installation
    from jhu_robust.engines.sockeye import WHEEL

    announce = partial(typer.echo, err=True)
    if engine == "mxnet":
        installation.install(announce, wheel, python)
        typer.echo(f"mxnet {installation.MXNET_VERSION} is in {installation.folder()}")
        return
    if python:
        raise InputError("--python is for mxnet. Sockeye 3 runs in the Python that runs jhu-robust.")
    WHEEL.install(announce, wheel)
    typer.echo(f"{engine} {WHEEL.version} is in {WHEEL.folder}")
