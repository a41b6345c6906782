from pathlib import Path

import pytest

from jhu_robust.corpus.escapes import is_escaped, is_moses_output, unescaped_line
from jhu_robust.corpus.labelled import ReadLabelled
from jhu_robust.corpus.settings import CorpusSettings
from jhu_robust.corpus.steps import corpus_step, refuse_moses_output
from jhu_robust.corpus.stored import TARGET
from jhu_robust.errors import InputError
from jhu_robust.files import write_lines
from jhu_robust.languages import Pair
from jhu_robust.workflow import Workflow

PLAIN = ["It's late.", "We go home."] * 10


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("It&apos;s a caf&eacute;.", True),
        ("It&#39;s late.", True),
        ("He said &quot;no&quot;.", True),
        ("he said &quot; no &quot; .", True),
        ("Write &apos; for an apostrophe.", False),
        ("&gt;Tom &amp; Ann", False),
        ("<b>It&apos;s</b> late.", False),
    ],
)
def test_entities_count_where_they_are_used_and_not_rare(line, expected):
    assert is_escaped([*PLAIN, line, line]) == expected
    assert not is_escaped([*PLAIN, line]) and not is_escaped([*PLAIN * 10, line, line])


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("It&#x27;s &amp;lt; &#91;1&#93;", "It's &lt; [1]"),
        ("one&#10;line", "one line"),
        ("a.org/?x=1&copy=2&notice;", "a.org/?x=1&copy=2&notice;"),
        ("<b>&lt;i&gt;</b>", "<b>&lt;i&gt;</b>"),
    ],
)
def test_each_entity_is_decoded_once(line, expected):
    assert unescaped_line(line) == expected


def test_a_corpus_is_stored_without_its_escapes_also_with_domains(tmp_path):
    write_lines(tmp_path / "a.tsv", ["C&#39;est tard.\tIt&#39;s late.", "J&#39;ai faim.\tI&#39;m hungry."])
    write_lines(tmp_path / "domains", ["news", "chat"])
    settings = CorpusSettings(file=tmp_path / "a.tsv", domains=tmp_path / "domains", check_languages=False)
    read = corpus_step("a", settings, Pair("fr", "en"))
    labelled = ReadLabelled.instead_of(read, settings, "labels")
    Workflow({Path("a"): read / TARGET, Path("b"): labelled / TARGET}, tmp_path, "run").run()
    assert {(tmp_path / "run" / name).read_text() for name in "ab"} == {"It's late.\nI'm hungry.\n"}


@pytest.mark.parametrize("line", ["it &apos;s late .", "a well @-@ known song"])
def test_the_output_of_moses_is_refused(line):
    with pytest.raises(InputError, match=r"its target was cut into tokens.*detokenize: true"):
        refuse_moses_output([("Il est tard.", line)] * 3, "train")
    assert not is_moses_output(["It&apos;s late."] * 3)
