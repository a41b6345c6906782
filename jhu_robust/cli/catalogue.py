"""The catalogue in words."""

from pathlib import Path

from jhu_robust.cli.wording import aligned, size
from jhu_robust.corpus.catalogue import Listing, load_catalogue
from jhu_robust.corpus.catalogue.fetching import downloaded_archive, own_archive, unpacked_members


def overview(data: Path | None) -> str:
    catalogue, rows = load_catalogue(), [["name", "pairs", "download", "state", "licence"]]
    for name, entry in catalogue.corpora.items():
        archive = catalogue.archives[entry.archive]
        weight = size(archive.megabytes) if archive.megabytes else "?"
        rows.append(
            [name, " ".join(entry.pairs), weight, _state(catalogue.listings(name), data), archive.licence]
        )
    return aligned(rows)


def details(name: str, data: Path | None) -> str:
    listings = load_catalogue().listings(name)
    archive = listings[0].archive
    members = dict.fromkeys(member for listing in listings for member in listing.members)
    rows = [
        ["name", name],
        ["state", _state(listings, data)],
        ["address", archive.url or "none"],
        ["checksum", archive.checksum or "none is published"],
        *(["member", member] for member in members),
        ["licence", archive.licence],
        ["citation", archive.citation],
        ["note", archive.note],
    ]
    return aligned([row for row in rows if row[1]])


def _state(listings: list[Listing], data: Path | None) -> str:
    archive = listings[0].archive
    if own_archive(archive, data) or any(unpacked_members(listing, data) for listing in listings):
        return "in --data"
    if downloaded_archive(archive).is_file():
        return "downloaded"
    return "not fetched" if archive.url else "supply by hand"
