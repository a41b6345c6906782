import shutil
from pathlib import Path

import pytest

from jhu_robust.engines.settings import TrainingSettings
from jhu_robust.errors import WorkflowError
from jhu_robust.workflow import Bundle, Decision, File, Workflow, fingerprint, read_status
from tests.workflow.toy_steps import Count, EditInput, Fail, Join, LearnFromEdit, Write


def workflow(work, **steps):
    return Workflow({Path(name): step / "text" for name, step in steps.items()}, work, "run")


def ran(work, **steps):
    return {step.name for step in workflow(work, **steps).run().having("done")}


def reasons(work, **steps):
    return {s.name: s.detail for s in workflow(work, **steps).dry_run().having("waiting", "undecided")}


def chain(first="a", unused=0):
    return Join("join", (Write("first", first, unused) / "text", Write("second", "b") / "text"))


def test_a_second_run_does_nothing(tmp_path):
    assert ran(tmp_path, out=chain()) == {"first", "second", "join"}
    assert (tmp_path / "run/out").read_text() == "ab"
    assert ran(tmp_path, out=chain()) == set()


def test_a_change_reruns_only_what_depends_on_it(tmp_path):
    ran(tmp_path, out=chain())
    assert reasons(tmp_path, out=chain("x")) == {
        "first": 'text: "a" -> "x"',
        "join": "if the result of first changes",
    }
    assert ran(tmp_path, out=chain("x")) == {"first", "join"}
    assert (tmp_path / "run/out").read_text() == "xb"
    assert ran(tmp_path, out=chain("x", unused=1)) == {"first"}
    assert ran(tmp_path, out=chain()) == set()
    assert (tmp_path / "run/out").read_text() == "ab"


def test_a_dry_run_writes_nothing(tmp_path):
    assert set(reasons(tmp_path / "work", out=chain()).values()) == {"has not run before"}
    assert not (tmp_path / "work").exists()


def test_files_count_by_content_not_by_path_or_time(tmp_path):
    for name in "one", "two":
        (tmp_path / name).write_text("same")
    assert ran(tmp_path, out=Join("join", (File(tmp_path / "one"),))) == {"join"}
    assert ran(tmp_path, out=Join("join", (File(tmp_path / "two"),))) == set()
    (tmp_path / "two").write_text("diff")
    assert reasons(tmp_path, out=Join("join", (File(tmp_path / "two"),))) == {"join": "input parts.1 changed"}


def test_a_copied_work_folder_is_up_to_date(tmp_path):
    ran(tmp_path / "here", out=chain())
    shutil.copytree(tmp_path / "here", tmp_path / "there", copy_function=shutil.copyfile)
    assert ran(tmp_path / "there", out=chain()) == set()


def test_deleted_intermediates_are_made_again_only_when_needed(tmp_path):
    ran(tmp_path, out=chain())
    shutil.rmtree(tmp_path / "cache/outputs")
    assert ran(tmp_path, out=chain()) == set()
    assert ran(tmp_path, out=chain("x")) == {"first", "second", "join"}


def test_a_deleted_manifest_does_not_rerun_what_follows(tmp_path):
    ran(tmp_path, out=chain())
    for manifest in tmp_path.glob("cache/manifests/write-*"):
        manifest.write_text('{"form')
    assert ran(tmp_path, out=chain()) == {"first", "second"}


def test_damaged_results_are_restored(tmp_path):
    ran(tmp_path, out=chain())
    (tmp_path / "run/out").unlink()
    assert ran(tmp_path, out=chain()) == set()
    assert (tmp_path / "run/out").read_text() == "ab"
    (tmp_path / "run/out").unlink()
    next(tmp_path.glob("cache/outputs/join-*/text")).write_text("a")
    assert reasons(tmp_path, out=chain()) == {"join": "its files are missing or damaged"}
    assert ran(tmp_path, out=chain()) == {"join"}
    assert (tmp_path / "run/out").read_text() == "ab"


def test_an_edited_result_is_kept_and_its_replacement_announced(tmp_path):
    ran(tmp_path, out=chain())
    (tmp_path / "run/out").write_text("post-edited")
    assert reasons(tmp_path, out=chain()) == {"publish": "the run's folder lacks the current out"}
    (publishing,) = workflow(tmp_path, out=chain()).run().having("done")
    (kept,) = tmp_path.glob("run/replaced/*/out")
    assert (kept.read_text(), (tmp_path / "run/out").read_text()) == ("post-edited", "ab")
    assert str(kept) in publishing.warnings[0]
    assert "publish" not in ran(tmp_path, out=chain("x"))


def test_a_published_folder_never_mixes_two_results_even_if_the_run_fails(tmp_path):
    Workflow({Path("best"): Write("one", "a")}, tmp_path, "run").run()
    with pytest.raises(WorkflowError):
        Workflow({Path("best"): chain(), Path("lost"): Fail("bad")}, tmp_path, "run").run()
    assert [path.name for path in (tmp_path / "run/best").iterdir()] == ["text"]


def test_results_of_an_earlier_plan_are_withdrawn_unless_edited(tmp_path):
    ran(tmp_path, kept=chain(), old=chain(), edited=chain())
    (tmp_path / "run/edited").write_text("mine")
    ran(tmp_path, kept=chain())
    assert [path.name for path in sorted((tmp_path / "run").glob("[!.s]*"))] == ["edited", "kept"]


def test_a_training_keeps_its_folder_when_only_its_budget_changes(tmp_path):
    for rate, up_to, expected in [
        (1, 10, "from 0"),
        (1, 20, "from 10"),
        (2, 20, "from 0"),
        (1, 10, "from 0"),
    ]:
        ran(tmp_path, out=Count("count", rate, up_to))
        assert (tmp_path / "run/out").read_text() == expected


def test_a_decision_is_a_placeholder_until_its_choice_is_stored(tmp_path):
    def plan():
        return Decision(
            Write("choose", "abc"), lambda choice: Write("then", "x" * choice["length"]), "some x"
        )

    assert reasons(tmp_path, out=plan()) == {"choose": "has not run before", "some x": "after choose"}
    assert ran(tmp_path, out=plan()) == {"choose", "then"}
    assert (tmp_path / "run/out").read_text() == "xxx"
    assert reasons(tmp_path, out=plan()) == {}


@pytest.mark.parametrize(("killed", "cause"), [(False, "line 3 is wrong"), (True, "killed by signal 9")])
def test_a_failure_stops_only_its_own_branch(tmp_path, killed, cause):
    with pytest.raises(WorkflowError, match=f"bad failed: .*{cause}\n  log: .*fail-.*log"):
        ran(tmp_path, lost=Join("after", (Fail("bad", killed) / "text",)), out=chain())
    states = {step.name: step.state for step in read_status(tmp_path / "run").steps}
    assert (states["bad"], states["after"], states["join"]) == ("failed", "blocked", "done")
    assert not list(tmp_path.glob("cache/[mo]*/fail-*"))


@pytest.mark.parametrize("as_part_of_a_folder", [False, True])
def test_an_input_edited_during_its_step_is_not_cached_under_the_old_content(tmp_path, as_part_of_a_folder):
    (tmp_path / "input").write_text("original")
    file = File(tmp_path) / "input" if as_part_of_a_folder else File(tmp_path / "input")
    with pytest.raises(WorkflowError, match="was edited during the run"):
        ran(tmp_path / "work", out=EditInput("edit", file))


def test_a_cached_file_that_changes_during_the_run_gives_no_result(tmp_path):
    with pytest.raises(WorkflowError, match="text was changed or deleted during the run"):
        ran(tmp_path, out=LearnFromEdit("edit", Write("first", "a") / "text"))
    assert ["suspect" in state.name for state in tmp_path.glob("cache/trainings/*")] == [True]
    assert ran(tmp_path, out=chain()) >= {"first"}
    assert (tmp_path / "run/out").read_text() == "ab"


def test_a_key_is_made_of_the_values_in_force_and_not_of_what_was_the_default():
    class Changed(TrainingSettings):
        dropout: float = 0.3

    def key(settings):
        return fingerprint.keys(Write("any name", settings), {})[0]

    assert key(Changed()) == key(TrainingSettings(dropout=0.3)) != key(TrainingSettings())
    assert key(Changed(dropout=0.1)) == key(TrainingSettings())


def test_a_training_that_runs_again_names_the_first_cause_and_its_earlier_result(tmp_path):
    class Learn(Join):
        budget_fields = ("up_to",)
        up_to: int = 1

    def notes(text, up_to=1):
        step = Learn("learn", (chain(text) / "text",), up_to)
        return [note for each in workflow(tmp_path, out=step).dry_run().steps for note in each.notes]

    assert notes("a") == []
    ran(tmp_path, out=Join("learn", (chain() / "text",)))
    (note,) = notes("x")
    assert note.startswith("learn runs again if") and '(first: text: "a" -> "x")' in note
    assert Path(note.rpartition(" stays in ")[2].removesuffix("."), "text").read_text() == "ab"
    assert notes("a", up_to=2) == []


def test_a_replaced_submission_is_kept(tmp_path):
    sent = tmp_path / "submissions/entry.txt"
    for text in "sent", "later":
        Workflow({sent: Write("entry", text) / "text"}, tmp_path, "run").run()
    assert sent.read_text() == "later"
    assert [file.read_text() for file in tmp_path.glob("run/replaced/*/entry.txt")] == ["sent"]


def test_versions_and_tools_are_in_the_key():
    class Bumped(Write):
        version = 2

    class Upgraded(Write):
        def tools(self):
            return {"tool": "2"}

    assert len({fingerprint.keys(kind("step", "a"), {})[0] for kind in (Write, Bumped, Upgraded)}) == 3


def test_a_decision_can_add_targets(tmp_path):
    def one_for_each(summary):
        return Bundle({Path(str(n)): Write(f"write {n}", str(n)) / "text" for n in range(summary["length"])})

    targets = {Path("made"): Bundle.of(Decision(Write("count", "ab"), one_for_each, "the rest"))}
    workflow = Workflow(targets, tmp_path, "run")
    assert [step.state for step in workflow.dry_run().steps] == ["waiting", "undecided"]
    workflow.run()
    assert {path.name: path.read_text() for path in workflow.folder.glob("made/*")} == {"0": "0", "1": "1"}
