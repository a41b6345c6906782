"""`jhu-robust noise`: misspells its input."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from jhu_robust.cli.options import SeedOption
from jhu_robust.cli.output import print_lines, standard_input
from jhu_robust.errors import InputError


def noise(
    kind: Annotated[
        Literal["delete", "insert", "replace", "switch", "all", "natural"],
        typer.Option(help="The kind of noise to add."),
    ],
    prob: Annotated[
        float,
        typer.Option(
            metavar="P",
            help="The probability of noise for each character, or with --kind natural for each listed word. "
            "0.05 is 5%.",
        ),
    ],
    seed: SeedOption = 1,
    natural: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="For --kind natural, a file with a word and its misspellings on each line."
        ),
    ] = None,
) -> None:
    """Add noise to standard input, line for line."""
    from jhu_robust.text.noise import NoiseSettings, add_noise, read_word_list
    from jhu_robust.text.noise.settings import NATURAL

    if not 0 <= prob <= 1:
        raise InputError(f"--prob must be between 0 and 1, not {prob:g}. For 5%, write 0.05.")
    if (kind == NATURAL) != bool(natural):
        raise InputError("--kind natural needs a word list as --natural FILE, and no other kind takes one.")
    words = read_word_list(natural) if natural else None
    lines = standard_input()
    print_lines(add_noise(lines, NoiseSettings(kind=kind, prob=prob, seed=seed), words))
