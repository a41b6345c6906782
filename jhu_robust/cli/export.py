"""`jhu-robust export`: a system's model, for other programs."""

from pathlib import Path
from typing import Annotated

import typer

from jhu_robust.cli import options


def export(
    system: options.SystemArgument,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FOLDER", help="The folder to write. It must not exist yet."),
    ],
    pair: options.SystemPairOption = None,
    settings: options.SettingsOption = None,
    threads: options.ThreadsOption = None,
) -> None:
    """Write a single model as a CTranslate2 folder, with its tokenizer and a model card.

    A pretrained model that was trained further is also written for Transformers, in FOLDER/transformers.
    """
    from jhu_robust.system import System, export_model

    opened = System(system, threads=threads, pair=pair, settings=options.parse_settings(settings))
    for library, folder in export_model(opened, output).items():
        typer.echo(f"{folder}: for {library}. Its README.md says which text processing the model needs.")
