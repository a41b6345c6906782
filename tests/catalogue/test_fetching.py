import hashlib
import os
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from jhu_robust.corpus.catalogue import load_catalogue
from jhu_robust.corpus.catalogue.fetching import fetch
from jhu_robust.errors import DownloadError, InputError
from jhu_robust.files import data_home
from jhu_robust.languages import Pair
from tests.catalogue.official_layout import packed

FR_EN = Pair("fr", "en")
FRENCH, ENGLISH = "training/europarl-v7.fr-en.fr", "training/europarl-v7.fr-en.en"
EUROPARL = {"README": random.Random(1).randbytes(5000), FRENCH: b"oui\n", ENGLISH: b"yes\n"}
EUROPARL_FILE = "training-parallel-europarl-v7.tgz"


def get(name="europarl-v7", data=None, pair=FR_EN, **options):
    return [file.read_bytes() for file in fetch(load_catalogue().listing(name, pair), data, **options)]


def stored():
    return sorted(path.name for path in data_home().glob("[cd]*/**/[!.]*") if path.is_file())


@pytest.fixture
def europarl(mirror):
    mirror.offer({"europarl-v7": EUROPARL})
    return mirror


def test_an_archive_is_downloaded_once_with_progress_and_serves_both_directions(europarl):
    reports = []
    assert get(report=lambda *report: reports.append(report)) == [b"oui\n", b"yes\n"]
    assert get(pair=FR_EN.reversed()) == [b"yes\n", b"oui\n"]
    assert europarl.requests == [(EUROPARL_FILE, None)]
    assert reports[0] == (1, 1, "MB", EUROPARL_FILE)


def test_two_fetches_at_once_download_once(europarl):
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(get, ["europarl-v7"] * 2)) == [[b"oui\n", b"yes\n"]] * 2
    assert len(europarl.requests) == 1


@pytest.mark.parametrize("honours_ranges", [True, False])
def test_a_broken_transfer_is_tried_again_from_where_it_stopped(europarl, honours_ranges):
    europarl.faults, europarl.honours_ranges = [503, "cut", 500], honours_ranges
    assert get() == [b"oui\n", b"yes\n"]
    assert europarl.requests[-1][1] == f"bytes={len(europarl.files[EUROPARL_FILE]) // 2}-"


def test_half_a_download_never_passes_for_whole_and_the_next_run_completes_it(europarl):
    europarl.faults = ["cut", 503, 503]
    with pytest.raises(DownloadError, match="503"):
        get()
    assert stored() == [f"{EUROPARL_FILE}.partial"]
    assert get() == [b"oui\n", b"yes\n"]
    assert europarl.requests[-1][1]


@pytest.mark.parametrize("size", [100, 100_000])
def test_a_stale_partial_file_is_given_up(europarl, size):
    partial = data_home() / f"downloads/europarl-v7/{EUROPARL_FILE}.partial"
    partial.parent.mkdir(parents=True)
    partial.write_bytes(b"x" * size)
    assert get() == [b"oui\n", b"yes\n"]


def test_a_wrong_checksum_leaves_nothing(europarl):
    europarl.files[EUROPARL_FILE] = packed(EUROPARL_FILE, {FRENCH: b"non\n", ENGLISH: b"no\n"})
    with pytest.raises(DownloadError, match="not the published sha256:"):
        get()
    assert stored() == []


def test_an_earlier_download_is_verified_again(europarl):
    get()
    (data_home() / "downloads/europarl-v7" / EUROPARL_FILE).write_bytes(b"damaged")
    with pytest.raises(InputError, match="Delete it"):
        get()


def test_without_the_network_the_message_says_which_file_to_put_where(mirror, tmp_path):
    with pytest.raises(DownloadError) as error:
        get("newsdiscusstest2015")
    assert len(mirror.requests) == 1, "a 404 is not worth another try"
    place = data_home() / "downloads/wmt15-test/wmt15-test.tgz"
    assert f"Get https://statmt.org/wmt15/test.tgz by other means, and save it as {place}" in str(error.value)
    mirror.offer({"europarl-v7": EUROPARL})
    mirror.shutdown()
    mirror.server_close()
    with pytest.raises(DownloadError, match=f"(?s)refused.*as {EUROPARL_FILE} in the folder"):
        get()
    (tmp_path / EUROPARL_FILE).write_bytes(mirror.files[EUROPARL_FILE])
    assert get(data=tmp_path) == [b"oui\n", b"yes\n"]


@pytest.mark.parametrize("folder", ["training", "europarl-v7/training", "europarl-v7"])
def test_the_data_folder_is_looked_in_first(europarl, tmp_path, folder):
    (tmp_path / folder).mkdir(parents=True)
    (tmp_path / folder / "europarl-v7.fr-en.fr").write_text("mine\n")
    assert get(data=tmp_path) == [b"oui\n", b"yes\n"], "half a corpus is not mixed with the download"
    (tmp_path / folder / "europarl-v7.fr-en.en").write_text("mine\n")
    assert get(data=tmp_path) == [b"mine\n"] * 2


def test_a_name_that_two_members_share_is_not_guessed_at(mirror, tmp_path):
    (tmp_path / "kftt").mkdir()
    for name in "kyoto-train.ja", "kyoto-test.ja":
        (tmp_path / "kftt" / name).touch()
    with pytest.raises(DownloadError):
        get("kftt-segmented", tmp_path, pair=None)


def test_an_unpublished_checksum_is_recorded_when_first_seen(mirror):
    mirror.offer({"tatoeba-fr": {"fra.txt": b"yes\toui\n"}})
    assert get("tatoeba-fr") == [b"yes\toui\n"]
    record = data_home() / "downloads/tatoeba-fr/first-seen-checksum.txt"
    assert record.read_text() == f"sha256:{hashlib.sha256(mirror.files['fra-eng.zip']).hexdigest()}\n"
    record.with_name("fra-eng.zip").unlink()
    mirror.offer({"tatoeba-fr": {"fra.txt": b"no\tnon\n"}})
    with pytest.raises(DownloadError, match=f"when it was first fetched.*delete {record}"):
        get("tatoeba-fr")
    record.unlink()
    assert get("tatoeba-fr") == [b"no\tnon\n"]


@pytest.mark.parametrize(
    ("name", "file", "pair"),
    [
        ("newsdiscussdev2015", "dev-v2.tgz", FR_EN),
        ("tatoeba-fr", "fra-eng.zip", FR_EN),
        ("natural-noise-de", "de.natural", None),
    ],
)
def test_a_login_page_is_not_recorded_as_the_corpus(mirror, name, file, pair):
    mirror.files[file] = b"<!DOCTYPE html><p>Please sign in"
    with pytest.raises(DownloadError, match="damaged or is not the expected archive"):
        get(name, pair=pair)
    assert stored() == []


def test_a_cut_that_the_server_does_not_admit_is_not_recorded_either(mirror):
    mirror.offer({"wmt15-dev": EUROPARL})
    mirror.faults = ["silent cut"]
    with pytest.raises(DownloadError, match="damaged"):
        get("newsdiscussdev2015")
    assert stored() == []


def test_an_archive_cannot_write_or_read_outside_its_folder(mirror, tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("secret")
    escapes = {"../../../escaped": b"x", str(tmp_path / "absolute"): b"x", "training": str(tmp_path)}
    mirror.offer({"europarl-v7": escapes | {f"./{FRENCH}": b"oui\n", ENGLISH: "europarl-v7.fr-en.fr"}})
    assert get() == [b"oui\n", b"oui\n"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["catalogue.yaml", "home", "secret"]
    assert not list(tmp_path.rglob("escaped"))
    mirror.offer({"un": {"un/undoc.2000.fr-en.fr": str(secret), "un/undoc.2000.fr-en.en": b"yes\n"}})
    with pytest.raises(
        InputError, match=r"has no file un/undoc.2000.fr-en.fr. It holds un/undoc.2000.fr-en.en"
    ):
        get("un")


def test_a_corpus_without_an_address_says_what_to_supply(mirror):
    with pytest.raises(DownloadError, match=r"Put wmt18-biomedical/wmt18.medline.de-en.de and .* --data"):
        get("wmt18-biomedical", pair=Pair("de", "en"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("corpora: {mine: {archive: un, members: [../up]}}", "corpora.mine.members.0: .*stays inside"),
        ("archives: {/up: {}}", "stays inside"),
        ("corpora: {mine: {archive: nowhere}}", "'nowhere', which is not listed"),
        ("corpora: {mine: {archive: un, language: en, columns: [1, 2]}}", "use `column`"),
        ("corpora: {un: {column: 2}}", "use `columns`"),
        ("archives: {un: {checksum: abc}}", "archives.un.checksum"),
        ("archives: {un: {adress: x}}", "archives.un.adress"),
        ("archives: [un]", "must hold `archives` and `corpora`"),
        ("archives: {", "not valid YAML"),
    ],
)
def test_a_faulty_catalogue_of_ones_own(mirror, text, message):
    Path(os.environ["JHU_ROBUST_CATALOGUE"]).write_text(text)
    with pytest.raises(InputError, match=f"(?s)catalogue.yaml.*{message}"):
        load_catalogue()


def test_list_and_fetch_on_the_command_line(europarl, cli):
    assert "not fetched" in cli("data", "list", "europarl-v7").stdout
    files = cli("data", "fetch", "europarl-v7", "--pair", "fr-en").stdout.splitlines()
    assert cli("data", "cat", *files, "--pair", "fr-en").stdout == "oui\tyes\n"
    (row,) = (line for line in cli("data", "list").stdout.splitlines() if line.startswith("europarl"))
    assert row.split()[:6] == ["europarl-v7", "fr-en", "de-en", "658", "MB", "downloaded"]
    assert "Did you mean 'europarl-v7'" in cli("data", "fetch", "europarl", fails=True).stderr
    assert "has no ja-en. It has fr-en" in cli("data", "fetch", "un", "--pair", "ja-en", fails=True).stderr


def test_another_archive_of_the_same_name_is_not_recorded(mirror, tmp_path):
    (tmp_path / "fra-eng.zip").write_bytes(packed("fra-eng.zip", {"other.txt": b"x"}))
    with pytest.raises(InputError, match=r"has no file fra\.txt"):
        get("tatoeba-fr", tmp_path)
    mirror.offer({"tatoeba-fr": {"fra.txt": b"yes\toui\n"}})
    assert get("tatoeba-fr") == [b"yes\toui\n"]


def test_a_second_address_is_tried_and_a_failure_says_which_file_to_put_where(mirror, tmp_path):
    listing = load_catalogue().listing("ted-tst2015", Pair("en", "ja"))
    with pytest.raises(
        DownloadError, match=r"(?s)as en-ja\.tgz in the folder.*second address.*as en-ja\.zip in"
    ):
        fetch(listing)
    mirror.files["en-ja.zip"] = packed("en-ja.zip", dict.fromkeys(listing.members, b"text"))
    (tmp_path / "en-ja.zip").write_bytes(mirror.files["en-ja.zip"])
    mirror.requests.clear()
    for data in (tmp_path, None, None):
        assert [file.read_bytes() for file in fetch(listing, data)] == [b"text"] * 2
    assert [name for name, _ in mirror.requests] == ["en-ja.tgz", "en-ja.zip"]
