import os
import shlex
import shutil
import subprocess

import pytest

from jhu_robust.files import remove
from tests.faults.tiny_run import TinyRun


def test_a_full_disk_is_named_and_the_run_goes_on_once_there_is_room(undisturbed, tmp_path):
    run = TinyRun(tmp_path)
    run.work.mkdir()
    in_a_namespace = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    mount = "mount -t tmpfs -o size=1300k disk work"
    if not shutil.which("unshare") or subprocess.run([*in_a_namespace, mount], cwd=tmp_path).returncode:
        pytest.skip("needs a mount namespace for a small disk")
    script = f"{mount}; {shlex.join(run.command())} || cp -a work saved"
    said = subprocess.run([*in_a_namespace, script], cwd=tmp_path, capture_output=True, text=True).stderr
    assert "start  train general" in said
    assert "No space left on device" in said.partition("error: ")[2] and "Traceback" not in said
    (tmp_path / "saved").replace(run.work)
    assert "learn subwords" not in run.finish()
    assert run.outcome() == undisturbed.outcome()


def test_two_runs_in_one_work_folder_share_their_steps(undisturbed, tmp_path):
    run = TinyRun(tmp_path)
    (tmp_path / "twin.yaml").write_text("extends: tiny.yaml\nsubmissions: null")
    with subprocess.Popen([*run.command()[:-1], "twin.yaml"], cwd=tmp_path) as twin:
        run.finish()
    assert twin.returncode == 0
    assert run.outcome() == undisturbed.outcome()
    assert len(list(run.work.glob("cache/trainings/*"))) == 2


def test_a_moved_work_folder_is_up_to_date(moved):
    assert "Nothing to do" in moved.finish()


def test_truncated_and_deleted_files_are_made_again(undisturbed, moved):
    shutil.rmtree(moved.run_folder / "systems")
    texts = list(moved.work.glob("cache/outputs/s[ey]*/**/source*"))
    weights = list(moved.work.glob("cache/*/[cas]*/**/params.*"))
    assert texts and weights
    for file in texts:
        remove(file)
    for file in weights:
        os.truncate(file, 1000)
    log = moved.finish()
    assert "train adapted: its state or a checkpoint was damaged" in log and "done   train general" not in log
    assert moved.outcome() == undisturbed.outcome()


def test_cleaning_loses_no_result_and_forces_no_training(undisturbed, moved, cli):
    def disk():
        return sum(file.stat().st_size for file in moved.work.rglob("*") if file.is_file())

    before = disk()
    assert "Would free" in cli("clean", "--dry-run", "--all", cwd=moved.folder).stdout
    assert disk() == before
    assert "intermediate text" in cli("clean", cwd=moved.folder).stdout
    assert "Nothing to do" in moved.finish()
    log = moved.finish("--set", "systems.adapted.training.decay_updates=50")
    assert "done   train adapted" in log and "train general" not in log
    moved.finish()
    assert "results of earlier plans" in cli("clean", "--all", cwd=moved.folder).stdout
    assert disk() < before
    shutil.rmtree(moved.run_folder / "systems")
    assert " start " not in moved.finish()
    assert moved.outcome() == undisturbed.outcome()
