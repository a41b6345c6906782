import pytest
import sentencepiece
from hypothesis import given
from hypothesis import strategies as st

from jhu_robust.corpus.demo import generate
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair
from jhu_robust.text import SamplingSettings
from jhu_robust.text.conventions import Conventions, WithConventions
from jhu_robust.text.importing import SubwordFile, import_pipeline, refuse_larger_subwords
from jhu_robust.text.subwords import Characters

CODES = "#version: 0.2\nc h\na t</w>\n"


@pytest.mark.parametrize(
    "saved",
    [
        CODES.replace("\n", "\r\n").encode("utf-8-sig"),
        CODES.encode("utf-16"),
        f"{CODES}\n\n".encode(),
        b"c h 12\na t</w> 7\n",
    ],
    ids=["Windows", "UTF-16", "blank rows", "fastBPE"],
)
def test_codes_as_people_save_them(tmp_path, saved):
    (tmp_path / "codes").write_bytes(saved)
    assert SubwordFile.read(tmp_path / "codes").content == CODES.encode()


def test_each_side_has_its_own_codes_and_conventions(tmp_path):
    (tmp_path / "fr").write_text(CODES)
    (tmp_path / "en").write_text("#version: 0.2\nC a\n")
    files = [SubwordFile.read(tmp_path / side) for side in ("fr", "en")]
    vocabularies = [["ch@@", "at"], ["Ca@@", "t", "<pad0>"]]
    text = import_pipeline(tmp_path / "text", Pair("fr", "en"), files, vocabularies, "moses", None)
    assert (text.source.encode("Chat"), text.target.encode("Cat")) == (["ch@@", "at"], ["Ca@@", "t"])
    assert text.target.decode(["Ca@@", "<pad0>", "t"]) == "Cat"


@pytest.mark.parametrize(
    ("vocabulary", "escaped", "lower_case"),
    [
        (["The", "&@@", "apos;s"], True, False),
        (["The", "&amp;", "'s"], False, False),
        (["the", "<0x0A>"], False, True),
        (["<BT>", "[url]", "the", "&apos;s"], True, True),
        (["URL", *["the"] * 200], False, True),
        (["猫", "が"], False, False),
    ],
)
def test_conventions_are_read_off_the_vocabulary(vocabulary, escaped, lower_case):
    assert Conventions.of(vocabulary, is_tokenized=True) == Conventions(
        escaped=escaped, lower_case=lower_case
    )


@given(st.lists(st.sampled_from(["&", "amp;", "&apos;", "'", '"', "<s>", "[a|b]", "é", " "])).map("".join))
def test_escapes_are_undone(text):
    segmenter = WithConventions(Characters(None, ()), Conventions(escaped=True))
    assert segmenter.join(segmenter.split(text)) == " ".join(text.split())


def pipeline(folder, files, vocabularies):
    read = [SubwordFile.read(folder / name) for name in files]
    return import_pipeline(folder / "text", Pair("fr", "en"), read, vocabularies, "none", None)


def learn(file, size, **options):
    """A stock model, and the tokens that it gives its own text."""
    text = [source for source, _ in generate(Pair("fr", "en"), "plain", "train", 400)]
    with file.open("wb") as model:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(text), model_writer=model, vocab_size=size, minloglevel=2, **options
        )
    lines = sentencepiece.SentencePieceProcessor(model_file=str(file)).encode(text, out_type=str)
    return sorted({token for line in lines for token in line})


def test_two_files_may_feed_one_vocabulary(tmp_path):
    (tmp_path / "fr").write_text(CODES)
    (tmp_path / "en").write_text("#version: 0.2\nC a\n")
    text = pipeline(tmp_path, ["fr", "en"], [["ch@@", "at", "Ca@@", "t"]] * 2)
    assert (text.source.encode("chat"), text.target.encode("Cat")) == (["ch@@", "at"], ["Ca@@", "t"])


def test_codes_from_before_the_version_line_keep_words_apart(tmp_path):
    (tmp_path / "codes").write_text("c h\na t\nat </w>\n")
    text = pipeline(tmp_path, ["codes"] * 2, [["ch@@", "at@@", "x"]] * 2)
    assert text.source.decode(text.source.encode("chat x")) == "chat x"


def test_a_larger_sentencepiece_model_is_refused_and_unknown_runs_are_not(tmp_path):
    vocabularies = [[*learn(tmp_path / "own", 200), *(f"猫{chr(0x3041 + n)}" for n in range(50))]] * 2
    learn(tmp_path / "larger", 400)
    own, larger = ([SubwordFile.read(tmp_path / name)] * 2 for name in ("own", "larger"))
    assert pipeline(tmp_path, ["own"] * 2, vocabularies).stages.shared
    refuse_larger_subwords(own, vocabularies)
    with pytest.raises(InputError, match="a smaller SentencePiece model"):
        refuse_larger_subwords(larger, vocabularies)


def test_hyphens_are_split_and_joined_for_a_model_that_knows_mosess_marker(tmp_path):
    (tmp_path / "codes").write_text(f"{CODES}@ -\n@- @</w>\n")
    vocabularies = [["ch@@", "at", "@-@", "-", "A", "x"]] * 2
    files = [SubwordFile.read(tmp_path / "codes")] * 2
    text = import_pipeline(tmp_path / "text", Pair("fr", "en"), files, vocabularies, "moses", None)
    tokens = text.source.encode("chat-A - x")
    assert tokens == ["ch@@", "at", "@-@", "A", "-", "x"] and text.target.decode(tokens) == "chat-A - x"


def test_sampling_gives_only_tokens_that_the_model_has(tmp_path):
    vocabulary = learn(tmp_path / "unigram", 300)
    subwords = pipeline(tmp_path, ["unigram"] * 2, [vocabulary] * 2).source.subwords
    drawn = subwords.sample(["Le ｃhat dort…"] * 20, SamplingSettings(), seed=1)
    assert len(set(map(tuple, drawn))) > 1 and set().union(*drawn) <= set(vocabulary)
    assert set(map(subwords.join, drawn)) == {"Le chat dort..."}

    vocabulary = learn(tmp_path / "merges", 300, model_type="bpe")
    with pytest.raises(InputError, match="of the unigram type"):
        pipeline(tmp_path, ["merges"] * 2, [vocabulary] * 2).source.subwords.sample(
            ["a"], SamplingSettings(), 1
        )
