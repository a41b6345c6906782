"""`jhu-robust translate`: raw text through a system."""

import json
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal

import typer

from jhu_robust.cli.output import print_lines
from jhu_robust.errors import InputError


def translate(
    system: Annotated[Path, typer.Argument(metavar="SYSTEM", help="Such as work/fr-en-demo/systems/best.")],
    input_file: Annotated[
        Path | None, typer.Option("--input", "-i", metavar="FILE", help="Default: standard input.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Default: standard output.")
    ] = None,
    beam: Annotated[int | None, typer.Option(metavar="N", min=1, help="Default: the system's.")] = None,
    backend: Annotated[
        Literal["auto", "sockeye", "ctranslate2"] | None,
        typer.Option(help="auto is CTranslate2 wherever it can serve. Default: the system's, usually auto."),
    ] = None,
    int8: Annotated[
        bool | None,
        typer.Option("--int8/--no-int8", help="Quantise the weights: faster, a little less exact."),
    ] = None,
    nbest: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Write a JSON list of N translations for each line."),
    ] = None,
    threads: Annotated[int | None, typer.Option(metavar="N", min=1, help="Default: every core.")] = None,
) -> None:
    """Translate raw text, one line for each line."""
    from jhu_robust.cli.progress import display
    from jhu_robust.corpus import decode_lines
    from jhu_robust.files import write_lines
    from jhu_robust.system import System

    if output and input_file and output.exists() and output.samefile(input_file):
        raise InputError(f"{output} is the input too, which would be lost. Choose another output.")
    if output and output.is_dir():
        raise InputError(f"{output} is a folder. Give -o the name of a file.")
    translator = System(system, backend, int8, threads)
    lines = _plain_lines(input_file) if input_file else decode_lines(sys.stdin.buffer, "standard input")
    with display() as progress:
        translator.ensure_installed(progress.say)
        results = (
            json.dumps([option._asdict() for option in options], ensure_ascii=False)
            if nbest
            else options[0].text
            for options in translator.nbest(lines, nbest or 1, beam, progress)
        )
        if output:
            write_lines(output, results)
            return
        # Decoding is over once there is a first line, and the bar must go before any is printed.
        first = next(results, None)
    if first is not None:
        print_lines(chain([first], results))


def _plain_lines(path: Path) -> Iterator[str]:
    from jhu_robust.corpus.corpus_file import CorpusFile

    file = CorpusFile(path)
    if file.format != "text":
        raise InputError(
            f"{path} looks like {file.format}, and `translate` would translate its markup or columns too.\n"
            "Use `jhu-robust submit --run RUN --source FILE -o FILE`, which reads every format.\n"
            "If it is plain text, give it on standard input."
        )
    return file.lines()
