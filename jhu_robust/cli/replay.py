"""`jhu-robust replay`: successive halving on recorded learning curves."""

import json
from pathlib import Path
from typing import Annotated

import typer

from jhu_robust.cli.options import SeedOption

_MOST = 1_000_000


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
