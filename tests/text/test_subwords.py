import random
import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sentencepiece import SentencePieceProcessor

from jhu_robust.engines.streaming import RESERVED
from jhu_robust.errors import InputError
from jhu_robust.files import stored_lines
from jhu_robust.languages import Pair
from jhu_robust.text import SamplingSettings, TextPipeline, TextSettings
from jhu_robust.text.epochs import EpochEncoder, EpochSettings, sampled
from jhu_robust.text.pipeline import tag_tokens

TRAPS = ["@@", "@", " ", "▁", "</w>", "<0x41>", "\u3000", "\xa0", "\r", "\n", "\t", "\0", "\ufffd", "\u2047"]
TRAPS += ["\u2585", "\U000f0020", "\U0010fffd", "\ud800", "le", "chat", "ｗ", "x²", *RESERVED]
texts = st.lists(st.sampled_from(TRAPS) | st.text(max_size=4), max_size=12).map("".join)


@given(text=texts)
@example(text="")
@example(text="a@@ b @@ @@@")
@example(text="  ｗｗｗ！？ x²  ")
def test_any_string_comes_back_and_no_token_can_be_misread(pipeline, text):
    subwords = pipeline.source.subwords
    for tokens in (subwords.split(text), *subwords.sample([text], SamplingSettings(), seed=1)):
        assert subwords.join(tokens) == text
        assert " ".join(tokens).split() == tokens
        assert not set(tokens) & set(RESERVED)


@given(data=st.data())
def test_whatever_a_model_says_is_one_line_without_markers(pipeline, data):
    # Tokens learned from text that has literal markers may spell them, as they should.
    vocabulary = [t for t in stored_lines(pipeline.target.vocabulary_file) if t.removesuffix("@@") != "@"]
    vocabulary = [token for token in vocabulary if max(token) < "\U000f0000"]
    line = pipeline.target.decode(data.draw(st.lists(st.sampled_from(vocabulary), max_size=8)))
    assert len(line.splitlines()) <= 1
    assert not any(marker in line for marker in ("@@", "▁", "<0x", "\ufffd"))


def test_bytes_cannot_spell_a_line_break_or_half_a_character(learn):
    target = learn(subwords="sentencepiece").target
    assert target.decode(["▁a", "<0x0A>", "b", "<0xF0>", "<0x9F>"]) == "a b"


def test_text_in_known_characters_has_no_unknown_token(pipeline):
    vocabulary = set(stored_lines(pipeline.source.vocabulary_file))
    words = [token.strip("▁@") for token in vocabulary]
    assert (
        set(pipeline.source.encode(" ".join(w[:-1] + " " + w[::-1] for w in words if w.isalpha())))
        <= vocabulary
    )


def test_separate_vocabularies(learn):
    text = learn(shared=False, size=100)
    source, target = (set(stored_lines(side.vocabulary_file)) for side in (text.source, text.target))
    assert "the" in target - source
    assert "é@@" in source - target


def test_learning_twice_gives_the_same_bytes(pipeline, learn):
    assert learn(subwords=pipeline.stages.subwords).checksums() == pipeline.checksums()


def test_samples_depend_on_the_seed_alone(pipeline):
    pairs = [("la voiture de ma voisine",) * 2] * 200
    script = (
        "import random, sys; from pathlib import Path\n"
        "from jhu_robust.text import *; from jhu_robust.text.epochs import sampled\n"
        "text = TextPipeline(Path(sys.argv[1]))\n"
        f"print(ascii(sampled(text, {pairs}, SamplingSettings(), random.Random(1))))"
    )
    child = subprocess.check_output([sys.executable, "-c", script, pipeline.folder], text=True)
    best = pipeline.source.encode("la voiture de ma voisine")
    one, two = (sampled(pipeline, pairs, SamplingSettings(), random.Random(seed)) for seed in (1, 2))
    assert ascii(one) == child.strip()
    assert one != two
    assert len(set(one)) > 10
    assert pipeline.source.encode("la voiture de ma voisine") == best


def test_samples_follow_the_distribution_of_sentencepieces_own_sampler(learn):
    text, draws = learn(subwords="sentencepiece"), 20000
    ours = text.source.subwords.sample(["la voiture ☃"] * draws, SamplingSettings(alpha=0.5), seed=1)
    stock = SentencePieceProcessor(model_file=str(text.folder / "shared.spm"))
    theirs = stock.encode(
        ["la voiture ☃"] * draws, out_type=str, enable_sampling=True, nbest_size=-1, alpha=0.5
    )
    difference = Counter(map(tuple, ours))
    difference.subtract(map(tuple, theirs))
    assert len(difference) > 10
    assert max(map(abs, difference.values())) < 0.03 * draws


@pytest.mark.parametrize(
    ("size", "message"),
    [(50000, r"`size` is 50000, but .* at most \d+"), (100, r"`size` is 100, but .* need \d+")],
)
def test_an_impossible_size_names_the_setting(learn, size, message):
    with pytest.raises(InputError, match=message):
        learn(subwords="sentencepiece", size=size)


def test_the_target_side_can_have_a_size_of_its_own(learn):
    text = learn(subwords="sentencepiece", shared=False, size=450, target_size=350)
    # SentencePiece counts its unknown piece, which the engine brings itself.
    assert [len(list(stored_lines(side.vocabulary_file))) for side in (text.source, text.target)] == [
        449,
        349,
    ]
    with pytest.raises(InputError, match=r"`target_size` is 50000, but .* Lower `target_size`"):
        learn(subwords="sentencepiece", shared=False, size=450, target_size=50000)


def test_a_smaller_vocabulary_on_request(learn):
    text = learn(subwords="sentencepiece", size=50000, allow_smaller=True)
    assert 300 < len(list(stored_lines(text.source.vocabulary_file))) < 5000


def test_too_little_text_for_bpe(tmp_path):
    with pytest.raises(InputError, match="too small to learn BPE"):
        TextPipeline.learn(tmp_path, Pair("fr", "en"), TextSettings(), lambda: ["a b"], lambda: ["cd"])


def test_settings_that_give_the_same_subwords_give_the_same_folder(learn):
    assert learn(max_lines=10**5, allow_smaller=True).checksums() == learn().checksums()


@pytest.fixture(scope="module")
def characters(learn):
    return learn(subwords="characters").source


@given(text=texts)
def test_characters_lose_nothing_and_have_no_unknown_token(characters, text):
    tokens = characters.subwords.split(text)
    assert characters.subwords.join(tokens) == text
    assert " ".join(tokens).split() == tokens
    assert set(tokens) <= set(stored_lines(characters.vocabulary_file)) - set(RESERVED)


def test_a_character_is_a_token_and_an_unseen_one_its_bytes(characters):
    assert characters.encode("Le thé Ж") == [*"Le▁thé▁", "<0xD0>", "<0x96>"]
    assert characters.decode(["a", "<0xD0>", "▁", "<0x0A>", "b"]) == "a  b"


@settings(max_examples=30)
@given(st.lists(st.tuples(*[st.text("lé猫@<▁", min_size=1)] * 2), max_size=4), st.booleans())
def test_an_epoch_holds_each_pair_behind_its_tag(pipeline, pairs, is_sampled):
    encoder = EpochEncoder(
        pipeline, EpochSettings(corpora=()), SamplingSettings() if is_sampled else None, {}
    )
    lines = encoder.drawn(encoder.prepared(pairs), ["noisy"] * len(pairs), random.Random(1))
    written = [(source.split(), target.split()) for source, target in lines]
    assert all(source[:1] == tag_tokens("noisy") for source, _ in written)
    decoded = [(pipeline.source.decode(source), pipeline.target.decode(target)) for source, target in written]
    assert decoded == pairs
