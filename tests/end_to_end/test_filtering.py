import re
import shutil

import pytest

from jhu_robust.corpus.demo import generate
from jhu_robust.corpus.settings import PollutionSettings
from jhu_robust.corpus.steps import pollute
from jhu_robust.files import stored_lines, write_lines
from jhu_robust.languages import Pair
from jhu_robust.report import read_results
from tests.catalogue.official_layout import french_archives

pytestmark = [pytest.mark.long_recipe, pytest.mark.xdist_group("filter")]

FR_EN = Pair("fr", "en")
CRAWL = list(pollute(generate(FR_EN, "plain", "test", 300), PollutionSettings()))
ODD = [
    ("", "Nothing."),
    ("Le chat dort. " * 90, "The cat sleeps. " * 90),
    ("<b>Le chat</b>", "<b>Le chat</b>"),
]
PAIRS = [*ODD, *(pair for _, pair in CRAWL), CRAWL[0][1]]
SHORT = "training={decay_updates: 600, warmup: 60, checkpoint_every: 300}"

# The paper scale, with its corpora from a local server and its sizes cut down.
THROUGH_THE_CATALOGUE = """\
extends: fr-en
scale: paper
only: [6-layers, bpe+both, sp8k+both]
model: {preset: tiny}
training: {preset: cpu-minutes, decay_updates: 60, warmup: 10}
decoding: {beam: 1}
filtering: {keep: 0.4}
systems:
  4-layers: {model: {encoder_layers: 1, decoder_layers: 1}}
  bpe+both: {train: [general, news, giga, noisy, noisy-reversed]}
  sp8k+both: {train: [giga, noisy], text: {size: 500}}
submissions: {blind: {formats: [sgm], allow: [empty, copied, repeated, language]}}
resources: {threads: 1}
"""


@pytest.fixture(scope="module")
def filtered(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("le filtre d'été")
    write_lines(folder / "clean.tsv", map("\t".join, generate(FR_EN, "plain", "train", 4000)))
    for code, lines in zip(FR_EN, zip(*PAIRS, strict=True), strict=True):
        write_lines(folder / f"crawl.{code}", lines)

    def run(*arguments, output="out", **options):
        command = "filter", "crawl.fr", "crawl.en", "--pair", "fr-en", "--verbose"
        return cli(*command, "-o", output, *arguments, cwd=folder, **options)

    run.folder, run.stored = folder, ("--forward", "out/forward", "--reverse", "out/reverse")
    run.trained = ("--clean", "clean.tsv", "--scale", "demo", "--set", SHORT, "--shard-pairs", "200")
    run.first = run(*run.trained, "--keep", "0.4")
    return run


def scores_in(folder):
    return [line.split("\t") for line in stored_lines(folder / "scores.tsv")]


def test_the_filter_trains_its_models_and_keeps_the_true_pairs(filtered):
    out = filtered.folder / "out"
    kept = list(zip(stored_lines(out / "kept.fr"), stored_lines(out / "kept.en"), strict=True))
    true = {pair for fault, pair in CRAWL if fault is None}
    assert len(kept) == round(0.4 * len(set(PAIRS)))
    assert len(true.intersection(kept)) > 0.95 * len(kept)
    assert f"Kept {len(kept)} of {len(set(PAIRS))} distinct pairs" in filtered.first.stdout
    assert "done   score crawl.fr, shard 2 of 2" in filtered.first.stderr


def test_by_default_the_cut_parts_true_pairs_from_mismatched_ones(filtered):
    filtered(*filtered.trained, output="default")
    kept = set(zip(*(stored_lines(filtered.folder / f"default/kept.{code}") for code in FR_EN), strict=True))
    true = {pair for fault, pair in CRAWL if fault is None}
    assert len(kept & true) > 0.9 * max(len(kept), len(true))


def test_every_line_has_its_score_and_odd_ones_the_lowest(filtered):
    scores = scores_in(filtered.folder / "out")
    assert len(scores) == len(PAIRS)
    assert scores[:3] == [["0", "", "", verdict] for verdict in ("empty", "too-long", "copy")]
    assert scores[-1][3] == "duplicate"
    for (fault, _), (score, _, _, verdict) in zip(CRAWL, scores[3:], strict=False):
        assert 0 <= float(score) <= 1
        assert (verdict == "copy") == (fault == "copied")


def test_another_threshold_scores_nothing_again(filtered):
    log = filtered(*filtered.trained, "--threshold", "0.001", "--sample", "20", output="other").stderr
    assert re.findall(r"done +(\w+)", log) == ["select", "write"]
    assert len(list(stored_lines(filtered.folder / "other/kept.en"))) == 20
    failed = filtered(*filtered.trained, "--threshold", "0.9999", output="other", fails=True)
    assert "other/kept.en are still those of an earlier run" in failed.stderr


def test_a_stopped_scoring_goes_on_with_the_missing_shard(filtered):
    cache = filtered.folder / "work/cache"
    for manifest in [min(cache.glob("manifests/dual-*")), *cache.glob("manifests/scores-*")]:
        manifest.unlink()
        shutil.rmtree(cache / "outputs" / manifest.stem)
    log = filtered(*filtered.trained, "--keep", "0.4", output="resumed").stderr
    assert len(re.findall("done +score crawl", log)) == 1
    assert scores_in(filtered.folder / "resumed") == scores_in(filtered.folder / "out")


def test_stored_systems_in_one_shard_and_an_empty_selection(filtered, page):
    failed = filtered(*filtered.stored, "--threshold", "0.9999", output="empty", fails=True)
    assert "No pair scores above the threshold of 0.9999" in failed.stderr
    assert not (filtered.folder / "empty/kept.fr").exists()
    whole, sharded = ([float(row[0]) for row in scores_in(filtered.folder / f)] for f in ("empty", "out"))
    assert whole == pytest.approx(sharded, rel=1e-3)
    page.goto((filtered.folder / "empty/report.html").as_uri())
    assert page.locator("figure svg").count() == 1
    assert "Nothing has been selected" in page.inner_text("body")
    assert page.locator("table.levels tr").count() > 15
    assert page.locator("table.levels b").count() == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give either --clean"),
        (["--forward", "out/reverse", "--reverse", "out/forward"], "forward system must translate fr-en"),
        (["--clean", "clean.tsv", "--keep", "50"], "--keep should be less than or equal to 1"),
        (["--clean", "clean.tsv", "--keep", "0.5", "--threshold", "0.1"], "not both"),
        (["--clean", "gone.tsv"], "gone.tsv is not a file"),
        (["--clean", "clean.tsv", "--format", "pdf"], "'pdf' is not a format"),
    ],
)
def test_mistakes(filtered, arguments, message):
    assert message in filtered(*arguments, fails=True).stderr


def test_the_input_is_never_replaced(filtered, cli):
    arguments = "out/kept.fr", "out/kept.en", "--pair", "fr-en", "-o", "out", *filtered.stored
    assert "would be replaced" in cli("filter", *arguments, cwd=filtered.folder, fails=True).stderr


def test_the_papers_recipe_through_the_catalogue(mirror, cli, tmp_path, page):
    def text(name):
        split = {"mtnt-valid": "valid", "newsdiscussdev2015": "valid", "mtnt2019": "blind"}.get(name)
        split = split or ("test" if "test" in name else "train")
        register, size = "chat" if "mtnt" in name else "plain", 300 if split == "train" else 10
        return list(generate(FR_EN, register, split, size, seed=len(name)))

    mirror.offer(french_archives(text))
    (tmp_path / "rows.yaml").write_text(THROUGH_THE_CATALOGUE)
    printed = cli("run", "rows.yaml", cwd=tmp_path).stdout
    results = read_results(tmp_path / "work/rows-paper")
    assert [entry["system"] for entry in results["systems"]] == ["6-layers", "bpe+both", "sp8k+both"]
    assert [(each["corpus"], each["pairs"]) for each in results["filters"]] == [("giga", 120)]
    pairs = {
        training["system"]: training["pairs"] + training["pairs_left_out"]
        for training in results["trainings"]
    }
    assert pairs["bpe+both"] - pairs["6-layers"] == pytest.approx(720, abs=5)
    assert len(mirror.requests) == len(set(mirror.requests)) == 7
    assert re.search(r"bpe\+both.* 39\.9 .* 37\.2\n", printed)
    assert "it was not measured here" in printed
    assert all(score["bleu"] < 20 for score in results["scores"])
    assert (tmp_path / "submissions/rows-paper.blind.sgm").read_text().count("<seg ") == 10

    page.goto((tmp_path / "work/rows-paper/report.html").as_uri())
    assert page.locator("#scores tr", has_text="6 layers (BPE)").locator(".published").all_inner_texts() == [
        "27.9",
        "32.7",
    ]
    assert "120 pass the cut" in page.inner_text("body")
