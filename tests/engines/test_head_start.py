"""What a model knows before its first update, and the output layer that leaves out rare tokens."""

import random
from itertools import chain

import numpy as np
import pytest

from jhu_robust.engines.model_files import Vocabularies
from jhu_robust.engines.pairs import Pairs, StoredPairs, store_ids
from jhu_robust.engines.settings import ModelSettings
from jhu_robust.engines.streaming import RESERVED

pytestmark = [
    pytest.mark.usefixtures("sockeye_in_process"),
    pytest.mark.filterwarnings("ignore::DeprecationWarning"),
    pytest.mark.xdist_group("sockeye parts"),
]

WORDS = [f"w{number}" for number in range(60)]


def numbered(*tokens):
    return {token: number for number, token in enumerate(chain(RESERVED, *tokens))}


def word_for_word(tokens, count, step=1):
    draw = random.Random(1)
    sources = [draw.sample(tokens, draw.randint(3, 8)) for _ in range(count)]
    return [(source, [word.upper() for word in source[::step]]) for source in sources]


def started(data, vocabularies, **model):
    import torch

    from jhu_robust.engines.sockeye import head_start, model_folder

    torch.manual_seed(1)
    shape = {"encoder_layers": 1, "decoder_layers": 1, "size": 64, "feed_forward": 8, "heads": 4}
    network = model_folder.new_model(ModelSettings(**shape | model), 0.0, vocabularies, data.statistics())
    head_start.give_head_start(network)
    head_start.learn_from_counts(network, vocabularies, data)
    return network


@pytest.mark.parametrize("tying", ["none", "target", "all"])
@pytest.mark.parametrize("step", [1, -1], ids=["in order", "backwards"])
def test_each_word_starts_nearest_to_its_translation(tying, step):
    capitals = [word.upper() for word in WORDS]
    both = numbered(WORDS, capitals)
    vocabularies = Vocabularies(both, both if tying == "all" else numbered(capitals[::-1]))
    network = started(Pairs(word_for_word(WORDS, 4000, step), vocabularies, 99), vocabularies, tying=tying)
    sources = network.embedding_source.embedding.weight[[both[word] for word in WORDS]]
    targets = network.output_layer.weight[[vocabularies.target[word] for word in capitals]]
    assert (sources @ targets.T).argmax(1).tolist() == list(range(len(WORDS)))


def test_only_targets_set_how_often_a_token_is_expected(tmp_path):
    """A part holds the ids of both sides in one array, and the source may have the higher ones."""
    vocabularies = Vocabularies(numbered(WORDS), numbered(["AA", "BB", "CC"]))
    store_ids(tmp_path / "ids", [(["w2", "w2", "w59"], ["AA", "AA", "AA", "BB"])], vocabularies, 99)
    bias = started(StoredPairs([tmp_path / "ids"]), vocabularies).output_layer.bias[len(RESERVED) :]
    assert (bias - bias[2]).exp().tolist() == pytest.approx([4, 2, 1])


@pytest.mark.parametrize(("size", "heads"), [(2, 1), (8, 8), (12, 4), (64, 1)])
def test_one_pair_gives_any_shape_finite_weights_and_tells_unseen_tokens_apart(size, heads):
    vocabularies = Vocabularies(*[numbered("abcd")] * 2)
    network = started(Pairs([("a", "b")], vocabularies, 99), vocabularies, size=size, heads=heads)
    assert all(each.isfinite().all() for each in network.parameters())
    for side in network.embedding_source, network.embedding_target:
        assert len(side.embedding.weight.unique(dim=0)) == len(vocabularies.source)


@pytest.mark.parametrize("size", [64, 256])
def test_each_head_of_a_character_model_starts_at_its_own_offset(size):
    import torch

    letters = "abcdefghijklmnopqrstuvwxyz"
    vocabularies = Vocabularies(*[numbered(letters, letters.upper())] * 2)
    data = Pairs(word_for_word(letters, 200), vocabularies, 99)
    network = started(data, vocabularies, size=size, tying="all")
    encoder, decoder = network.encoder.layers[0], network.decoder.layers[0]
    states = size**0.5 * network.embedding_source.embedding.weight[4:44]
    states = torch.nn.functional.layer_norm(states + network.encoder.pos_embedding.weight[:40], [size])
    for block, offsets in (
        (encoder.self_attention, [-1, 1, -2, 2]),
        (decoder.autoregr_layer, [-1, -2, -3, -4]),
    ):
        queries, keys, _ = block.ff_in(states).view(40, 3, 4, -1).permute(1, 2, 0, 3)
        shares = (queries @ keys.mT / queries.shape[2] ** 0.5).softmax(-1)[:, 20]
        assert (shares.argmax(1) - 20).tolist() == offsets
        assert shares.amax(1).min() > 0.7


def test_a_sampled_softmax_has_every_label_and_on_average_the_whole_sum():
    import torch

    from jhu_robust.engines.sockeye.sampled_softmax import OutputLayer, sampled_output

    torch.manual_seed(1)
    whole, states = OutputLayer(torch.randn(3000, 4) / 2, torch.randn(3000)), torch.randn(5, 4)
    # The counts end before the vocabulary does, and one label was never counted.
    counts, labels = 10**6 // np.arange(1, 2001) ** 2, torch.tensor([2999, 0, 700, 700, 5])
    logits, sums, random = states @ whole.weight.T + whole.bias, [], np.random.default_rng(1)
    for _ in range(400):
        layer, rows = sampled_output(whole, labels, counts, random)
        sampled = states @ layer.weight.T + layer.bias
        assert len(layer.bias) < 400
        torch.testing.assert_close(sampled[range(5), rows], logits[range(5), labels])
        sums.append(sampled.exp().sum(1))
    torch.testing.assert_close(torch.stack(sums).mean(0), logits.exp().sum(1), rtol=0.05, atol=0)
