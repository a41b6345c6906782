"""The `jhu-robust` program."""

import sys

import typer

from jhu_robust.cli import check, data, score, submit
from jhu_robust.errors import JhuRobustError

app = typer.Typer(
    help="Machine translation that survives noisy text: from raw corpora to a scored WMT submission.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(score.score)
app.command()(submit.submit)
app.command()(check.check)
app.add_typer(data.app, name="data")


def main() -> None:
    try:
        app(prog_name="jhu-robust")
    except JhuRobustError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
