import json
import re
import shutil
import signal
import subprocess
import sys
from types import SimpleNamespace
from urllib.error import HTTPError

import pytest

from jhu_robust.corpus.demo import generate
from jhu_robust.files import stored_lines, write_lines
from jhu_robust.languages import Pair
from jhu_robust.processes import FOLDER_VARIABLE
from jhu_robust.report import read_results
from tests.end_to_end.searching import fetch, started, studies
from tests.workflow.toy_steps import wait_until

pytestmark = [pytest.mark.long_recipe, pytest.mark.xdist_group("search")]

# Under this seed one of the first four trials diverges, and the fifth is too slow to win.
SHORT_SEARCH = """\
extends: en-ja
corpora:
  general: {generate: {size: 1500}}
  noisy: {generate: {size: 300}}
  noisy-valid: {generate: {size: 20}}
  noisy-test: {generate: {size: 20}}
  general-valid: {generate: {size: 20}}
  general-test: {generate: {size: 20}}
  blind: {generate: {size: 5}}
submissions: {blind: {allow: [empty, copied, repeated, language]}}
kytea: {generate: 300}
text: {size: 500}
model: {encoder_layers: 1, decoder_layers: 1, feed_forward: 64}
training: {decay_updates: 200, warmup: 20, checkpoint_every: 20}
decoding: {beam: 2}
systems:
  adapted: {training: {decay_updates: 40, warmup: 5, checkpoint_every: 20}}
search:
  space:
    text: {size: null}
    model: {heads: null, layers: null, feed_forward: null, size: [32, 48]}
    training: {learning_rate: [0.0005, 0.008, 0.012, 900]}
  seed: 9
  trials: 4
  rungs: [0.2]
  top: 2
  ensemble: 2
"""

MIXED_SEARCH = """\
extends: de-en
corpora:
  low-train: {generate: {size: 600}}
  low-valid: {generate: {size: 10}}
  low-test: {generate: {size: 10}}
tests: {general: []}
model: {size: 32, feed_forward: 64, encoder_layers: 1, decoder_layers: 1}
training: {preset: muon-tiny, batch_tokens: 256, decay_updates: 100, warmup: 10}
systems: {low: {average: 1, optional: false}}
studies: null
submissions: null
search:
  enabled: true
  enqueue: [{text: {size: 200}}, {text: {size: 300}}, {text: {size: 200}, training: {seed: 2}}]
  trials: 3
  ensemble: 3
"""


@pytest.fixture(scope="module")
def search(cli, tmp_path_factory):
    """Killed once the dashboard shows a trial in training, and run again."""
    folder = tmp_path_factory.mktemp("search")
    (folder / "short.yaml").write_text(SHORT_SEARCH)
    run = folder / "work/short-demo"
    with started("run", "short.yaml", cwd=folder) as driver:
        wait_until(lambda: (run / "study.journal").exists() and studies(run))
        with started("dashboard", "--no-browser", "--port", "0", cwd=folder) as dashboard:
            address = dashboard.stdout.readline().strip()
            api = f"{address}api/studies/1"

            def live():
                return [
                    t for t in fetch(api)["trials"] if t["state"] == "Running" and t["intermediate_values"]
                ]

            wait_until(live)
            driver.send_signal(signal.SIGKILL)
            driver.wait()
            assert not (run / "results.json").exists()
            resumed = cli("run", "short.yaml", cwd=folder)
            yield SimpleNamespace(
                folder=folder, run=run, address=address, api=api, resumed=resumed, results=read_results(run)
            )


def test_trials_finish_lose_or_fail_and_the_search_goes_on(search):
    trials = search.results["search"]["trials"]
    assert sorted(trial["state"] for trial in trials) == ["failed", "finished", "finished", "pruned"]
    assert len({str(trial["settings"]) for trial in trials}) == 4
    for trial in trials:
        assert len(trial["curve"]) == {"failed": 0, "pruned": 2, "finished": 10}[trial["state"]]
        assert (trial["settings"]["training.learning_rate"] == 900) == (
            "diverged" in (trial["failure"] or "")
        )
    (study,) = studies(search.run)
    assert [(t.params, t.value, list(t.intermediate_values.values())) for t in study.trials] == [
        (trial["settings"], trial["bleu"], trial["curve"]) for trial in trials
    ]


def test_a_paused_trial_is_resumed_and_never_started_again(search):
    trainings = list((search.folder / "work/cache/trainings").glob("trial-*"))
    assert len(trainings) == 4
    assert not [folder for folder in trainings if (folder / "shorter").exists()]


def test_the_best_on_validation_data_are_continued_and_ensembled(search):
    results, found = search.results, search.results["search"]
    validation = {row["system"]: row["bleu"] for row in results["validation"] if row["role"] == "in-domain"}
    assert [validation[trial["trial"]] for trial in found["trials"] if trial["state"] == "finished"] == [
        trial["bleu"] for trial in found["trials"] if trial["state"] == "finished"
    ]
    assert list(found["finalists"]) == sorted(found["finalists"], key=validation.get, reverse=True)
    assert set(found["ensemble"]) == {f"{name}-adapted" for name in found["finalists"]}
    assert len(list((search.run / "systems/ensemble/models").iterdir())) == 2
    assert results["best"] == max(validation, key=validation.get)
    assert validation["ensemble"] > 5


def test_output_is_natural_japanese_and_is_scored_after_the_runs_kytea(search, cli, tmp_path):
    output = search.run / "outputs/ensemble/general-test.ja"
    assert all(line and " " not in line for line in stored_lines(output))
    write_lines(tmp_path / "ref", [target for _, target in generate(Pair("en", "ja"), "plain", "test", 20)])
    scoring = cli(
        "score", output, "--ref", tmp_path / "ref", "--pair", "en-ja", "--kytea", search.run, "--json"
    )
    (ours,), published = json.loads(scoring.stdout), search.results["scores"][-1]
    assert (ours["bleu"], ours["signature"]) == (published["bleu"], published["signature"])
    assert ours["signature"].endswith(search.results["kytea"]["model"])


def test_the_blind_set_is_packaged_and_a_second_run_does_nothing(search, cli):
    blind = ["--source", search.run / "sources/blind.en"]
    assert (
        "OK, 5"
        in cli("check", search.folder / "submissions/short-demo.blind.sgm", *blind, "--pair", "en-ja").stdout
    )
    submit = ["submit", "--run", search.run, *blind, "--allow", "empty,repeated"]
    assert "OK, 5" in cli(*submit, "-o", search.folder / "again.xml").stdout
    journal = (search.run / "study.journal").read_bytes()
    assert cli("run", "short.yaml", cwd=search.folder).stderr.splitlines()[-1].startswith("Nothing to do")
    assert (search.run / "study.journal").read_bytes() == journal


def test_a_trial_can_be_added_and_none_is_lost_or_repeated(search, cli, tmp_path):
    shutil.copytree(search.folder, tmp_path, dirs_exist_ok=True)
    log = cli("run", "short.yaml", "--verbose", "--set", "search.trials=5", cwd=tmp_path).stderr
    assert set(re.findall(r"done +train (trial-\d+)", log)) == {"trial-04"}
    trials = read_results(tmp_path / "work/short-demo")["search"]["trials"]
    assert trials[:4] == search.results["search"]["trials"]
    (study,) = studies(tmp_path / "work/short-demo")
    assert len(study.trials) == 5


def test_what_the_search_has_made_stays_when_it_asks_for_less(search, cli, tmp_path):
    shutil.copytree(search.folder, tmp_path, dirs_exist_ok=True)
    log = cli("run", "short.yaml", "--verbose", "--set", "search={top: 1, ensemble: 1}", cwd=tmp_path).stderr
    results, before = read_results(tmp_path / "work/short-demo"), search.results
    assert results["search"]["finalists"] == before["search"]["finalists"] and "train trial" not in log
    assert results["best"] == before["best"].replace("ensemble", "earlier-ensemble-1")


def test_running_out_of_memory_is_no_verdict_on_a_trial(search, tmp_path, monkeypatch):
    shutil.copytree(search.folder, tmp_path, dirs_exist_ok=True)
    before = set(tmp_path.glob("work/cache/manifests/trial-*"))
    # The tests' own fork servers would not have the limit.
    monkeypatch.delenv(FOLDER_VARIABLE)
    too_large = ["--set=search.enqueue=[{model: {size: 16384}}]"]
    program = ["prlimit", f"--data={2 * 10**9}", sys.executable, "-m", "jhu_robust"]
    run = subprocess.run(
        [*program, "run", "short.yaml", *too_large], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode and re.search("train trial-.* failed: Out of memory", run.stderr)
    assert set(tmp_path.glob("work/cache/manifests/trial-*")) == before


def test_a_second_stage_that_diverges_is_a_result_too(search, cli, tmp_path):
    shutil.copytree(search.folder, tmp_path, dirs_exist_ok=True)
    too_fast = ["--set", "systems.adapted.training.learning_rate=900"]
    log = cli("run", "short.yaml", *too_fast, cwd=tmp_path, fails=True).stderr
    assert len(re.findall(r"-adapted: .*recorded as failed", log)) == 2
    assert "Stage 2 failed for every trial. The first: Training diverged" in log


def test_a_browser_shows_the_dashboards_curves_and_bleu(search, page):
    page.goto(search.address)
    page.wait_for_function("document.querySelector('#graph-intermediate-values')?.data?.length >= 3")
    trials = search.results["search"]["trials"]
    drawn = page.evaluate("document.querySelector('#graph-intermediate-values').data.map(line => line.y)")
    assert [curve for curve in drawn if curve] == [trial["curve"] for trial in trials if trial["curve"]]
    page.locator("a[href$='/trials']").click()
    for trial in trials:
        page.get_by_text(f"Trial {trial['number']}", exact=True).click()
        page.get_by_text(str(trial["bleu"] or trial["failure"])).first.wait_for()


def test_the_dashboard_is_on_loopback_and_cannot_write(search):
    assert search.address.startswith("http://127.0.0.1:")
    with pytest.raises(HTTPError):
        fetch(search.api, method="DELETE", data=b"{}", headers={"Content-Type": "application/json"})
    assert len(studies(search.run)) == 1


def test_the_report_has_tables_5_and_6_and_the_cost_on_general_text(search, page):
    page.goto((search.run / "report.html").as_uri())
    found = search.results["search"]
    bleu = {(score["system"], score["role"]): score["bleu"] for score in search.results["scores"]}
    best, continued = next(iter(found["finalists"].items()))
    assert page.locator("#stage-1 tr th.name").all_inner_texts()[1:3] == list(found["finalists"])
    assert "diverged" in page.locator("#stage-1").inner_text()
    changes = page.locator("#stage-2 tr").nth(2).locator("td").all_inner_texts()[2::3]
    assert changes == [
        f"{round(bleu[continued, role], 1) - round(bleu[best, role], 1):+.1f}"
        for role in ("in-domain", "general")
    ]
    assert page.locator("#importances th.name").all_inner_texts()[1:] == list(found["importances"]) != []


def test_trials_with_different_vocabularies_are_combined(cli, tmp_path):
    (tmp_path / "mixed.yaml").write_text(MIXED_SEARCH)
    cli("run", "mixed.yaml", cwd=tmp_path)
    run = tmp_path / "work/mixed-demo"
    found = read_results(run)["search"]
    assert sorted(found["ensemble"]) == ["trial-00", "trial-01", "trial-02"]
    assert sorted(found["one_vocabulary_ensemble"]) == ["trial-00", "trial-02"]
    assert len(list((run / "systems/ensemble/members").iterdir())) == 3
    assert len(list((run / "systems/one-vocabulary-ensemble/models").iterdir())) == 2
    assert all(stored_lines(run / "outputs/ensemble/low-test.en"))
