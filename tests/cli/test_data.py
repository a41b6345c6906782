import os
import subprocess
import sys

CAT = [sys.executable, "-m", "jhu_robust", "data", "cat", "--pair", "fr-en"]


def test_each_pair_is_one_line_with_one_tab_in_utf8(tmp_path):
    (tmp_path / "a.fr").write_bytes("thé\tvert\nun\rdeux\n".encode())
    (tmp_path / "a.en").write_bytes("🍵\n\n".encode())
    environment = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    output = subprocess.check_output([*CAT, "a.fr", "a.en"], cwd=tmp_path, env=environment)
    assert output.decode() == "thé vert\t🍵\nun deux\t\n"


def test_columns_of_standard_input(cli):
    result = cli("data", "cat", "/dev/stdin", "--pair", "fr-en", "--columns", "3,1", stdin="a\tb\tc\n")
    assert result.stdout == "c\ta\n"


def test_a_closed_pipe_is_not_an_error(tmp_path):
    (tmp_path / "big.tsv").write_text("un chat\ta cat\n" * 50_000)
    with subprocess.Popen(
        [*CAT, tmp_path / "big.tsv"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as cat:
        assert cat.stdout.readline() == b"un chat\ta cat\n"
        cat.stdout.close()
        assert (cat.stderr.read(), cat.wait()) == (b"", 0)


def test_bad_options_are_explained(cli):
    command = "data", "cat", "/dev/stdin", "--pair", "fr-en"
    assert "such as 2,3" in cli(*command, "--columns", "two", fails=True).stderr
    assert "wmt-xml" in cli(*command, "--format", "word", fails=True).stderr


def test_practice_files_never_replace_ones_own(cli, tmp_path):
    (tmp_path / "test.en").write_text("mine")
    assert "test.en exists already" in cli("data", "demo", tmp_path, "--pair", "fr-en", fails=True).stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
