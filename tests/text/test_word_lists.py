"""A user's own lists for hardening, from their files to the translation."""

import openpyxl
import pytest

from jhu_robust.errors import InputError
from jhu_robust.system import System
from jhu_robust.text.settings import hardening
from tests.text.scripted import Scripted

PAIRS = """\
moin\tHallo
leude\tLeute

die\tDie
leude\tLeute
sind\tsind
nich\tnich
da\tda

was\tWas
is\tis
das\tdas
"""


def written(folder, name, text, encoding="utf-8"):
    (folder / name).write_text(text, encoding=encoding)
    return folder / name


def repaired(line, pair="en-fr", **lists):
    return Scripted(pair, str, {"retry": False, "punctuation": False, **lists}).translated(line)[0]


def test_no_repair_changes_a_word_to_keep(tmp_path):
    line = "npm is fine but idk about the goverment"
    assert repaired(line) == "Npm is fine but I don't know about the government"
    keep = written(tmp_path, "keep.txt", "npm\nidk\ngoverment\n")
    assert repaired(line, keep=keep) == repaired(line, keep=["npm", "idk", "goverment"]) == line
    assert repaired("lol we left w/o it", keep=["w/o"]).endswith("w/o it")


def test_an_abbreviation_is_written_out_only_as_a_whole_word_and_outranks_ours(tmp_path):
    file = written(
        tmp_path, "short.txt", "pt = patient\nAF = atrial fibrillation\nbc = blood count\nw.n.l. = normal"
    )
    line = "Pt has AF, not AFib, and the bc of the pt-group is w.n.l."
    expected = "Patient has atrial fibrillation, not AFib, and the blood count of the pt-group is normal."
    assert repaired(line, abbreviations=file) == expected
    assert repaired("THESE PEOPLE HAVE AF", abbreviations=file) == "THESE PEOPLE HAVE ATRIAL FIBRILLATION"
    assert repaired("Pt Lonsdale is w.n.l. We left.", abbreviations=file) == "Pt Lonsdale is normal. We left."


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.tsv", "pt\tpatient\r\n\r\nhôp\thospital, public\t\r\n", "utf-8-sig"),
        ("a.txt", "# My list\npt=patient\nho\u0302p = hospital, public", "utf-16"),
        ("a.csv", 'Abbreviation,Meaning\npt,patient\nhôp,"hospital, public"\n', "utf-8"),
        ("a.csv", "pt;patient\nhôp;hospital, public\n", "utf-8"),
    ],
)
def test_abbreviations_are_read_however_they_were_saved(tmp_path, name, text, encoding):
    settings = hardening({"abbreviations": written(tmp_path, name, text, encoding)})
    assert settings.abbreviations == (("hôp", "hospital, public"), ("pt", "patient"))


def test_abbreviations_are_read_from_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["pt", "patient"])
    book.save(tmp_path / "a.xlsx")
    assert hardening({"abbreviations": tmp_path / "a.xlsx"}).abbreviations == (("pt", "patient"),)


def test_pairs_teach_what_to_replace_and_what_to_keep(tmp_path):
    line = "moin leude, das is nich gut"
    assert repaired(line, "de-en", pairs=written(tmp_path, "p.norm", PAIRS)) == "Hallo Leute, das is nich gut"
    assert "ist nicht gut" in repaired(line, "de-en")


def test_pairs_in_a_script_without_spaces_replace_only_a_string_that_mostly_is_that_word(tmp_path):
    text = "めっちゃ\tとても\n寒い\t寒い\n\nめっちゃ\tとても\nい\tいい\n\n高い\t高い\n"
    assert (
        repaired("今日はめっちゃ暑い。", "ja-en", pairs=written(tmp_path, "p.norm", text))
        == "今日はとても暑い。"
    )


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("keep", "\n", "lists no word"),
        ("abbreviations", "pt = patient\nappointment\n", "line 2: an abbreviation and its meaning"),
        ("abbreviations", "pt = patient\npt = point\n", "lines 1 and 2 give `pt` two meanings"),
        ("abbreviations", "patient = pt\nappointment = appt\n", "the meanings first"),
        ("pairs", "u\tyou\nr are\n", "line 2: a raw word, one tab"),
        ("pairs", "you\tyou\n", "corrects no word"),
    ],
)
def test_a_faulty_list_is_refused_with_its_cause(tmp_path, kind, text, message):
    with pytest.raises(InputError, match=message):
        hardening({kind: written(tmp_path, "list.txt", text)})


def test_a_stored_system_keeps_its_lists_without_their_files(cli, tmp_path):
    file, system = written(tmp_path, "short.txt", "pt = patient"), tmp_path / "system"
    cli(
        "wrap", "cmd:cat", "--pair", "en-fr", "--harden", "--word-list", f"abbreviations={file}", "-o", system
    )
    file.unlink()
    for harden in (None, True, {"chat": False}):
        with System(system, allow_commands=True, harden=harden) as stored:
            assert list(stored.translate(["The pt is well."])) == ["The patient is well."]
