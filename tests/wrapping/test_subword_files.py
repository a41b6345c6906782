import pytest
from hypothesis import given
from hypothesis import strategies as st

from jhu_robust.languages import Pair
from jhu_robust.text.characters import Characters
from jhu_robust.text.conventions import Conventions, WithConventions
from jhu_robust.text.importing import SubwordFile, import_pipeline

CODES = "#version: 0.2\nc h\na t</w>\n"


@pytest.mark.parametrize(
    "saved",
    [
        CODES.replace("\n", "\r\n").encode("utf-8-sig"),
        CODES.encode("utf-16"),
        f"{CODES}\n\n".encode(),
        b"c h 12\na t</w> 7\n",
    ],
    ids=["Windows", "UTF-16", "blank rows", "fastBPE"],
)
def test_codes_as_people_save_them(tmp_path, saved):
    (tmp_path / "codes").write_bytes(saved)
    assert SubwordFile.read(tmp_path / "codes").content == CODES.encode()


def test_each_side_has_its_own_codes_and_conventions(tmp_path):
    (tmp_path / "fr").write_text(CODES)
    (tmp_path / "en").write_text("#version: 0.2\nC a\n")
    files = [SubwordFile.read(tmp_path / side) for side in ("fr", "en")]
    vocabularies = [["ch@@", "at"], ["Ca@@", "t", "<pad0>"]]
    text = import_pipeline(tmp_path / "text", Pair("fr", "en"), files, vocabularies, "moses", None)
    assert (text.source.encode("Chat"), text.target.encode("Cat")) == (["ch@@", "at"], ["Ca@@", "t"])
    assert text.target.decode(["Ca@@", "<pad0>", "t"]) == "Cat"


@pytest.mark.parametrize(
    ("vocabulary", "escaped", "lower_case"),
    [
        (["The", "&@@", "apos;s"], True, False),
        (["The", "&amp;", "'s"], False, False),
        (["the", "<0x0A>"], False, True),
        (["猫", "が"], False, False),
    ],
)
def test_conventions_are_read_off_the_vocabulary(vocabulary, escaped, lower_case):
    assert Conventions.of(vocabulary, is_tokenized=True) == Conventions(
        escaped=escaped, lower_case=lower_case
    )


@given(st.lists(st.sampled_from(["&", "amp;", "&apos;", "'", '"', "<s>", "[a|b]", "é", " "])).map("".join))
def test_escapes_are_undone(text):
    segmenter = WithConventions(Characters(None, ()), Conventions(escaped=True))
    assert segmenter.join(segmenter.split(text)) == " ".join(text.split())
