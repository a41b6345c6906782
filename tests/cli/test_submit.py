import pytest


@pytest.fixture
def submit(cli, tmp_path):
    (tmp_path / "test.fr").write_text("un chat\nun chien\n")

    def run(translations, output, **options):
        (tmp_path / "hyp.txt").write_text(translations)
        arguments = f"hyp.txt --source test.fr --pair fr-en --system JHU -o {output}"
        return cli("submit", *arguments.split(), cwd=tmp_path, **options)

    return run


def test_a_submission_and_its_manifest_are_written(submit, tmp_path):
    result = submit("a cat\n\n", "new/out.sgm")
    assert '<seg id="1">a cat</seg>' in (tmp_path / "new/out.sgm").read_text()
    assert (tmp_path / "new/out.sgm.manifest.json").exists()
    assert "2 translations by JHU" in result.stdout
    assert "1 of 2 translations are empty" in result.stderr


@pytest.mark.parametrize(
    ("translations", "output", "message"),
    [
        ("a cat\n", "out.xml", "2 segments, but 1 in hyp.txt"),
        ("a cat\na do@@ g\n", "out.xml", "BPE marker"),
        ("a cat\na dog\n", "hyp.txt", "also an input"),
    ],
)
def test_a_refusal_leaves_no_file(submit, tmp_path, translations, output, message):
    assert message in submit(translations, output, fails=True).stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["hyp.txt", "test.fr"]
