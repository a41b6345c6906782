"""The `jhu-robust` program."""

import gc
import signal
import sys
from typing import Annotated

import typer

from jhu_robust.cli import (
    card,
    compare,
    data,
    engine,
    export,
    filter,
    kytea,
    measure,
    noise,
    run,
    score,
    search,
    starting,
    submit,
    translate,
    wrap,
)
from jhu_robust.errors import JhuRobustError
from jhu_robust.notices import Reported, forwarded_notices
from jhu_robust.version import __version__

_OBJECTS_BETWEEN_COLLECTIONS = 200_000

app = typer.Typer(
    help="Machine translation that survives noisy text: from raw corpora to a scored WMT submission.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(run.run)
app.command()(starting.init)
app.command()(run.status)
app.command()(translate.translate)
app.command()(wrap.wrap)
app.command()(export.export)
app.command()(score.score)
app.command()(compare.compare)
app.command()(submit.submit)
app.command()(submit.check)
app.command()(filter.filter)
app.command()(noise.noise)
app.command()(card.card)
app.command()(search.replay)
app.command()(search.dashboard)
app.command()(starting.doctor)
app.command()(run.clean)
app.add_typer(data.app, name="data")
app.add_typer(measure.app, name="measure")
app.add_typer(engine.app, name="engine")
app.add_typer(kytea.app, name="kytea")


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"jhu-robust {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


class _Terminated(BaseException):
    """Unwinds the program as Ctrl-C does, so that it leaves no temporary file."""


def _print_note(note: str) -> None:
    if isinstance(note, Reported):
        typer.echo(note, err=True)


def _terminate(number: int, _: object) -> None:
    signal.signal(number, signal.SIG_DFL)
    raise _Terminated(number)


def main() -> None:
    # Imports and word lists make many lasting objects, which the collector would visit again and again.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    for number in (signal.SIGTERM, signal.SIGHUP):
        # `nohup` has set SIGHUP to be ignored.
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _terminate)
    try:
        with forwarded_notices(lambda message: typer.echo(f"warning: {message}", err=True), _print_note):
            app(prog_name="jhu-robust")
    except SystemExit as ending:
        if not ending.code:
            # Nothing is left to tidy up, and Python's last search for garbage would take a tenth of a second.
            gc.freeze()
        raise
    except _Terminated as ending:
        sys.exit(128 + ending.args[0])
    except JhuRobustError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
