"""Where a recipe's lists of misspellings come from."""

from pathlib import Path

from jhu_robust.corpus.catalogue import load_catalogue
from jhu_robust.corpus.catalogue.fetching import member_files
from jhu_robust.workflow import File, Input


def word_list(file: Path | None, catalogue: str | None, data: Path | None) -> Input | None:
    if file or not catalogue:
        return File(file) if file else None
    listing = load_catalogue().listing(catalogue)
    return member_files(listing, data)[listing.members[0]]
