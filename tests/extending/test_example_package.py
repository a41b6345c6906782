"""A kind of system, a stage, a metric and a pair scorer from outside the package, used in a recipe."""

import json
import shutil
from types import SimpleNamespace

import pytest

from jhu_robust.errors import InputError
from jhu_robust.files import write_lines
from jhu_robust.report import read_results, score_table_text
from jhu_robust.system import System
from tests.extending.example import blocks, declare
from tests.release import stored

pytestmark = pytest.mark.xdist_group("extending")

FILES = {
    "glossary.tsv": ["le\tthe", "chat\tcat", "dort\tsleeps", "chien\tdog"],
    "test.tsv": ["le chat dort ici\tthe cat sleeps here", "le chien dort\tthe dog sleeps"],
    "valid.tsv": ["le chien dort le chat dort\tthe dog sleeps the cat sleeps"],
    "example.yaml": ["extends: base.yaml", blocks("yaml")],
}
BASE = """\
pair: fr-en
corpora:
  valid: {file: valid.tsv}
  test: {file: test.tsv}
validation: {general: [valid]}
tests: {general: [test]}
systems:
  sockeye: {folder: sockeye}
  both: {combine: [words, sockeye]}
  loud: {shouting: {of: words}}
submissions: {blind: {corpus: test, system: words}}
"""


@pytest.fixture(scope="module")
def run(example_package, released_systems, cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("extended")
    for name, lines in (FILES | {"base.yaml": [BASE]}).items():
        write_lines(folder / name, lines)
    shutil.copytree(released_systems / "general", folder / "sockeye")
    declare(folder / "more", "jhu_robust.systems", shouting="tests.extending.translators:Shouting")
    path = f"{example_package}:{folder / 'more'}:{stored.RELEASES[0].parents[2]}"

    def program(*arguments, **options):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PYTHONPATH", path)
            return cli(*arguments, cwd=folder, **options)

    printed = program("run", "example.yaml").stdout
    return SimpleNamespace(
        folder=folder, published=folder / "work/example-demo", cli=program, printed=printed
    )


def test_the_system_is_scored_by_the_metric_through_to_the_report(run):
    results = read_results(run.published)
    scores = {row["system"]: row for row in results["scores"] + results["copy_source"]}
    assert (run.published / "outputs/words/test.en").read_text() == "the cat sleeps ici\nthe dog sleeps\n"
    assert (scores["words"]["copied"], scores["copy-source"]["copied"]) == (pytest.approx(100 / 7), 100)
    assert scores["words"]["copied_ci"] == [0, 25] and scores["copy-source"]["copied_p"] < 0.05
    assert scores["words"]["copied_signature"] == "my-extensions:1.0"
    assert results["best"] in ("words", "both") and "Copied ↓" in run.printed and "14.3 ±12.5" in run.printed
    report = (run.published / "report.html").read_text()
    assert "Copied ↓</th>" in report and ">14.3</span>" in report and "<small>glossary</small>" in report
    assert ",copied,signature," in (run.published / "exhibits/scores.csv").read_text().partition("\n")[0]
    assert score_table_text(results) in run.printed, "it is read back where the package is not installed"


def test_a_kind_can_be_built_on_another_system(run):
    assert (run.published / "outputs/loud/test.en").read_text() == "THE CAT SLEEPS ICI\nTHE DOG SLEEPS\n"


def test_the_stored_system_gets_our_spans_and_casing_and_serves_every_command(run, tmp_path):
    system = shutil.copytree(run.published / "systems/words", tmp_path / "moved")
    translated = run.cli("translate", system, stdin="LE CHAT https://le.fr/Chat DORT 😂\n\n").stdout
    assert translated == "THE CAT https://le.fr/Chat SLEEPS 😂\n\n"
    card = json.loads(run.cli("card", system, "--test", "test.tsv", "--json").stdout)
    assert card["systems"][0]["spans"]["in_order"] == 500
    assert (
        "test.tsv"
        in run.cli("measure", "domains", system, "--train", "valid.tsv", "--test", "test.tsv").stdout
    )
    assert "no choice of backend" in run.cli("translate", system, "--int8", fails=True).stderr
    manifest = json.loads((run.folder / "submissions/example-demo.blind.sgm.manifest.json").read_text())
    assert manifest["versions"]["my-extensions"] == "1.0"
    assert manifest["recipe"]["systems"]["words"]["glossary"] == {"file": "glossary.tsv"}
    with pytest.raises(InputError, match=r"no kind of system 'glossary'.*install that package"):
        System(system)


def test_another_recipe_takes_it_as_a_folder_and_an_edited_file_is_noticed(run):
    shutil.copytree(run.published / "systems/loud", run.folder / "kept")
    write_lines(run.folder / "next/glossary.tsv", ["chat\tkitten"])
    systems = "old: {folder: ../kept}, words: {glossary: {file: glossary.tsv}}, sockeye: null, both: null"
    write_lines(run.folder / "next/next.yaml", ["extends: ../example.yaml", f"systems: {{{systems}}}"])
    run.cli("run", "next/next.yaml")
    outputs = run.folder / "work/next-demo/outputs"
    assert (outputs / "old/test.en").read_text().startswith("THE CAT")
    assert (outputs / "loud/test.en").read_text().startswith("LE KITTEN")


def test_the_stage_changes_what_is_translated_and_its_way_back_is_taken(run):
    line = "le minou https://le.fr/minou dort\n"
    assert run.cli("translate", run.published / "systems/words", stdin=line).stdout == (
        "the cat https://le.fr/minou sleeps ♥\n"
    )
    options = ["--pair", "fr-en", "--set", "stages=nicknames", "--explain"]
    record = json.loads(run.cli("translate", "cmd:cat", *options, stdin="un minou\n").stdout)
    assert record["before"] == [{"stage": "nicknames", "from": "un minou", "to": ["un chat"]}]


def test_the_stage_changes_what_a_model_learns_from(run):
    write_lines(
        run.folder / "pets.tsv", [f"le minou {n} dort ici\tthe cat {n} sleeps here" for n in range(30)]
    )
    model = "{encoder_layers: 1, decoder_layers: 1, size: 8, feed_forward: 8, heads: 2}"
    text = "{preset: moses-bpe, rare_below: 2}"
    pets = f"{{train: [pets], text: {text}, model: {model}, training: {{max_updates: 1}}}}"
    systems = f"{{plain: &pets {pets}, pets: {{<<: *pets, stages: [nicknames]}}}}"
    lines = ["extends: example.yaml", "corpora: {pets: {file: pets.tsv}}", f"systems: {systems}"]
    write_lines(run.folder / "pets.yaml", [*lines, "only: [plain, pets]", "submissions: null"])
    run.cli("run", "pets.yaml")
    systems = run.folder / "work/pets-demo/systems"
    for name, learned, unseen in (("plain", "minou", "chat"), ("pets", "chat", "minou")):
        words = (systems / name / "text/source.words").read_text().split()
        assert learned in words and unseen not in words
    record = json.loads(run.cli("translate", systems / "pets", "--explain", stdin="Le minou dort\n").stdout)
    assert "chat" in record["model"][0]["tokens"]


def test_score_takes_the_metric(run):
    arguments = ["score", run.published / "outputs/words/test.en", "--ref", "test.tsv", "--pair", "fr-en"]
    assert "needs the source" in run.cli(*arguments, "--metrics", "copied", fails=True).stderr
    arguments += ["--metrics", "bleu,copied", "--source", "test.tsv"]
    assert json.loads(run.cli(*arguments, "--json").stdout)[0]["copied"] == pytest.approx(100 / 7)
    assert "Copied: my-extensions:1.0" in run.cli(*arguments).stdout


def test_the_pair_scorer_filters_without_any_model(run):
    write_lines(run.folder / "crawl.tsv", ["un chat\tone cat", "un très grand chien\tdog", "oui\t"])
    options = ["--scorer", "length-ratio", "--threshold", "0.5", "--no-language-id", "-o", "filtered"]
    run.cli("filter", "crawl.tsv", "--pair", "fr-en", *options)
    assert (run.folder / "filtered/kept.en").read_text() == "one cat\n"
    assert (run.folder / "filtered/scores.tsv").read_text().startswith("1\t\t\tscored\n0.157895\t")
    assert "Length-ratio filtering of crawl.tsv" in (run.folder / "filtered/report.html").read_text()


def test_the_pair_scorer_filters_what_a_recipe_trains_on(run):
    crawl = "{generate: {domain: plain, split: train, size: 40}, filter: {keep: 0.5}}"
    tuned = "{continue_from: sockeye, train: [crawl], training: {max_updates: 1}}"
    lines = [
        "extends: example.yaml",
        f"corpora: {{crawl: {crawl}}}",
        f"systems: {{tuned: {tuned}}}",
        "only: tuned",
    ]
    write_lines(run.folder / "filtering.yaml", lines)
    run.cli("run", "filtering.yaml", "--set", "filtering.language_id=false")
    (filtered,) = read_results(run.folder / "work/filtering-demo")["filters"]
    assert (filtered["method"], filtered["pairs"]) == ("length-ratio", round(filtered["distinct"] / 2))
