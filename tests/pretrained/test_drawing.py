"""The samples of a model in Transformers, against its teacher-forced pass."""

import pytest

from jhu_robust.engines.pretrained.jobs import Model, Prompting, TextJob
from jhu_robust.engines.settings import Sampling
from tests.pretrained.test_families import SOURCES, Parent

LIMIT = 9


@pytest.mark.parametrize("family", ["t5", "marian", "nllb", "chat"])
def test_samples_have_the_models_scores_whatever_their_batch_and_a_runaway_ends(tiny, family):
    import torch

    from jhu_robust.engines.pretrained.loading import Loaded

    settings = {"decoder": "transformers", "int8": False, "allow_pickle": False, "threads": 1}
    model = Model(folder=tiny(family), pair="fr-en", prompting=Prompting(), **settings)
    job = TextJob(model=model, sources=SOURCES, nbest=5, sampling=Sampling(epsilon=0, temperature=3))
    loaded = Loaded(model, Parent())
    decoder, sources = loaded.decoder, list(map(loaded.fitted, SOURCES))
    torch.set_flush_denormal(False)

    together = decoder.write(sources, LIMIT, job, None)
    for source, ranked in zip(sources, together, strict=True):
        written = [each.ids for each in ranked]
        (alone,) = decoder.write([source], LIMIT, job, None)
        assert len(written) == 5 and written == [each.ids for each in alone] and written[0] != written[-1]
        forced = [-sum(own) / len(own) for own in decoder.log_probabilities([source] * 5, written)]
        # Marian never writes its padding token, whose probability goes to the others.
        assert [each.score for each in ranked] == pytest.approx(
            forced, abs=0.02 if family == "marian" else 1e-4
        )
        for ids, _, is_cut in ranked:
            assert is_cut == (ids[-1] not in loaded.stops) and (len(ids) == LIMIT or not is_cut)

    first, *others = decoder.write(sources, LIMIT, job, lambda source, ids: source == 0 and len(ids) == 2)
    assert sorted(each.ids for each in first) == sorted(each.ids[:2] for each in together[0])
    assert [[each.ids for each in own] for own in others] == [[e.ids for e in own] for own in together[1:]]
