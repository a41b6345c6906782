"""A week of a researcher's search: widen, enqueue, switch to TPE, interrupt, submit, and use the result."""

import json
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest
import yaml

from jhu_robust.corpus.demo import generate
from jhu_robust.files import sha256, stored_lines, write_lines
from jhu_robust.languages import Pair
from jhu_robust.recipe import load_recipe
from jhu_robust.report import read_results
from tests.end_to_end.searching import started, studies
from tests.workflow.toy_steps import wait_until

pytestmark = [pytest.mark.long_recipe, pytest.mark.xdist_group("steering")]

RECIPE = """\
pair: fr-en
corpora:
  general: {generate: {domain: plain, split: train, size: 1500, max_words: 6}}
  noisy: {generate: {domain: chat, split: train, size: 200, max_words: 6}}
  valid: {generate: {domain: plain, split: valid, size: 30, max_words: 6}}
  noisy-test: {generate: {domain: chat, split: test, size: 5, max_words: 6}}
  test: {generate: {domain: plain, split: test, size: 5, max_words: 6}}
validation: {general: [valid]}
tests: {in-domain: [noisy-test], general: [test]}
text: {preset: sentencepiece, size: 600}
model: {preset: tiny, encoder_layers: 1, decoder_layers: 1, size: 32, feed_forward: 32, heads: 2}
training: {preset: cpu-minutes, batch_tokens: 256, warmup: 20, decay_updates: 160, checkpoint_every: 40}
decoding: {beam: 1}
scoring: {resamples: 20}
systems:
  general: {train: [general]}
  adapted: {continue_from: general, train: [noisy], training: {decay_updates: 20, learning_rate: 0.0005}}
search:
  enabled: true
  space: {training: {learning_rate: [0.003, 0.008, 0.016]}}
  trials: 3
  rungs: [0.5]
  top: 1
  ensemble: 1
resources: {cores: 1}
"""
WIDER = [
    "search.space.training.learning_rate={low: 0.004, high: 0.03, log: true}",
    "search.space.model.heads=[2, 3, 4]",
    "search.trials=4",
]
ENQUEUED = [*WIDER, "search.enqueue=[{model: {size: 16}, training: {learning_rate: 0.001}}]"]
TPE = [*ENQUEUED, "search.sampler=tpe", "search.trials=9"]
HISTORY = "data.find(points => points.name.startsWith('validation BLEU')).y"
RUN = Path("work/week-demo")


def command(overrides):
    return ["run", "week.yaml", "--verbose", *(f"--set={each}" for each in overrides)]


class Week:
    def __init__(self, cli, folder):
        self.cli, self.folder, self.run = cli, folder, folder / RUN
        self.trials, self.models = [], {}

    def updates(self):
        return Counter(stored_lines(self.folder / "updates"))

    def go_on(self, overrides, new_trials):
        """Runs the recipe, and holds that nothing which the search had is lost or made again."""
        log = self.cli(*command(overrides), cwd=self.folder).stderr
        trials = read_results(self.run)["search"]["trials"]
        assert len(trials) == len(self.trials) + new_trials
        for old, now in zip(self.trials, trials, strict=False):
            assert old["settings"].items() <= now["settings"].items()
            assert old | {"settings": None} == now | {"settings": None}
        assert {file: sha256(file) for file in self.models} == self.models
        (study,) = studies(self.run)
        assert [(t.params, t.value) for t in study.trials] == [(t["settings"], t["bleu"]) for t in trials]
        assert set(self.updates().values()) == {1}
        self.trials = trials
        self.models = {file: sha256(file) for file in self.run.glob("systems/trial-*/**/params.best")}
        return log

    def submit(self):
        options = ["--source", "blind.fr", "--allow", "empty,repeated", "-o", "entry.txt"]
        done = self.cli("submit", "--run", RUN, *options, cwd=self.folder)
        return json.loads((self.folder / "entry.txt.manifest.json").read_text()), done.stderr

    def merit(self, system):
        return json.loads((self.run / "outputs" / system / "validation.json").read_text())["merit"]


def drawn(page, graph, what):
    page.wait_for_function(f"document.querySelector('{graph}')?.data?.length")
    return page.evaluate(f"document.querySelector('{graph}').{what}")


def look_in_the_middle(page, address, week):
    """Every trial has passed the first rung. The losers are out, and one trial is training."""
    (study,) = studies(week.run)
    states = Counter(trial.state.name for trial in study.trials)
    assert (states["RUNNING"], states["PRUNED"]) == (1, 2)
    assert all(0 < trial.duration.total_seconds() < 60 for trial in study.trials if trial.duration)
    page.goto(f"{address}dashboard")
    page.get_by_text("all trials at the first rung").click()
    early = [trial.user_attrs["BLEU at the first rung"] for trial in study.trials]
    assert drawn(page, "#plot-history", HISTORY) == early
    page.get_by_text(f"Best Trial (number={early.index(max(early))})").wait_for()
    assert "checkpoint 2" in page.locator("#plot-history").inner_html()


def look_afterwards(page, address, week):
    page.goto(address)
    assert drawn(page, "#graph-intermediate-values", "data.map(line => line.y)") == [
        t["curve"] for t in week.trials
    ]
    labels = page.locator("#graph-intermediate-values").inner_html()
    assert "Validation perplexity" in labels and "Objective Value" not in labels
    finished = [trial["bleu"] for trial in week.trials if trial["state"] == "finished"]
    assert [bleu for bleu in drawn(page, "#plot-history", HISTORY) if bleu is not None] == finished
    shown = drawn(page, "#graph-hyperparameter-importances", "data.map(bar => [bar.y, bar.x])[0]")
    assert dict(zip(*shown, strict=True)) == read_results(week.run)["search"]["importances"] != {}


def test_a_search_can_be_steered_and_no_update_is_made_twice(cli, page, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).with_name("counting")), prepend=":")
    monkeypatch.setenv("UPDATES_FOLDER", str(tmp_path))
    (tmp_path / "week.yaml").write_text(RECIPE)
    (tmp_path / "blind.fr").write_text("Le chat dort.\n")
    week, hold, held = Week(cli, tmp_path), tmp_path / "hold", tmp_path / "held"

    with started(
        "dashboard", "--no-browser", "--port", "0", cwd=tmp_path, stderr=subprocess.PIPE
    ) as dashboard:
        assert "Waiting for a search" in dashboard.stderr.readline()
        hold.write_text("120")
        with started(*command([]), cwd=tmp_path):
            address = dashboard.stdout.readline().strip()
            wait_until(held.exists, 200)
            look_in_the_middle(page, address, week)
        hold.unlink()
        held.unlink()
        week.go_on([], 3)

        assert (
            "keeps its 3 trials, and adds up to 1" in cli(*command(WIDER), "--dry-run", cwd=tmp_path).stdout
        )
        assert "keeps its 3 trials" in week.go_on(WIDER, 1)
        assert week.trials[3]["settings"]["model.heads"] != 3
        assert studies(week.run)[0].trials[3].distributions["training.learning_rate"].log

        studies(week.run)[0].enqueue_trial({"training.learning_rate": 0.02})
        studies(week.run)[0].enqueue_trial({"model.heads": 5})
        log = week.go_on(ENQUEUED, 2)
        assert re.search(r"0\.02.* joins the search", log)
        assert re.search(r"is refused.*multiple of heads \(5\)", log)
        assert [(t["state"], t["origin"]) for t in week.trials[4:]] == [("finished", "enqueued")] * 2
        assert week.trials[5]["settings"]["model.size"] == 16

        best = read_results(week.run)["best"]
        hold.write_text("40")
        with started(*command(TPE), cwd=tmp_path):
            wait_until(held.exists, 200)
        hold.unlink()
        assert week.submit()[0]["system"] == best
        week.go_on(TPE, 3)
        assert {trial["origin"] for trial in week.trials[6:]} == {"tpe"}
        look_afterwards(page, address, week)

    assert cli(*command(TPE), cwd=tmp_path).stderr.count("Nothing to do") == 1
    results, (manifest, _) = read_results(week.run), week.submit()
    winner = results["best"].removesuffix("-adapted")
    adapted = results["search"]["finalists"][winner]
    rate = week.trials[int(winner[-2:])]["settings"]["training.learning_rate"]
    assert results["search"]["stage_2_settings"][winner]["training.learning_rate"] == 0.0005
    assert manifest["recipe"]["systems"][winner]["training"]["learning_rate"] == rate

    updates = week.updates()
    cli("run", RUN / "best.yaml", cwd=tmp_path)
    assert load_recipe(week.run / "best.yaml").systems["general"].training.learning_rate == rate
    again = {(s["system"], s["test"]): s["chrf"] for s in read_results(tmp_path / "work/best-demo")["scores"]}
    then = {(s["system"], s["test"]): s["chrf"] for s in results["scores"]}
    assert (again["general", "test"], again["adapted", "test"]) == (
        then[winner, "test"],
        then[adapted, "test"],
    )
    assert week.updates() == updates

    listed = (week.run / "trials.yaml").read_text()
    repeated = load_recipe(tmp_path / "week.yaml", overrides=[f"search.enqueue={listed}"]).search.enqueue
    assert len(repeated) == len(yaml.safe_load(listed)) == 9
    assert [float(each["training.learning_rate"]) for each in repeated] == [
        trial["settings"]["training.learning_rate"] for trial in week.trials
    ]

    pruned = next(trial["trial"] for trial in week.trials if trial["state"] == "pruned")
    built = [
        f"systems.pair.ensemble=[{winner}, {pruned}]",
        f"systems.mixed.combine=[{adapted}, trial-05]",
        "systems.further={continue_from: trial-05, train: [noisy], training: {decay_updates: 20}}",
    ]
    cli(*command([*TPE, *built]), cwd=tmp_path)
    assert {"pair", "mixed", "further", pruned} <= {
        row["system"] for row in read_results(week.run)["systems"]
    }
    assert set(week.updates().values()) == {1}
    assert len(studies(week.run)) == 1

    other_data, best = [*TPE, "corpora.general.generate.size=1400"], read_results(week.run)["best"]
    announced = "starts a new study.*corpora.general.generate was .*1500.*earlier-studies/1"
    assert re.search(announced, cli(*command(other_data), "--dry-run", cwd=tmp_path).stdout)
    held.unlink()
    hold.write_text("0")
    with started(*command(other_data), cwd=tmp_path):
        wait_until(held.exists, 200)
    manifest, warning = week.submit()
    assert (manifest["system"], "earlier-studies/1" in warning) == (best, True)
    assert "1400" in studies(week.run)[-1].user_attrs["began because"]
    assert (week.run / "earlier-studies/1/systems" / winner).is_dir()
    back = cli(*command([*TPE, *built]), cwd=tmp_path).stderr
    assert "goes back to the study 'week-demo'" in back
    assert set(week.updates().values()) == {1}


def test_a_test_set_starts_a_new_study_only_if_it_changes_the_training_text(cli, tmp_path):
    def run(*overrides):
        small = ["search.trials=2", "systems.adapted=null", "training.decay_updates=80"]
        return cli(*command([*small, *overrides]), cwd=tmp_path).stderr

    (tmp_path / "week.yaml").write_text(RECIPE)
    run()
    unrelated = run("corpora.test.generate.size=6")
    assert "new study" not in unrelated and "train trial" not in unrelated
    write_lines(
        tmp_path / "seen.tsv", map("\t".join, generate(Pair("fr", "en"), "plain", "train", 20, max_words=6))
    )
    overlapping = run("corpora.seen.file=seen.tsv", "tests.general=[test, seen]")
    assert overlapping.index("starts a new study") < overlapping.index("train trial")
    assert (
        "the text of general" in overlapping and (tmp_path / RUN / "earlier-studies/1/systems/best").is_dir()
    )
    assert len(studies(tmp_path / RUN)) == 2
