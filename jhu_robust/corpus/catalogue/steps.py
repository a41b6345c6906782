"""A catalogue's files as inputs of a plan."""

from dataclasses import dataclass
from pathlib import Path

from jhu_robust.corpus.catalogue.entries import Archive, Listing
from jhu_robust.corpus.catalogue.fetching import fetch_members, own_archive, unpacked_members
from jhu_robust.workflow import BESIDE_DRIVER, Context, File, Input, Step, Summary


def member_files(listing: Listing, data: Path | None) -> dict[str, Input]:
    """Later steps go by content, so where a file came from never makes one run again."""
    if found := unpacked_members(listing, data):
        return {member: File(path) for member, path in found.items()}
    own = own_archive(listing.archive, data)
    step = Fetch(f"fetch {listing.name}", listing.archive, listing.members, File(own) if own else None)
    return {member: step / member for member in listing.members}


@dataclass(frozen=True, eq=False)
class Fetch(Step):
    kind = "fetch"
    needs = BESIDE_DRIVER

    archive: Archive
    members: tuple[str, ...]
    own: Input | None = None

    def run(self, context: Context) -> Summary:
        own = self.own.path if self.own else None
        fetch_members(self.archive, self.members, own, context.output, context.report)
        return {}
