import pytest

from jhu_robust.corpus import read_pairs
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair

SOURCE_SET = '<srcset srclang="any">\n<doc docid="d">\n<seg id="1">chat</seg>\n</doc>\n</srcset>\n'
REFERENCE_SET = '<refset trglang="en">\n<doc docid="d">\n<seg id="1">cat</seg>\n</doc>\n</refset>\n'
TALK = "<url>x</url>\n<talkid>4</talkid>\n<title>T</title>\n {} \n<reviewer href='x'>R</reviewer>\n"


@pytest.fixture
def read(tmp_path):
    def pairs(files, pair="fr-en"):
        for name, text in files.items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        return list(read_pairs([tmp_path / name for name in files], Pair.parse(pair)))

    return pairs


@pytest.mark.parametrize(
    "files",
    [
        {"a": "chat", "b": "cat\n"},
        {"a.fr": "chat\n\n\n", "a.en": "cat\n"},
        {"a.en-fr.en": "cat\n", "a.en-fr.fr": "chat\n"},
        {"a.eng.txt": "cat\n", "a.fra.txt": "chat\n"},
        {"a.sgm": SOURCE_SET, "b.sgm": REFERENCE_SET},
        {"b.sgm": REFERENCE_SET, "a.sgm": SOURCE_SET},
        {"a.sgm": SOURCE_SET, "b.txt": "cat\n"},
        {
            "a.xml": f"<mteval>{REFERENCE_SET}</mteval>".replace('"en"', '"english"'),
            "b.xml": f"<mteval>{SOURCE_SET}</mteval>".replace("any", "french"),
        },
        {"train.tags.fr-en.fr": TALK.format("chat"), "train.tags.fr-en.en": TALK.format("cat")},
    ],
)
def test_the_source_language_comes_first(read, files):
    assert read(files) == [("chat", "cat")]


def test_a_test_set_can_be_read_backwards(read):
    assert read({"a.sgm": SOURCE_SET, "b.sgm": REFERENCE_SET}, "en-fr") == [("cat", "chat")]


def test_blank_lines_and_tabs_stay_where_they_are(read):
    assert read({"a": "\na\tb\n\n", "b": "x\n\n\n"}) == [("", "x"), ("a\tb", ""), ("", "")]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.fr": "1\n2\n3\n", "a.en": "1\n2\n"}, r"a.fr, line 3 .* 3 segments, but 2 in .*a.en"),
        ({"a.fr": "1\n", "a.en": "1\n\n3\n"}, r"a.en, line 2 .* 3 segments, but 1 in .*a.fr"),
        ({"a.sgm": SOURCE_SET, "b.sgm": REFERENCE_SET.replace('"1"', '"2"')}, "b.sgm, line 3 has segment 2"),
        ({"a.sgm": SOURCE_SET, "b.sgm": REFERENCE_SET.replace('"d"', '"e"')}, "document 'e'"),
        ({"a.sgm": SOURCE_SET, "b.sgm": REFERENCE_SET.replace('"en"', '"de"')}, "in de, not en"),
        ({"a.fr": TALK.format("x"), "a.en": TALK.format("y").replace("4", "5")}, "line 4 has document '5'"),
        ({"a.sgm": SOURCE_SET}, "holds one language"),
        ({"a": "", "b": "", "c": ""}, "3 were given"),
    ],
)
def test_files_that_do_not_match_are_refused(read, files, message):
    with pytest.raises(InputError, match=message):
        read(files)
