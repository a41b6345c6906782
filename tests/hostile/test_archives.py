"""Any members come out of an archive as they went in, and damage to it is named."""

import io
import tarfile
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jhu_robust.corpus.catalogue.unpacking import check_whole, unpack
from jhu_robust.errors import InputError

ZIP_METHODS = {"deflate": zipfile.ZIP_DEFLATED, "bzip2": zipfile.ZIP_BZIP2, "lzma": zipfile.ZIP_LZMA}
NAMES = ["a.tar", "a.tar.gz", "a.tar.bz2", "a.tar.xz", *(f"{method}.zip" for method in ZIP_METHODS)]
MEMBER = st.text("aé猫 -", min_size=1, max_size=60).map("corpus/{}".format)
TEXTS = {"corpus/thé.fr": b"un chat dort\n" * 9, "corpus/tea.en": b"a cat sleeps\n" * 9}


def packed(name, members):
    content, (stem, *_, suffix) = io.BytesIO(), name.split(".")
    if suffix == "zip":
        with zipfile.ZipFile(content, "w") as archive:
            for member, data in members.items():
                archive.writestr(zipfile.ZipInfo(member), data, ZIP_METHODS[stem])
    else:
        with tarfile.open(fileobj=content, mode=f"w:{suffix.removeprefix('tar')}") as archive:
            for member, data in members.items():
                header = tarfile.TarInfo(member)
                header.size = len(data)
                archive.addfile(header, io.BytesIO(data))
    return content.getvalue()


def unpacked(folder, name, content, members):
    (folder / name).write_bytes(content)
    check_whole(folder / name, name)
    unpack(folder / name, name, list(members), folder / "out", lambda _: None)
    return {member: (folder / "out" / member).read_bytes() for member in members}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("archives")


@settings(max_examples=40)
@given(st.sampled_from(NAMES), st.dictionaries(MEMBER, st.binary(), min_size=1, max_size=3))
def test_members_round_trip(folder, name, members):
    assert unpacked(folder, name, packed(name, members), members) == members


@pytest.mark.parametrize("name", NAMES)
def test_a_changed_byte_is_named_or_harmless(folder, name):
    whole = packed(name, TEXTS)
    for place in range(0, min(len(whole), 2048), 37 if name == "a.tar" else 2):
        for flip in (0x01, 0xFF):
            content = whole[:place] + bytes([whole[place] ^ flip]) + whole[place + 1 :]
            with suppress(InputError):
                # A plain tar file has no checksum of its members.
                assert unpacked(folder, name, content, TEXTS) == TEXTS or name == "a.tar"


@pytest.mark.parametrize("name", NAMES[1:])
def test_so_is_a_cut(folder, name):
    whole = packed(name, TEXTS)
    for length in range(0, len(whole), 7):
        with pytest.raises(InputError, match="damaged or is not the expected archive"):
            unpacked(folder, name, whole[:length], TEXTS)


def test_a_disk_that_takes_no_file_is_not_blamed_on_the_archive(tmp_path):
    (tmp_path / "out").touch()
    with pytest.raises(NotADirectoryError):
        unpacked(tmp_path, "a.tar", packed("a.tar", TEXTS), TEXTS)
