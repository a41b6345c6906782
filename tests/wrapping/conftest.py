"""Models trained by stock Sockeye, on text that stock tools have prepared."""

import io
from functools import partial
from types import SimpleNamespace

import pytest
import sentencepiece
from sacremoses import MosesDetokenizer, MosesTokenizer
from subword_nmt.apply_bpe import BPE
from subword_nmt.learn_bpe import learn_bpe

from jhu_robust.files import write_lines
from tests.engines.stock import installed, run_stock, training_engines

NOUNS = {
    "chat": "cat",
    "chien": "dog",
    "oiseau": "bird",
    "cheval": "horse",
    "lapin": "rabbit",
    "ours": "bear",
}
VERBS = {"voit": "sees", "suit": "follows", "n'aime pas": "doesn't like", "entend": "hears"}
PAIRS = [
    (f"Le {subject} {verb} un {object}.", f"The {NOUNS[subject]} {VERBS[verb]} one {NOUNS[object]}.")
    for subject in NOUNS
    for verb in VERBS
    for object in NOUNS
]
SHAPE = """--num-layers 1 --num-embed 32 --transformer-model-size 32 --transformer-attention-heads 4
    --transformer-feed-forward-num-hidden 64 --max-seq-len 20:24 --batch-size 256
    --initial-learning-rate 0.005 --checkpoint-interval 150 --max-updates 300 --decode-and-evaluate 0"""


def moses_and_bpe(folder):
    """With Moses's escapes, and a vocabulary for each language."""
    tokenize = [partial(MosesTokenizer(language).tokenize, return_str=True) for language in ("fr", "en")]
    codes = io.StringIO()
    learn_bpe([tokenize[side](pair[side]) for pair in PAIRS for side in (0, 1)], codes, 60)
    (folder / "subwords").write_text(codes.getvalue())
    bpe = BPE(codes)
    return (
        lambda text, side: bpe.segment(tokenize[side](text)),
        lambda line: MosesDetokenizer("en").detokenize(line.replace("@@ ", "").split()),
    )


def sentence_pieces(folder):
    with (folder / "subwords").open("wb") as model:
        sentences = (side for pair in PAIRS for side in pair)
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=sentences, model_writer=model, vocab_size=48, minloglevel=2
        )
    pieces = sentencepiece.SentencePieceProcessor(model_file=str(folder / "subwords"))
    return lambda text, _: " ".join(pieces.encode(text, out_type=str)), lambda line: pieces.decode(
        line.split()
    )


@pytest.fixture(scope="session", params=training_engines("wrapping"))
def stock(request, tmp_path_factory, cli):
    engine, folder = installed(request.param), tmp_path_factory.mktemp("leur modèle")
    encode, decode = (moses_and_bpe if engine.name == "mxnet" else sentence_pieces)(folder)
    source, target, model = folder / "source", folder / "target", folder / "model"
    for side, file in enumerate((source, target)):
        write_lines(file, (encode(pair[side], side) for pair in PAIRS))
    files = ["-s", source, "-t", target, "-vs", source, "-vt", target, "-o", model]
    run_stock(engine, "train", *files, *SHAPE.split())
    said = cli("wrap", model, folder / "subwords", "--pair", "fr-en", "-o", folder / "theirs").stdout
    return SimpleNamespace(
        engine=engine,
        folder=folder,
        model=model,
        system=folder / "theirs",
        decode=decode,
        said=said,
        pairs=PAIRS,
    )
