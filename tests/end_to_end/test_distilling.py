"""A student of a teacher whose translations are easy to recognise: it writes its references in upper case."""

import sys
from types import SimpleNamespace

import pytest

from jhu_robust.corpus.demo import generate
from jhu_robust.errors import RecipeError
from jhu_robust.files import stored_lines, write_lines
from jhu_robust.languages import Pair
from jhu_robust.recipe import Run, load_recipe
from jhu_robust.report import read_results
from jhu_robust.system.description import Description

pytestmark = pytest.mark.xdist_group("distilling")

TEACHER = """\
import sys
known = dict(line.rstrip("\\n").split("\\t") for line in open("all.tsv", encoding="utf-8"))
for line in sys.stdin:
    print(line, end="", file=open("seen.txt", "a", encoding="utf-8"))
    print(known.get(line.strip(), "unknown").upper())
"""
BEYOND_THE_TEACHER = (
    "Voici une très longue phrase que le maître ne connaît pas, et qu'il traduit donc en un mot."
)
RECIPE = f"""\
pair: fr-en
corpora:
  general: {{file: all.tsv, lines: {{first: 300}}}}
  posts: {{monolingual: posts.fr}}
  valid: {{generate: {{domain: plain, split: valid, size: 20}}}}
  test: {{generate: {{domain: plain, split: test, size: 20}}}}
validation: {{general: [valid]}}
tests: {{general: [test]}}
decoding: {{beam: 4}}
resources: {{threads: 1}}
systems:
  teacher: {{command: ['{sys.executable}', -X, utf8, teacher.py]}}
  student:
    distil_from: teacher
    train: [general, posts]
    shard_lines: 200
    text: {{preset: sentencepiece, size: 600, allow_smaller: true}}
    model: {{preset: tiny, encoder_layers: 1, decoder_layers: 1}}
    training: {{preset: cpu-minutes, optimizer: muon, decay_updates: 100, warmup: 20, noise: {{prob: 0.1}}}}
"""


@pytest.fixture(scope="module")
def run(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("distilling")
    pairs = list(generate(Pair("fr", "en"), "plain", "train", 400))
    write_lines(
        folder / "all.tsv", map("\t".join, [*pairs, *generate(Pair("fr", "en"), "plain", "valid", 20)])
    )
    write_lines(folder / "posts.fr", [*(source for source, _ in pairs[300:]), BEYOND_THE_TEACHER])
    write_lines(folder / "teacher.py", [TEACHER])
    write_lines(folder / "r.yaml", [RECIPE])
    said = cli("run", "r.yaml", "--allow-commands", "--verbose", cwd=folder).stderr
    return SimpleNamespace(folder=folder, pairs=pairs, said=said, published=folder / "work/r-demo")


def test_the_student_learns_the_teachers_translations_of_the_clean_sources(run):
    written = "".join(stored_lines(run.published / "outputs/student/test.en"))
    # The vocabulary is shared, so a model this weak can also write a stray piece of the source.
    assert sum(map(str.isupper, written)) > 10 * sum(map(str.islower, written)) and "UNKNOWN" not in written
    assert {source for source, _ in run.pairs} <= set(stored_lines(run.folder / "seen.txt"))
    assert "translate general by teacher, shard 2 of 2" in run.said
    assert read_results(run.published)["trainings"][0]["pairs"] > 380


def test_its_checkpoints_are_chosen_on_the_teachers_translations_of_the_validation_set(run):
    (training,) = read_results(run.published)["trainings"]
    last = training["checkpoints"][-1]
    assert training["validation_pairs"] == 20 and training["best"][0] == last["updates"]
    # The real references are in lower case, which this student never writes.
    assert last["perplexity"] < 2 * last["train_perplexity"]


def test_it_decodes_greedily_in_int8_unless_its_own_section_says_otherwise(run):
    description = Description.read(run.published / "systems/student")
    assert (description.decoding.beam, description.int8) == (1, True)
    own = load_recipe(run.folder / "r.yaml", overrides=["systems.student.decoding={beam: 2, int8: false}"])
    assert (own.systems["student"].decoding.beam, own.systems["student"].decoding.int8) == (2, False)


def test_a_later_stage_decodes_as_the_student_does(run):
    stages = [
        f"systems.{a}={{continue_from: {b}, train: [general]}}" for a, b in [("c", "b"), ("b", "student")]
    ]
    recipe = load_recipe(run.folder / "r.yaml", overrides=[*stages, "systems.student.decoding.beam=2"])
    assert (recipe.systems["c"].decoding.beam, recipe.systems["c"].decoding.int8) == (2, True)


def test_the_results_count_what_cleaning_leaves_of_the_teachers_translations(run):
    results = read_results(run.published)
    rows = {row["corpus"]: row for row in results["corpora"]}
    general, posts = rows["general by teacher"], rows["posts by teacher"]
    assert (general["read"], posts["read"]) == (rows["general"]["kept"], 101)
    assert (posts["kept"], posts["dropped"]["ratio"]) == (100, 1)


def test_another_student_has_nothing_translated_again(run):
    recipe = load_recipe(run.folder / "r.yaml", overrides=["systems.student.model.size=32"])
    pending = Run(recipe, run.folder / "work", run.folder).dry_run().having("waiting")
    assert "train student" in [step.name for step in pending]
    assert not [step.name for step in pending if "teacher" in step.name]


def test_the_report_sets_quality_against_speed_and_size(run):
    (speed,) = read_results(run.published)["speeds"]
    weights = (run.published / "systems/student/models/1/params.best").stat().st_size / 10**6
    assert speed["system"] == "student" and speed["lines"] == 20
    assert weights < speed["megabytes"] < 1.5 * weights
    assert (run.published / "exhibits/speed.pdf").is_file()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("systems.other={train: [posts]}", "only in the `train` of a system with `distil_from`"),
        ("systems.next={continue_from: student, train: [general], mix: 1}", "'next' reads it untranslated"),
        ("decoding.backend=sockeye", "A student decodes in int8, unless"),
        ("systems.student.model.transparent_attention=true", "A student decodes in int8, unless"),
        ("systems.student.distil_from=student", "depends on itself"),
        ("systems.student.distil_from=techer", "Did you mean 'teacher'"),
        ("engine=mxnet", "does not offer 'muon'"),
    ],
)
def test_a_student_that_cannot_be_made_is_refused(run, change, cause):
    with pytest.raises(RecipeError, match=cause):
        load_recipe(run.folder / "r.yaml", overrides=[change])
