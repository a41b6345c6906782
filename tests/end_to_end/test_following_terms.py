"""A Sockeye model learns to follow terms into Japanese, and is then used again from its folder."""

import json

import pytest

from jhu_robust.corpus.demo import generate
from jhu_robust.languages import Pair
from jhu_robust.system import System
from jhu_robust.text.markers import TERM_MIDDLE
from jhu_robust.text.terms.inline import with_inline_terms
from tests.engines.stock import installed, stock_losses

pytestmark = [pytest.mark.long_recipe, pytest.mark.xdist_group("following terms")]

PAIR = Pair("en", "ja")
SETS = """\
pair: en-ja
corpora:
  general: {generate: {domain: plain, split: train, size: 3000, max_words: 6}}
  valid: {generate: {domain: plain, split: valid, size: 20, max_words: 6}}
  test: {generate: {domain: plain, split: test, size: 20, max_words: 6}}
validation: {general: [valid]}
tests: {general: [test]}
kytea: {model: trained, generate: 300}
resources: {threads: 1}
"""
TRAINING = """\
terms: {file: terms.tsv}
text: {preset: sentencepiece, tokenizer: kytea, size: 700, allow_smaller: true}
model: {preset: tiny}
training: {preset: muon-tiny, decay_updates: 250, checkpoint_every: 250}
decoding: {beam: 2}
systems:
  taught: {train: [general], dictionary: {name: jmdict, rare_below: 1}}
"""
REUSE = "systems: {stored: {folder: work/first-demo/systems/taught}}\n"


@pytest.fixture(scope="module")
def folder(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("following")
    (folder / "terms.tsv").write_text("dog\t猫\n")
    for name, keys in (("first", TRAINING), ("second", REUSE)):
        (folder / f"{name}.yaml").write_text(SETS + keys)
        cli("run", f"{name}.yaml", cwd=folder)
        (folder / "terms.tsv").unlink(missing_ok=True)
    return folder


def test_the_model_prefers_the_term_that_stands_beside_a_word_also_in_stock_sockeye(folder, tmp_path):
    system = System(folder / "work/first-demo/systems/taught")
    pairs = [
        pair
        for pair in generate(PAIR, "plain", "test", 400, max_words=6)
        if " dog " in pair[0] and "犬" in pair[1]
    ]
    sources, targets = [], []
    for source, target in pairs:
        start = source.index(" dog ") + 1
        for text in (source, with_inline_terms(source, [(start, start + 3, "猫")], PAIR)):
            sources.append(" ".join(system.text.source.encode_hidden(text)))
            targets.append(" ".join(system.text.target.encode_hidden(target.replace("犬", "猫"))))
    for name, lines in (("source", sources), ("target", targets)):
        (tmp_path / name).write_text("\n".join(lines) + "\n")
    losses = stock_losses(
        installed("sockeye"), system.folder / "models/1", tmp_path / "source", tmp_path / "target"
    )
    assert pairs and sum(losses[1::2]) < 0.7 * sum(losses[::2])


@pytest.mark.parametrize("name", ["first-demo/systems/taught", "second-demo/systems/stored"])
def test_a_stored_system_keeps_its_terms_and_its_dictionary(cli, folder, name):
    explained = cli(
        "translate", folder / "work" / name, "--explain", stdin="The dog sleeps.\nI see the refrigerator.\n"
    )
    dog, refrigerator = map(json.loads, explained.stdout.splitlines())
    assert "猫" in dog["translation"] and TERM_MIDDLE not in dog["model"][0]["given"]
    assert f"refrigerator{TERM_MIDDLE}冷蔵庫" in refrigerator["model"][0]["given"]
    assert TERM_MIDDLE not in dog["translation"] + refrigerator["translation"]
