"""Inline casing, placeholders and tags through every kind of pipeline, and the epochs made with them."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jhu_robust.corpus.demo import generate
from jhu_robust.files import stored_lines
from jhu_robust.languages import Pair
from jhu_robust.text import SamplingSettings, TextPipeline, TextSettings
from jhu_robust.text.casing import apply_case, mark_case
from jhu_robust.text.epochs import CorpusUse, EpochEncoder, EpochSettings
from jhu_robust.text.markers import CASING_MARKERS, LITERAL, LOWER, PLACEHOLDER, TITLE, UPPER
from jhu_robust.text.noise.settings import RealisticNoise
from jhu_robust.text.stages.case import line_case, sentence_case

PAIR = Pair("fr", "en")
PAIRS = list(generate(PAIR, "plain", "train", 2500, 1, None))
TRICKY = st.text(f"aAßẞİıǅςΣℂé\u0301猫1 .'{CASING_MARKERS}{LITERAL}{PLACEHOLDER}", max_size=12) | st.text()


@pytest.fixture(scope="module", params=[("none", "sentencepiece"), ("moses", "bpe"), ("none", "characters")])
def text(request, tmp_path_factory):
    tokenizer, subwords = request.param
    settings = TextSettings(
        tokenizer=tokenizer, subwords=subwords, size=500, protect=True, inline_casing=True, tags=("chat",)
    )
    sources, targets = zip(*PAIRS[:500], strict=True)
    return TextPipeline.learn(
        tmp_path_factory.mktemp("text"), PAIR, settings, lambda: sources, lambda: targets
    )


def test_markers_follow_their_words_and_the_first_capital_needs_none():
    assert (
        mark_case("Tom aime PARIS et Lyon, pas iPhone") == f"tom aime paris{UPPER} et lyon{TITLE}, pas iPhone"
    )
    assert mark_case("« oui »", " ") == f"« oui {LOWER} »"


@given(TRICKY, st.sampled_from(["", " "]))
def test_casing_is_lossless(line, gap):
    assert apply_case(mark_case(line, gap), gap) == line


@given(TRICKY, st.sampled_from(["", " "]))
def test_no_output_keeps_a_stray_marker(output, gap):
    assert not set(apply_case(output.replace(LITERAL, ""), gap)) & set(CASING_MARKERS)


@pytest.mark.parametrize(
    ("line", "case"),
    [
        ("ÇA VA ?", "upper"),
        ("ça va ?", "lower"),
        ("Ça va", None),
        ("DVDを買いました", None),
        ("I", None),
        ("1", None),
    ],
)
def test_the_case_of_a_whole_line(line, case):
    assert line_case(line) == case


def test_each_sentence_of_a_shouted_line_keeps_its_capital():
    assert sentence_case("JE SUIS LÀ. « TU VIENS ? »") == "Je suis là. « Tu viens ? »"


def test_a_shouted_word_has_the_subwords_of_the_plain_one(text):
    shouted = text.source.encode("Elle aime le JARDIN")
    assert shouted == [*text.source.encode("Elle aime le jardin"), UPPER]
    assert text.source.decode(shouted) == "Elle aime le JARDIN"


def test_a_span_is_one_known_token(text):
    tokens = text.source.encode("Elle aime http://example.org/a?b=1 et 👍🏽 aussi")
    assert tokens.count(PLACEHOLDER) == 2
    assert set(tokens) <= set(stored_lines(text.source.vocabulary_file))
    assert text.source.decode(tokens) == f"Elle aime {PLACEHOLDER} et {PLACEHOLDER} aussi"


def test_text_cannot_pass_for_a_tag_nor_a_tag_reach_the_output(text):
    assert "▅chat" in stored_lines(text.source.vocabulary_file)
    assert "▅chat" not in text.source.encode("Le ▅chat")
    assert text.target.decode(["▅chat", *text.target.encode("The cat")]) == "The cat"


def test_an_epoch_is_fresh_for_each_seed(text):
    settings = EpochSettings(corpora=(CorpusUse(),), noise=RealisticNoise(upper_case=0), placeholders=0.1)
    encoder = EpochEncoder(text, settings, SamplingSettings() if text.stages.subwords == "bpe" else None, {})
    prepared = encoder.prepared(PAIRS)

    def epoch(seed):
        return encoder.drawn(prepared, ["chat"] * len(PAIRS), random.Random(seed))

    first = epoch("a")
    assert first == epoch("a") != epoch("b")
    assert all(source.startswith("▅chat ") for source, _ in first)
    assert all(source.count(PLACEHOLDER) == target.count(PLACEHOLDER) for source, target in first)
    assert sum(PLACEHOLDER in source for source, _ in first) == pytest.approx(250, abs=50)


def test_mixed_in_corpora_share_their_quota_by_size_and_weight():
    uses = CorpusUse(weight=2), CorpusUse(is_mixed_in=True), CorpusUse(weight=3, is_mixed_in=True)
    assert EpochSettings(corpora=uses, mix=0.5).weights([100, 700, 100]) == pytest.approx([2, 0.1, 0.3])
