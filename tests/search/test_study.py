from dataclasses import replace

import optuna
import pytest
from optuna.storages import JournalStorage
from optuna.storages.journal import JournalFileBackend

from jhu_robust.errors import InputError
from jhu_robust.search import Trial
from jhu_robust.search.study import JOURNAL_FILE, Study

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


def record(run, *moments):
    said = []
    for trials in moments:
        Study(run, "identity", 3, CHOICES).record(trials, said.append)
    storage = JournalStorage(JournalFileBackend(str(run / JOURNAL_FILE)))
    names = optuna.get_all_study_names(storage)
    return {name: optuna.load_study(study_name=name, storage=storage) for name in names}, said


def test_optuna_reads_states_curves_and_bleu_from_one_study_across_restarts(run):
    running = [replace(WAITING[0], state="paused", curve=[9.0]), WAITING[1]]
    studies, _ = record(run, WAITING[:2], running, WAITING[:2], ENDED[:2], ENDED)
    (study,) = studies.values()
    assert [(t.state.name, t.value, t.intermediate_values) for t in study.trials] == [
        ("COMPLETE", 20, {1: 9, 2: 5}),
        ("PRUNED", 3, {1: 12}),
        ("FAIL", None, {}),
    ]
    assert study.best_params == {"model.size": 8}
    assert study.trials[2].user_attrs["failure"] == "diverged"


def test_other_results_go_to_another_study_and_the_old_one_stays(run):
    studies, _ = record(run, ENDED, [replace(ENDED[0], bleu=21.0)], ENDED)
    assert {name: study.best_value for name, study in studies.items()} == {"run": 20, "run (2)": 21}


@pytest.mark.parametrize(("damage", "warnings"), [(b'{"op_code": 4, "wor', 0), (b"?\n?\n", 1)])
def test_a_torn_or_damaged_journal_is_mended(run, damage, warnings):
    record(run, WAITING)
    with (run / JOURNAL_FILE).open("ab") as journal:
        journal.write(damage)
    studies, said = record(run, ENDED)
    assert studies["run"].best_value == 20
    assert len(said) == len(list(run.glob("study.damaged-*"))) == warnings


def test_a_deleted_journal_is_written_again(run):
    record(run, ENDED)
    (run / JOURNAL_FILE).unlink()
    assert len(record(run, ENDED)[0]["run"].trials) == 3


def test_a_search_remembers_its_earlier_sizes(run):
    for size in 8, 12:
        Study(run, "one", size, CHOICES).start()
    assert [Study(run, "one", size, CHOICES).sizes for size in (8, 12, 20)] == [[8], [8, 12], [8, 12, 20]]
    Study(run, "one", 4, CHOICES).start()
    assert Study(run, "one", 12, CHOICES).sizes == [8, 12]
    assert Study(run, "another", 20, CHOICES).sizes == [20]
    (run / "study.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="Upgrade"):
        Study(run, "one", 8, CHOICES)
