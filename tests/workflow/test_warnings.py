from pathlib import Path

from jhu_robust.cli.progress import Display
from jhu_robust.report.steps import REPORT_FILE, WriteFilterReport
from jhu_robust.workflow import Decision, Workflow
from tests.workflow.toy_steps import Doubt, DoubtEachBatch


def test_a_step_says_each_warning_once_and_adds_up_those_with_a_count(tmp_path):
    (step,) = Workflow({Path("out"): DoubtEachBatch("translate")}, tmp_path, "run").run().steps
    assert step.warnings == ["The model is odd.", "5 lines had no end."]


def test_a_cached_step_warns_again_and_the_report_shows_it(tmp_path, capsys):
    scores = Decision(
        Doubt("read", "<a> is odd."), lambda _: Doubt("score", "On this machine, it is slow."), ""
    )
    report = WriteFilterReport("report", "a", scores.summary_only(), None)
    for state in ("done", "cached"):
        workflow = Workflow({Path(REPORT_FILE): report / REPORT_FILE}, tmp_path, "run")
        status = workflow.run(observer=Display(None, "run").observe)
        assert {step.state for step in status.steps} == {state}
        said, page = capsys.readouterr().err, (tmp_path / "run" / REPORT_FILE).read_text()
        assert said.count("warning: read: <a> is odd.") == 1 and "read: &lt;a&gt; is odd." in page
        assert ("it is slow" in said) == (state == "done") and "it is slow" not in page
