import subprocess
import sys
from pathlib import Path

import pytest

from jhu_robust.errors import WorkflowError
from jhu_robust.workflow import Budget, Needs, Workflow, read_status
from jhu_robust.workflow.budget import Allocation, Allocator
from tests.workflow.toy_steps import Meet, wait_until

NARROW, WIDE = Needs(), Needs(cores=8, gpu=True)


def test_independent_steps_run_side_by_side_each_with_its_share(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,5")
    a, b = str(tmp_path / "a"), str(tmp_path / "b")
    targets = {Path("a"): Meet("a", a, b) / "text", Path("b"): Meet("b", b, a) / "text"}
    Workflow(targets, tmp_path, "run").run(Budget(cores=4))
    assert [(tmp_path / "run" / name).read_text() for name in "ab"] == ["2 2 3", "2 2 5"]


@pytest.mark.parametrize(
    ("budget", "ready", "running", "granted"),
    [
        (Budget(cores=2), [NARROW] * 3, [], {0: 1, 1: 1}),
        (Budget(cores=2), [WIDE], [], {0: 2}),
        (Budget(cores=2, threads=1), [WIDE], [], {0: 1}),
        (Budget(cores=2), [WIDE] * 3, [], {0: 1, 1: 1}),
        (Budget(cores=2), [WIDE, NARROW], [], {1: 1}),
        (Budget(cores=2), [NARROW], [(WIDE, 2)], {}),
        (Budget(cores=8), [WIDE], [(WIDE, 6)], {0: 2}),
        (Budget(cores=32), [WIDE], [], {0: 8}),
    ],
)
def test_the_cores_given_out_never_exceed_the_budget(budget, ready, running, granted, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    held = [(needs, Allocation(cores)) for needs, cores in running]
    found = Allocator(budget).allocate(dict(enumerate(ready)), held)
    assert {key: allocation.cores for key, allocation in found.items()} == granted


def test_a_gpu_serves_one_step_at_a_time(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0,1")
    found = Allocator(Budget(cores=8, gpus=1)).allocate({"a": WIDE, "b": WIDE, "c": NARROW}, [])
    assert {key: allocation.gpu for key, allocation in found.items()} == {"a": "0", "c": None}
    with pytest.raises(WorkflowError, match="3 GPUs were asked for, but 2 are visible"):
        Allocator(Budget(gpus=3))


def test_steps_that_may_share_gpus_spread_over_them_and_share_the_cores(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0,1")
    allocator = Allocator(Budget(cores=16, steps_per_gpu=2))
    first = allocator.allocate({"a": WIDE}, [])["a"]
    assert (first.gpu, first.cores) == ("0", 4)
    found = allocator.allocate(dict.fromkeys("bcde", WIDE), [(WIDE, first)])
    assert {key: held.gpu for key, held in found.items()} == {"b": "1", "c": "0", "d": "1"}


def test_a_training_waits_for_all_its_devices(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0,1,2")
    training = WIDE._replace(several_devices=True)
    allocator = Allocator(Budget(cores=12, devices=2))
    found = allocator.allocate({"a": training, "b": training, "c": WIDE}, [])
    assert {key: (held.gpu, held.devices) for key, held in found.items()} == {"a": ("0,1", 2), "c": ("2", 1)}
    assert not allocator.allocate({"b": training}, [(training, found["a"])])
    with pytest.raises(WorkflowError, match="`devices` is 4, but the run has 3 GPUs"):
        Allocator(Budget(devices=4))


def test_a_live_run_shows_its_progress_and_a_killed_driver_leaves_no_worker(tmp_path):
    script = (
        "import sys; from pathlib import Path; from jhu_robust.workflow import Workflow\n"
        "from tests.workflow.toy_steps import Meet\n"
        "Workflow({Path('a'): Meet('a', sys.argv[1] + '/pid', 'never')}, Path(sys.argv[1]), 'run').run()"
    )
    root = Path(__file__).parents[2]
    with subprocess.Popen(
        [sys.executable, "-c", f"import sys; sys.path.append({str(root)!r})\n{script}", tmp_path]
    ) as driver:
        try:
            wait_until(
                lambda: (tmp_path / "pid").exists() and read_status(tmp_path / "run").steps[0].progress
            )
            live = read_status(tmp_path / "run")
            assert (live.state, live.steps[0].progress.note) == ("running", "loss 1.50")
            with pytest.raises(WorkflowError, match="Another process is running"):
                Workflow({}, tmp_path, "run").run()
        finally:
            driver.kill()

    def worker_is_gone():
        listing = subprocess.run(["ps", "-o", "stat=", (tmp_path / "pid").read_text()], capture_output=True)
        return listing.stdout.strip()[:1] in (b"", b"Z")

    wait_until(worker_is_gone)
    stopped = read_status(tmp_path / "run")
    assert (stopped.state, stopped.steps[0].detail) == ("stopped", "was interrupted")
