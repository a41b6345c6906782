"""A file that is no translation is refused, and one with faulty segments draws a warning."""

import json

import pytest

from jhu_robust.corpus.demo import generate
from jhu_robust.errors import InputError, SubmissionError
from jhu_robust.files import write_lines
from jhu_robust.languages import Pair
from jhu_robust.submission import check_submission, write_submission

FR_EN = Pair("fr", "en")
FRENCH, ENGLISH = map(list, zip(*generate(FR_EN, "plain", "test", 80), strict=True))


@pytest.fixture
def warnings(tmp_path):
    def of(translations, sources=FRENCH, format="txt", allow=()):
        write_lines(tmp_path / "source", sources)
        write_submission(
            translations, tmp_path / "source", FR_EN, "s", tmp_path / f"entry.{format}", allow=allow
        )
        return check_submission(tmp_path / f"entry.{format}", tmp_path / "source", FR_EN).warnings

    return of


@pytest.mark.parametrize("format", ["txt", "sgm", "xml", "jsonl"])
def test_an_empty_translation_is_named_by_its_segment(warnings, format):
    assert warnings(ENGLISH, format=format) == ()
    assert warnings([*ENGLISH[:4], "", *ENGLISH[5:]], format=format) == (
        "1 of 80 translations are empty; the first is segment 5",
    )


NO_TRANSLATIONS = {
    "blank": ([""] * 80, "empty", "80 of 80 translations into en are empty"),
    "cut short": (ENGLISH[:60] + [""] * 20, "empty", "20 of 80 .* the first is segment 61"),
    "the source": (FRENCH, "copied", "80 of 80 translations into en are copies"),
    "tokenised": ([line.lower().replace("'", "' ").replace(".", " .") for line in FRENCH], "copied", "80 of"),
    "one sentence": (ENGLISH[:1] * 80, "repeated", "80 different sources get 'We like"),
    "a few sentences": (ENGLISH[:20] + ENGLISH[:3] * 20, "repeated", "60 of 80"),
    "another language": (FRENCH[::-1], "language", "are in fr, not en"),
}


@pytest.mark.parametrize(("lines", "name", "message"), NO_TRANSLATIONS.values(), ids=NO_TRANSLATIONS)
def test_what_is_no_translation_is_refused_unless_it_is_allowed(warnings, tmp_path, lines, name, message):
    with pytest.raises(SubmissionError, match=f"(?s){message}.*--allow {name} "):
        warnings(lines)
    assert not (tmp_path / "entry.txt").exists()
    assert f"it fails the check '{name}', which was overruled" in warnings(lines, allow=[name])
    (tmp_path / "entry.txt.manifest.json").unlink()
    with pytest.raises(SubmissionError, match=message):
        check_submission(tmp_path / "entry.txt", tmp_path / "source", FR_EN)


def test_repeated_sources_and_lines_without_words_may_be_repeated_and_copied(warnings):
    assert warnings(ENGLISH[:20] + ENGLISH[:3] * 20, FRENCH[:20] + FRENCH[:3] * 20) == ()
    wordless = [f"https://example.org/{letter} 😂 2024" for letter in "abcdefghijklmnopqrstuvwxyz"]
    assert warnings(ENGLISH[:20] + wordless, FRENCH[:20] + wordless) == ()


@pytest.mark.parametrize(("line", "name"), [("", "copied"), ("It is raining.", "repeated")])
def test_documents_are_judged_line_by_line(warnings, line, name):
    texts = ["\n".join(FRENCH[:size]) for size in (2, 5, 9)]
    records = [
        {"doc_id": str(n), "src_lang": "fr", "tgt_lang": "en", "src_text": t} for n, t in enumerate(texts)
    ]
    with pytest.raises(SubmissionError, match=f"--allow {name} "):
        warnings([line] * 16, map(json.dumps, records), "jsonl")


def test_a_good_pair_does_not_hide_a_copied_one(tmp_path):
    rows = [("en", *each) for each in zip(FRENCH, ENGLISH, strict=True)] + [("de", FRENCH[0], FRENCH[0])]
    records = [
        {"doc_id": str(n), "src_lang": "fr", "tgt_lang": to, "src_text": source, "hypothesis": translation}
        for n, (to, source, translation) in enumerate(rows)
    ]
    for name in ("source", "entry"):
        write_lines(tmp_path / f"{name}.jsonl", map(json.dumps, records))
    with pytest.raises(SubmissionError, match="1 of 1 translations into de are copies"):
        check_submission(tmp_path / "entry.jsonl", tmp_path / "source.jsonl", None)


def test_a_source_in_the_wrong_language_draws_a_warning(warnings):
    (warning,) = warnings(ENGLISH, ENGLISH[::-1])
    assert "its source" in warning and "are in en, not fr" in warning


def test_lost_links_handles_emoji_and_numbers_are_counted(warnings):
    pairs = [
        ("Lis https://a.org/b?c=1, @marie ❤️", "Read https://a.org/b?c=1, @marie ❤"),
        ("Il y a 1 500,5 km, 3 jours et 20h30 de route", "It is 1,500.5 km, three days and 8:30 of driving"),
        ("Va sur https://a.org/283 avec u/paul 😂", "Go to https : / / a.org / 283 with"),
        ("Nous avons 283 livres sur www.livres.fr", "We have 238 books"),
    ]
    sources, translations = zip(*pairs, strict=True)
    assert warnings(translations, sources) == (
        "it lacks 2 of the source's 3 links, first in segment 3, segment 4",
        "it lacks 1 of the source's 2 handles, first in segment 3",
        "it lacks 1 of the source's 2 emoji, first in segment 3",
        "it lacks 1 of the source's 4 numbers, first in segment 4",
    )


def test_a_blank_source_is_refused(warnings):
    with pytest.raises(InputError, match="nothing to translate"):
        warnings(["", ""], ["", " "])
