import math
import shutil

import pytest

from jhu_robust.corpus import read_lines
from jhu_robust.corpus.demo import generate
from jhu_robust.errors import InputError
from jhu_robust.evaluation import kneser_ney
from jhu_robust.evaluation.domain_distance import choose_estimator, domain_distance
from jhu_robust.languages import Pair

needs_kenlm = pytest.mark.skipif(not shutil.which("lmplz"), reason="needs KenLM's lmplz on the PATH")


def german(register, split, size):
    return [source for source, _ in generate(Pair("de", "en"), register, split, size)]


def measured(train, tests, estimator):
    return [row["perplexity"] for row in domain_distance(lambda: train, dict(enumerate(tests)), estimator)]


def test_unseen_words_are_counted_as_they_run():
    (row,) = domain_distance(lambda: ["a b c", "<s> </s>"], {"t": ["a x x", "", "<s> A"]}, "built-in")
    assert (row["test"], row["sentences"], row["unseen"]) == ("t", 3, 60)
    with pytest.raises(InputError, match="no word in t"):
        domain_distance(lambda: ["a"], {"t": [" "]}, "built-in")


def test_a_bigram_model_worked_out_by_hand():
    # The fallback discounts, 0.5 and 1. `a` and `b` each follow one word, and the end follows two.
    uniform = (0.5 + 0.5 + 1) / 4 / 4
    a, end, unknown = 0.5 / 4 + uniform, 1 / 4 + uniform, uniform
    chain = [(2 - 1) / 2 + 1 / 2 * a, 1 / 2 * unknown, end]
    (perplexity,) = kneser_ney.perplexities([["a", "b"], ["a"]], [[["a", "x"]]], 2)
    assert perplexity == pytest.approx(math.prod(chain) ** (-1 / 3))


@pytest.mark.parametrize("estimator", ["built-in", pytest.param("kenlm", marks=needs_kenlm)])
def test_both_estimators_give_what_kenlms_query_gave(estimator):
    tests = [german("plain", "test", 200), german("chat", "test", 200)]
    assert measured(german("plain", "train", 3000), tests, estimator) == pytest.approx(
        [35.17, 986.12], rel=1e-3
    )


@needs_kenlm
@pytest.mark.parametrize("train", [["a"], ["a b", "", "a b"], ["<s> <unk> a\x00b </s>", "a\xa0b"]])
def test_they_agree_on_the_smallest_texts(train):
    tests = [["a b c", "<s>"]]
    assert measured(train, tests, "built-in") == pytest.approx(measured(train, tests, "kenlm"), rel=0.02)


@needs_kenlm
def test_they_agree_on_real_text(data):
    train = list(read_lines(data / "de-en-domains/news-commentary10k.de.gz"))
    names = (
        "de-en-domains/wmt18.medline.de-en.de",
        "news/de-en/newstest2016.de",
        "tatoeba/short/de-en/test.de",
    )
    tests = [list(read_lines(data / name)) for name in names]
    assert measured(train, tests, "built-in") == pytest.approx(measured(train, tests, "kenlm"), rel=1e-3)


def test_kenlm_is_used_where_it_is_installed(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert choose_estimator("auto") == "built-in"
    with pytest.raises(InputError, match="lmplz"):
        choose_estimator("kenlm")
    (tmp_path / "lmplz").touch(mode=0o755)
    assert (choose_estimator("auto"), choose_estimator("built-in")) == ("kenlm", "built-in")
