import hashlib

from jhu_robust.corpus.demo import generate
from jhu_robust.corpus.sampling import sample, stable_hash
from jhu_robust.corpus.settings import SampleSettings
from jhu_robust.corpus.steps import GenerateCorpus
from jhu_robust.languages import Pair

PAIRS = [(str(number % 100), "x") for number in range(300)]


def drawn(pairs=PAIRS, **settings):
    return list(sample(lambda: pairs, SampleSettings(**settings)))


def test_a_sample_is_distinct_seeded_and_blind_to_order():
    assert len(set(drawn(size=30))) == len(drawn(size=30)) == 30
    assert set(drawn(PAIRS[::-1], size=30)) == set(drawn(size=30)) != set(drawn(size=30, seed=2))


def test_skip_splits_a_corpus_without_overlap():
    assert sorted(drawn(size=30) + drawn(skip=30, size=1000)) == sorted(set(PAIRS))


def test_a_change_to_the_grammar_needs_a_new_step_version():
    pairs = [Pair.parse(pair) for pair in ("fr-en", "de-en", "ja-en", "en-fr")]
    text = repr(
        [list(generate(pair, domain, "train", 300)) for pair in pairs for domain in ("plain", "chat")]
    )
    assert (GenerateCorpus.version, hashlib.sha256(text.encode()).hexdigest()[:12]) == (1, "9bd75e284176")


def test_the_hash_behind_samples_and_stored_scores_never_changes():
    assert stable_hash("thé", "tea") == 11968091132935738620
