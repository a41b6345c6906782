"""`kill -9` at seeded moments. KILLS sets the number of runs; each is killed twice."""

import os
import random
import subprocess
import time
from contextlib import suppress

import psutil
import pytest

from tests.faults.tiny_run import TinyRun
from tests.workflow.toy_steps import wait_until

VICTIMS = ("driver", "worker", "engine")


def running(run, title):
    """Forked processes are told apart by their names."""
    found = []
    for process in run.processes():
        with suppress(psutil.Error):
            found += [process] * (process.name().startswith(title) or title in process.cmdline())
    return found


def kill(run, driver, victim, draw):
    """Returns whether it hit. Where no engine runs just now, a worker takes its place."""
    titles = {"engine": ["sockeye", "step"], "worker": ["step"], "driver": []}[victim]
    while driver.poll() is None:
        if not titles:
            driver.kill()
            return True
        for title in titles:
            with suppress(psutil.NoSuchProcess, IndexError):
                draw.choice(running(run, title)).kill()
                return True
    return False


def kill_in_a_checkpoint(run, victim, draw):
    """The engine is frozen while it has a file half written, so the kill cannot come too late."""
    with run.start() as driver:
        passed, wanted = set(), draw.randint(1, 8)
        while len(passed) < wanted or not (engine := frozen_in_a_write(run)):
            assert driver.poll() is None, "the run ended before a checkpoint was caught"
            passed.update(run.work.glob("cache/trainings/*/.*.partial"))
            time.sleep(0.001)
        assert kill(run, driver, victim, draw)
        with suppress(psutil.NoSuchProcess):
            engine.resume()


def frozen_in_a_write(run):
    if not any(run.work.glob("cache/trainings/*/.*.partial")):
        return None
    for engine in running(run, "sockeye train"):
        engine.suspend()
        if any(run.work.glob("cache/trainings/*/.*.partial")):
            return engine
        engine.resume()
    return None


def kill_after_some_steps(run, victim, draw, steps_left):
    with run.start(stderr=subprocess.PIPE) as driver:
        starts = (line for line in driver.stderr if b" start " in line)
        for _ in range(draw.randint(1, max(1, steps_left - 4))):
            next(starts)
        time.sleep(draw.uniform(0, 0.4))
        assert kill(run, driver, victim, draw)
        assert b"Traceback" not in driver.stderr.read()


@pytest.mark.parametrize("seed", range(int(os.environ.get("KILLS", "3"))))
def test_a_killed_run_ends_as_an_undisturbed_one_and_leaves_no_orphan(undisturbed, tmp_path, seed):
    run, draw = TinyRun(tmp_path), random.Random(seed)
    kill_in_a_checkpoint(run, VICTIMS[seed % 3], draw)
    wait_until(lambda: not run.processes(), seconds=10)
    done = len(list(run.work.glob("cache/manifests/*.json")))
    kill_after_some_steps(run, draw.choice(VICTIMS), draw, undisturbed.steps - done)
    wait_until(lambda: not run.processes(), seconds=10)
    run.finish()
    assert run.outcome() == undisturbed.outcome()
    assert not any(run.work.glob("cache/trainings/*/damaged")), "a training had to start again"


def test_no_process_of_a_training_on_two_devices_outlives_the_driver(tmp_path):
    run = TinyRun(tmp_path)
    with run.start("--set", "resources.devices=2", "--set", "training.decay_updates=90000") as driver:
        try:
            wait_until(lambda: any(run.work.glob("cache/trainings/*/state.npz")), seconds=180)
            assert len(running(run, "train")) == 3
        finally:
            driver.kill()
    wait_until(lambda: not run.processes(), seconds=10)
