import re
from dataclasses import replace
from importlib.resources import files

import pytest

from jhu_robust.errors import InputError
from jhu_robust.search.dashboard import SCRIPT_EDITS
from jhu_robust.search.history import Facts, History, TrialRecord
from jhu_robust.search.space import Range
from jhu_robust.search.study import HISTORY_FILE, JOURNAL_FILE, Studies
from jhu_robust.search.trial import Trial
from tests.end_to_end.searching import studies

CHOICES = {"model.size": (8, 16, 32)}
WAITING = [Trial(number, {"model.size": size}, "") for number, size in enumerate((8, 16, 32))]
ENDED = [
    replace(WAITING[0], state="finished", curve=[9.0, 5.0], bleu=20.0),
    replace(WAITING[1], state="pruned", curve=[12.0], bleu=3.0),
    WAITING[2].failed("diverged"),
]


@pytest.fixture
def run(tmp_path):
    (tmp_path / "run").mkdir()
    return tmp_path / "run"


def record(run, *moments, space=CHOICES):
    """Each moment is recorded as by a run of its own."""
    said = []
    for trials in moments:
        kept = Studies(run)
        if not kept.histories:
            kept.histories.append(History(Facts({}, {})))
        kept.histories[-1].latest = [TrialRecord(trial, seconds={"1": 7.0, "None": 5.0}) for trial in trials]
        kept.record(trials, space, said.append)
    return {study.study_name: study for study in studies(run)}, said


def test_optuna_reads_states_curves_and_bleu_from_one_study_across_restarts(run):
    running = [replace(WAITING[0], state="paused", curve=[9.0]), WAITING[1]]
    found, _ = record(run, WAITING[:2], running, WAITING[:2], ENDED[:2], ENDED)
    (study,) = found.values()
    assert [(t.state.name, t.value, t.intermediate_values) for t in study.trials] == [
        ("COMPLETE", 20, {1: 9, 2: 5}),
        ("PRUNED", 3, {1: 12}),
        ("FAIL", None, {}),
    ]
    assert study.best_params == {"model.size": 8}
    assert study.trials[2].user_attrs["failure"] == "diverged"
    assert study.trials[1].duration.total_seconds() == 12


def test_another_space_or_a_revived_trial_stays_in_the_study(run):
    began = record(run, ENDED)[0]["run"].trials[0].datetime_start
    revived = [ENDED[0], replace(ENDED[1], state="finished", curve=[12.0, 4.0], bleu=25.0), ENDED[2]]
    (study,) = record(run, revived, space={"model.size": Range(low=16, high=64, step=16)})[0].values()
    assert [trial.value for trial in study.trials] == [20, 25, None]
    assert {
        (t.distributions["model.size"].low, t.distributions["model.size"].high) for t in study.trials
    } == {(8, 64)}
    assert study.trials[0].datetime_start == began


def test_other_results_go_to_another_study_and_the_old_one_stays(run):
    found, (said, name) = record(run, ENDED, [replace(ENDED[0], bleu=21.0)])
    assert "'run (2)'" in name
    assert {name: study.best_value for name, study in found.items()} == {"run": 20, "run (2)": 21}
    assert found["run (2)"].user_attrs["began because"] in said


def test_a_trial_that_is_enqueued_during_a_run_outlasts_the_trials_drawn_meanwhile(run):
    record(run, ENDED[:1])[0]["run"].enqueue_trial({"model.size": 32})
    record(run, ENDED[:2])
    assert [(each.settings, each.is_enqueued) for each in Studies(run).additions()] == [
        ({"model.size": 32}, True)
    ]
    study = record(run, ENDED[:2])[0]["run"]
    record(run, ENDED)
    assert [trial.params["model.size"] for trial in study.trials] == [8, 16, 32]
    assert Studies(run).additions() == []


@pytest.mark.parametrize(("damage", "warnings"), [(b'{"op_code": 4, "wor', 0), (b"?\n?\n", 1)])
def test_a_torn_or_damaged_journal_is_mended(run, damage, warnings):
    record(run, WAITING)
    with (run / JOURNAL_FILE).open("ab") as journal:
        journal.write(damage)
    found, said = record(run, ENDED)
    assert found["run"].best_value == 20
    assert len(said) == len(list(run.glob("study.damaged-*"))) == warnings


def test_a_deleted_journal_is_written_again(run):
    record(run, ENDED)
    (run / JOURNAL_FILE).unlink()
    assert len(record(run, ENDED)[0]["run"].trials) == 3


def test_a_history_from_a_later_release_is_refused(run):
    (run / HISTORY_FILE).write_text('{"format": 3}')
    with pytest.raises(InputError, match="Upgrade"):
        Studies(run)


def test_each_edit_fits_the_dashboards_script_once():
    script = files("optuna_dashboard").joinpath("public/bundle.js").read_text(encoding="utf-8")
    assert [len(re.findall(pattern, script)) for pattern in SCRIPT_EDITS] == [1] * len(SCRIPT_EDITS)
