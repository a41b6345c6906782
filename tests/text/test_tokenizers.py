import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacremoses import MosesPunctNormalizer, MosesTokenizer

from jhu_robust.corpus import read_lines
from jhu_robust.text.markers import PLACEHOLDER
from jhu_robust.text.tokenizers import make_tokenizer, side_tokenizer


@pytest.mark.parametrize(
    ("language", "raw", "tokenized", "restored"),
    [
        ("en", "“Don’t,” Mr. Li said…", '" Don \'t , " Mr. Li said ...', '"Don\'t," Mr. Li said...'),
        ("en", "R&D <3 &amp;", "R & D < 3 & amp ;", "R & D < 3 & amp;"),
        ("en", "a\tb\u200bc\x07d", "a b c d", "a b c d"),
        ("fr", "L’eau, c’est bon\xa0!", "L' eau , c' est bon !", "L'eau, c'est bon !"),
        ("fr", 'Il dit "non."', 'Il dit " non " .', 'Il dit "non".'),
        ("xx", "Abc, def.", "Abc , def .", "Abc, def."),
        # The paper's pipeline does not keep links or emoticons whole.
        ("en", "see http://a.org/b :-)", "see http : / / a.org / b : - )", "see http: / / a.org / b: -)"),
    ],
)
def test_moses(language, raw, tokenized, restored):
    moses = make_tokenizer("moses", language)
    assert moses.tokenize(raw) == tokenized
    assert moses.detokenize(moses.tokenize(raw)) == restored


def test_raw_text_is_not_normalised():
    line = "ｗｗｗ！？\u3000x² “a”\xa0! http://a.org/b :-) 👩‍👩‍👧"
    assert make_tokenizer("none", "ja").tokenize(f" {line}\t\r ") == line


@pytest.mark.parametrize("language", ["fr", "en"])
def test_moses_equals_stock_sacremoses_on_real_text(data, language):
    ours, normalizer = make_tokenizer("moses", language), MosesPunctNormalizer(language)
    stock = MosesTokenizer(language)
    for line in read_lines(data / f"news/fr-en/newsdiscusstest2015.{language}"):
        assert ours.tokenize(line) == " ".join(
            stock.tokenize(normalizer.normalize(line + "\n"), escape=False)
        )


@pytest.mark.parametrize("language", ["fr", "en", "de"])
def test_moses_equals_stock_sacremoses_on_any_punctuation(language):
    ours, normalizer = make_tokenizer("moses", language), MosesPunctNormalizer(language)
    stock = MosesTokenizer(language)

    parts = st.sampled_from(["s a", "é É", "я ²", "M.", "No. ", *"as1 .,'\"’‘«»`´()%:;?!\xa0…—<"])

    @given(st.lists(parts, min_size=5).map("".join))
    def check(line):
        assert ours.tokenize(line) == " ".join(
            stock.tokenize(normalizer.normalize(line + "\n"), escape=False)
        )

    check()


def test_only_the_source_has_its_accents_composed(learn):
    text, composed, decomposed = learn(), "\xe9t\xe9", "e\u0301te\u0301"
    assert text.source.encode(decomposed) == text.source.encode(composed)
    assert text.target.decode(text.target.encode(decomposed)) == decomposed


@pytest.mark.parametrize("name", ["moses", "none"])
def test_a_protecting_tokenizer_changes_only_white_space(name):
    tokenizer = side_tokenizer(name, "fr", is_source=True, protect=True)

    @given(st.text(f"lé1 \t\r\u2028.,?'(&{PLACEHOLDER}").filter(lambda line: "''" not in line))
    def check(line):
        tokenized = tokenizer.tokenize(line)
        assert tokenized == " ".join(tokenized.split())
        assert "".join(tokenizer.detokenize(tokenized).split()) == "".join(line.split())

    check()
