"""`jhu-robust translate`: raw text through a system."""

import json
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from jhu_robust.cli import options
from jhu_robust.cli.output import print_batches, require_standard_input, standard_input
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair
from jhu_robust.limits import LARGEST_BEAM, MOST_CANDIDATES

if TYPE_CHECKING:
    from jhu_robust.cli.progress import Display

    _Translate = Callable[[Iterable[str], Display], Iterator[str]]

# A smaller batch is done before a progress bar could be read, and the bar would disturb someone who types.
_FEWEST_LINES_WITH_A_BAR = 100


def translate(
    system: options.SystemArgument,
    input_file: Annotated[
        Path | None,
        typer.Option("--input", "-i", metavar="FILE", help="The text to translate. Default: standard input."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="The file to write. It is compressed if its name ends in .gz, .bz2, .xz or .zst. "
            "Default: standard output.",
        ),
    ] = None,
    beam: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, max=LARGEST_BEAM, help="The beam size. Default: the system's own setting."
        ),
    ] = None,
    backend: Annotated[
        Literal["auto", "sockeye", "ctranslate2"] | None,
        typer.Option(
            help="The decoder to use. auto takes CTranslate2 if it can run the system. "
            "Default: the system's own setting, usually auto."
        ),
    ] = None,
    int8: Annotated[
        bool | None,
        typer.Option(
            "--int8/--no-int8",
            help="Quantise the weights to 8 bits, which is faster and a little less exact.",
        ),
    ] = None,
    nbest: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, max=LARGEST_BEAM, help="Write a JSON list of N translations for each line."
        ),
    ] = None,
    samples: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=2,
            max=MOST_CANDIDATES,
            help="Draw N samples of each sentence, and choose by minimum Bayes risk. "
            "--set can change their temperature, epsilon and seed.",
        ),
    ] = None,
    explain: Annotated[
        bool,
        typer.Option(
            "--explain",
            help="Write a JSON record for each line: what each stage changed, and what the model was given.",
        ),
    ] = False,
    terms: options.TermsOption = None,
    threads: options.ThreadsOption = None,
    pair: options.SystemPairOption = None,
    allow_commands: options.AllowCommandsOption = False,
    harden: options.HardenOption = None,
    without: options.WithoutOption = None,
    word_lists: options.WordListOption = None,
    settings: options.SettingsOption = None,
) -> None:
    """Translate raw text, and write one line of output for each line of input.

    On a pipe or a terminal, each line is answered as it arrives.
    """
    from jhu_robust.cli.progress import display
    from jhu_robust.files import is_stream, write_lines
    from jhu_robust.system.arrivals import Arrivals

    if not input_file:
        require_standard_input()
    if output and output.is_file() and _is_input(output, input_file):
        raise InputError(f"{output} is also the input, and would be overwritten. Choose another output.")
    if output and terms and output.is_file() and _is_input(output, terms):
        raise InputError(f"{output} is the file of terms, and would be overwritten. Choose another output.")
    if output and output.is_dir():
        raise InputError(f"{output} is a folder. Give -o the name of a file.")
    if explain and nbest:
        raise InputError("--explain shows the best translation, so it cannot go with --nbest.")
    if samples and beam:
        raise InputError("--samples takes the place of the beam search, so it cannot go with --beam.")
    as_json = partial(json.dumps, ensure_ascii=False)

    def translated(lines: Iterable[str], progress: "Display") -> Iterator[str]:
        if explain:
            return map(as_json, translator.explain(lines, beam, progress))
        if nbest:
            ranked = translator.nbest(lines, nbest, beam, progress)
            return (as_json([each._asdict() for each in best]) for best in ranked)
        return translator.translate(lines, beam, progress)

    asked = options.parse_hardening(harden, without, word_lists)
    translator = options.open_system(
        system, pair, allow_commands, asked, settings, threads, backend, int8, terms, samples
    )
    with translator:
        is_live = _is_live(input_file)
        lines = _plain_lines(input_file, translator.pair, is_live) if input_file else standard_input()
        # A file is replaced only when it is whole, so nobody could read its first lines early.
        arrivals = Arrivals(lines) if is_live and (not output or is_stream(output)) else None
        with display() as progress:
            translator.ensure_installed(progress.say)
            if arrivals:
                # A fast pipe fills the first batch meanwhile.
                translator.load(progress)
        batches = (_with_progress(translated, batch) for batch in arrivals or [lines])
        if output:
            write_lines(output, chain.from_iterable(batches), compress=True)
        else:
            print_batches(batches)


def _with_progress(translated: "_Translate", lines: Iterable[str]) -> Iterator[str]:
    from jhu_robust.cli.progress import display

    with display(has_bars=not isinstance(lines, list) or len(lines) >= _FEWEST_LINES_WITH_A_BAR) as progress:
        results = translated(lines, progress)
        # Decoding is over once there is a first line, and the bar must go before any is printed.
        first = list(islice(results, 1))
    return chain(first, results)


def _is_input(output: Path, input_file: Path | None) -> bool:
    if input_file:
        return input_file.exists() and output.samefile(input_file)
    return os.path.samestat(output.stat(), os.fstat(0))


def _is_live(input_file: Path | None) -> bool:
    """Whether the input is a pipe or a terminal, whose lines may come slowly."""
    if input_file:
        return input_file.is_fifo() or input_file.is_char_device() or input_file.is_socket()
    return not stat.S_ISREG(os.fstat(0).st_mode)


def _plain_lines(path: Path, pair: Pair, is_live: bool) -> Iterator[str]:
    from jhu_robust.corpus.corpus_file import CorpusFile
    from jhu_robust.corpus.reading import is_table

    file = CorpusFile(path, is_live=is_live)
    if file.format != "text" or is_table(file, pair):
        kind = "a table" if file.format == "text" else file.format
        raise InputError(
            f"{path} looks like {kind}, and `translate` would translate its markup or columns too.\n"
            "Use `jhu-robust submit --run RUN --source FILE -o FILE`, which reads every format.\n"
            "If it is plain text, give it on standard input."
        )
    return file.lines()
