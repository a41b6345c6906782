"""Sockeye's samples, against the teacher-forced pass."""

import math
from collections import Counter

import pytest

from jhu_robust.engines.pairs import BEGIN_ID, END_ID, PAD_ID
from jhu_robust.engines.settings import DecodingSettings, ModelSettings, Sampling
from tests.engines.test_sockeye_parts import corpus

pytestmark = [
    pytest.mark.filterwarnings("ignore::DeprecationWarning"),
    pytest.mark.xdist_group("sockeye parts"),
]

SOURCES = [[5, 6, 7, 8, END_ID], [9, 10, END_ID, PAD_ID, PAD_ID], [11, END_ID, PAD_ID, PAD_ID, PAD_ID]]


@pytest.fixture(scope="module")
def networks(sockeye_in_process):
    import torch

    from jhu_robust.engines.sockeye import model_folder

    data, vocabularies = corpus(6, 9)
    torch.manual_seed(1)
    shape = {"encoder_layers": 1, "decoder_layers": 2, "size": 16, "feed_forward": 32, "heads": 2}
    made = [
        model_folder.new_model(ModelSettings(norm=norm, **shape), 0.0, vocabularies, data.statistics())
        for norm in ("pre", "post")
    ]
    for network in made:
        network.output_layer.weight.data *= 3
        network.output_layer.bias.data[END_ID] = 3
    return made


def samples(networks, sources, count, limit=6, **sampling):
    import torch

    from jhu_robust.engines.sockeye.beam_search import sampled

    limits, decoding = torch.full((len(sources),), limit), DecodingSettings(beam=count, length_penalty=0.7)
    found = sampled(networks, torch.tensor(sources), limits, decoding, Sampling(**sampling))
    return [[(tuple(filter(None, ids[1:])), score) for ids, score in ranked] for ranked in found]


def forced(networks, source, target):
    """Gives the ensemble's probabilities of all tokens, at each position of the target."""
    import torch

    from jhu_robust.engines.sockeye.dropout import Dropout
    from jhu_robust.engines.sockeye.forward import Batch, decoder_states

    batch = Batch(*(torch.tensor([ids]) for ids in (source, [BEGIN_ID, *target[:-1]], target)))
    with torch.no_grad():
        own = [each.output_layer(decoder_states(each, batch, Dropout())).softmax(-1) for each in networks]
    return (sum(own) / len(networks)).tolist()


@pytest.mark.parametrize(("temperature", "epsilon"), [(1, 0), (0.5, 0.02), (2, 0.05)])
def test_each_token_is_drawn_as_often_as_epsilon_and_the_temperature_say(networks, temperature, epsilon):
    (drawn,) = samples(networks, SOURCES[:1], 20_000, limit=3, temperature=temperature, epsilon=epsilon)
    texts = [ids for ids, _ in drawn]
    ((commonest, _),) = Counter(ids[:1] for ids in texts if ids[0] != END_ID).most_common(1)
    for prefix in (), commonest:
        counts = Counter(ids[len(prefix)] for ids in texts if ids[: len(prefix)] == prefix)
        model = enumerate(forced(networks, SOURCES[0], [*prefix, END_ID])[-1])
        weights = {token: p ** (1 / temperature) for token, p in model if token >= END_ID and p >= epsilon}
        assert len(counts) > 1 and counts.keys() <= weights.keys()
        for token, weight in weights.items():
            due = counts.total() * weight / sum(weights.values())
            assert abs(counts[token] - due) < 4 * math.sqrt(due) + 2


def test_samples_end_within_the_limit_and_are_ranked_by_the_models_own_scores(networks):
    for source, ranked in zip(SOURCES, samples(networks, SOURCES, 12, temperature=0.5), strict=True):
        assert len(ranked) == 12 and ranked == sorted(ranked, key=lambda each: each[1])
        for ids, score in ranked:
            assert ids.index(END_ID) == len(ids) - 1 < 6
            rows = forced(networks, source, list(ids))
            cost = -sum(math.log(row[token]) for row, token in zip(rows, ids, strict=True))
            assert score == pytest.approx(cost / len(ids) ** 0.7, abs=1e-4)


def test_a_sentences_samples_depend_on_the_seed_and_not_on_its_batch(networks):
    def texts(sources, **sampling):
        return [Counter(ids for ids, _ in ranked) for ranked in samples(networks, sources, 200, **sampling)]

    together = texts(SOURCES)
    assert together == [texts([list(filter(None, source))])[0] for source in SOURCES]
    assert all(map(Counter.__ne__, together, texts(SOURCES, seed=2**64 - 1)))


@pytest.mark.parametrize("sampling", [{"epsilon": 0.999}, {"epsilon": 0, "temperature": 1e-30}])
def test_the_likeliest_token_can_always_be_drawn(networks, sampling):
    import torch

    from jhu_robust.engines.sockeye.beam_search import beam_search

    greedy = beam_search(networks, torch.tensor(SOURCES), torch.full((3,), 6), DecodingSettings(beam=1))
    for ((ids, _),), ranked in zip(greedy, samples(networks, SOURCES, 4, **sampling), strict=True):
        assert [own for own, _ in ranked] == [tuple(filter(None, ids[1:]))] * 4
