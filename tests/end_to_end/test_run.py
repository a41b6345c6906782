import json
import os
import pty
import re
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest

from jhu_robust.corpus.demo import generate
from jhu_robust.evaluation.finished_systems import best_finished_system
from jhu_robust.files import sha256, write_lines
from jhu_robust.languages import Pair
from jhu_robust.recipe import Run, load_recipe
from jhu_robust.report import read_results
from jhu_robust.system.description import Description

pytestmark = pytest.mark.xdist_group("demo")


def test_the_scores_show_learning_and_adaptation(demo):
    results = read_results(demo.run_folder)
    bleu = {(s["system"], s["role"]): s["bleu"] for s in results["scores"] + results["copy_source"]}
    assert bleu["general", "general"] > bleu["copy-source", "general"] + 15
    assert bleu["adapted", "in-domain"] > bleu["general", "in-domain"] + 5
    assert len(results["scores"]) == 6
    assert all("tok:intl" in s["signature"] and s["generated"] and s["chrf"] for s in results["scores"])
    validation = {row["system"]: row["bleu"] for row in results["validation"] if row["role"] == "in-domain"}
    assert results["best"] == max(validation, key=validation.get)
    assert re.search(rf"(?m)^{results['best']} \((best|chosen)\)", demo.first.stdout)
    lost = next(s for s in results["scores"] if (s["system"], s["role"]) == ("adapted", "general"))
    is_lower = bleu["adapted", "general"] < bleu["general", "general"] - 0.1
    assert ("Against general, adapted gains BLEU" in demo.first.stdout) == is_lower
    assert ("! Against general" in demo.first.stdout) == (is_lower and lost["bleu_p"] < 0.05)
    assert not any("interpolated" in each["description"] for each in results["systems"]), "its share is 100%"
    assert "(in-domain, generated)" in demo.first.stdout
    assert "done   train general" in demo.first.stderr
    assert re.search(r"(?m)^Finished in .*: \d+ steps ran, and \d+ \w+ cached\.$", demo.first.stderr)
    assert "\x1b" not in demo.first.stderr


def test_the_length_penalty_that_validation_chose_reaches_the_later_stages(demo):
    chosen = float(re.search(r"The length penalty is ([\d.]+)\. ", demo.first.stderr)[1])
    stored = [Description.read(folder) for folder in (demo.run_folder / "systems").iterdir()]
    assert len(stored) == 4 and {each.decoding.length_penalty for each in stored} == {chosen}
    assert demo.first.stderr.count("The length penalty is") == 1


def test_the_published_translations_give_the_published_score(demo, cli, tmp_path):
    write_lines(
        tmp_path / "reference", [target for _, target in generate(Pair("fr", "en"), "chat", "test", 60)]
    )
    output = demo.run_folder / "outputs/adapted/noisy-test.en"
    (scored,) = json.loads(
        cli("score", output, "--ref", tmp_path / "reference", "--pair", "fr-en", "--json").stdout
    )
    published = {(s["system"], s["test"]): s["bleu"] for s in read_results(demo.run_folder)["scores"]}
    assert scored["bleu"] == published["adapted", "noisy-test"]


@pytest.mark.parametrize("suffix", ["txt", "sgm", "xml", "jsonl"])
def test_submissions_pass_the_check_and_say_what_made_them(demo, cli, suffix):
    submission = demo.folder / f"submissions/short-demo.blind.{suffix}"
    source = demo.run_folder / "sources/blind.fr"
    assert "OK, 10 translations" in cli("check", submission, "--source", source, "--pair", "fr-en").stdout
    manifest = json.loads(submission.with_name(f"{submission.name}.manifest.json").read_text())
    assert manifest["system"] == read_results(demo.run_folder)["best"]
    assert manifest["versions"]["sockeye"] == "3.1.34"
    assert manifest["recipe"]["systems"]["general"]["training"]["decay_updates"] == 200
    weights = "models/1/params.best"
    assert manifest["checksums"]["system"][weights] == sha256(demo.run_folder / "systems/best" / weights)


def test_a_second_run_does_nothing(demo, cli):
    second = demo.run("--set", "resources.cores=1")
    assert second.stderr.splitlines()[-1].startswith("Nothing to do")
    assert second.stdout == demo.first.stdout
    assert re.search(r"finished, (\d+) of \1 steps done", cli("status", demo.run_folder).stdout)


@pytest.mark.parametrize(
    ("override", "trainings", "reason"),
    [
        ("decoding.beam=2", [], "assemble general +description.decoding.beam: 4 -> 2"),
        ("scoring.tokenize=13a", [], 'settings.tokenize: "intl" -> "13a"'),
        ("systems.adapted.average=2", [], "average adapted +has not run before"),
        ("systems.adapted.training.dropout=0.3", ["adapted"], "train adapted +training.dropout: 0.0 -> 0.3"),
        ("text.size=500", ["general", "adapted"], "train general +if the result of learn subwords"),
    ],
)
def test_a_dry_run_says_what_would_run_and_why(demo, override, trainings, reason):
    plan = demo.run("--dry-run", "--set", override).stdout
    assert re.findall(r"would run train (\S+)", plan) == trainings
    assert re.search(reason, plan)


def test_a_failed_branch_spares_the_rest_and_the_best_finished_system_can_be_submitted(demo, cli, tmp_path):
    shutil.copytree(demo.folder, tmp_path, dirs_exist_ok=True)
    failed = cli(
        "run", "short.yaml", "--set", "systems.adapted.training.learning_rate=50", cwd=tmp_path, fails=True
    )
    assert "train adapted failed: Training diverged" in failed.stderr
    run = tmp_path / "work/short-demo"
    assert re.search(r"blocked +assemble ensemble", cli("status", run).stdout)
    assert best_finished_system(run) == run / "systems/general"

    (tmp_path / "blind.fr").write_text("Le chat dort.\n\nMarie & Paul\n")
    submit = ["submit", "--run", run, "--source", tmp_path / "blind.fr", "-o", tmp_path / "out.xml"]
    assert "OK, 3 translations by general" in cli(*submit).stdout
    assert "translates fr-en" in cli(*submit, "--pair", "de-en", fails=True).stderr


def test_deleting_every_intermediate_never_forces_retraining(demo, cli, tmp_path):
    shutil.copytree(demo.folder, tmp_path, dirs_exist_ok=True)
    for output in (tmp_path / "work/cache/outputs").iterdir():
        if output.name.startswith(("generate", "clean", "tokenize", "subwords", "segment")):
            shutil.rmtree(output)
            (tmp_path / f"work/cache/manifests/{output.name}.json").unlink()
    log = cli("run", "short.yaml", "--verbose", cwd=tmp_path).stderr
    assert "done   learn subwords" in log
    assert "train" not in log


def test_own_files_from_init_with_sampling_on_a_terminal(cli, tmp_path):
    (tmp_path / "data").mkdir()
    for split, size in ("train", 500), ("valid", 10), ("test", 10):
        for language, lines in zip(
            ("en", "ja"), zip(*generate(Pair("en", "ja"), "plain", split, size), strict=True), strict=True
        ):
            write_lines(tmp_path / f"data/{split}.{language}", lines)
    cli("init", "--pair", "en-ja", "-o", tmp_path / "mine.yaml")
    settings = "training={max_updates: 80, warmup: 20, sampling: {alpha: 0.5}}"
    command = [sys.executable, "-m", "jhu_robust", "run", "mine.yaml", "--set", settings]
    command += ["--set", "resources.threads=1", "--set", "model={encoder_layers: 1, decoder_layers: 1}"]
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "160"}
    with subprocess.Popen(
        command, cwd=tmp_path, stderr=terminal, stdout=subprocess.DEVNULL, env=environment
    ) as run:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # how Linux ends a terminal's output
            while chunk := os.read(screen, 65536):
                shown += chunk
        os.close(screen)
    assert run.returncode == 0, shown.decode()
    assert re.search(r"train general.*━.*/80 updates, .* left, loss \d", shown.decode())
    assert "there is no in-domain test set" in shown.decode()
    results = read_results(tmp_path / "work/mine-demo")
    assert results["scores"][0]["chrf"] > results["copy_source"][0]["chrf"] + 5
    assert "tok:char" in results["scores"][0]["signature"]


def test_continuing_from_a_stored_system_through_the_python_api(demo, tmp_path):
    shutil.copytree(demo.run_folder / "systems/general", tmp_path / "stored")
    (tmp_path / "next.yaml").write_text(
        f"extends: {json.dumps(str(demo.folder / 'short.yaml'))}\n"
        "submissions: null\n"
        "systems: {general: null, ensemble: null, old: {folder: stored},\n"
        "  adapted: {continue_from: old, mix_from: [general]}}"
    )
    results = Run(load_recipe(tmp_path / "next.yaml"), demo.folder / "work").execute()
    first = {(s["system"], s["test"]): s["bleu"] for s in read_results(demo.run_folder)["scores"]}
    assert {
        (s["system"].replace("old", "general"), s["test"]): s["bleu"] for s in results["scores"]
    }.items() < first.items()


def test_a_broken_corpus_fails_before_any_training(cli, tmp_path):
    (tmp_path / "a.fr").write_text("un\ndeux\n")
    (tmp_path / "a.en").write_text("one\n")
    override = "corpora.general-test={source: a.fr, target: a.en}"
    failed = cli(
        "run",
        "fr-en",
        "--set",
        override,
        "--set",
        "corpora.general.generate.size=9",
        "--verbose",
        cwd=tmp_path,
        fails=True,
    )
    assert re.search(r"read general-test failed: .*a\.fr", failed.stderr)
    assert "train general" not in failed.stderr


def test_a_probe_estimates_the_hours_and_writes_nothing(cli, tmp_path):
    plan = cli("run", "fr-en", "--probe", "--set", "only=6-layers", cwd=tmp_path).stdout
    assert re.search(r"on (1 CPU thread|one GPU): about [\d.]+ hours.\n +6-layers +1,600 updates +\d", plan)
    assert float(re.search(r"An update of 6-layers took (\S+) s", plan)[1]) > 0
    assert not list(tmp_path.iterdir())
