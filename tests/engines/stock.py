"""Stock Sockeye's own programs, in each engine's environment."""

import os
from pathlib import Path

import pytest

from jhu_robust.engines import get_engine
from jhu_robust.engines.jobs import Job
from jhu_robust.files import stored_lines
from jhu_robust.processes import Program
from tests.warm_program import run_forked


def training_engines(group):
    """Each engine's tests of a group stay in one process, which trains their shared model once."""
    return [
        pytest.param(name, marks=[pytest.mark.xdist_group(f"{group} on {name}"), *marks])
        for name, marks in (("sockeye", []), ("mxnet", [pytest.mark.mxnet]))
    ]


def installed(name):
    engine = get_engine(name)
    if obstacle := engine.obstacle():
        pytest.skip(obstacle)
    engine.ensure_installed(print)
    return engine


def needs(engine, ability):
    if ability not in engine.abilities:
        pytest.skip(f"{engine.name} does not offer '{ability}'")


def run_in(engine, script, *arguments, stdin="", can_fork=True):
    environment = engine.environment(1)
    environment["PYTHONPATH"] += f"{os.pathsep}{Path(__file__).parents[2]}"
    imports = ["sockeye.score", "sockeye.translate"]
    if engine.name == "sockeye":
        # torch imports these when it first traces a model.
        imports += ["torch._dynamo", "torch.distributed.tensor"]
    program = Program([*engine.launcher(Job()), "tests.engines.warm_stock"], environment, can_fork, imports)
    done = run_forked([script, *arguments], stdin=stdin, program=program)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def run_stock(engine, program, *arguments, stdin=""):
    options = ["--use-cpu", *["--disable-device-locking"] * (engine.name == "mxnet")]
    # Sockeye 1.18's training refuses to start in a process that has imported MXNet.
    can_fork = (engine.name, program) != ("mxnet", "train")
    script = f"from sockeye.{program} import main; main()"
    return run_in(engine, script, *options, *arguments, stdin=stdin, can_fork=can_fork)


def stock_losses(engine, model, source, target):
    """Per target token, with the end of sentence, which Sockeye 1.18's own mean leaves out."""
    options = ["--source", source, "--target", target, "--length-penalty-alpha", 0]
    totals = map(float, run_stock(engine, "score", "-m", model, *options).split())
    return [total / (len(line.split()) + 1) for total, line in zip(totals, stored_lines(target), strict=True)]
