import pytest

from jhu_robust.report import read_results
from jhu_robust.system import System
from jhu_robust.text.stages.choice import stage_versions
from tests.engines.stock import installed
from tests.faults.tiny_run import TinyRun
from tests.workflow.toy_steps import wait_until

ON_MXNET = [
    "engine=mxnet",
    "systems.adapted.interpolate=[0.5]",
    "systems.both.ensemble=[general, adapted]",
]


@pytest.mark.mxnet
def test_a_recipe_runs_on_it_from_a_kill_to_a_submission(tmp_path, cli):
    versions, run = installed("mxnet").tools(), TinyRun(tmp_path)
    options = [word for override in ON_MXNET for word in ("--set", override)]
    with run.start(*options) as driver:
        wait_until(lambda: any(run.work.glob("cache/trainings/*/state.npz")), seconds=180)
        driver.kill()
    wait_until(lambda: not run.processes(), seconds=10)
    assert "restarted from the beginning" not in run.finish(*options)
    scored = {score["system"] for score in read_results(run.run_folder)["scores"]}
    assert scored >= {"general", "adapted", "both"} and list(tmp_path.glob("submissions/*.sgm"))
    both = run.run_folder / "systems/both"
    assert System(both).versions() == versions | stage_versions(None)
    said = cli("translate", run.run_folder / "systems/general", "--int8", fails=True).stderr
    assert "the mxnet engine exports no model" in said
