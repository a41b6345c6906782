"""What a run prints while it works. The tests move the clock themselves, so none of them waits."""

import io
import time
from types import SimpleNamespace

import pytest
from rich.console import Console
from rich.live import Live

from jhu_robust.cli import progress
from jhu_robust.report.exhibits import Exhibit
from jhu_robust.workflow import Progress, Role, RunStatus, StepStatus


def training_of(system, state, **more):
    return StepStatus(f"train {system}", state, role=Role("train", system), **more)


class Watched:
    """A display that is shown one status after another."""

    def __init__(self, monkeypatch, capsys, live=None, verbose=False):
        self._now, self._capsys = 0, capsys
        clock = SimpleNamespace(monotonic=lambda: self._now, strftime=time.strftime)
        monkeypatch.setattr(progress, "time", clock)
        self._display = progress.Display(live, "run", verbose)

    def at(self, seconds, *steps):
        """Gives the new lines of the log, without their time of day."""
        self._now = seconds
        self._display.observe(RunStatus("running", list(steps), []))
        return [line.lstrip("0123456789:").lstrip() for line in self._capsys.readouterr().err.splitlines()]

    def summary(self):
        self._display.summarize()
        return self._capsys.readouterr().err.strip()


@pytest.fixture
def log(monkeypatch, capsys):
    return Watched(monkeypatch, capsys)


def test_a_quick_step_is_counted_but_gets_no_line(log):
    cached = StepStatus("read valid", "cached")
    assert log.at(0, cached, StepStatus("clean general", "running")) == []
    assert log.at(2, cached, StepStatus("clean general", "running")) == []
    assert log.at(2.5, cached, StepStatus("clean general", "done", seconds=2.4)) == []
    assert log.summary() == "Finished in 2.5 s: 1 step ran, and 1 was cached."


def test_the_time_left_of_a_training_does_not_count_its_pairs_as_updates():
    meter = progress.ProgressMeter()
    assert meter.measure(0, 500, "pairs", "") and meter.measure(500, 500, "pairs", "").seconds_left == 0
    assert meter.measure(600, 3000, "updates", "") == Progress(600, 3000, "updates")


def test_verbose_gives_every_step_its_lines(monkeypatch, capsys):
    log = Watched(monkeypatch, capsys, verbose=True)
    assert log.at(0, StepStatus("clean", "running")) == ["[0 of 1 steps] start  clean"]
    assert log.at(0, StepStatus("clean", "done", seconds=0)) == ["[1 of 1 steps] done   clean (0.0 s)"]


def test_a_slow_step_is_shown_after_a_few_seconds_with_the_time_left(log):
    def translating(lines, left):
        return StepStatus("translate", "running", progress=Progress(lines, 100, seconds_left=left))

    later = StepStatus("score", "waiting")
    assert log.at(0, StepStatus("translate", "running"), later) == []
    assert log.at(3, translating(10, 27), later) == [
        "[0 of 2 steps] start  translate: 10/100 lines, 27 s left"
    ]
    assert log.at(9, translating(30, 21), later) == []
    assert log.at(18, translating(60, 12), later) == [
        "[0 of 2 steps]        translate: 60/100 lines, 12 s left"
    ]
    assert log.at(30, StepStatus("translate", "done", seconds=30), later) == [
        "[1 of 2 steps] done   translate (30 s)"
    ]


@pytest.mark.parametrize(
    ("step", "line"),
    [
        (training_of("general", "running"), "[0 of 1 steps] start  train general"),
        (training_of("general", "done", seconds=1), "[1 of 1 steps] done   train general (1.0 s)"),
        (
            StepStatus("clean", "running", "Slurm job 7", cluster_job="7"),
            "[0 of 1 steps] start  clean: Slurm job 7",
        ),
        (StepStatus("read", "failed", "a.fr is empty.\nmore"), "[0 of 1 steps] failed read: a.fr is empty."),
        (StepStatus("read", "done", warnings=["odd text"]), "warning: read: odd text"),
        (StepStatus("read", "done", notes=["a.csv: no header"]), "[1 of 1 steps]        a.csv: no header"),
    ],
)
def test_what_matters_is_shown_at_once_and_only_once(log, step, line):
    assert log.at(0, step) == [line]
    assert log.at(1, step) == []


def test_a_long_series_of_quick_steps_is_not_silent(log):
    def shards(running):
        states = ["done"] * running + ["running"] + ["waiting"] * (19 - running)
        return (StepStatus(f"score shard {n}", state, seconds=2) for n, state in enumerate(states, 1))

    assert [line for n in range(20) for line in log.at(2 * n, *shards(n))] == [
        "[ 8 of 20 steps]        score shard 9",
        "[16 of 20 steps]        score shard 17",
    ]


def test_the_counts_cover_every_workflow_of_a_command(log):
    log.at(0, StepStatus("read", "done"), StepStatus("list", "done"))
    steps = StepStatus("read", "cached"), training_of("a", "running"), StepStatus("rest", "undecided")
    assert log.at(1, *steps) == ["[2 of 4+ steps] start  train a"]
    log.at(75, StepStatus("read", "cached"), training_of("a", "done"))
    assert log.summary() == "Finished in 1 min 15 s: 3 steps ran, and 0 were cached."


def test_a_run_that_is_up_to_date_says_only_that(log):
    assert log.at(0, StepStatus("read", "cached"), training_of("general", "cached")) == []
    assert log.summary() == "Nothing to do: all 2 steps are up to date."


def test_a_terminal_has_a_bar_for_a_training_and_none_for_a_quick_step(monkeypatch, capsys):
    screen = io.StringIO()
    console = Console(file=screen, force_terminal=True, width=120, _environ={"TERM": "xterm"})
    training = training_of("general", "running", progress=Progress(5, 10, "updates", seconds_left=40))
    with Live(console=console, auto_refresh=False, redirect_stdout=False, redirect_stderr=False) as live:
        terminal = Watched(monkeypatch, capsys, live)
        terminal.at(0, StepStatus("clean noisy", "running"), training)
        terminal.at(1, StepStatus("clean noisy", "done", seconds=1), training)
    shown = screen.getvalue()
    assert "━" in shown and "5/10 updates, 40 s left" in shown and "1 of 2 steps done" in shown
    assert "clean noisy" not in shown


def test_a_long_caption_is_wrapped_between_words():
    caption = "The paired test compares out/system-one.en with the baseline. " * 5
    lines = Exhibit("scores", caption, []).text.splitlines()
    assert max(map(len, lines)) <= 110 and " ".join(lines) == caption.strip()
