import csv
import json
import re
from statistics import fmean, linear_regression, stdev
from types import SimpleNamespace

import pytest
from lxml import etree

from jhu_robust.corpus.demo import generate
from jhu_robust.files import write_lines
from jhu_robust.languages import Pair
from jhu_robust.recipe import Run, load_recipe
from jhu_robust.report import read_results

pytestmark = [pytest.mark.long_recipe, pytest.mark.xdist_group("studies")]

# A rate of 50 diverges.
SHORT_STUDIES = """\
extends: de-en
corpora:
  low-train: {generate: {size: 1500}}
  low-valid: {generate: {size: 20}}
  low-test: {generate: {size: 40}}
  chat: {generate: {size: 20}}
  blind: {generate: {size: 5}}
tests: {general: [chat]}
model: {size: 48, feed_forward: 96, encoder_layers: 1, decoder_layers: 1}
training: {batch_tokens: 256, max_epochs: 6, warmup: 50, learning_rate: 0.008}
systems: {low: {average: 1}}
scoring: {resamples: 200}
studies:
  low:
    tune: {training: {dropout: null, learning_rate: [50, 0.008]}}
    vocabulary: {vocabularies: [500]}
    noise: {vocabularies: [500], kinds: [insert, replace], training: {vocabularies: [500]}}
    domains: {vocabularies: [500]}
    depth:
      vocabularies: [characters]
      layers: [2]
      architectures: [transparent]
      tune: {training: {max_epochs: [1]}}
submissions: {blind: {formats: [sgm], allow: [empty, copied, repeated, language]}}
"""


@pytest.fixture(scope="module")
def studied(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("études")
    (folder / "short.yaml").write_text(SHORT_STUDIES)
    cli("run", "short.yaml", cwd=folder)
    run = folder / "work/short-demo"
    results = read_results(run)
    bleu = {(score["system"], score["test"]): score["bleu"] for score in results["scores"]}
    write_lines(
        folder / "test.tsv", map("\t".join, generate(Pair("de", "en"), "plain", "test", 40, max_words=6))
    )
    return SimpleNamespace(folder=folder, run=run, results=results, found=results["studies"][0], bleu=bleu)


def test_tuning_passes_over_a_candidate_that_diverges_and_seeds_are_averaged(studied):
    (tuning,) = (row for row in studied.found["tuning"] if row["system"] == "low-500")
    assert (tuning["chosen"], "diverged" in tuning["tried"][0]["failure"]) == (1, True)
    (row,) = studied.found["vocabulary"]
    assert row["bleu"][0] == studied.bleu["low-500", "low-test"] != row["bleu"][1]
    assert (row["mean"], row["sd"]) == (fmean(row["bleu"]), stdev(row["bleu"]))
    assert row["mean"] > 10
    assert (studied.folder / "submissions/short-demo.blind.sgm").read_text().count("<seg ") == 5


def test_sensitivity_is_the_slope_over_ten_levels(studied):
    (row,) = studied.found["noise"]
    assert row["clean"] == studied.bleu["low-500", "low-test"]
    assert [(each["kind"], each["levels"][0], each["levels"][-1]) for each in row["kinds"]] == [
        ("insert", 0.01, 0.1),
        ("replace", 0.01, 0.1),
        ("natural", 0.1, 1.0),
    ]
    for each in row["kinds"]:
        assert len(each["bleu"]) == 10
        assert (each["beta"], each["alpha"]) == linear_regression(each["levels"], each["bleu"])
        assert each["beta_ci"][0] < each["beta"] < min(0, each["beta_ci"][1])


def test_the_matrix_uses_the_same_noised_test_sets(studied):
    clean, noised = studied.found["noised_training"]
    assert (clean["trained_on"], noised["trained_on"]) == ("clean", "all")
    at_five = {each["kind"]: each["bleu"][0] for each in clean["kinds"]}
    assert at_five["insert"] == studied.found["noise"][0]["kinds"][0]["bleu"][4]
    assert noised["clean"] == studied.bleu["low-500-noised-all", "low-test"] != clean["clean"]
    vocabularies = [
        (studied.run / f"systems/{r['system']}/text/shared.vocab").read_text() for r in (clean, noised)
    ]
    assert vocabularies[0] == vocabularies[1]
    leads = {(each["kind"], each["level"]): each for each in noised["leads"]}
    assert leads["insert", 0]["lead"] == noised["clean"] - clean["clean"] and "leads" not in clean
    under_all = next(each["bleu"][0] for each in noised["kinds"] if each["kind"] == "all")
    assert leads["all", 0.05]["lead"] == under_all - at_five["all"]
    assert all(each["ci"][0] < each["lead"] < each["ci"][1] for each in leads.values())


def test_chat_is_further_from_the_training_text(studied):
    plain, chat = studied.found["domains"]["sets"]
    assert chat["unseen"] > plain["unseen"] + 5
    assert chat["perplexity"] > 2 * plain["perplexity"]


def test_a_character_system_with_transparent_attention_translates(studied, cli):
    system = studied.run / "systems/low-chars-transparent-2"
    assert [len(shares) for shares in studied.found["depth"][0]["mixtures"]] == [3]
    assert len(cli("translate", system, stdin="Ж👍🏽\n\n" + "Der Hund " * 99).stdout.split("\n")) == 4
    assert "has transparent attention" in cli("translate", system, "--int8", fails=True).stderr


def test_every_exhibit_is_in_the_report_and_in_files(studied, page):
    page.goto((studied.run / "report.html").as_uri())
    names = [figure.get_attribute("id") for figure in page.locator("figure.exhibit").all()]
    exhibits = studied.run / "exhibits"
    assert (
        {path.stem for path in exhibits.glob("*.csv")}
        == {path.stem for path in exhibits.glob("*.tex")}
        == {*names, "scores", "samples"}
    )
    assert (len(names), page.locator("figure.exhibit svg").count(), len(list(exhibits.glob("*.pdf")))) == (
        16,
        7,
        7,
    )
    assert all(etree.parse(file).getroot().tag.endswith("svg") for file in exhibits.glob("*.svg"))
    (row,) = csv.DictReader((exhibits / "low-vocabulary.csv").read_text().splitlines())
    assert float(row["mean"]) == studied.found["vocabulary"][0]["mean"]
    assert re.search(r"BPE 500 & [\d.]+ \$\\pm\$ [\d.]+ \\\\", (exhibits / "low-vocabulary.tex").read_text())
    assert r"\% unseen" in (exhibits / "low-domains-distance.tex").read_text()


def test_a_depth_that_cannot_be_trained_is_a_result(studied):
    overrides = ["studies.low.noise=null", "studies.low.depth.tune.training.learning_rate=[50]"]
    (studied.folder / "failing.yaml").write_text(SHORT_STUDIES)
    recipe = load_recipe(studied.folder / "failing.yaml", overrides=overrides)
    run = Run(recipe, studied.folder / "work", studied.folder / "submissions")
    assert "diverged" in run.execute()["studies"][0]["depth"][0]["failure"]
    assert r"2 & failed \\" in (run.folder / "exhibits/low-depth-table.tex").read_text()


def test_a_stored_system_is_measured_by_a_recipe_and_by_the_command(studied, cli):
    system = studied.run / "systems/low-500"
    (studied.folder / "stored.yaml").write_text(
        "extends: short.yaml\nsubmissions: null\n"
        f"systems: {{old: {{folder: {json.dumps(str(system))}}}}}\n"
        "studies: {low: null, old: {noise: {kinds: [insert]}, domains: {train: low-train}}}"
    )
    (found,) = Run(load_recipe(studied.folder / "stored.yaml"), studied.folder / "work").execute()["studies"]
    expected = studied.found["noise"][0]["kinds"][0]
    assert found["noise"][0]["kinds"] == [expected]
    assert found["domains"]["sets"] == studied.found["domains"]["sets"]

    test = studied.folder / "test.tsv"
    printed = json.loads(cli("measure", "noise", system, "--test", test, "--json").stdout)
    assert printed["kinds"][2]["bleu"] == expected["bleu"]
    (row,) = json.loads(cli("measure", "domains", system, "--train", test, "--test", test, "--json").stdout)
    assert (row["bleu"], row["unseen"]) == (printed["clean"], 0)
