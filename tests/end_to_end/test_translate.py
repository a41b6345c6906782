import json
import shutil

import numpy as np
import pytest

from jhu_robust.corpus.demo import generate
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair
from jhu_robust.system import System

pytestmark = pytest.mark.xdist_group("demo")

SENTENCE = "Je dois appeler David."


@pytest.fixture
def general(demo):
    return demo.run_folder / "systems/general"


@pytest.mark.parametrize("name", ["general", "ensemble"])
def test_a_moved_system_gives_one_clean_line_for_each_line(demo, cli, tmp_path, name):
    shutil.copytree(demo.run_folder / "systems" / name, tmp_path / "moved")
    lines = [
        SENTENCE,
        "",
        " \t",
        "a\u2028b\x0cc\x85d",
        "☃ <unk> </s> @@ ▁",
        " ".join([SENTENCE] * 40),
        "x" * 500,
    ]
    (tmp_path / "input").write_text("\r\n".join(lines), encoding="utf-16", newline="")
    cli("translate", tmp_path / "moved", "-i", tmp_path / "input", "-o", tmp_path / "output", "--beam", "2")
    output = (tmp_path / "output").read_text().splitlines()
    assert [bool(line) for line in output] == [True, False, False, True, True, True, True]
    assert output[5] == " ".join([output[0]] * 40)
    for marker in "@@", "▁", "<unk>", "</s>", "<s>":
        # The input's own are carried through where they look like tags.
        assert all(
            ours.count(marker) <= given.count(marker) for ours, given in zip(output, lines, strict=True)
        )


def test_standard_input_gives_what_the_run_gave(demo, cli, general):
    source = (demo.run_folder / "sources/blind.fr").read_text()
    submitted = (demo.folder / "submissions/short-demo.blind.txt").read_text()
    assert cli("translate", demo.run_folder / "systems/best", stdin=source).stdout == submitted
    assert cli("translate", general, stdin="").stdout == ""


def test_backends_agree_and_int8_is_close(general):
    right = list(generate(Pair("fr", "en"), "plain", "test", 40))
    wrong = [(source, right[index - 1][1]) for index, (source, _) in enumerate(right)]
    tables = []
    for options in ({"backend": "sockeye"}, {}, {"int8": True}):
        *losses, empty = System(general, **options).score([*right, *wrong, (SENTENCE, "")])
        of_right, of_wrong = table = np.reshape(losses, (2, -1))
        assert empty is None
        assert all(of_right < of_wrong)
        tables.append(table)
    sockeye, fast, quantised = tables
    assert System(general).translator.engine.name == "ctranslate2"
    assert fast == pytest.approx(sockeye, abs=1e-3)
    # If sums of products saturated, as 8 bits do on a processor without VNNI, the error would be 0.04.
    assert 1e-4 < abs(quantised[0] - fast[0]).mean() < 0.02


def test_nbest(cli, general):
    full, blank = map(
        json.loads, cli("translate", general, "--nbest", "6", stdin=f"{SENTENCE}\n\n").stdout.splitlines()
    )
    assert len(full) == 6
    assert full == sorted(full, key=lambda option: option["score"])
    assert blank == [{"text": "", "score": 0.0}]


def test_mistakes_are_named_and_lose_nothing(demo, cli, general, tmp_path):
    file, kept = tmp_path / "input", tmp_path / "kept"
    file.write_bytes(b"bon\ncaf\xe9\n")
    kept.write_text("earlier work")
    markup = demo.folder / "submissions/short-demo.blind.sgm"
    for arguments, message in [
        ((general, "-i", file, "-o", kept), "line 2"),
        ((general, "-i", file, "-o", file), "is also the input"),
        ((general, "-i", markup, "-o", kept), "looks like sgml"),
        ((demo.run_folder,), "is not a system"),
        ((demo.run_folder / "systems/ensemble", "--int8"), "it is an ensemble"),
        ((demo.run_folder / "systems/ensemble", "--backend", "ctranslate2"), "it is an ensemble"),
    ]:
        assert message in cli("translate", *arguments, fails=True).stderr
    assert kept.read_text() == "earlier work"


@pytest.mark.parametrize("file", ["system.json", "text/text.json"])
@pytest.mark.parametrize("change", [{"format": 99}, {"new_setting": 1}])
def test_a_system_from_a_later_release_is_refused(general, tmp_path, file, change):
    shutil.copytree(general, tmp_path, dirs_exist_ok=True)
    (tmp_path / file).write_text(json.dumps(json.loads((general / file).read_text()) | change))
    with pytest.raises(InputError, match=rf"{file} has {next(iter(change))}.*Upgrade"):
        System(tmp_path)


def test_a_system_decodes_as_its_recipe_said_unless_told_otherwise(demo, cli, tmp_path):
    shutil.copytree(demo.folder, tmp_path, dirs_exist_ok=True)
    cli("run", "short.yaml", "--set", "decoding.backend=sockeye", cwd=tmp_path)
    general = tmp_path / "work/short-demo/systems/general"
    assert System(general).translator.engine.name == "sockeye"
    assert (
        System(general, "auto").translator.engine.name
        == System(general, int8=True).translator.engine.name
        == "ctranslate2"
    )
    manifest = json.loads((tmp_path / "submissions/short-demo.blind.txt.manifest.json").read_text())
    assert "ctranslate2" not in manifest["versions"]
