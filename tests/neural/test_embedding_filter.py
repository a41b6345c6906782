import json

import pytest

from jhu_robust.errors import RecipeError
from jhu_robust.files import stored_lines, write_lines
from jhu_robust.filtering import EncoderSettings, PairScorerSetup, PassSettings
from jhu_robust.filtering.embedding import Embedding, number_factor
from jhu_robust.filtering.scoring import score_with
from jhu_robust.languages import Pair
from jhu_robust.recipe import load_recipe
from jhu_robust.recipe.graph.graph import graph_of
from jhu_robust.recipe.stored import portable
from tests.neural.text import REFERENCES, SOURCES

PAIR, NO_PASSES = Pair("fr", "en"), PassSettings(language_id=False, copy_detection=False)
PAIRS = [(s, t) for s, t in zip(SOURCES * 2, REFERENCES + REFERENCES[::-1], strict=True) if len(s) < 60]


def embedding_scores(pairs, encoder, listener=None):
    return score_with(Embedding(PairScorerSetup(PAIR, encoder=encoder)), pairs, NO_PASSES, listener)


class Listener:
    def __init__(self):
        self.totals = set()

    def report(self, done, total, unit, note):
        self.totals.add(total)

    def warn(self, message):
        raise AssertionError(message)


@pytest.mark.parametrize(("int8", "tolerance"), [(False, 3e-3), (True, 0.01)])
def test_the_score_is_the_cosine_of_sentence_transformers(encoder, int8, tolerance):
    from sentence_transformers import SentenceTransformer

    settings, listener = EncoderSettings(model=str(encoder), int8=int8, number_check=False), Listener()
    too_long = (" ".join(SOURCES), REFERENCES[0])
    *ours, last = embedding_scores([*PAIRS, too_long], settings, listener)
    sources, targets = map(SentenceTransformer(str(encoder)).encode, map(list, zip(*PAIRS, strict=True)))
    theirs = (sources * targets).sum(1).tolist()
    assert [each.score for each in ours] == pytest.approx(theirs, abs=tolerance)
    assert max(theirs) - min(theirs) > 3 * tolerance and last.rejection == "too-long"
    assert listener.totals == {len({text for pair in [*PAIRS, too_long] for text in pair})}


@pytest.mark.parametrize(
    ("source", "target", "pair", "factor"),
    [
        ("Gare à 4 km.", "Station at 10 km.", "fr-en", 0.8),
        ("Il est 8 h, et ça coûte 1 250,50 €.", "It is 08:00, and it costs €1,250.5.", "fr-en", 1),
        ("mardi 19 novembre 2013h11", "Tuesday, November 19, 2013", "fr-en", 0.9),
        ("２０１４年3月5日", "March 5, 2014", "ja-en", 1),
        ("２０１４年", "in 2016", "ja-en", 0.8),
        ("x² ½", "x", "fr-en", 1),
    ],
)
def test_numbers_that_differ_lower_the_score(source, target, pair, factor):
    assert number_factor(source, target, Pair.parse(pair)) == factor


def test_a_number_in_another_form_costs_nothing_once_the_first_pass_has_compared_it(cli, encoder, tmp_path):
    write_lines(tmp_path / "crawl.tsv", ["Le chat dort à 15 h.\tThe cat sleeps at 3 p.m."])

    def score(*options):
        command = ["filter", "crawl.tsv", "--pair", "fr-en", "--scorer", "embedding", "--model", encoder]
        output = tmp_path / f"out{len(options)}"
        cli(*command, "--no-language-id", "--keep", "1", *options, "-o", output, cwd=tmp_path)
        return float(next(stored_lines(output / "scores.tsv")).split("\t")[0])

    assert 0 < score("--no-same-numbers") == pytest.approx(0.8 * score(), abs=0.001)


def test_the_command_scores_in_shards_and_resumes(cli, encoder, released_systems, tmp_path):
    write_lines(tmp_path / "crawl.tsv", ["\t".join(pair) for pair in [*PAIRS, (SOURCES[0], SOURCES[0])]])
    command = ["filter", "crawl.tsv", "--pair", "fr-en", "--scorer", "embedding", "--model", encoder]
    command += ["--shard-pairs", len(PAIRS) // 2 + 1, "--no-language-id", "-o", "out"]
    assert "the cut is at 0.7" in cli(*command, cwd=tmp_path).stdout
    rows = [line.split("\t") for line in stored_lines(tmp_path / "out/scores.tsv")]
    expected = embedding_scores(PAIRS, EncoderSettings(model=str(encoder)))
    assert [float(row[0]) for row in rows[:-1]] == pytest.approx([each.score for each in expected], abs=0.01)
    assert rows[-1][3] == "copy" and "Embedding filtering" in (tmp_path / "out/report.html").read_text()
    again = cli(*command, "--keep", "0.25", "--verbose", cwd=tmp_path)
    assert "select from crawl.tsv" in again.stderr and "shard" not in again.stderr
    assert len(list(stored_lines(tmp_path / "out/kept.fr"))) == round(0.25 * (len(set(PAIRS)) + 1))


def test_encoder_options_need_that_scorer(cli, tmp_path):
    write_lines(tmp_path / "crawl.tsv", ["a\tb"])
    said = cli(
        "filter", tmp_path / "crawl.tsv", "--pair", "fr-en", "--model", "x", "-o", tmp_path, fails=True
    )
    assert "are for --scorer embedding" in said.stderr


def test_a_recipe_finds_the_encoder_beside_it_and_names_one_that_is_missing(encoder):
    recipe = encoder.with_name("filtered.yaml")
    keys = {"extends": "fr-en", "corpora": {"general": {"filter": True}}}
    recipe.write_text(
        json.dumps(
            keys
            | {"filtering": {"method": "embedding", "model": encoder.name, "threshold": None, "keep": None}}
        )
    )
    loaded = load_recipe(recipe)
    assert (
        loaded.filtering.model == str(encoder)
        and portable(graph_of(loaded))["filtering"]["model"] == encoder.name
    )
    assert loaded.selection("general").lowest == 0.7
    with pytest.raises(RecipeError, match=r"filtering\.model: .* has no modules\.json"):
        load_recipe(recipe, overrides=["filtering.model=./nowhere"])
