"""Every option of the robust recipe in one short run."""

import json
import shutil
from types import SimpleNamespace

import pytest
from sacrebleu import corpus_chrf

from jhu_robust.corpus.demo import generate
from jhu_robust.corpus.stored import stored_pairs
from jhu_robust.errors import InputError
from jhu_robust.files import write_lines
from jhu_robust.languages import Pair
from jhu_robust.recipe import load_recipe
from jhu_robust.recipe.graph.graph import graph_of
from jhu_robust.recipe.plan.systems import SystemPlans
from jhu_robust.system import System

pytestmark = [pytest.mark.long_recipe, pytest.mark.xdist_group("robust")]

FRENCH, POSTS = zip(*generate(Pair("fr", "en"), "plain", "train", 100, seed=7, max_words=6), strict=True)
RECIPE = """\
extends: fr-en-robust
only: [robust, combined, rescored]
corpora:
  general: {generate: {size: 2500, max_words: 6}}
  noisy: {generate: {size: 500, max_words: 6}}
  reddit: {monolingual: reddit.en}
  noisy-valid: {generate: {size: 30, max_words: 6}}
  noisy-test: {generate: {size: 30, max_words: 6}}
  general-valid: {generate: {size: 30, max_words: 6}}
  general-test: {generate: {size: 30, max_words: 6}}
  blind: {generate: {size: 5}}
submissions: {blind: {allow: [empty, copied, repeated, language]}}
misspellings: {file: slips.txt}
training: {decay_updates: 200, checkpoint_every: 100}
decoding: {beam: 2, length_penalty: 1, keep_case: [upper, lower], rare_words: [mend, copy]}
scoring: {baseline: robust-1, max_general_loss: 2}
systems:
  reverse: {train: [general], text: {size: 600, learn_from: []}}
  robust-1:
    train: [general, noisy]
    text: {size: 700, learn_from: [], rare_below: 2}
    training: {fresh_noise: true}
  robust: {training: {decay_updates: 60}}
  chars:
    train: [noisy]
    harden: false
    text: {preset: characters, learn_from: [], protect: false, inline_casing: false, rare_below: 0}
    model: {max_length: 150}
    training: {decay_updates: 60}
  combined: {combine: [robust, robust-1, chars], method: mbr}
  rescored: {combine: [chars, robust], method: rescore}
card: {systems: [robust, chars]}
"""


@pytest.fixture(scope="module")
def run(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("robust")
    (folder / "short.yaml").write_text(RECIPE)
    (folder / "slips.txt").write_text("chat chta\n")
    write_lines(folder / "reddit.en", [*POSTS, "", "I love the garden 😂"])
    cli("run", "short.yaml", cwd=folder)
    published = folder / "work/short-demo"
    results = json.loads((published / "results.json").read_text())
    return SimpleNamespace(folder=folder, published=published, systems=published / "systems", results=results)


def test_monolingual_text_is_trained_on_with_sources_from_the_reverse_system(run):
    (reddit,) = [each for each in run.results["corpora"] if each["corpus"] == "reddit"]
    (written,) = run.folder.glob("work/cache/outputs/translated-*")
    *pairs, (last, _) = stored_pairs(written)
    sources, posts = zip(*pairs, strict=True)
    assert reddit["read"] == 101 and posts == POSTS and last.endswith("😂")
    # French sentences that say something else get about 12.
    assert corpus_chrf(sources, [FRENCH]).score > 50
    (stage_2,) = [each for each in run.results["trainings"] if each["system"] == "robust"]
    assert stage_2["pairs"] == pytest.approx(1200, rel=0.07), "one general pair for each of its own 500 + 100"


def test_the_share_is_the_best_within_the_accepted_loss(run):
    (found,) = run.results["interpolations"]
    allowed = {point["share"]: point["merit"] for point in found["points"] if point["general_loss"] <= 2}
    assert [point["share"] for point in found["points"]] == [0, 0.5, 1]
    assert found["share"] == max(allowed, key=allowed.get)
    bleu = {(row["system"], row["set"]): row["bleu"] for row in run.results["validation"]}
    assert bleu["robust", "noisy-valid"] == allowed[found["share"]]
    assert bleu["robust-1", "noisy-valid"] == allowed[0]


@pytest.mark.parametrize("name", ["robust", "combined", "rescored"])
def test_spans_and_case_pass_through_a_system_that_has_been_moved(run, name, tmp_path):
    system = System(shutil.copytree(run.systems / name, tmp_path / "moved"))
    lines = [
        "Le chat dort.",
        "LE CHAT DORT.",
        "le chat dort.",
        "",
        "> 😂",
        "> Le @Bob_1 voit http://a.fr/B ici 🇫🇷",
    ]
    plain, upper, lower, blank, only_spans, spans = system.translate(lines)
    assert plain[0].isupper() and (upper, lower) == (plain.upper(), plain.lower())
    assert (blank, only_spans) == ("", "> 😂")
    assert (
        spans.startswith("> ")
        and spans.endswith(" 🇫🇷")
        and 0 < spans.index("@Bob_1") < spans.index("http://a.fr/B")
    )


def test_a_combination_chooses_among_its_members_translations(run):
    outputs = {
        name: (run.published / f"outputs/{name}/general-test.en").read_text().splitlines()
        for name in ("robust", "chars", "rescored")
    }
    assert outputs["rescored"] != outputs["chars"]
    lines = ["Le chat dort.", "Elle aime le jardin."]
    pools = [list(System(run.systems / name).nbest(lines, 2)) for name in ("chars", "robust")]
    for ranked, *offers in zip(System(run.systems / "rescored").nbest(lines, 4), *pools, strict=True):
        assert {each.text for each in ranked} == {each.text for offer in offers for each in offer}
        assert [each.score for each in ranked] == sorted(each.score for each in ranked)
    with pytest.raises(InputError, match="is a combination"):
        list(System(run.systems / "combined").score([("a", "b")]))


def test_the_card_shows_what_protection_is_worth(run, page):
    robust, chars = run.results["card"]["systems"]
    assert robust["spans"]["planted"] == robust["spans"]["in_order"] == 500 > chars["spans"]["kept"]
    (upper,) = [row for row in robust["conditions"] if row["condition"] == "upper case"]
    assert upper["case_kept"] == upper["segments"] == 30
    page.goto((run.published / "report.html").as_uri())
    assert "all 5%" in page.inner_text("#card-scores")
    assert page.locator(".worst").count() == 10 and "accepted loss" in page.text_content("#trade-off")
    assert (run.published / "exhibits/card-spans.csv").read_text().startswith("system,sentences,planted")


def test_a_stored_system_keeps_its_tag_in_another_recipe_and_in_what_is_built_on_it(run):
    systems = f"systems={{old: {{folder: '{run.systems / 'robust'}'}}, twice: {{ensemble: [old, old]}}}}"
    plans = SystemPlans(graph_of(load_recipe("fr-en", overrides=[systems, "only=[twice]"])))
    assert (
        plans.named("old").folder.description.tag == plans.named("twice").folder.description.tag == "reddit"
    )


def test_the_card_command(run, cli, tmp_path):
    (tmp_path / "test.tsv").write_text("Le chat <b>dort</b>.\tThe cat sleeps all day.\n")
    (tmp_path / "raw.tsv").write_text("le cha dor\tThe cat sleeps.\n")
    (tmp_path / "mended.tsv").write_text("Le chat dort.\tThe cat sleeps.\n")
    arguments = ["card", run.systems / "robust", "--test", "test.tsv", "--raw", "raw.tsv"]
    assert "Give both --raw and --normalized" in cli(*arguments, cwd=tmp_path, fails=True).stderr
    (tmp_path / "two.tsv").write_text("Un.\tOne.\nDeux.\tTwo.\n")
    assert "same sentences" in cli(*arguments, "--normalized", "two.tsv", cwd=tmp_path, fails=True).stderr
    printed = cli(*arguments, "--normalized", "mended.tsv", "-o", "card.html", cwd=tmp_path).stdout
    assert "raw real text" in printed and "no accents" not in printed
    assert "&lt;b&gt;dort" in (tmp_path / "card.html").read_text()
