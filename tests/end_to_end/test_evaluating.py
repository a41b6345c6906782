"""Recipes that score by domain, choose by another metric, and are compared with each other."""

import json
from types import SimpleNamespace

import lxml.html
import pytest

from jhu_robust.corpus.demo import generate
from jhu_robust.errors import WorkflowError
from jhu_robust.files import stored_lines, write_lines
from jhu_robust.languages import Pair
from jhu_robust.recipe import Run, load_recipe
from jhu_robust.report import read_results
from jhu_robust.tools import compare_runs
from tests.corpus.test_labels import wmt_xml
from tests.latex import require_compiling

pytestmark = pytest.mark.xdist_group("evaluating")

# `padded` has every word right and adds some, which BLEU punishes and chrF hardly does. `clipped` and `twin`
# each lose the last word of a sentence.
RECIPE = """\
pair: fr-en
corpora:
  valid: {source: valid.fr, target: valid.en}
  social: {file: wmt.xml, domain: Social}
  whole: {source: whole.fr, target: whole.en, domains: whole.docs, lines: {first: 50}}
validation: {in-domain: [valid]}
tests: {in-domain: [social], general: [whole]}
scoring: {by: length}
systems:
  clipped: {outputs: {valid: clipped.valid, social: clipped.social, whole: clipped.whole}}
  twin: {outputs: {valid: clipped.valid, social: clipped.social, whole: padded.whole}}
  padded: {outputs: {valid: padded.valid, social: padded.social, whole: padded.whole}}
  mbr: {combine: [padded, clipped, twin], metric: bleu}
"""


@pytest.fixture(scope="module")
def runs(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluating")
    pairs = list(generate(Pair("fr", "en"), "plain", "test", 150))
    sets = {"valid": pairs[:30], "news": pairs[30:60], "social": pairs[60:90], "whole": pairs[90:]}
    for name, own in sets.items():
        write_lines(folder / f"{name}.fr", (source for source, _ in own))
        write_lines(folder / f"{name}.en", (target for _, target in own))
        write_lines(folder / f"clipped.{name}", (text.rpartition(" ")[0] + text[-1] for _, text in own[:50]))
        write_lines(folder / f"padded.{name}", (f"a {text[:-1]} b c{text[-1]}" for _, text in own[:50]))
    write_lines(
        folder / "wmt.xml",
        [wmt_xml((f'domain="{n}"', *zip(*sets[n], strict=True)) for n in ("news", "social"))],
    )
    write_lines(folder / "whole.docs", ["news\ta"] * 22 + ["speech\tb"] * 38)
    write_lines(folder / "r.yaml", [RECIPE])
    first = cli("run", "r.yaml", cwd=folder)
    cli(
        "run",
        "r.yaml",
        "--name",
        "by-chrf",
        "--set",
        "scoring={choose_by: chrf, metrics: [ter]}",
        "--set",
        "systems.mbr.combine=[padded, twin, padded]",
        cwd=folder,
    )
    return SimpleNamespace(
        folder=folder,
        sets=sets,
        said=first.stdout,
        first=folder / "work/r-demo",
        second=folder / "work/r-demo-by-chrf",
    )


def test_one_domain_of_a_wmt_file_is_the_in_domain_set(runs):
    assert list(stored_lines(runs.first / "tests/social.en")) == [target for _, target in runs.sets["social"]]


def test_outputs_may_cover_all_domains_and_a_changed_file_is_noticed(runs, cli):
    whole = [target for _, target in (*runs.sets["news"], *runs.sets["social"])]
    for name, lines in ("all", whole), ("short", whole[1:]):
        write_lines(runs.folder / name / "clipped.social", lines)
    run = ["run", "r.yaml", "--name", "all", "--set"]
    said = cli(
        *run, "systems.clipped.outputs.social=short/clipped.social", cwd=runs.folder, fails=True
    ).stderr
    assert "60 segments, but 59" in said
    cli(*run, "systems.clipped.outputs.social=all/clipped.social", cwd=runs.folder)
    assert list(stored_lines(runs.folder / "work/r-demo-all/outputs/clipped/social.en")) == whole[30:]
    (changed,) = compare_runs(runs.first, runs.folder / "work/r-demo-all")["settings"]
    assert changed["key"].startswith("read the outputs of clipped for social")


def test_a_domain_that_the_file_lacks_is_named(runs, tmp_path):
    recipe = load_recipe(runs.folder / "r.yaml", overrides=["corpora.social.domain=socal"])
    with pytest.raises(WorkflowError, match="Did you mean 'social'"):
        Run(recipe, tmp_path, tmp_path).execute()


def test_a_test_set_is_scored_by_its_listed_domains_and_by_length(runs):
    (row,) = (
        r for r in read_results(runs.first)["scores"] if (r["system"], r["test"]) == ("padded", "whole")
    )
    counts = {name: own["segments"] for name, own in row["by"].items() if own["kind"] == "domain"}
    assert counts == {"news": 22, "speech": 28}
    assert sum(own["segments"] for own in row["by"].values() if own["kind"] == "length") == 50


def test_another_metric_chooses_another_system_and_a_name_keeps_both_runs(runs):
    first, second = read_results(runs.first), read_results(runs.second)
    assert (first["best"], second["best"]) == ("clipped", "padded")
    assert second["choice"]["scores"]["padded"] > second["choice"]["scores"]["clipped"]


def test_mbr_by_bleu_takes_the_translation_that_most_members_offer(runs):
    for test, agreed in ("social", "clipped"), ("whole", "padded"):
        assert (runs.first / f"outputs/mbr/{test}.en").read_text() == (
            runs.folder / f"{agreed}.{test}"
        ).read_text()


def test_a_system_is_not_called_best_while_another_is_as_good(runs):
    assert "clipped (chosen)" in runs.said and "(best)" not in runs.said
    assert (
        "On social, by BLEU, the paired test does not show clipped to be better than twin, mbr." in runs.said
    )
    page = lxml.html.parse(runs.first / "report.html")
    bold = page.xpath("//*[@id='scores']//tr[td[1]/b]/th/text()")
    assert " ".join(bold).split() == ["clipped", "twin", "mbr"]


def test_each_system_is_tested_against_every_other(runs):
    below = {
        r["system"]: r["bleu_below"] for r in read_results(runs.first)["scores"] if r["test"] == "social"
    }
    assert below == {"clipped": [], "twin": [], "mbr": [], "padded": ["clipped", "twin", "mbr"]}


def test_every_table_is_exported_and_compiles(runs, tmp_path):
    page, exhibits = lxml.html.parse(runs.second / "report.html"), runs.second / "exhibits"
    offered = set(page.xpath("//a/@download"))
    assert (
        offered
        == {file.name for file in exhibits.iterdir()}
        >= {"whole-ter-by-domain.tex", "choice.csv", "samples.tex"}
    )
    assert len(page.xpath("//table[not(@class='sample')]")) + 1 == len(offered) / 2
    require_compiling(sorted(exhibits.glob("*.tex")), tmp_path)


def test_two_runs_are_compared(runs, cli, tmp_path):
    found = compare_runs(runs.first, runs.second)
    chosen = {
        f"systems.(clipped / padded).outputs.{name}": [f"clipped.{name}", f"padded.{name}"]
        for name in ("valid", "social", "whole")
    }
    assert {each["key"]: each["values"] for each in found["settings"]} == chosen | {
        "scoring.choose_by": ["bleu", "chrf"],
        "scoring.metrics": [["bleu", "chrf"], ["ter"]],
        "systems.mbr.combine": [["padded", "clipped", "twin"], ["padded", "twin", "padded"]],
    }
    moved = {(*each["systems"], each["test"], each["metric"]["name"]): each for each in found["scores"]}
    assert {key[:3] for key in moved} == {
        ("mbr", "mbr", "social"),
        ("clipped", "padded", "social"),
        ("clipped", "padded", "whole"),
    }
    assert moved["mbr", "mbr", "social", "bleu"]["p"] < 0.01
    assert (
        json.loads(cli("compare", runs.first, runs.second, "--json", "-o", tmp_path / "runs.html").stdout)
        == found
    )
    assert "scoring.choose_by" in (tmp_path / "runs.html").read_text()
    assert "No score changed" in cli("compare", runs.first, runs.first).stdout
