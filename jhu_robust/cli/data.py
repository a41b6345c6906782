"""`jhu-robust data`: finding, fetching and looking at corpora."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from jhu_robust.cli.options import ColumnsOption, DataOption, FormatOption, PairOption, parse_columns
from jhu_robust.cli.output import print_lines
from jhu_robust.languages import Pair
from jhu_robust.wording import aligned, size

if TYPE_CHECKING:
    from jhu_robust.corpus.catalogue.entries import Catalogue, Listing

app = typer.Typer(help="List, fetch and look at corpora.", no_args_is_help=True, rich_markup_mode=None)


@app.command("list")
def list_corpora(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME]...", help="Show the address, files, licence and citation of these corpora."
        ),
    ] = None,
    data: DataOption = None,
) -> None:
    """List the catalogue's corpora, and say which are on this machine."""
    from jhu_robust.corpus.catalogue import load_catalogue
    from jhu_robust.files import data_folder

    catalogue, folder = load_catalogue(), data_folder(data)
    details = [_details(catalogue.listings(name), folder) for name in names or ()]
    typer.echo("\n\n".join(details) or _overview(catalogue, folder))


@app.command()
def fetch(
    names: Annotated[
        list[str],
        typer.Argument(metavar="NAME...", help="The corpora to fetch, by the names that `data list` shows."),
    ],
    pair: Annotated[
        str | None, typer.Option(metavar="SRC-TGT", help="Unpack this pair alone. Default: every pair.")
    ] = None,
    data: DataOption = None,
) -> None:
    """Download, verify and unpack corpora, and print their files."""
    from jhu_robust.cli.progress import display
    from jhu_robust.corpus.catalogue import fetching, load_catalogue
    from jhu_robust.files import data_folder

    known, folder, listings = load_catalogue(), data_folder(data), []
    for name in names:
        is_narrowed = pair and known.entry(name).pairs
        listings += [known.listing(name, Pair.parse(pair or ""))] if is_narrowed else known.listings(name)
    for listing in listings:
        with display(f"fetch {listing.name}") as progress:
            files = fetching.fetch(listing, folder, progress.report)
        typer.echo("\n".join(map(str, files)))


@app.command()
def cat(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE [FILE]",
            help="The corpus: one file with both sides, or a source file and a target file.",
        ),
    ],
    pair: PairOption,
    format: FormatOption = None,
    columns: ColumnsOption = None,
) -> None:
    """Print a corpus in any format as source<TAB>target, one pair a line.

    It warns if a side is not in its language. On a terminal it also says how each file was read.
    """
    from jhu_robust.corpus import CorpusFormat, read_pairs
    from jhu_robust.corpus.language_check import with_language_warnings
    from jhu_robust.notices import forwarded_notices

    pairs = read_pairs(
        files, Pair.parse(pair), format=cast(CorpusFormat | None, format), columns=parse_columns(columns)
    )
    is_watched = sys.stderr is not None and sys.stderr.isatty()
    with forwarded_notices(note=partial(typer.echo, err=True) if is_watched else None):
        checked = with_language_warnings(" and ".join(map(str, files)), pairs, Pair.parse(pair))
        print_lines(f"{_cell(source)}\t{_cell(target)}" for source, target in checked)


@app.command()
def lines(
    source: Annotated[Path, typer.Argument(metavar="FILE", help="A test set in any format.")],
    pair: PairOption,
    columns: ColumnsOption = None,
    as_json: Annotated[
        bool,
        typer.Option(
            "--json",
            help="Print a JSON record for each line, with its doc_id, its place in that document, its "
            "record's instruction and its text.",
        ),
    ] = False,
) -> None:
    """Print the lines to translate for a submission. `submit` takes their translations, line for line."""
    from jhu_robust.corpus.documents.splitting import LineInDocument
    from jhu_robust.corpus.term_lists import NO_TERMS
    from jhu_robust.submission import source_segments
    from jhu_robust.submission.records import json_line

    def as_a_record(line: str) -> str:
        assert isinstance(line, LineInDocument)
        document, _, instruction = line.origin
        return json_line({"doc_id": document, "place": line.place, "instruction": instruction, "text": line})

    texts = source_segments(source, Pair.parse(pair), columns=parse_columns(columns), term_list=NO_TERMS)
    print_lines(map(as_a_record, texts) if as_json else texts)


@app.command()
def demo(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="DIR",
            help="The folder to write to. The files have the names that the recipe from `init` expects.",
        ),
    ],
    pair: PairOption,
) -> None:
    """Write generated text to practise on: fr, de or ja to or from en."""
    from jhu_robust.recipe.starter import write_practice_files

    print_lines(map(str, write_practice_files(Pair.parse(pair), folder)))


def _cell(text: str) -> str:
    return text.replace("\t", " ").replace("\r", " ")


def _overview(catalogue: "Catalogue", data: Path | None) -> str:
    rows = [["name", "pairs", "download", "state", "licence"]]
    for name, entry in catalogue.corpora.items():
        archive = catalogue.archives[entry.archive]
        weight = size(archive.megabytes) if archive.megabytes else "?"
        rows.append(
            [name, " ".join(entry.pairs), weight, _state(catalogue.listings(name), data), archive.licence]
        )
    return aligned(rows)


def _details(listings: list["Listing"], data: Path | None) -> str:
    archive = listings[0].archive
    members = dict.fromkeys(member for listing in listings for member in listing.members)
    rows = [
        ["name", listings[0].name],
        ["state", _state(listings, data)],
        ["address", archive.url or "none"],
        ["checksum", archive.checksum or "none is published"],
        *(["member", member] for member in members),
        ["licence", archive.licence],
        ["citation", archive.citation],
        ["note", archive.note],
    ]
    return aligned([row for row in rows if row[1]])


def _state(listings: list["Listing"], data: Path | None) -> str:
    from jhu_robust.corpus.catalogue.fetching import downloaded_archive, own_archive, unpacked_members

    archive = listings[0].archive
    if own_archive(archive, data) or any(unpacked_members(listing, data) for listing in listings):
        return "in --data"
    if downloaded_archive(archive).is_file():
        return "downloaded"
    return "not fetched" if archive.url else "supply by hand"
