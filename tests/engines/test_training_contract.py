import math
from types import SimpleNamespace

import numpy as np
import pytest

from jhu_robust.engines.jobs import AverageJob, EpochParts, InterpolateJob, ScoreJob, TokenFiles
from jhu_robust.errors import DivergedError, EngineError, InputError
from jhu_robust.files import stored_lines
from tests.engines.stock import needs


def weights(snapshot):
    return {path.name: path.read_bytes() for path in snapshot.rglob("params*")}


def test_it_learns_and_keeps_only_the_best_checkpoints(task, trained):
    assert trained.initial_perplexity > 10
    assert trained.checkpoints[-1].perplexity < 1.3
    assert trained.stopped_by == "decay_updates"
    ranked = sorted(trained.checkpoints, key=lambda checkpoint: checkpoint.perplexity)
    assert trained.best == (ranked[0].updates, ranked[1].updates)
    assert len(list(task.folder.glob("state/params*"))) == 2


def test_validation_perplexity_is_not_label_smoothed(task, trained, tmp_path):
    job = ScoreJob(model=task.folder / "snapshot/model", pairs=task.valid, output=tmp_path / "scores")
    task.engine.score(job)
    lengths = [len(line.split()) + 1 for line in stored_lines(task.valid.target)]
    loss = sum(score * length for score, length in zip(job.results(), lengths, strict=True)) / sum(lengths)
    assert min(c.perplexity for c in trained.checkpoints) == pytest.approx(math.exp(loss), rel=1e-4)


@pytest.mark.parametrize(("optimizer", "bfloat16"), [("adam", False), ("muon", False), ("muon", True)])
def test_resuming_is_exact_with_fresh_text_each_epoch(task, tmp_path, optimizer, bfloat16):
    needs(task.engine, "train" if optimizer == "adam" else optimizer)

    class Interrupt:
        def report(self, done, *_):
            if done >= 17:
                raise KeyboardInterrupt

    def run(folder, output, updates, **options):
        settings = {
            "training": {
                "accumulate": 2,
                "optimizer": optimizer,
                "cpu_bfloat16": bfloat16,
                "sampled_softmax": optimizer == "muon",
            },
            "model": {"head_start": optimizer == "muon"},
            "stopping": {"max_updates": updates},
        }
        return task.run(tmp_path / folder, output, task.fresh, **settings, **options)

    unbroken = run("unbroken", "45", 45)
    assert unbroken.checkpoints[-1].epochs > 3
    short = run("broken", "13", 13)
    assert [checkpoint.updates for checkpoint in short.checkpoints] == [10, 13]
    with pytest.raises(KeyboardInterrupt):
        run("broken", "45", 45, listener=Interrupt())
    (tmp_path / "broken/state/.left.partial").write_text("half a checkpoint")
    (tmp_path / "broken").rename(tmp_path / "moved")
    assert run("moved", "45 again", 45) == unbroken
    assert weights(tmp_path / "moved/45 again") == weights(tmp_path / "unbroken/45")

    # A smaller budget than was already trained gives what it would have given at first.
    assert run("unbroken", "13", 13) == short
    assert weights(tmp_path / "unbroken/13") == weights(tmp_path / "moved/13")


def test_a_resumed_training_does_not_repeat_work_or_recount_checkpoints(task, tmp_path):
    updates = []

    class Record:
        def report(self, done, total, unit, note):
            updates.append(done)
            assert (total, unit, note[:4]) == (30, "updates", "loss")

    def text(part):
        assert part.epoch > 0, "an epoch that is over was written again"
        return [task.train]

    task.run(tmp_path, "first", stopping={"max_checkpoints": 2})
    result = task.run(tmp_path, "second", text, stopping={"max_checkpoints": 3}, listener=Record())
    assert (updates, result.stopped_by) == (list(range(21, 31)), "max_checkpoints")
    with pytest.raises(EngineError, match="other settings"):
        task.run(tmp_path, "third", training={"dropout": 0.3})


def test_two_devices_make_the_updates_of_one_and_resume_exactly(task, tmp_path):
    """Muon leaves some weights to Adam, so this covers both."""
    needs(task.engine, "several devices")

    def run(folder, updates, devices):
        # A part has an odd number of batches, so both whole batches and parts of one are shared out.
        settings = {"training": {"accumulate": 2, "dropout": 0, "checkpoint_every": 4, "optimizer": "muon"}}
        settings["parts"] = EpochParts(pairs=600, smallest=300, largest=300)
        stopping = {"max_updates": updates}
        return task.run(
            tmp_path / folder, str(updates), task.fresh, stopping=stopping, devices=devices, **settings
        )

    one, two = run("one", 14, devices=1), run("two", 14, devices=2)
    assert (two.target_tokens, two.best) == (one.target_tokens, one.best)
    for ours, theirs in zip(two.checkpoints, one.checkpoints, strict=True):
        assert ours.model_dump() == pytest.approx(theirs.model_dump(), rel=1e-4)
    run("resumed", 6, devices=2)
    assert run("resumed", 14, devices=2) == two
    assert weights(tmp_path / "resumed/14") == weights(tmp_path / "two/14")


def test_early_stopping_keeps_the_best_checkpoint_not_the_last(task, tmp_path):
    # Validation asks for the opposite of what training teaches.
    contrary = task.write("contrary", ["a b c", "d e f"], ["L L L L L L", "K K K K K K"])
    result = task.run(
        tmp_path, validation=(contrary,), training={"learning_rate": 0.001}, stopping={"patience": 2}
    )
    assert result.stopped_by == "patience"
    assert result.best[0] == result.checkpoints[-3].updates


def test_epochs_and_pairs_that_do_not_fit(task, tmp_path):
    odd = task.write("odd", ["a b", "", "a " * 13, "a\rb\u3000c </s>"], ["A B", "A", "A", "A"])
    result = task.run(
        tmp_path,
        data=lambda _: [task.train, odd],
        training={"checkpoint_every": "epoch"},
        stopping={"max_epochs": 2},
    )
    assert [checkpoint.epochs for checkpoint in result.checkpoints] == [1, 2]
    assert (result.pairs, result.pairs_left_out) == (602, 2)
    assert result.target_tokens == 2 * (len(task.train.target.read_text().split()) + 600 + 5)


def test_a_source_one_line_longer_is_refused(task, tmp_path):
    with pytest.raises(InputError, match="not aligned"):
        task.run(tmp_path, data=lambda _: [task.write("uneven", ["a", "b"], ["A"])])


@pytest.mark.parametrize("rate", [10.0, 1e30])
def test_divergence_is_a_failure(task, tmp_path, rate):
    with pytest.raises(DivergedError, match=r"diverged at update \d+.*Lower learning_rate"):
        task.run(tmp_path, training={"learning_rate": rate})
    assert not (tmp_path / "snapshot/model").exists()


def test_continued_training_inherits_weights_and_restarts_the_schedule(task, trained, tmp_path):
    result = task.run(tmp_path, continue_from=task.folder / "snapshot/model", training={"dropout": 0.2})
    assert result.initial_perplexity == pytest.approx(min(c.perplexity for c in trained.checkpoints))
    assert (result.checkpoints[0].updates, result.checkpoints[0].learning_rate) == (10, 0.005)


def test_continuing_with_another_vocabulary_or_architecture_is_refused(task, trained, tmp_path):
    parent = task.folder / "snapshot/model"
    with pytest.raises(InputError, match="a different vocabulary"):
        task.run(tmp_path, continue_from=parent, vocabularies=TokenFiles(*reversed(task.vocabularies)))
    with pytest.raises(InputError, match="a different architecture"):
        task.run(tmp_path, continue_from=parent, model={"heads": 2})


def test_interpolation_goes_a_share_of_the_way(task, trained, tmp_path):
    start, snapshot = task.folder / "snapshot/model", task.folder / "snapshot"
    task.engine.average(AverageJob(snapshot=snapshot, checkpoints=trained.best[1:], output=tmp_path / "end"))
    task.engine.interpolate(InterpolateJob(start=start, end=tmp_path / "end", share=0.25, output=tmp_path))
    first, second = (task.weights(model / "params.best") for model in (start, tmp_path / "end"))
    for name, between in task.weights(tmp_path / "params.best").items():
        np.testing.assert_allclose(between, 0.75 * first[name] + 0.25 * second[name], atol=1e-6)


def test_averaging_takes_the_mean_and_never_fewer_than_asked(task, trained, tmp_path):
    snapshot = task.folder / "snapshot"
    task.engine.average(AverageJob(snapshot=snapshot, checkpoints=trained.best, output=tmp_path))
    first, second = map(task.weights, (snapshot / "checkpoints").iterdir())
    for name, mean in task.weights(tmp_path / "params.best").items():
        np.testing.assert_allclose(mean, (first[name] + second[name]) / 2, atol=1e-6)
    with pytest.raises(InputError, match="no checkpoint at update 100"):
        task.engine.average(
            AverageJob(snapshot=snapshot, checkpoints=(100, *trained.best), output=tmp_path / "x")
        )


@pytest.mark.parametrize("file", ["state.npz", "params.00000010"])
def test_a_damaged_state_starts_again_and_ends_the_same(task, tmp_path, file):
    heard = []
    listener = SimpleNamespace(report=lambda *_: None, warn=heard.append)
    first = task.run(tmp_path, "first", stopping={"max_updates": 10})
    content = bytearray((tmp_path / "state" / file).read_bytes())
    content[len(content) // 2] ^= 1
    (tmp_path / "state" / file).unlink()
    (tmp_path / "state" / file).write_bytes(content)
    assert task.run(tmp_path, "again", stopping={"max_updates": 10}, listener=listener) == first
    assert weights(tmp_path / "again") == weights(tmp_path / "first")
    assert "restarted from the beginning" in heard[0]


def test_a_head_start_learns_sooner_and_leaves_a_continued_model_as_it_was(task, tmp_path):
    needs(task.engine, "muon")
    model = {"embedding_init": "normal", "head_start": True}
    plain = task.run(tmp_path / "plain", model=model | {"head_start": False})
    ahead = task.run(tmp_path / "ahead", model=model)
    assert ahead.checkpoints[-1].perplexity < 0.8 * plain.checkpoints[-1].perplexity
    still = {"training": {"learning_rate": 1e-9}, "stopping": {"max_updates": 1}}
    continued = task.run(
        tmp_path / "on", model=model, continue_from=tmp_path / "ahead/snapshot/model", **still
    )
    assert continued.checkpoints[-1].perplexity == pytest.approx(ahead.checkpoints[-1].perplexity, rel=1e-4)


def test_muon_is_used_where_it_is_offered_and_refused_elsewhere(task, tmp_path):
    if "muon" not in task.engine.abilities:
        with pytest.raises(EngineError, match="does not offer 'muon'"):
            task.run(tmp_path, training={"optimizer": "muon"})
        return
    adam, muon = (task.run(tmp_path / name, training={"optimizer": name}) for name in ("adam", "muon"))
    assert adam.checkpoints[-1].perplexity != muon.checkpoints[-1].perplexity < 0.8 * muon.initial_perplexity
