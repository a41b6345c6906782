import gzip
import hashlib
import shutil
import threading
import unicodedata
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jhu_robust.corpus import read_lines
from jhu_robust.corpus.demo import generate
from jhu_robust.corpus.demo.generation import segmented_sentences
from jhu_robust.errors import InputError
from jhu_robust.files import sha256, write_lines
from jhu_robust.languages import Pair
from jhu_robust.text import TextPipeline, TextSettings
from jhu_robust.text.japanese import Japanese
from jhu_robust.text.kytea import KyTea, KyTeaSettings, model_in, segmenter
from jhu_robust.text.kytea.steps import kytea_step
from jhu_robust.text.kytea.training import train_model, word_f1
from jhu_robust.workflow import Workflow


@pytest.fixture
def nothing_installed(tmp_path, monkeypatch):
    monkeypatch.setenv("JHU_ROBUST_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(segmenter, "_PREFIXES", ())


@pytest.fixture
def mirror(kytea, tmp_path, monkeypatch, nothing_installed):
    """Serves the test model as if it were the default one."""
    packed = gzip.compress(kytea.model.read_bytes())
    (tmp_path / "model.bin.gz").write_bytes(packed)
    blob = hashlib.sha1(b"blob %d\0%s" % (len(packed), packed)).hexdigest()
    monkeypatch.setattr(segmenter, "_GIT_BLOB", blob)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("JHU_ROBUST_KYTEA_URL", f"http://127.0.0.1:{server.server_port}/model.bin.gz")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield tmp_path / "model.bin.gz"
        server.shutdown()


def test_a_model_trained_on_kftt_reaches_word_f1_94(data, tmp_path):
    folder = data / "ja-segmented"
    texts = ["kyoto-dev.tok.ja", "kyoto-tune.tok.ja", "wiki-sample.word"]
    train_model((line for name in texts for line in read_lines(folder / name)), tmp_path / "model")
    assert word_f1(KyTea(tmp_path / "model"), read_lines(folder / "kyoto-test.tok.ja")) >= 94


def test_word_f1_counts_whole_words(kytea):
    assert kytea.segment("私の猫は") == "私 の 猫 は"
    assert word_f1(kytea, ["私 の 猫 は"]) == 100
    assert word_f1(kytea, ["私の 猫 は"]) == pytest.approx(100 * 2 * 2 / (4 + 3))


def test_training_takes_the_characters_that_kytea_reserves_and_repeats_exactly(tmp_path):
    lines = [*segmented_sentences("train", 50), *[r"猫 a/b & \ 犬", "", "猫\t犬 　 だ"] * 5]
    retyped = [unicodedata.normalize("NFD", line).replace(" ", "\xa0") for line in lines]
    assert train_model(lines, tmp_path / "one") == train_model(retyped, tmp_path / "two") == 60
    assert sha256(tmp_path / "one") == sha256(tmp_path / "two")
    assert KyTea(tmp_path / "one").segment(r"猫a/b&\犬") == r"猫 a/b & \ 犬"


@pytest.mark.parametrize("lines", [[], ["猫が寝ている。"], ["猫 が 寝 て い る"], ["only English here"]])
def test_text_that_is_not_segmented_japanese_is_refused(lines, tmp_path):
    with pytest.raises(InputError, match="a space between words"):
        train_model(lines, tmp_path / "model")
    assert not list(tmp_path.iterdir())


@given(st.text(st.characters() | st.sampled_from("猫がは \t\0\u3000/&\\")))
def test_words_join_to_give_the_text(kytea, text):
    assert "".join(kytea.words(text)) == text


@pytest.fixture(scope="module")
def japanese(kytea):
    return Japanese(kytea)


@given(st.lists(st.text("私猫公園がはのでたコーヒ々。、「」！", min_size=1), min_size=1), st.data())
def test_japanese_comes_back_with_the_spaces_of_its_latin_words_alone(japanese, runs, data):
    latin = st.sampled_from(["", "New York", "iPhone 15", "😂", "👍🏽"])
    text = "".join(run + data.draw(latin) for run in runs)
    assert japanese.detokenize(japanese.tokenize(text)) == text


def test_more_distinct_characters_than_kytea_can_number(kytea):
    for start in range(0x20000, 0x20000 + 70_000, 1000):
        text = "".join(map(chr, range(start, start + 1000)))
        assert "".join(kytea.words(text)) == text


@pytest.mark.parametrize(
    "text",
    [
        "私の猫は公園で寝ています。",
        "昨日New York Timesを読んだよ！",
        "「iPhone 15 Pro」が欲しいｗｗｗ",
        "人々はコーヒー・紅茶を飲む（笑）😂👍🏽",
        "I don't know, but 3.14 is fine.",
        "I love 😀 you so much",
        "○○さん(笑)www",
        "**猫は良い**",
        "C++は良い",
        "ＮＥＷ ＹＯＲＫに行った",
    ],
)
def test_output_is_natural_japanese(kytea, text):
    tokenizer = Japanese(kytea)
    assert tokenizer.detokenize(tokenizer.tokenize(text)) == text


def test_words_survive_moses_and_latin_text_is_tokenised_as_english(kytea):
    assert Japanese(kytea).tokenize("警察官はdon't,と先生に") == "警察官 は don 't , と 先生 に"


def test_a_pipeline_keeps_its_model_and_can_be_moved(kytea, tmp_path):
    english, japanese = zip(*generate(Pair("en", "ja"), "plain", "train", 300), strict=True)
    segmented = list(map(Japanese(kytea).tokenize, japanese))
    settings = TextSettings(tokenizer="kytea", shared=False, size=300)
    pair = Pair("en", "ja")
    TextPipeline.learn(tmp_path / "a", pair, settings, lambda: english, lambda: segmented, kytea.model)
    moved = TextPipeline((tmp_path / "a").rename(tmp_path / "b"))
    assert KyTea(model_in(moved.folder)).name == kytea.name
    assert all(moved.target.decode(moved.target.encode(line)) == line for line in japanese)
    assert "は" not in moved.source.vocabulary_file.read_text()


def test_a_damaged_model_is_named(kytea, tmp_path, monkeypatch):
    monkeypatch.setattr("jhu_robust.text.kytea.segmenter._SECONDS_TO_LOAD", 2)
    whole = kytea.model.read_bytes()
    for content, message in (
        (whole[: len(whole) // 2], "complete"),
        (gzip.compress(whole), "gunzip"),
        (b"", "not a"),
    ):
        (tmp_path / "model").write_bytes(content)
        with pytest.raises(InputError, match=message):
            KyTea(tmp_path / "model").check()


def test_the_default_model_is_downloaded_once(kytea, mirror):
    said = []
    assert segmenter.default_model(said.append).name == kytea.name.replace("demo", "default")
    mirror.unlink()
    assert segmenter.default_model(said.append).segment("私の猫") == "私 の 猫"
    assert len(said) == 1


def test_another_file_is_not_taken_for_the_default_model(mirror, tmp_path):
    mirror.write_bytes(b"<html>Sign in</html>")
    with pytest.raises(segmenter.NoDefaultModelError, match="did not give the expected file"):
        segmenter.default_model(print)
    assert not (tmp_path / "home").exists()


def test_auto_says_that_it_trains_and_never_changes_its_mind(kytea, tmp_path, monkeypatch, nothing_installed):
    write_lines(tmp_path / "words", segmented_sentences("train", 100))

    def obtain(work, **settings):
        step = kytea_step(KyTeaSettings(train_on=[tmp_path / "words"], **settings))
        workflow = Workflow({Path("kytea"): step}, tmp_path / work, "run")
        warnings = [warning for step in workflow.run().steps for warning in step.warnings]
        return model_in(workflow.folder).stem, warnings

    label, (warning,) = obtain("first")
    assert label == "trained"
    assert "A model is trained in its place" in warning

    (tmp_path / "home/kytea").mkdir(parents=True)
    shutil.copy(kytea.model, tmp_path / "home/kytea/default.kytea")
    assert obtain("first") == ("trained", [warning])
    assert obtain("first", model="default") == obtain("second") == ("default", [])

    monkeypatch.setenv("KYTEA_MODEL", shutil.copy(kytea.model, str(tmp_path / "theirs.bin")))
    assert obtain("first") == ("theirs", [])
