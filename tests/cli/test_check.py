def check(cli, folder, translations, **options):
    (folder / "test.fr").write_text("un chat\nun chien\n")
    (folder / "out.en").write_text(translations, encoding="utf-8")
    return cli("check", "out.en", "--source", "test.fr", "--pair", "fr-en", cwd=folder, **options)


def test_a_sound_file_passes(cli, tmp_path):
    assert check(cli, tmp_path, "a cat\na dog\n").stdout == "out.en: OK, 2 translations\n"


def test_every_problem_is_listed(cli, tmp_path):
    message = check(cli, tmp_path, "▁a ▁cat\na <unk>\n", fails=True).stderr
    assert "line 1: '▁'" in message
    assert "line 2: '<unk>'" in message


def test_an_untranslated_file_is_refused(cli, tmp_path):
    assert "copies of their source" in check(cli, tmp_path, "un chat\nun chien\n", fails=True).stderr


def test_a_real_wmt19_submission_passes(cli, data):
    (submission,) = (data / "wmt-sgml").glob("*msft*")
    source = data / "wmt-sgml/newstest2019-ende-src.en.sgm"
    assert "75 translations" in cli("check", submission, "--source", source, "--pair", "en-de").stdout


def test_a_last_blank_line_gets_one_verdict_from_check_and_score(cli, tmp_path):
    checked = check(cli, tmp_path, "a cat\na dog\n\n")
    assert "OK, 2 translations" in checked.stdout and "blank lines at its end" in checked.stderr
    cli("score", "out.en", "--ref", "test.fr", "--pair", "fr-en", cwd=tmp_path)
    check(cli, tmp_path, "a cat\n\na dog\n", fails=True)
    cli("score", "out.en", "--ref", "test.fr", "--pair", "fr-en", cwd=tmp_path, fails=True)
