import pytest

from jhu_robust.corpus.demo import generate
from jhu_robust.languages import Pair
from jhu_robust.text import TextPipeline, TextSettings

ODD = ["a@@ b@@ <unk> </s> <s> <pad> ▁x ▁ x</w> <0x41> a\u3000b a\u00a0b a\rb ｗｗｗ！？ x²"] * 40


@pytest.fixture(scope="session")
def learn(tmp_path_factory):
    french, english = zip(*generate(Pair("fr", "en"), "chat", "train", 600), strict=True)

    def learn(**settings):
        settings = TextSettings(**{"tokenizer": "none", "size": 600} | settings)
        folder = tmp_path_factory.mktemp("text")
        return TextPipeline.learn(
            folder, Pair("fr", "en"), settings, lambda: [*french, *ODD], lambda: english
        )

    return learn


@pytest.fixture(scope="session", params=["bpe", "sentencepiece"])
def pipeline(request, learn):
    return learn(subwords=request.param)
