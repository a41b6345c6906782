"""A valid submission that is not what its author meant draws a warning."""

import pytest

from jhu_robust.corpus.demo import generate
from jhu_robust.errors import InputError
from jhu_robust.files import write_lines
from jhu_robust.languages import Pair
from jhu_robust.submission import check_submission, write_submission

FR_EN = Pair("fr", "en")
FRENCH, ENGLISH = map(list, zip(*generate(FR_EN, "plain", "test", 80), strict=True))


@pytest.fixture
def warnings(tmp_path):
    def of(translations, sources=FRENCH, format="txt"):
        write_lines(tmp_path / "source", sources)
        write_submission(translations, tmp_path / "source", FR_EN, "s", tmp_path / f"entry.{format}")
        return check_submission(tmp_path / f"entry.{format}", tmp_path / "source", FR_EN).warnings

    return of


@pytest.mark.parametrize("format", ["txt", "sgm", "xml", "jsonl"])
def test_an_empty_translation_is_named_by_its_segment(warnings, format):
    assert warnings(ENGLISH, format=format) == ()
    assert warnings([*ENGLISH[:4], "", *ENGLISH[5:]], format=format) == (
        "1 of 80 translations are empty; the first is segment 5",
    )


def test_a_wrong_language_on_either_side(warnings):
    translation, source = warnings(FRENCH, ENGLISH)
    assert "are in fr, not en" in translation and "its source" in source and "are in en, not fr" in source


def test_a_collapsed_system_but_not_a_repetitive_source(warnings):
    collapsed = ENGLISH[:20] + ENGLISH[:3] * 20
    (warning,) = warnings(collapsed)
    assert "collapsed" in warning
    assert warnings(collapsed, FRENCH[:20] + FRENCH[:3] * 20) == ()


def test_a_blank_source_is_refused(warnings):
    with pytest.raises(InputError, match="nothing to translate"):
        warnings(["", ""], ["", " "])
