"""Our training loop's parts, each against Sockeye's or torch's own."""

import random
from types import SimpleNamespace

import numpy as np
import pytest

from jhu_robust.engines import history
from jhu_robust.engines.history import Checkpoint
from jhu_robust.engines.settings import ModelSettings, TrainingSettings

pytestmark = [
    pytest.mark.usefixtures("sockeye_in_process"),
    pytest.mark.filterwarnings("ignore::DeprecationWarning"),
    pytest.mark.xdist_group("sockeye parts"),
]


def corpus(count, longest):
    from jhu_robust.engines.model_files import Vocabularies
    from jhu_robust.engines.pairs import Pairs

    draw, vocabulary = random.Random(1), {str(index): index for index in range(40)}
    lengths = [draw.randint(1, longest) for _ in range(count)]
    pairs = [
        [[str(draw.randint(4, 39)) for _ in range(n + draw.randint(0, 3))] for _ in "st"] for n in lengths
    ]
    vocabularies = Vocabularies(vocabulary, vocabulary)
    return Pairs(pairs, vocabularies, 99), vocabularies


@pytest.mark.parametrize("architecture", [{"norm": "pre", "tying": "all"}, {"norm": "post", "tying": "none"}])
@pytest.mark.parametrize("loss_name", ["loss_in_blocks", "loss_by_autograd"])
@pytest.mark.parametrize("rate", [0.0, 1e-9], ids=["fused attention", "own masks"])
def test_gradients_equal_those_of_sockeyes_pass_and_loss(architecture, loss_name, rate):
    import torch
    from sockeye.loss import CrossEntropyLoss

    from jhu_robust.engines.sockeye import dropout, forward, loss, model_folder
    from jhu_robust.engines.sockeye.forward import Batch

    data, vocabularies = corpus(60, 12)
    settings = ModelSettings(
        encoder_layers=2, decoder_layers=2, size=16, feed_forward=32, heads=2, **architecture
    )
    torch.manual_seed(1)
    network = model_folder.new_model(settings, 0.0, vocabularies, data.statistics())
    parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
    batch = Batch.of(data, np.arange(60), torch.device("cpu"))
    tokens = data.target.lengths.sum()

    lengths = torch.tensor([[length, 0] for length in data.source.lengths])
    logits = network(batch.source[..., None], lengths, batch.target[..., None], None)["logits"]
    expected, _ = CrossEntropyLoss(label_smoothing=0.1).forward(logits, batch.labels)
    unsmoothed, _ = CrossEntropyLoss().forward(logits, batch.labels)

    states = forward.decoder_states(network, batch, dropout.Dropout(rate))
    smoothed, true = getattr(loss, loss_name)(network.output_layer, states, batch.real_labels, 0.1)
    assert len(states) == tokens < batch.labels.numel()
    torch.testing.assert_close(true / tokens, unsmoothed)
    torch.testing.assert_close(
        torch.autograd.grad(smoothed / tokens, parameters), torch.autograd.grad(expected, parameters)
    )


@pytest.mark.parametrize("longest", [1, 12, 29, 90])
def test_sentences_that_share_a_sequence_see_only_their_own_tokens(longest):
    import torch

    from jhu_robust.engines.sockeye.forward import Batch
    from jhu_robust.engines.sockeye.layout import Layout

    data, _ = corpus(200, longest)
    batch = Batch.of(data, np.arange(200), torch.device("cpu"))
    source, target = Layout.packed(batch.source, batch.target)
    one_head = SimpleNamespace(depth=1, depth_per_head=1, heads=1)
    (ids,) = source.to_heads(source.ids[:, None].float(), one_head)
    is_seen = (target.bias_towards(source) == 0).float()
    seen = target.from_heads(is_seen @ ids)[: target.tokens, 0]
    assert seen.tolist() == np.repeat(batch.source.sum(1).numpy(), data.target.lengths).tolist()
    assert source.tokens > 0.7 * ids.numel()


@pytest.mark.parametrize("rate", [0.0, 0.1], ids=["no dropout", "dropout"])
def test_a_cpu_multiplies_in_bfloat16_only_if_asked_to_and_able_to(monkeypatch, rate):
    import torch

    from jhu_robust.engines.sockeye import device, dropout, forward, loss, model_folder
    from jhu_robust.engines.sockeye.forward import Batch

    data, vocabularies = corpus(60, 12)
    settings = ModelSettings(encoder_layers=1, decoder_layers=1, size=16, feed_forward=32, heads=2)
    torch.manual_seed(1)
    network, cpu = model_folder.new_model(settings, 0.0, vocabularies, data.statistics()), torch.device("cpu")
    batch, weights = Batch.of(data, np.arange(60), cpu), [w for w in network.parameters() if w.requires_grad]

    def gradient(asked, able):
        # torch emulates the instructions where the processor lacks them.
        monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": able})
        with device.mixed_precision(cpu, asked):
            states = forward.decoder_states(network, batch, dropout.Dropout(rate))
            smoothed, _ = loss.loss_in_blocks(network.output_layer, states, batch.real_labels, 0.1)
        return torch.cat([each.flatten() for each in torch.autograd.grad(smoothed, weights)])

    exact = gradient(False, False)
    assert torch.equal(gradient(False, True), exact) and torch.equal(gradient(True, False), exact)
    # In bfloat16, the fused attention alone would take as long as a whole update in float32.
    monkeypatch.delattr(torch.nn.functional, "scaled_dot_product_attention")
    assert 0 < (gradient(True, True) - exact).norm() < 0.05 * exact.norm()


def test_the_loss_in_bfloat16_is_added_up_in_float32():
    import torch

    from jhu_robust.engines.sockeye.loss import loss_in_blocks

    torch.manual_seed(1)
    layer, states, labels = torch.nn.Linear(16, 40), torch.randn(9000, 16), torch.randint(40, (9000,))
    exact, _ = loss_in_blocks(layer, states, labels, 0.1)
    with torch.autocast("cpu", torch.bfloat16):
        rounded, _ = loss_in_blocks(layer, states, labels, 0.1)
    assert rounded.item() == pytest.approx(exact.item(), rel=2e-4) and rounded != exact
    by_exact, by_rounded = (torch.autograd.grad(each, layer.weight)[0] for each in (exact, rounded))
    assert (by_rounded - by_exact).norm() < 0.005 * by_exact.norm()


def test_dropout_has_the_right_rate_mean_and_gradient():
    import torch

    from jhu_robust.engines.sockeye.dropout import Dropout

    dropout, ones = Dropout(0.3, seed=1), torch.ones(500, 501)
    first, second = dropout(ones), dropout.add(ones, ones) - 1
    for dropped in first, second:
        assert (dropped == 0).float().mean() == pytest.approx(0.3, abs=0.005)
        assert dropped.mean() == pytest.approx(1, abs=0.01)
    assert ((first == 0) & (second == 0)).float().mean() == pytest.approx(0.09, abs=0.005)

    halved = Dropout(0.3, seed=1)(ones.bfloat16())
    assert halved.dtype == torch.bfloat16 and halved.equal(first.bfloat16())

    values, weight, bias = (torch.randn(shape, requires_grad=True) for shape in [(9, 8), (4, 8), (4,)])
    fused = Dropout(0.3, seed=2).relu_then_linear(values * 1, weight, bias)
    plain = torch.nn.functional.linear(Dropout(0.3, seed=2)(values.relu()), weight, bias)
    torch.testing.assert_close(fused, plain)
    torch.testing.assert_close(
        *(torch.autograd.grad(y.square().sum(), [values, weight]) for y in (fused, plain))
    )


def test_adam_equals_torchs_optimiser():
    import torch

    from jhu_robust.engines.sockeye.optimizers import Adam

    ours, theirs = (torch.nn.Parameter(torch.linspace(-3, 3, 7)) for _ in range(2))
    adam = Adam([ours], TrainingSettings(adam_betas=(0.8, 0.98), clip_norm=1.0))
    reference = torch.optim.Adam([theirs], lr=0.1, betas=(0.8, 0.98))
    for _ in range(5):
        (ours**4 + theirs**4).sum().backward()
        adam.step(0.1)
        torch.nn.utils.clip_grad_norm_([theirs], 1.0)
        reference.step()
        reference.zero_grad()
    torch.testing.assert_close(ours, theirs)


def test_batches_hold_every_pair_once_and_mix_nearby_lengths():
    data, _ = corpus(20000, 30)
    batches = data.plan_batches(1024, np.random.default_rng(1))
    assert sorted(np.concatenate(batches)) == list(range(20000))
    assert max(data.target.lengths[rows].sum() for rows in batches) <= 1024
    for side in data.source, data.target:
        assert sum(side.padded(rows).size for rows in batches) < 2 * side.lengths.sum()
    assert np.median([len(set(data.target.lengths[rows])) for rows in batches]) > 8
    assert not np.array_equal(batches[0], data.plan_batches(1024, np.random.default_rng(2))[0])


@pytest.mark.parametrize(
    ("settings", "name", "initial"),
    [
        ({"schedule": "plateau", "plateau_patience": 2, "warmup": 45}, "plateau-reduce", 0.001),
        # Sockeye's rate is not the peak under this schedule; ours is.
        ({"schedule": "inverse_sqrt", "warmup": 25}, "inv-sqrt-decay", 0.001 * 25**0.5),
    ],
)
def test_schedules_equal_sockeyes(settings, name, initial):
    from types import SimpleNamespace

    from sockeye import lr_scheduler

    ours, checkpoints = TrainingSettings(learning_rate=0.001, **settings), []
    kind, arguments = lr_scheduler.get_lr_scheduler(name, initial, 0.7, 2, ours.warmup)
    theirs = kind(SimpleNamespace(param_groups=[{}]), **arguments)
    perplexities = iter([9, 10, 10, 10, 10, 8, 8, 9, 9, 9, 7, 8, 6, 7, 7])
    for update in range(1, 151):
        theirs.step()
        assert history.learning_rate(ours, update, checkpoints) == pytest.approx(theirs.get_last_lr()[0])
        if update % 10 == 0:
            others = {"epochs": 0, "train_perplexity": 1, "learning_rate": 0}
            checkpoints.append(Checkpoint(updates=update, perplexity=next(perplexities), **others))
            if name == "plateau-reduce":
                theirs.new_evaluation_result(history.checkpoints_since_best(checkpoints) == 0)
    assert theirs.get_last_lr()[0] < 0.0005


@pytest.mark.parametrize(("init", "deviation"), [("xavier", (2 / (40 + 256)) ** 0.5), ("normal", 256**-0.5)])
def test_embeddings_start_at_the_scale_asked_for(init, deviation):
    from jhu_robust.engines.sockeye import model_folder

    data, vocabularies = corpus(5, 5)
    settings = ModelSettings(encoder_layers=1, decoder_layers=1, size=256, embedding_init=init)
    network = model_folder.new_model(settings, 0.0, vocabularies, data.statistics())
    assert network.embedding_target.embedding.weight.std().item() == pytest.approx(deviation, rel=0.05)


@pytest.mark.parametrize("shape", [(16, 16), (64, 16), (16, 64)])
def test_muon_keeps_the_singular_vectors_and_evens_out_their_values(sockeye_in_process, shape):
    import torch

    from jhu_robust.engines.sockeye.optimizers import orthogonalized

    left, _, right = torch.linalg.svd(torch.randn(shape, generator=torch.Generator().manual_seed(1)), False)
    matrix = left * torch.logspace(0, -2, 16) @ right
    evened, of_zeros = orthogonalized(torch.stack([matrix, 0 * matrix]))
    values = left.T @ evened @ right.T
    assert torch.allclose(values, values.diag().diag(), atol=1e-3) and not of_zeros.any()
    assert 0.65 < values.diag().min() < values.diag().max() < 1.25


def test_muons_steps_are_those_of_torchs_own(sockeye_in_process):
    """torch orthogonalises in bfloat16, and knows nothing of stacked queries, keys and values."""
    import torch

    from jhu_robust.engines.settings import TrainingSettings
    from jhu_robust.engines.sockeye.optimizers import Muon

    torch.manual_seed(1)
    start, settings = torch.randn(48, 16), TrainingSettings(muon_decay=0.5)
    stacked, parts = (
        start.clone().requires_grad_(),
        [part.clone().requires_grad_() for part in start.chunk(3)],
    )
    bias = torch.zeros(16, requires_grad=True)
    ours = Muon({"encoder.layers.0.self_attention.ff_in.weight": stacked, "bias": bias}, settings)
    theirs = torch.optim.Muon(
        parts, 0.1, settings.muon_decay, settings.muon_momentum, adjust_lr_fn="match_rms_adamw"
    )
    for _ in range(3):
        stacked.grad, bias.grad = torch.randn(48, 16), torch.ones(16)
        for part, gradient in zip(parts, stacked.grad.chunk(3), strict=True):
            part.grad = gradient.clone()
        ours.step(0.1)
        theirs.step()
    assert (stacked - torch.cat(parts)).norm() < 0.05 * (stacked - start).norm()
    assert torch.allclose(bias, torch.tensor(-0.3))
