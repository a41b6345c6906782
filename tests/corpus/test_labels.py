import json

import pytest

from jhu_robust.corpus.labels import read_domains, read_noise
from jhu_robust.errors import InputError
from jhu_robust.evaluation.scored_files import read_scored_files
from jhu_robust.languages import Pair


def written(folder, name, text):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("en-de.docs", "news\tdoc 1\nsocial\tdoc2\nsocial\tdoc2\n"),
        ("en-de.docs", "news doc1\nsocial doc2\nsocial doc2\n"),
        ("domains.txt", "\ufeffNews \r\nSocial\r\nsocial\r\n\r\n"),
        ("domains.txt", "news\nsocial\nsocial".encode("utf-16")),
        ("domains.txt", "news\n\nｓocial\n \nsocial\n"),
        ("domains.txt", "Domain\nnews\nsocial\nsocial\n"),
        ("domains.csv", 'id;Domain\n1;"news"\n2;social\n3;social\n;\n'),
        ("domains.csv", "news,a\nsocial,b\nsocial,b\n"),
    ],
)
def test_a_list_of_domains_as_people_save_it(tmp_path, name, text):
    assert read_domains(written(tmp_path, name, text), 3) == ["news", "social", "social"]


@pytest.mark.parametrize(
    ("text", "segments", "cause"),
    [
        ("news\nsocial\n", 3, "describes 2 segments, but the test set has 3"),
        ("news\n\nsocial\n", 3, "line 2: this segment has no domain"),
        ("".join(f"doc{n}\tnews\n" for n in range(50)), 50, "50 different domains"),
        ("news,a\nsocial,b\n", 2, "seems to be several columns"),
        ("1\tnews\n2\tsocial\n3\tsocial\n", 3, "numbers"),
    ],
)
def test_a_list_that_does_not_fit_is_refused(tmp_path, text, segments, cause):
    with pytest.raises(InputError, match=cause):
        read_domains(written(tmp_path, "list.txt", text), segments)


@pytest.mark.parametrize(
    "text",
    [
        "spelling_error, slang\n\nSpelling error\n\n",
        "noise\nspelling_error;slang\n\nspelling-error\n\n\n",
        "line\tnoise\n1\tslang,spelling_error\n2\t\n3\tspelling_error\n4\n",
        'sentid\traw\tmanual\n0\t"\t\n0\tu\tslang, spelling_error\n1\thi\t\n2\tth\tspelling error\n3\ta\t\n',
    ],
)
def test_the_kinds_of_noise_by_segment_or_by_word(tmp_path, text):
    expected = [["slang", "spelling error"], [], ["spelling error"], []]
    assert read_noise(written(tmp_path, "noise.tsv", text), 4) == expected


def test_rocs_mt(data):
    kinds = read_noise(data / "rocs-mt/RoCS-annotated.tsv.gz", 1922)
    assert sum("devowelling" in own for own in kinds) == 122 and "contraction" in kinds[0]


def wmt_xml(documents):
    def version(tag, language, texts):
        segments = "".join(f'<seg id="{n}">{text}</seg>' for n, text in enumerate(texts, 1))
        return f'<{tag} lang="{language}"><p>{segments}</p></{tag}>' if texts else ""

    return '<dataset id="set">{}</dataset>'.format(
        "".join(
            f'<doc id="d{n}" origlang="fr" {attribute}>{version("src", "fr", s)}'
            f"{version('ref', 'en', r)}</doc>"
            for n, (attribute, s, r) in enumerate(documents)
        )
    )


def records(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("name", "reference", "hypothesis"),
    [
        (
            "test.xml",
            wmt_xml(
                [
                    ('domain="news"', ["un"], ["one"]),
                    ('testsuite="x"', ["zéro"], []),
                    ('domain="social"', ["deux", "trois"], ["two", "three"]),
                ]
            ),
            ("out.en", "one\ntwo\nthree\n"),
        ),
        (
            "test.sgm",
            '<refset trglang="en"><doc docid="a" genre="news"><seg id="1">one</seg></doc>'
            '<doc docid="b" genre="social"><seg id="1">two</seg><seg id="2">three</seg></doc></refset>',
            ("out.en", "one\ntwo\nthree\n"),
        ),
        (
            "test.jsonl",
            records(
                {"doc_id": "a", "domain": "news", "src_text": "un", "refs": {"A": {"ref": "one"}}},
                {
                    "doc_id": "fr-en_#_social_#_1",
                    "src_text": "deux\n\ntrois",
                    "refs": {"A": {"ref": "two\n\nthree"}},
                },
            ),
            (
                "out.jsonl",
                records(
                    {"doc_id": "a", "hypothesis": "one"},
                    {"doc_id": "fr-en_#_social_#_1", "hypothesis": "two\n\nthree"},
                ),
            ),
        ),
    ],
)
def test_a_wmt_file_declares_the_domain_of_each_scored_segment(tmp_path, name, reference, hypothesis):
    text = read_scored_files(
        [written(tmp_path, *hypothesis)], [written(tmp_path, name, reference)], Pair("fr", "en")
    ).text
    assert list(zip(text.references, text.domains, strict=True)) == [
        ("one", "news"),
        ("two", "social"),
        ("three", "social"),
    ]


@pytest.mark.parametrize(("read", "title"), [(read_domains, "domain"), (read_noise, "noise")])
def test_a_row_of_titles_does_not_stand_in_for_a_lost_row(tmp_path, read, title):
    with pytest.raises(InputError, match="describes 2 segments, but the test set has 3"):
        read(written(tmp_path, "labels.tsv", f"{title}\nnews\nsocial\n"), 3)


@pytest.mark.parametrize("labels", ["news\nsocial\n", "news\nsocial\nspeech\n"])
def test_a_blank_last_line_of_the_reference_needs_no_label(tmp_path, labels):
    files = [written(tmp_path, "out.en", "A cat.\nA dog.\n")], [written(tmp_path, "ref.en", "Cat.\nDog.\n\n")]
    found = read_scored_files(*files, Pair("fr", "en"), domains=written(tmp_path, "domains.txt", labels))
    assert found.text.domains[:2] == ["news", "social"] and found.system_in("out") == str(files[0][0])
