"""What can be refused before a training is refused before it."""

import re

import pytest

from jhu_robust.corpus.demo import generate
from jhu_robust.errors import RecipeError
from jhu_robust.files import write_lines
from jhu_robust.languages import Pair
from jhu_robust.recipe import load_recipe
from jhu_robust.recipe.schema import RecipeFile

RECIPE = """\
pair: {pair}
corpora:
  train: {{file: train.csv}}
  valid: {{source: valid.a, target: valid.b}}
  test: {{source: test.a, target: test.b, allow_overlap: true}}
validation: {{general: [valid]}}
tests: {{general: [test]}}
text: {{preset: moses-bpe, size: 50}}
model: {{preset: tiny, encoder_layers: 1, decoder_layers: 1, size: 16, feed_forward: 16}}
training: {{preset: cpu-minutes, max_updates: 2}}
decoding: {{beam: 1}}
scoring: {{resamples: 5}}
systems:
  general: {{train: [train]}}
submissions:
  blind: {{source: blind.txt, formats: [txt], allow: [empty, copied, repeated, language]}}
"""


@pytest.fixture
def folder(tmp_path):
    for split in ("valid", "test"):
        french, english = zip(*generate(Pair("fr", "en"), "plain", split, 8), strict=True)
        write_lines(tmp_path / f"{split}.a", french)
        write_lines(tmp_path / f"{split}.b", english)
    write_lines(tmp_path / "blind.txt", french)
    rows = [f"{english};{french}" for french, english in generate(Pair("fr", "en"), "plain", "train", 60)]
    write_lines(tmp_path / "train.csv", ["text_en;text_fr", *rows])
    (tmp_path / "r.yaml").write_text(RECIPE.format(pair="fr-en"))
    return tmp_path


@pytest.mark.parametrize(
    ("file", "lines", "cause"),
    [
        ("test.b", [""] * 8, "every line of its target is blank"),
        ("test.a", [f"seg-{n}" for n in range(8)], "its source holds ids"),
        ("blind.txt", ["", ""], "nothing to translate"),
    ],
)
def test_a_bad_file_that_no_training_reads_stops_the_trainings(cli, folder, file, lines, cause):
    write_lines(folder / file, lines)
    log = cli("run", "r.yaml", "--verbose", cwd=folder, fails=True).stderr
    assert cause in log and "train general" not in log
    assert re.search("train general .*needs read", cli("status", "work/r-demo", cwd=folder).stdout)


def test_swapped_sides_stop_the_run_unless_the_recipe_insists_and_reading_is_told_once(cli, folder):
    swap = ["--set=corpora.test.source=test.b", "--set=corpora.test.target=test.a"]
    log = cli("run", "r.yaml", "--verbose", *swap, cwd=folder, fails=True).stderr
    assert (
        "sides seem to be swapped" in log and "check_languages: false" in log and "train general" not in log
    )
    assert log.count("train.csv (csv): fr is column 2 (text_fr), en is column 1 (text_en)") == 1
    log = cli(
        "run", "r.yaml", "--verbose", *swap, "--set=corpora.test.check_languages=false", cwd=folder
    ).stderr
    assert "train general" in log and "train.csv" not in log


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("submissions.blind.name=' '", "cannot name a system"),
        (f"systems.{'x' * 256}={{train: [train]}}", "at most 200 bytes"),
        (f"corpora.{'猫' * 70}={{file: train.csv}}", "at most 200 bytes"),
        (f"submissions.{'x' * 240}={{corpus: test}}", "at most 228 bytes"),
        ("decoding.length_penalty=200", "less than or equal to 10"),
        ("decoding.beam=1000000000", "less than or equal to 1000"),
        (f"training.seed={'9' * 23}", "less than or equal to 18446744073709551615"),
        ("model.size=1000000", "less than or equal to 16384"),
    ],
    ids=lambda text: text[:25],
)
def test_an_impossible_name_or_number_is_refused_with_the_recipe(folder, override, cause):
    with pytest.raises(RecipeError, match=cause):
        load_recipe(folder / "r.yaml", overrides=[override])


def unbounded(schema, path=""):
    if isinstance(schema, list):
        schema = dict(enumerate(schema))
    if isinstance(schema, dict):
        limits = {"maximum", "exclusiveMaximum"} & set(schema)
        if schema.get("type") in ("integer", "number") and not limits:
            yield path
        for key, inner in schema.items():
            yield from unbounded(inner, f"{path}.{key}")


def test_every_number_of_a_recipe_has_an_upper_limit():
    assert [path for path in unbounded(RecipeFile.model_json_schema()) if "Published" not in path] == []


@pytest.mark.parametrize(
    ("language", "usual"), [("zh", "zh"), ("cmn_Hant", "zh"), ("ko", "char"), ("tha", "char"), ("de", "intl")]
)
def test_the_best_system_is_chosen_with_a_tokeniser_that_sees_words(folder, language, usual):
    (folder / "r.yaml").write_text(RECIPE.format(pair=f"en-{language}"))
    recipe = load_recipe(folder / "r.yaml")
    assert recipe.scoring.tokenize == usual and not any("split" in each for each in recipe.warnings)
    insisting = load_recipe(folder / "r.yaml", overrides=["scoring.tokenize=intl"])
    assert insisting.scoring.tokenize == "intl"
    assert any(f"set scoring.tokenize to {usual}" in each for each in insisting.warnings) == (usual != "intl")
