from pathlib import Path

import pytest

from jhu_robust.errors import WorkflowError
from jhu_robust.workflow import Budget, Workflow, read_status
from jhu_robust.workflow.cleaning import clean
from jhu_robust.workflow.slurm import Site, SlurmExecutor
from tests.slurm.cluster import slurm
from tests.workflow.toy_steps import Attempts, CountOnceAllowed, Fail, Meet, ShowJob, Write


def run(work, steps, observer=None, budget=None, **site):
    workflow = Workflow({Path(step.name): step / "text" for step in steps}, work, "run")
    executor = SlurmExecutor(Site(poll_seconds=0.2, **site), budget or Budget(), work)
    workflow.run(observer=observer, executor=executor)
    return [(work / "run" / step.name).read_text() for step in steps]


def once_started(action):
    """An observer that calls `action` with the job's id when the step first reports."""
    calls = []

    def observe(status):
        if status.steps[0].progress and not calls:
            calls.append(action(status.steps[0].cluster_job))

    return observe


def stop(_):
    raise KeyboardInterrupt


def test_each_kind_gets_what_the_site_gives_it(tmp_path):
    site = {
        "default": {"partition": "scavenger", "memory_gb": 0.5, "setup": ["export GREETING=hello"]},
        "gpu": {"gpus": 2, "cores": 2},
        "kinds": {"show-job": {"partition": "main", "cores": 3}, "write": {"local": True}},
    }
    jobs = {}
    shown, _ = run(
        tmp_path / "dossier d'été 50%j",
        [ShowJob("shown"), Write("here", "a")],
        lambda status: jobs.update({step.name: step.cluster_job for step in status.having("running")}),
        **site,
    )
    assert shown == "main 512 hello 0,1 3 2"
    assert jobs["shown"] and not jobs["here"]
    assert [path.name for path in tmp_path.iterdir()] == ["dossier d'été 50%j"]
    assert list(tmp_path.glob(f"*/cache/logs/*.slurm/{jobs['shown']}_0_log.out"))


def test_jobs_run_side_by_side_under_the_limit_each_on_its_own_gpu(tmp_path):
    a, b = str(tmp_path / "a"), str(tmp_path / "b")
    running = []
    steps = [Meet("a", a, b), Meet("b", b, a), Write("c", "c")]
    texts = run(
        tmp_path, steps, lambda s: running.append(len(s.having("running"))), Budget(threads=1), max_jobs=2
    )
    assert sorted(texts) == ["1 1 0", "1 1 1", "c"]
    assert max(running) == 2


def take_the_node(_):
    slurm("sbatch", "--partition=urgent", "--exclusive", "--output=/dev/null", "--wrap=true")


@pytest.mark.parametrize(
    ("partition", "interrupt"),
    [
        ("main", take_the_node),
        ("scavenger", take_the_node),
        ("main", lambda job: slurm("scancel", "--signal=USR2", job)),
    ],
    ids=["pre-empted and requeued", "pre-empted and cancelled", "warned of its time limit"],
)
def test_an_interrupted_job_starts_again_with_its_folder(tmp_path, partition, interrupt):
    # submitit takes any warning in so short a job for its time limit.
    resources = {"partition": partition, "minutes": 5}
    texts = run(tmp_path, [Attempts("train", 2)], once_started(interrupt), default=resources)
    assert texts == ["2"]


def test_a_job_that_reaches_its_time_limit_starts_again_with_its_folder(tmp_path):
    assert run(tmp_path, [Attempts("train", 2)], default={"minutes": 1}) == ["2"]


def test_requeues_come_to_an_end(tmp_path):
    warn = once_started(lambda job: slurm("scancel", "--signal=USR2", job))
    with pytest.raises(WorkflowError, match=r"ended as TIMEOUT\. Raise `minutes` for 'attempts'"):
        run(tmp_path, [Attempts("train", 2)], warn, default={"minutes": 5}, max_requeues=0)


def test_a_cancelled_job_is_not_started_again(tmp_path):
    with pytest.raises(WorkflowError, match=r"train failed: Slurm job \d+ ended as CANCELLED"):
        run(tmp_path, [Attempts("train", 2)], once_started(lambda job: slurm("scancel", job)))


def test_a_new_driver_reattaches_and_nothing_is_cleaned_meanwhile(tmp_path):
    steps, jobs = [Meet("a", str(tmp_path / "pid"), str(tmp_path / "go"))], []
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, [*steps, Write("b", "b")], once_started(stop), kinds={"write": {"local": True}})
    left = read_status(tmp_path / "run").steps[0]
    assert left.detail == f"was left running as Slurm job {left.cluster_job}"
    with pytest.raises(WorkflowError, match=f"scancel {left.cluster_job}"):
        clean(tmp_path)
    worker = (tmp_path / "pid").read_text()
    run(tmp_path, steps, once_started(lambda job: (jobs.append(job), (tmp_path / "go").touch())))
    assert (jobs, (tmp_path / "pid").read_text()) == ([left.cluster_job], worker)


def test_a_training_with_a_raised_limit_holds_no_node_while_the_old_job_runs(tmp_path):
    def training(up_to):
        return [CountOnceAllowed("train", 1, up_to, str(tmp_path / "go"))]

    def allow_once_it_waits(status):
        if "pending (Dependency)" in status.steps[0].detail:
            (tmp_path / "go").touch()

    slurm("sbatch", "--hold", "--comment=not ours,\nand on two lines", "--output=/dev/null", "--wrap=true")
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, training(3), once_started(stop))
    assert run(tmp_path, training(5), allow_once_it_waits) == ["from 3"]


@pytest.mark.parametrize(
    ("step", "resources", "cause", "logged"),
    [
        (Fail("bad"), {}, "line 3 is wrong", "Traceback"),
        (Fail("bad", killed=True), {}, "killed by signal 9", "Output of Slurm job"),
        (
            Fail("bad"),
            {"setup": ["no-such-program"]},
            "ended as FAILED",
            "no-such-program: command not found",
        ),
        (Fail("bad"), {"memory_gb": 900}, "Slurm refused the job: .*Memory specification", "Memory"),
    ],
)
def test_a_failure_names_its_cause_and_spares_the_rest(tmp_path, step, resources, cause, logged):
    with pytest.raises(WorkflowError, match=f"bad failed: .*{cause}"):
        run(tmp_path, [step, Write("good", "a")], kinds={"fail": resources})
    assert (tmp_path / "run/good").read_text() == "a"
    assert logged in next(tmp_path.glob("cache/logs/fail-*.log")).read_text()


def test_a_passing_refusal_is_waited_out_whatever_the_user_has_exported(tmp_path, monkeypatch):
    refusal = "echo 'sbatch: error: QOSMaxSubmitJobPerUserLimit' >&2; exit 1"
    (tmp_path / "sbatch").write_text(f"#!/bin/sh\nrm $0; {refusal}")
    (tmp_path / "sbatch").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setenv("SQUEUE_PARTITION", "urgent")
    monkeypatch.setenv("SBATCH_PARTITION", "nowhere")
    assert run(tmp_path, [Write("a", "a")]) == ["a"]
    assert "QOSMaxSubmit" in next(tmp_path.glob("cache/logs/write-*.log")).read_text()


def test_a_misspelt_partition_is_refused_before_any_step(tmp_path):
    with pytest.raises(WorkflowError, match=r"no partition 'gpus'\. It has: main, scavenger, urgent"):
        run(tmp_path, [Write("a", "a")], gpu={"partition": "gpus"})
    assert not (tmp_path / "cache/manifests").exists()
