"""From a name to files: the user's data folder first, then earlier downloads, then the network."""

import hashlib
import os
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath

from filelock import FileLock

from jhu_robust.corpus.catalogue.entries import Archive, Listing, load_catalogue
from jhu_robust.corpus.catalogue.unpacking import check_whole, unpack
from jhu_robust.errors import DownloadError, InputError
from jhu_robust.files import data_home, stored_lines, write_lines
from jhu_robust.workflow import BESIDE_DRIVER, Context, File, Input, Role, Step

Report = Callable[[int, int | None, str, str], None]
"""Takes how much is done, of how much, in what unit, and a note."""


def fetch(listing: Listing, data: Path | None = None, report: Report = lambda *_: None) -> list[Path]:
    """Downloads and unpacks a corpus, unless it is there already, and gives its files.

    If the catalogue does not know the files of its archive, the archive itself is given.
    """
    if found := unpacked_members(listing, data):
        return list(found.values())
    archive, folder = listing.archive, data_home() / "corpora" / listing.archive.name
    if not listing.members:
        return [_verified_archive(archive, own_archive(archive, data), report)]
    _fetch_members(archive, listing.members, own_archive(archive, data), folder, report)
    return [folder / member for member in listing.members]


def unpacked_members(listing: Listing, data: Path | None) -> dict[str, Path]:
    """If the data folder has them all: as the archive unpacks, or in a folder named after the archive."""
    if data is None:
        return {}
    found = {}
    for member in listing.members:
        inside = data / listing.archive.name
        places = [data / member, inside / member]
        if _is_known_by_its_name(member, listing.archive):
            places.append(inside / PurePosixPath(member).name)
        if not (file := next(filter(Path.is_file, places), None)):
            return {}
        found[member] = file
    return found


def own_archive(archive: Archive, data: Path | None) -> Path | None:
    places = (data / copy.file_name for copy in archive.copies) if data else ()
    return next(filter(Path.is_file, places), None)


def downloaded_archive(archive: Archive) -> Path:
    return data_home() / "downloads" / archive.name / archive.file_name


def is_on_this_machine(listing: Listing, data: Path | None) -> bool:
    """Whether `fetch` would need no network."""
    is_downloaded = any(downloaded_archive(copy).is_file() for copy in listing.archive.copies)
    return is_downloaded or bool(unpacked_members(listing, data) or own_archive(listing.archive, data))


def _fetch_members(
    archive: Archive, members: Sequence[str], own: Path | None, folder: Path, report: Report
) -> None:
    if not (archive.url or own):
        names = " and ".join(f"{archive.name}/{member}" for member in members)
        raise DownloadError(
            f"Put {names} into the folder that you give as --data, "
            f"or leave the corpus out of the recipe. {archive.note}".strip()
        )

    def announce(member: str) -> None:
        report(0, None, "MB", f"unpacking {member}")

    def is_here(copy: Archive) -> bool:
        return own.name == copy.file_name if own else downloaded_archive(copy).is_file()

    failures = []
    for copy in sorted(archive.copies, key=is_here, reverse=True):
        is_new = not _expected(copy)
        try:
            return unpack(_verified_archive(copy, own, report), copy.file_name, members, folder, announce)
        except DownloadError as error:
            failures.append(str(error))
        except InputError:
            if is_new:  # another archive of the same name must not become the norm
                _first_seen(copy).unlink(missing_ok=True)
            raise
    raise DownloadError("\nIts second address fails too. ".join(failures))


def _verified_archive(archive: Archive, own: Path | None, report: Report) -> Path:
    """A download gets its name only once it has passed, so whatever has that name is whole."""
    kept = downloaded_archive(archive)
    kept.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(kept.with_name(".lock")):
        if own or kept.is_file():
            _verify(archive, own or kept, "Delete it, and it will be downloaded.")
        else:
            _download(archive, kept, report)
    return own or kept


def _download(archive: Archive, kept: Path, report: Report) -> None:
    from jhu_robust.corpus.catalogue.download import download  # urllib is slow to import

    mirror = os.environ.get("JHU_ROBUST_MIRROR")
    url = f"{mirror.rstrip('/')}/{archive.file_name}" if mirror else archive.url or ""
    partial = kept.with_name(f"{kept.name}.partial")
    if not _expected(archive):
        partial.unlink(missing_ok=True)
    is_resumed = partial.exists()

    def show(done: int, total: int | None) -> None:
        report(-(-done // 10**6), total and -(-total // 10**6), "MB", archive.file_name)

    try:
        download(url, partial, show)
        _verify(archive, partial, "")
    except (DownloadError, InputError) as error:
        if isinstance(error, InputError):
            partial.unlink()
            if is_resumed:
                return _download(archive, kept, report)
        cause = str(error).replace(str(partial), "what came").strip().rstrip(".")
        raise DownloadError(
            f"{url} could not be fetched: {cause}.\n"
            f"Get {archive.url} by other means, and save it as {kept}, "
            f"or as {archive.file_name} in the folder that you give as --data. {archive.note}".strip()
        ) from error
    partial.replace(kept)
    return None


def _verify(archive: Archive, file: Path, remedy: str) -> None:
    expected, record = _expected(archive), _first_seen(archive)
    algorithm = expected.partition(":")[0] if expected else "sha256"
    with file.open("rb") as stream:
        actual = f"{algorithm}:{hashlib.file_digest(stream, algorithm).hexdigest()}"
    if not expected:
        check_whole(file, archive.file_name)
        write_lines(record, [actual])
    elif actual != expected and archive.checksum:
        raise InputError(f"{file} has the checksum {actual}, not the published {expected}. {remedy}")
    elif actual != expected:
        raise InputError(
            f"{file} has the checksum {actual}, not {expected}, which it had when it was first fetched. "
            f"If the corpus has changed and you want the new one, delete {record}."
        )


def _first_seen(archive: Archive) -> Path:
    return downloaded_archive(archive).with_name("first-seen-checksum.txt")


def _expected(archive: Archive) -> str | None:
    record = _first_seen(archive)
    return archive.checksum or (next(stored_lines(record), None) if record.is_file() else None)


def _is_known_by_its_name(member: str, archive: Archive) -> bool:
    """KFTT has a raw and a tokenised `kyoto-train.ja`."""
    catalogue, name = load_catalogue(), PurePosixPath(member).name
    corpora = (corpus for corpus, entry in catalogue.corpora.items() if entry.archive == archive.name)
    others = {other for corpus in corpora for each in catalogue.listings(corpus) for other in each.members}
    return not any(other != member and PurePosixPath(other).name == name for other in others)


def member_files(listing: Listing, data: Path | None) -> dict[str, Input]:
    """Later steps go by content, so where a file came from never makes one run again."""
    if found := unpacked_members(listing, data):
        return {member: File(path) for member, path in found.items()}
    own = own_archive(listing.archive, data)
    file, role = File(own) if own else None, Role("fetch a corpus", listing.name)
    step = Fetch(f"fetch {listing.name}", listing.archive, listing.members, file, role=role)
    return {member: step / member for member in listing.members}


class Fetch(Step):
    kind = "fetch"
    needs = BESIDE_DRIVER

    archive: Archive
    members: tuple[str, ...]
    own: Input | None = None

    def run(self, context: Context) -> None:
        own = self.own.path if self.own else None
        _fetch_members(self.archive, self.members, own, context.output, context.report)
