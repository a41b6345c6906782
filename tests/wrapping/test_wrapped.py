import json

import pytest

from jhu_robust.files import write_lines
from jhu_robust.report import read_results
from jhu_robust.system import System
from tests.engines.stock import run_stock, stock_losses

RECIPE = """\
pair: fr-en
engine: %s
corpora:
  slang: {file: slang.tsv}
  valid: {file: valid.tsv, allow_overlap: true}
  test: {file: test.tsv, allow_overlap: true}
validation: {in-domain: [valid]}
tests: {in-domain: [test]}
training: {batch_tokens: 256, learning_rate: 0.005, checkpoint_every: 50, max_updates: 150}
decoding: {beam: 2}
resources: {threads: 1}
systems:
  theirs: {folder: "%s"}
  adapted: {continue_from: theirs, train: [slang], average: 2}
  both: {ensemble: [theirs, adapted]}
"""


def test_it_translates_and_scores_as_their_own_pipeline_does(stock):
    assert f"fr-en, 1+1 layers of 32, engine {stock.engine.name}" in stock.said
    assert ("en: cased, with Moses's escapes" in stock.said) == (stock.engine.name == "mxnet")
    source, target = stock.folder / "source", stock.folder / "target"
    theirs = run_stock(stock.engine, "translate", "-m", stock.model, "-b", 1, stdin=source.read_text())
    system, (sources, references) = System(stock.system), zip(*stock.pairs, strict=True)
    ours = list(system.translate(sources, beam=1))
    assert ours == list(map(stock.decode, theirs.splitlines()))
    assert sum(map(str.__eq__, ours, references)) > 0.8 * len(ours)
    scores = stock_losses(stock.engine, stock.model, source, target)
    assert list(system.score(stock.pairs)) == pytest.approx(scores, abs=2e-4)


def test_it_is_submitted(stock, cli, tmp_path):
    write_lines(tmp_path / "blind.fr", ["Le chat n'aime pas\u00a0un ours."])
    cli("submit", "--run", stock.system, "--source", tmp_path / "blind.fr", "-o", tmp_path / "out.sgm")
    assert ">The cat doesn't like one bear.<" in (tmp_path / "out.sgm").read_text()
    manifest = json.loads((tmp_path / "out.sgm.manifest.json").read_text())
    assert stock.engine.tools().items() <= manifest["versions"].items()


def test_it_is_continued_on_its_own_engine_whatever_the_recipes(stock, cli, tmp_path):
    slang = [
        f"{source}\t{target.replace('dog', 'bear').replace('cat', 'bird')}" for source, target in stock.pairs
    ]
    write_lines(tmp_path / "slang.tsv", slang)
    write_lines(tmp_path / "valid.tsv", slang[:40:3])
    write_lines(tmp_path / "test.tsv", slang[1:40:3])
    other = {"mxnet": "sockeye", "sockeye": "mxnet"}[stock.engine.name]
    (tmp_path / "mine.yaml").write_text(RECIPE % (other, stock.system))
    cli("run", "mine.yaml", cwd=tmp_path)
    bleu = {score["system"]: score["bleu"] for score in read_results(tmp_path / "work/mine-demo")["scores"]}
    assert bleu["theirs"] < 60 < 90 < bleu["adapted"]
    assert System(tmp_path / "work/mine-demo/systems/both").translator.engine.name == stock.engine.name


def test_input_is_held_to_the_length_of_its_sources(stock):
    assert max(map(len, System(stock.system).pieces("un " * 23))) <= 20


def test_conventions_can_be_stated(stock, cli, tmp_path):
    options = ["--pair", "fr-en", "--lower-case", "--no-escaped", "-o", tmp_path / "system"]
    said = cli("wrap", stock.model, stock.folder / "subwords", *options).stdout
    assert "fr: in lower case, without Moses's escapes" in said
