"""`jhu-robust dashboard` and `replay`: showing a search, and simulating one on recorded learning curves."""

import json
import threading
from pathlib import Path
from typing import Annotated

import typer

from jhu_robust.cli.options import SeedOption
from jhu_robust.errors import InputError

_USUAL_PORT = 8080
_MOST = 1_000_000
_ADVICE = "Start one with `make ja-en`, or with --set search.enabled=true."


def dashboard(
    run: Annotated[
        Path,
        typer.Argument(
            metavar="RUN",
            help="The folder of a run with a search. Given a work folder, its latest search is shown.",
        ),
    ] = Path("work"),
    port: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=0,
            max=65535,
            help="The port to listen on. Default: 8080, or a free one if that is taken.",
        ),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open a browser window.")] = True,
) -> None:
    """Show a search in optuna-dashboard, which only this machine can reach.

    It opens at once, also before the search has begun, and follows the search as it runs.
    """
    import webbrowser

    from jhu_robust.search.dashboard import LOOPBACK, dashboard_server, latest_journal

    if not (journal := latest_journal(run)):
        _require_room_for_a_search(run)
    try:
        server = dashboard_server(run, _USUAL_PORT if port is None else port)
    except OSError as error:
        if port is not None:
            raise InputError(
                f"Port {port} cannot be used: {error.strerror}. Choose another --port."
            ) from error
        server = dashboard_server(run, 0)
    address = f"http://{LOOPBACK}:{server.server_port}/"
    typer.echo(address)
    state = f"Showing {journal.parent}." if journal else f"Waiting for a search to begin in {run}. {_ADVICE}"
    typer.echo(f"{state} Ctrl-C ends the dashboard.", err=True)
    if browser:
        # A text browser does not return until it is closed.
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    with server:
        server.serve_forever()


def _require_room_for_a_search(run: Path) -> None:
    from jhu_robust.recipe.stored import RECIPE_FILE, recipe_of

    is_plain_run = (run / RECIPE_FILE).is_file() and not recipe_of(run).get("search", {}).get("enabled")
    if is_plain_run or run.is_file():
        raise InputError(f"There is no search in {run}. {_ADVICE}")


def replay(
    curves: Annotated[
        Path,
        typer.Argument(
            metavar="CURVES",
            help="Recorded trainings, as JSONL with the keys `bpe`, `perplexity_curve` and `dev_bleu`.",
        ),
    ],
    trials: Annotated[
        int,
        typer.Option(metavar="N", min=1, max=_MOST, help="The number of trials in each simulated search."),
    ] = 40,
    repeats: Annotated[
        int, typer.Option(metavar="N", min=1, max=_MOST, help="The number of searches to simulate.")
    ] = 200,
    keep: Annotated[
        int,
        typer.Option(
            metavar="N",
            min=1,
            max=_MOST,
            help="The number of trials with the same vocabulary that must be trained to the end.",
        ),
    ] = 1,
    seed: SeedOption = 1,
    expected_checkpoints: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            max=_MOST,
            help="The expected length of a training, which decides where poor trials are stopped. "
            "Default: the median length of the curves.",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as a JSON object.")] = False,
) -> None:
    """Simulate searches on recorded trainings, to see what stopping poor trials early saves and loses."""
    from jhu_robust.search import replay as replaying

    found = replaying.replay(
        replaying.read_recordings(curves), trials, repeats, keep, seed, expected_checkpoints
    )
    if as_json:
        typer.echo(json.dumps(found._asdict()))
        return
    typer.echo(
        f"saving:   {found.saving:.2f} times fewer checkpoints than training all {trials}\n"
        f"regret:   {found.regret:.3f} BLEU on average, {found.worst_regret:.2f} at worst\n"
        f"finished: {found.finished:.1f} trials on average\n"
        f"rungs:    {', '.join(map(str, found.rungs)) or 'none'}"
    )
