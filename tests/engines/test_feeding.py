"""Text that is made in parts while a model trains: its order, its makers, and the training that reads it."""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
import zipfile
from collections import Counter
from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest

from jhu_robust.corpus.stored import store_pairs
from jhu_robust.engines.jobs import EpochParts, Part
from jhu_robust.engines.model_files import Vocabularies
from jhu_robust.engines.pairs import Pairs, StoredPairs, store_ids
from jhu_robust.engines.settings import TrainingSettings
from jhu_robust.engines.stock_config import read_stock_config
from jhu_robust.engines.streaming import RESERVED, paired_lines, tokens_of
from jhu_robust.errors import EngineError, InputError
from jhu_robust.text.parallel import forked_workers
from jhu_robust.training.feed import Feed, Maker
from jhu_robust.training.remembered import Remembered
from jhu_robust.training.shuffling import Shuffled
from jhu_robust.workflow import Context
from jhu_robust.workflow.context import Report
from tests.engines.test_training_contract import weights

PARTS = EpochParts(pairs=600, smallest=50, largest=200)
VOCABULARY = {token: number for number, token in enumerate([*RESERVED, "a"])}


def shuffled(folder, sizes, weights, seed=1):
    corpora = [folder / f"corpus-{number}" for number in range(len(sizes))]
    for number, (corpus, size) in enumerate(zip(corpora, sizes, strict=True)):
        corpus.mkdir(parents=True)
        store_pairs(corpus, ((f"猫\r{number} {line}", f"{line}") for line in range(size)))
    return Shuffled(corpora, weights, seed, folder)


def feed_of(folder, text, lines, workers=2):
    context = Context(folder, folder, folder, workers, 1, folder)
    return Feed(text, Maker(lines, workers, 200), TrainingSettings(batch_tokens=64), context)


def parts_from(parts, epoch=0, start=0):
    part = parts.part(epoch, start)
    while True:
        yield part
        part = parts.after(part)


def read(files):
    return [pair for each in files for pair in paired_lines(each)]


def test_a_weight_is_how_often_an_epoch_holds_each_pair(tmp_path):
    text = shuffled(tmp_path, [1000, 30, 0, 1, 50], [2.25, 0.1, 1, 3, 0])
    first, second = (Counter(text.rows(Part(epoch, 0, text.pairs))) for epoch in (0, 1))
    times = Counter((row.corpus, count) for row, count in first.items())
    assert times == {(0, 2): 750, (0, 3): 250, (1, 1): 3, (3, 3): 1}
    assert first != second
    assert all(text.pair(row) == (f"猫\r{row.corpus} {row.line}", f"{row.line}") for row in first)


def test_each_part_is_a_fair_sample_of_sorted_corpora(tmp_path):
    text = shuffled(tmp_path, [30_000, 5000], [1, 2])
    for start in range(0, text.pairs, 2000):
        lines = [row.line for row in text.rows(Part(0, start, start + 2000)) if row.corpus == 0]
        assert np.histogram(lines, 5, (0, 30_000))[0] == pytest.approx([300] * 5, abs=70)


def test_parts_grow_at_the_start_and_cover_each_epoch():
    sizes = [(part.epoch, part.end - part.start) for part in islice(parts_from(PARTS), 8)]
    assert sizes == [(0, 50), (0, 50), (0, 100), (0, 200), (0, 200), (1, 200), (1, 200), (1, 200)]
    assert EpochParts(pairs=410, smallest=50, largest=200).part(1, 200) == (1, 200, 410)


def test_a_head_start_gets_a_first_part_that_is_worth_counting(tmp_path):
    text, context = shuffled(tmp_path, [2000], [50]), Context(tmp_path, tmp_path, tmp_path, 1, 1, tmp_path)
    plain, ahead = (Feed(text, None, TrainingSettings(), context, each).parts for each in (False, True))
    usual, sizes = (
        [part.end - part.start for part in islice(parts_from(each), 4)] for each in (plain, ahead)
    )
    assert sizes[0] > 4 * usual[0] and sizes[1:] == usual[1:]


def test_text_is_the_same_on_any_cores_and_a_resume_makes_only_what_is_ahead(tmp_path):
    def made(name, workers, start, count):
        text = shuffled(folder := tmp_path / name, [2200], [1])

        def lines(rows, draw):
            with (folder / "log").open("a") as log:
                log.writelines(f"{row.line}\n" for row in rows)
            return [(text.pair(row)[0], f"{draw.random()}") for row in rows]

        feed = feed_of(folder, text, lines, workers)
        with feed.running() as data:
            parts = [read(data(part)) for part in islice(parts_from(feed.parts, 0, start), count)]
            # Only the last part and the following one are on disk.
            assert not list(folder.glob("text-0-0"))
        return parts, (folder / "log").read_text().split()

    one, _ = made("one", 1, 0, 4)
    assert [len(part) for part in one] == [500, 500, 1200, 2200]
    assert made("three", 3, 0, 4)[0] == one
    (resumed,), lines = made("resumed", 2, 500, 1)
    assert resumed == one[1]
    assert {source.split()[-1] for source, _ in one[0]}.isdisjoint(lines)
    progress = Report.read(tmp_path / "resumed").progress
    assert (progress.done, progress.total, progress.unit) == (500, 500, "pairs")
    assert not multiprocessing.active_children()


def test_text_that_never_changes_is_made_once_and_in_its_order(tmp_path):
    text = shuffled(tmp_path, [500, 30], [1, 1], seed=None)
    feed = feed_of(tmp_path, text, lambda rows, _: list(map(text.pair, rows)))
    with feed.running() as data:
        assert feed.parts is None and not multiprocessing.active_children()
        assert data(Part(0, 0, 1)) == data(Part(1, 0, 1))
        assert [int(target) for _, target in read(data(Part(0, 0, 1)))] == [*range(500), *range(30)]


def test_what_no_epoch_changes_is_done_once_whichever_process_meets_a_pair(tmp_path):
    text = shuffled(tmp_path, [90, 10], [1, 2])
    kept = Remembered(text, lambda pairs: [(pair, os.getpid()) for pair in pairs], tmp_path / "kept")
    early, later = text.rows(Part(0, 0, 50)), text.rows(Part(1, 0, 110))
    with forked_workers(kept.of, 1) as submit:
        ((_, worker), *_) = submit(early).result()
    assert kept.of(later) == [(text.pair(row), worker if row in early else os.getpid()) for row in later]


def refuse():
    raise InputError("The line is odd.")


@pytest.mark.parametrize(
    ("fault", "error", "message"),
    [
        (refuse, InputError, "The line is odd"),
        (lambda: os.kill(os.getpid(), signal.SIGKILL), EngineError, "prepared the training text was killed"),
    ],
)
def test_a_fault_in_a_worker_reaches_the_caller_and_ends_the_others(tmp_path, fault, error, message):
    def lines(rows, draw):
        return fault() if multiprocessing.parent_process() else [("a", "b")]

    feed = feed_of(tmp_path, shuffled(tmp_path, [2000], [1]), lines)
    with pytest.raises(error, match=message), feed.running() as data:
        data(feed.parts.part(0, 0))
    assert not multiprocessing.active_children()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_busy_workers_end_with_a_process_that_is_interrupted_or_killed(number):
    script = (
        "import os, signal, time; from jhu_robust.text.parallel import forked_workers\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "def work(): os.write(1, b'!'); time.sleep(600)\n"
        "with forked_workers(work, 2) as submit: [each.result() for each in [submit(), submit(), submit()]]"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as run:
        assert run.stdout.read(2) == b"!!"
        run.send_signal(number)
        # The pipes stay open for as long as any worker lives.
        _, errors = run.communicate(timeout=60)
    assert errors.count(b"Traceback") == (number == signal.SIGINT)


def test_stored_ids_are_the_pairs_that_the_trainer_would_have_read(tmp_path):
    lines = [("a x", "a"), ("", "a"), ("a", "x </s> a"), ("a a a a", "a"), ("x", "a a")]
    tokens = [(tokens_of(source), tokens_of(target)) for source, target in lines]
    files = [tmp_path / name for name in "123"]
    for file, own in zip(files, (tokens[:1], tokens[1:2], tokens[2:]), strict=True):
        store_ids(file, own, [VOCABULARY] * 2, 3)
    stored, direct = StoredPairs(files), Pairs(tokens, [VOCABULARY] * 2, 3)
    assert stored.statistics() == direct.statistics()
    np.testing.assert_equal(stored.padded(np.arange(3)), direct.padded(np.arange(3)))


@pytest.mark.parametrize("size", [400, 430, 460, 490])
def test_a_part_has_no_small_batches(size):
    draw = np.random.default_rng(size)
    pairs = Pairs(((["a"] * n,) * 2 for n in draw.integers(1, 40, size)), [VOCABULARY] * 2, 50)
    pairs.is_a_part = True
    for batches in pairs.plan_batches(1000, draw), pairs.plan_buckets(1000, 6, draw):
        assert sorted(np.concatenate(batches)) == list(range(size))
        assert all(700 < pairs.target_tokens([rows]) <= 1000 for rows in batches)


def in_parts(task, folder, asked):
    """Gives the task's training text with every tenth source too long, and further on with longer targets."""
    vocabularies = Vocabularies.read(task.vocabularies)
    pairs = [
        (tokens_of(source) * (1 if number % 10 else 13), tokens_of(target) + ["A"] * (number // 200))
        for number, (source, target) in enumerate(paired_lines(task.train))
    ]

    def data(part):
        asked.append(part)
        store_ids(
            file := folder / f"{part.epoch}-{part.start}", pairs[part.start : part.end], vocabularies, 12
        )
        return [file]

    return data, Pairs(pairs, vocabularies, 12).statistics()


def test_a_training_in_parts_resumes_exactly_from_the_part_it_was_in(task, tmp_path):
    data, whole = in_parts(task, tmp_path, asked := [])

    def run(folder, **stopping):
        asked.clear()
        settings = {"training": {"checkpoint_every": "epoch"}, "stopping": stopping}
        return task.run(tmp_path / folder, str(stopping), data, parts=PARTS, **settings)

    unbroken = run("unbroken", max_epochs=2)
    assert [checkpoint.epochs for checkpoint in unbroken.checkpoints] == [1, 2]
    assert (unbroken.pairs, unbroken.pairs_left_out, unbroken.target_tokens) == (
        540,
        60,
        2 * whole.num_tokens_target,
    )
    model = tmp_path / "unbroken/{'max_epochs': 2}/model"
    assert read_stock_config(model).statistics.model_dump() == pytest.approx(whole.model_dump())

    short = run("broken", max_updates=7)
    assert (short.pairs, short.pairs_left_out, last := asked[-1]) == (540, 60, (0, 200, 400))
    assert 1 / 3 < short.checkpoints[0].epochs < 2 / 3
    assert run("broken", max_epochs=2) == unbroken
    assert asked[0] == last
    again = tmp_path / "broken/{'max_epochs': 2}/model"
    assert weights(again) == weights(model)
    assert (again / "config").read_bytes() == (model / "config").read_bytes()


def test_a_training_that_read_whole_epochs_goes_on_as_far_into_the_epoch(task, tmp_path):
    data, _ = in_parts(task, tmp_path, asked := [])
    before = task.run(tmp_path, "before", stopping={"max_updates": 20})
    assert 1 + 1 / 3 < before.checkpoints[-1].epochs < 1 + 2 / 3
    with zipfile.ZipFile(state := tmp_path / "state/state.npz") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    header = json.loads(members["header.json"]) | {"format": 2}
    del header["position"]["start"], header["position"]["counted"]
    with zipfile.ZipFile(state, "w") as archive:
        for name, content in (members | {"header.json": json.dumps(header)}).items():
            archive.writestr(name, content)
    updates = []
    listener = SimpleNamespace(report=lambda done, *_: updates.append(done))
    after = task.run(tmp_path, "after", data, listener, parts=PARTS, stopping={"max_updates": 22})
    assert (asked, updates, after.pairs) == ([(1, 200, 400)], [21, 22], 600)
