import re
import signal
import subprocess

from jhu_robust.corpus.demo import generate
from jhu_robust.files import write_lines
from jhu_robust.languages import Pair
from jhu_robust.report import read_results
from jhu_robust.workflow import read_status
from tests.faults.tiny_run import TinyRun
from tests.pretrained.models import build
from tests.slurm.cluster import slurm
from tests.workflow.toy_steps import wait_until

SITE = """\
poll_seconds: 0.3
gpu: {gpus: 0}
kinds:
  generate: {local: true}
  clean: {local: true}
"""


def test_ctrl_c_and_a_requeue_in_mid_training_change_no_weight(cli, tmp_path):
    here, there = TinyRun(tmp_path / "here"), TinyRun(tmp_path / "there")
    longer = ["--set", "systems.general.training.decay_updates=400"]
    (tmp_path / "site.yaml").write_text(SITE)
    options = [*longer, "--executor", "slurm", "--site", tmp_path / "site.yaml"]

    def training():
        steps = read_status(there.run_folder).steps
        return next(step for step in steps if step.name == "train general")

    with there.start(*options, stderr=subprocess.PIPE) as driver:
        wait_until(lambda: list(there.work.glob("cache/trainings/*/state.npz")), seconds=180)
        driver.send_signal(signal.SIGINT)
        said = driver.communicate()[1].decode()
    job = training().cluster_job
    slurm("scontrol", "requeue", job)
    assert re.search(f"Left running on Slurm:\n  {job}  train general\n.*scancel {job}", said)
    assert not list(there.work.glob("cache/manifests/train-*"))

    here.finish(*longer)
    log = there.finish(*options)
    assert "Restarts=1" in slurm("scontrol", "show", "job", job)
    assert not re.search(rf"train general: Slurm job (?!{job}\b)", log)
    assert not any(there.work.glob("cache/trainings/*/damaged"))
    assert there.outcome() == here.outcome()
    assert "ok      Slurm: answers" in cli("doctor", "--site", tmp_path / "site.yaml", cwd=tmp_path).stdout


def test_the_shards_of_a_filter_are_jobs_and_score_as_they_do_here(cli, tmp_path):
    for name, split, size in ("clean", "train", 1200), ("crawl", "test", 40):
        pairs = generate(Pair("fr", "en"), "plain", split, size)
        write_lines(tmp_path / f"{name}.tsv", map("\t".join, pairs))
    (tmp_path / "site.yaml").write_text("poll_seconds: 0.3\ngpu: {gpus: 0, cores: 1}")
    common = "filter", "crawl.tsv", "--pair", "fr-en", "--keep", "0.5", "--shard-pairs", "20"
    brief = "--scale", "demo", "--set", "training={decay_updates: 20, warmup: 5}"
    cli(*common, "--clean", "clean.tsv", *brief, "-o", "here", cwd=tmp_path)
    stored = "--forward", "here/forward", "--reverse", "here/reverse", "--work", "work2"
    log = cli(
        *common, *stored, "-o", "there", "--executor", "slurm", "--site", "site.yaml", cwd=tmp_path
    ).stderr
    assert len(set(re.findall(r"shard \d of 2: Slurm job (\d+)", log))) == 2
    assert (tmp_path / "there/scores.tsv").read_text() == (tmp_path / "here/scores.tsv").read_text()


def test_a_pretrained_model_is_trained_further_in_a_job(cli, tmp_path):
    (tmp_path / "site.yaml").write_text(
        "poll_seconds: 0.3\ndefault: {local: true}\nkinds: {tune: {local: false, gpus: 0, cores: 1}}"
    )
    small = [
        f"corpora.{name}.generate.size=3"
        for name in ("noisy-valid", "noisy-test", "general-valid", "general-test", "blind")
    ]
    model = f"systems.base.pretrained={build('marian', tmp_path / 'model')}"
    only = [
        "card=null",
        "submissions.blind.allow=[empty, copied, repeated]",
        "systems.safe.harden=false",
        "systems.adapted.interpolate=[]",
        "training.max_updates=15",
    ]
    options = [word for each in (*small, model, *only) for word in ("--set", each)]
    said = cli(
        "run", "fr-en-pretrained", *options, "--executor", "slurm", "--site", "site.yaml", cwd=tmp_path
    ).stderr
    (training,) = read_results(tmp_path / "work/fr-en-pretrained-demo")["trainings"]
    assert re.search(r"train adapted: Slurm job \d+", said)
    assert training["checkpoints"][-1]["perplexity"] < training["initial_perplexity"]
