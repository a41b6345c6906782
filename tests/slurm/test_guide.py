import re

from jhu_robust.report import read_results
from tests.docs.following import follow


def test_the_guide_to_gpus_and_slurm(tmp_path):
    done = follow("gpus-and-slurm", tmp_path)
    assert "ok      Slurm" in done.stdout and re.search(r"train general: Slurm job \d+", done.stderr)
    assert read_results(tmp_path / "work/first-demo")["trainings"][0]["checkpoints"][-1]["updates"] == 50
