import pytest

from jhu_robust.engines.jobs import AverageJob, ExportJob, ScoreJob, TranslateJob
from jhu_robust.engines.model_files import read_mixtures
from jhu_robust.engines.settings import ModelSettings
from jhu_robust.errors import InputError
from jhu_robust.files import stored_lines
from tests.engines.stock import needs
from tests.engines.test_sockeye_parts import corpus

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

DEEP = {"encoder_layers": 3, "decoder_layers": 2, "transparent_attention": True}


@pytest.fixture(
    params=[pytest.param(norm, marks=pytest.mark.xdist_group("sockeye parts")) for norm in ("pre", "post")]
)
def built(request, sockeye_in_process):
    import numpy as np
    import torch

    from jhu_robust.engines.sockeye import model_folder
    from jhu_robust.engines.sockeye.forward import Batch

    data, vocabularies = corpus(6, 9)
    torch.manual_seed(1)
    settings = ModelSettings(size=16, feed_forward=32, heads=2, norm=request.param, **DEEP)
    network = model_folder.new_model(settings, 0.0, vocabularies, data.statistics())
    torch.nn.init.normal_(network.transparent_attention, std=2)
    return network, Batch.of(data, np.arange(6), torch.device("cpu"))


def probabilities(network, batch):
    from jhu_robust.engines.sockeye import dropout, forward

    return network.output_layer(forward.decoder_states(network, batch, dropout.Dropout())).softmax(-1)


@pytest.mark.parametrize("as_on_a_gpu", [False, True])
def test_decoding_step_by_step_agrees_with_the_training_pass(built, monkeypatch, as_on_a_gpu):
    import torch

    from jhu_robust.engines.sockeye import beam_search

    if as_on_a_gpu:
        monkeypatch.setattr(beam_search, "_MULTIPLY_IN_PLACE", ())
    network, batch = built
    with torch.no_grad():
        decoder = beam_search.IncrementalDecoder(network, batch.source, batch.target.numel())
        steps = torch.stack([decoder.step(tokens, torch.arange(6)) for tokens in batch.target.T], 1)
        found = network.output_layer(steps[batch.labels != 0]).softmax(-1)
        torch.testing.assert_close(found, probabilities(network, batch))


def test_gradients_reach_every_mixing_weight(built):
    network, batch = built
    probabilities(network, batch).gather(1, batch.real_labels[:, None]).log().sum().backward()
    assert network.transparent_attention.grad.shape == (2, 4)
    assert network.transparent_attention.grad.abs().min() > 1e-6


def test_all_weight_on_the_top_layer_is_the_plain_transformer(built):
    import torch

    network, batch = built
    mixed = probabilities(network, batch)
    network.transparent_attention.data = torch.tensor([[0, 0, 0, 100.0]] * 2)
    on_top = probabilities(network, batch)
    del network.transparent_attention
    torch.testing.assert_close(on_top, probabilities(network, batch))
    assert (mixed - on_top).abs().max() > 1e-3


def test_it_trains_resumes_averages_scores_and_joins_an_ensemble(task, trained, tmp_path):
    needs(task.engine, "transparent attention")

    def train(folder, updates):
        training = {"schedule": "linear", "decay_updates": 400, "checkpoint_every": 50}
        return task.run(
            tmp_path / folder, str(updates), model=DEEP, training=training, stopping={"max_updates": updates}
        )

    train("resumed", 20)
    assert train("resumed", 60) == train("whole", 60)
    result, snapshot, mean = train("whole", 400), tmp_path / "whole/400", tmp_path / "mean"
    task.engine.average(AverageJob(snapshot=snapshot, checkpoints=result.best, output=mean))
    best, averaged = read_mixtures(snapshot / "model"), read_mixtures(mean)
    assert best != averaged
    assert [sum(shares) for shares in averaged] == pytest.approx([1, 1], abs=1e-4)
    assert max(map(max, averaged)) > 0.27

    references = list(stored_lines(task.valid.target))
    for models in (mean,), (mean, task.folder / "snapshot/model"):
        job = TranslateJob(models=models, source=task.valid.source, output=tmp_path / "output")
        task.engine.translate(job)
        written = [" ".join(hypotheses[0].tokens) for hypotheses in job.results()]
        assert sum(map(str.__eq__, written, references)) > 0.8 * len(references)
    scoring = ScoreJob(model=mean, pairs=task.valid, output=tmp_path / "scores")
    task.engine.score(scoring)
    assert sorted(scoring.results())[len(references) // 2] < 0.3
    with pytest.raises(InputError, match="transparent attention"):
        task.engine.export(ExportJob(model=mean, output=tmp_path / "exported"))
