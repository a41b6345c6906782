"""COMET's real library, on tiny random checkpoints in the layouts of the published ones."""

import json
import shutil
import subprocess
from pathlib import Path
from statistics import fmean

import pytest

from jhu_robust.engines.comet import ENVIRONMENT
from jhu_robust.errors import InputError
from jhu_robust.files import write_lines
from jhu_robust.metrics import MetricSetup, ScoringSettings
from jhu_robust.metrics.scoring import Evaluation
from jhu_robust.system.minimum_risk import ranked_by_metric
from tests.neural.text import GOOD, POOR, REFERENCES, SOURCES
from tests.pretrained.models import pieces

pytestmark = [pytest.mark.comet, pytest.mark.xdist_group("comet")]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("comet")
    (folder / "encoder").mkdir()
    pieces(folder / "encoder", "sentencepiece.bpe.model")
    samples = [{"src": s, "mt": t, "ref": r} for s, t, r in zip(SOURCES, POOR, REFERENCES, strict=True)]
    (folder / "samples.json").write_text(json.dumps(samples))
    script = Path(__file__).with_name("comet_checkpoints.py")
    done = subprocess.run([ENVIRONMENT.python, "-P", script, folder], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return folder


def evaluation(metric, model, translations=POOR, references=REFERENCES, extra=()):
    settings = ScoringSettings(comet_model=str(model), comet_qe_model=str(model))
    return Evaluation({"a": translations}, MetricSetup(references, settings, extra, SOURCES), [metric])


@pytest.mark.parametrize(
    ("metric", "model"), [("comet", "with-reference"), ("comet-qe", "referenceless"), ("comet-qe", "kiwi")]
)
def test_each_segment_has_the_score_of_comets_predict(models, metric, model):
    expected = json.loads((models / "expected.json").read_text())[model]
    found = evaluation(metric, models / model)
    assert found.segment_scores(metric, "a") == pytest.approx(expected, abs=1e-5)
    assert max(expected) - min(expected) > 1e-2
    score = found.scores()["a"].metrics[metric]
    assert score.value == pytest.approx(fmean(expected), abs=1e-5)
    assert f"model:{model}@" in score.signature and score.signature.endswith("unbabel-comet:2.2.7")


def test_several_references_are_averaged(models):
    model = models / "with-reference"
    one, other = (evaluation("comet", model, references=each) for each in (REFERENCES, GOOD))
    both = evaluation("comet", model, extra=[GOOD]).segment_scores("comet", "a")
    pairs = zip(one.segment_scores("comet", "a"), other.segment_scores("comet", "a"), strict=True)
    assert both == pytest.approx(list(map(fmean, pairs)))


@pytest.mark.parametrize(
    ("metric", "model", "cause"),
    [("comet", "kiwi", "reads no reference"), ("comet-qe", "with-reference", "needs references")],
)
def test_a_model_of_the_other_kind_is_refused(models, metric, model, cause):
    with pytest.raises(InputError, match=cause):
        evaluation(metric, models / model)


def test_a_checkpoint_cannot_run_code(models, tmp_path):
    import torch

    class Code:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    write_lines(tmp_path / "model/hparams.yaml", ["class_identifier: regression_metric"])
    (tmp_path / "model/checkpoints").mkdir()
    torch.save(Code(), tmp_path / "model/checkpoints/model.ckpt")
    with pytest.raises(InputError, match="COMET cannot load"):
        evaluation("comet", tmp_path / "model")
    assert not (tmp_path / "ran").exists()


def test_a_blind_test_set_is_scored_without_references(models, cli, tmp_path):
    for name, lines in ("source.fr", SOURCES), ("poor.en", POOR), ("good.en", GOOD):
        write_lines(tmp_path / name, lines)
    options = [
        "--metrics",
        "comet-qe",
        "--scoring",
        f"comet_qe_model={models / 'kiwi'}",
        "--baseline",
        "good.en",
    ]
    said = cli(
        "score",
        "poor.en",
        "good.en",
        "--source",
        "source.fr",
        "--pair",
        "fr-en",
        *options,
        "--json",
        cwd=tmp_path,
    )
    poor, _ = json.loads(said.stdout)
    assert poor["comet-qe"] == pytest.approx(
        fmean(json.loads((models / "expected.json").read_text())["kiwi"]), abs=1e-5
    )
    assert "bleu" not in poor and 0 < poor["comet-qe_p"] <= 1


def test_reference_free_comet_ranks_a_pool_by_its_own_scores(models):
    setup = MetricSetup((), ScoringSettings(comet_qe_model=str(models / "kiwi")))
    pools = list(zip(SOURCES, zip(GOOD, POOR, POOR, strict=True), strict=True))
    good, poor = (
        evaluation("comet-qe", models / "kiwi", each).segment_scores("comet-qe", "a") for each in (GOOD, POOR)
    )
    chosen = [ranked[0].text for ranked in ranked_by_metric("comet-qe", setup, pools)]
    assert (
        chosen == [GOOD[n] if good[n] >= poor[n] else POOR[n] for n in range(len(GOOD))] not in (GOOD, POOR)
    )


def test_a_folder_with_its_encoders_files_needs_no_network(models, cli, tmp_path, monkeypatch):
    import torch

    folder = shutil.copytree(models / "with-reference", tmp_path / "model")
    # A published checkpoint only names its encoder, which this machine does not have.
    checkpoint = torch.load(folder / "checkpoints/model.ckpt", weights_only=False)
    checkpoint["hyper_parameters"]["pretrained_model"] = "some/encoder"
    torch.save(checkpoint, folder / "checkpoints/model.ckpt")
    settings = (folder / "hparams.yaml").read_text()
    (folder / "hparams.yaml").write_text(settings.replace(str(models / "encoder"), "some/encoder"))
    for name, lines in ("source.fr", SOURCES), ("poor.en", POOR), ("reference.en", REFERENCES):
        write_lines(tmp_path / name, lines)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    command = ["score", "poor.en", "--ref", "reference.en", "--source", "source.fr", "--pair", "fr-en"]
    command += ["--metrics", "comet", "--scoring", f"comet_model={folder}", "--json"]
    assert f"put them into {folder / 'encoder'}" in cli(*command, cwd=tmp_path, fails=True).stderr
    shutil.copytree(models / "encoder", folder / "encoder")
    (scores,) = json.loads(cli(*command, cwd=tmp_path).stdout)
    expected = json.loads((models / "expected.json").read_text())["with-reference"]
    assert scores["comet"] == pytest.approx(fmean(expected), abs=1e-5)
