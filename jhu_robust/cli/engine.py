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
    from jhu_robust.engines import get_engine
    from jhu_robust.engines.comet import CometEngine

    chosen = CometEngine() if engine == "comet" else get_engine(engine)
    if wheel and not chosen.wheel:
        raise InputError("--wheel is for Sockeye. For comet, set PIP_FIND_LINKS to a folder of wheels.")
    if python and not chosen.own_environment:
        raise InputError(
            "--python is for mxnet and comet. Sockeye 3 runs in the Python that runs jhu-robust."
        )
    chosen.install(partial(typer.echo, err=True), wheel, python)
    if installed := chosen.own_environment or chosen.wheel:
        typer.echo(f"{engine} {installed.version} is in {installed.folder}")
