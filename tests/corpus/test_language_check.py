"""The net under the readers stops what is clearly wrong, and no real corpus."""

from itertools import islice

import pytest

from jhu_robust.corpus import read_pairs
from jhu_robust.corpus.demo import generate
from jhu_robust.corpus.language_check import EvenSample, corpus_findings, doubt_about_side
from jhu_robust.languages import Pair

FR_EN = Pair("fr", "en")


def generated(pair, register="plain", size=60):
    return list(generate(pair, register, "train", size))


def swapped(pairs):
    return [(target, source) for source, target in pairs]


def verdicts(pairs, pair=FR_EN):
    return [
        (finding.message.split(":")[0].split(",")[0], finding.is_certain)
        for finding in corpus_findings(pairs, pair)
    ]


@pytest.mark.parametrize("pair", ["fr-en", "en-de", "ja-en"])
@pytest.mark.parametrize("register", ["plain", "chat"])
def test_swapped_sides_are_certain_and_right_ones_pass(pair, register):
    pairs = generated(Pair.parse(pair), register)
    assert verdicts(pairs, Pair.parse(pair)) == []
    assert verdicts(swapped(pairs), Pair.parse(pair)) == [("its sides seem to be swapped", True)]


def test_one_language_that_can_be_identified_is_enough():
    pairs = generated(FR_EN)
    assert verdicts(pairs, Pair("frp", "en")) == []
    assert verdicts(swapped(pairs), Pair("frp", "en")) == [("its sides seem to be swapped", True)]


@pytest.mark.parametrize("cell", ["{}", "doc_{}", "0.{}", "https://example.org/{}", "train"])
def test_a_side_that_is_no_text_is_certain(cell):
    pairs = [(cell.format(n), target) for n, (_, target) in enumerate(generated(FR_EN))]
    assert verdicts(pairs) == [("its source holds ids", True)]


def test_doubtful_cases_only_warn():
    pairs, wrong = generated(FR_EN), "its {} seems to be in the wrong language"
    assert verdicts(generated(Pair("de", "en"))) == [(wrong.format("source"), False)]
    assert verdicts(pairs[:30] + swapped(pairs[30:])) == [
        (wrong.format(s), False) for s in ("source", "target")
    ]
    assert verdicts(swapped(pairs[:2])) == [("its sides seem to be swapped", False)]
    assert verdicts([(source, source) for source, _ in pairs], Pair("fr_noisy", "fr")) == []


def test_one_side():
    french = [source for source, _ in generated(FR_EN)]
    assert doubt_about_side(french, FR_EN, "source") is None
    assert "are in fr, not en" in doubt_about_side(french, FR_EN, "target")


def test_the_sample_is_spread_over_the_whole_stream():
    items = EvenSample(range(100_000)).items
    assert 200 <= len(items) < 400 and items == list(range(0, 100_000, items[1]))


@pytest.mark.parametrize(
    ("file", "pair"),
    [
        ("mtnt-fr/test.fr-en.tsv", "fr-en"),
        ("mtnt-fr/valid.en-fr.tsv", "en-fr"),
        ("mtnt-ja/train.ja-en.tsv", "ja-en"),
    ],
)
def test_real_noisy_corpora_pass_and_are_stopped_when_swapped(data, file, pair):
    pair = Pair.parse(pair)
    sample = EvenSample(islice(read_pairs([data / file], pair), 5000)).items
    assert verdicts(sample, pair) == []
    assert verdicts(swapped(sample), pair) == [("its sides seem to be swapped", True)]
