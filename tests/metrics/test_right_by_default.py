"""What scoring makes of awkward files when it is given no option."""

import json
import math
import unicodedata

import pytest
from sacrebleu import corpus_bleu as sacre_bleu

from jhu_robust import ScoringSettings, compare_files, read_pairs, score_systems
from jhu_robust.corpus.labels import read_domains
from jhu_robust.errors import InputError
from jhu_robust.evaluation.scored_files import read_scored_files
from jhu_robust.files import write_lines
from jhu_robust.metrics.scoring import corpus_bleu, sentence_chrf

FRENCH = ["Hier, j'ai bu un café très fort.", "Le matin, l'école ouvre à huit heures.", "Enfin, il est là."]
ENGLISH = ["Yesterday, I had a strong coffee.", "In the morning, it's open at eight.", "At last, he's here."]


def written(path, lines):
    write_lines(path, lines)
    return str(path)


def test_chinese_is_split_into_words_by_every_way_to_score(cli, tmp_path):
    references, output = (
        ["今天的天气非常好。", "我们明天去图书馆看书。"],
        ["今天的天气很好。", "我们明天去图书馆。"],
    )
    files = [written(tmp_path / "out.zh", output), written(tmp_path / "ref.zh", references)]
    right = pytest.approx(sacre_bleu(output, [references], tokenize="zh").score)
    scored = cli("score", files[0], "--ref", files[1], "--pair", "en-zh", "--json", cwd=tmp_path)
    assert json.loads(scored.stdout)[0]["bleu"] == right and not scored.stderr
    assert compare_files(files, files[1], "en-zh")["scores"]["out"]["bleu"] == right
    assert score_systems({"a": output}, references, ScoringSettings())["a"].bleu == right
    assert corpus_bleu(output, references, ScoringSettings()) == right
    assert corpus_bleu(output, references, ScoringSettings(tokenize="intl")) == 0


@pytest.mark.parametrize(
    ("text", "tokenizer"),
    [("私は毎朝パンを食べます。", "char"), ("나는 빵을 먹는다.", "char"), ("I saw 東京 today.", "intl")],
)
def test_without_a_language_the_tokeniser_follows_the_script(text, tokenizer):
    assert ScoringSettings().for_text([text]).tokenize == tokenizer


@pytest.mark.parametrize("forms", [("NFC", "NFD"), ("NFD", "NFC")])
def test_decomposed_accents_score_as_composed_ones(forms):
    output, references = ([unicodedata.normalize(form, line) for line in FRENCH] for form in forms)
    score = score_systems({"a": output}, references, ScoringSettings(), metrics=["ter"])["a"]
    alone = corpus_bleu(output, references, ScoringSettings())
    scores = [score.bleu, score.chrf, alone, *sentence_chrf(output, references)]
    assert scores == pytest.approx([100] * 6) and score.metrics["ter"].value == 0


def test_a_file_that_is_named_as_one_side_and_holds_both_is_refused(tmp_path):
    both = written(tmp_path / "both.en", map("\t".join, zip(FRENCH, ENGLISH, strict=True)))
    english, french = written(tmp_path / "a.en", ENGLISH), written(tmp_path / "a.fr", FRENCH)
    for read in (
        lambda: read_scored_files([english], [both], "fr-en"),
        lambda: read_scored_files([both], [english], "fr-en"),
        lambda: list(read_pairs([french, both], "fr-en")),
    ):
        with pytest.raises(InputError, match=r"both\.en: .*holds both fr and en"):
            read()
    twice = written(tmp_path / "twice.en", (f"{line}\t{line}" for line in ENGLISH))
    with pytest.raises(InputError, match="seems to hold several texts"):
        list(read_pairs([french, twice], "fr-en"))


def test_an_escaped_reference_is_decoded_and_a_tokenised_one_is_refused(tmp_path):
    output, escaped = written(tmp_path / "out.en", ENGLISH), [line.replace("'", "&apos;") for line in ENGLISH]
    assert read_scored_files(output, written(tmp_path / "a.en", escaped), "fr-en").text.references == ENGLISH
    tokenised = written(tmp_path / "b.en", (line.replace(".", " .") for line in escaped))
    with pytest.raises(InputError, match="cut into tokens"):
        read_scored_files(output, tokenised, "fr-en")


@pytest.mark.parametrize("bar", ["|", " | "])
@pytest.mark.parametrize("header", [[], [("fr", "en")]])
def test_bars_separate_the_columns_of_a_csv_file(tmp_path, bar, header):
    pairs = list(zip(FRENCH, ENGLISH, strict=True))
    assert list(read_pairs(written(tmp_path / "a.csv", map(bar.join, header + pairs)), "fr-en")) == pairs


@pytest.mark.parametrize("header", [[], ["text"]])
def test_the_commas_of_sentences_separate_no_columns(tmp_path, header):
    reference = written(tmp_path / "ref.en", ENGLISH)
    with pytest.raises(InputError, match="one sentence or two columns"):
        read_scored_files(written(tmp_path / "out.csv", header + ENGLISH), reference, "fr-en")


@pytest.mark.parametrize("rest", ["", "\tdoc-1"])
def test_a_domain_may_have_a_comma(tmp_path, rest):
    write_lines(tmp_path / "domains", [f"Law, tax{rest}", f"Sport{rest}"])
    assert read_domains(tmp_path / "domains", 2) == ["law, tax", "sport"]


@pytest.mark.parametrize("bad", [math.nan, 3, b"bytes"])
def test_a_line_that_is_no_string_is_named(bad):
    with pytest.raises(InputError, match="Line 2 of mine is not a string"):
        score_systems({"mine": ["a", bad]}, ["a", "b"], ScoringSettings())
    with pytest.raises(InputError, match="Line 2 of the reference is not a string"):
        corpus_bleu(["a", "b"], ["a", bad], ScoringSettings())
