import pytest

from jhu_robust.files import data_home
from jhu_robust.metrics.neural import release_metric_models
from tests.pretrained.models import TEXT


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A data folder with the engines, and without any cached score."""
    (folder := tmp_path / "home").mkdir()
    (folder / "engines").symlink_to(data_home() / "engines")
    monkeypatch.setenv("JHU_ROBUST_HOME", str(folder))
    return folder


@pytest.fixture(scope="module", autouse=True)
def released_models():
    yield
    release_metric_models()


@pytest.fixture(scope="session")
def bert(tmp_path_factory):
    """A tiny random BERT, which can read 40 tokens."""
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("models") / "tiny-bert"
    words = {word for line in TEXT for word in line.replace(".", " . ").split()}
    letters = {
        f"{prefix}{letter}" for line in TEXT for letter in line.replace(" ", "") for prefix in ("", "##")
    }
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(words | letters)]
    vocabulary = {token: number for number, token in enumerate(tokens)}
    transformers.BertTokenizer(vocab=vocabulary, do_lower_case=False, model_max_length=40).save_pretrained(
        folder
    )
    shape = {"hidden_size": 64, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 64}
    torch.manual_seed(1)
    config = transformers.BertConfig(vocab_size=len(tokens), initializer_range=0.1, **shape)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def encoder(bert):
    """The same model as a sentence encoder, with the modules that LaBSE has."""
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer import modules

    parts = [
        modules.Transformer(str(bert)),
        modules.Pooling(64, "mean"),
        modules.Dense(64, 32),
        modules.Normalize(),
    ]
    SentenceTransformer(modules=parts, device="cpu").save(
        str(folder := bert.with_name("tiny-encoder")), create_model_card=False
    )
    return folder
