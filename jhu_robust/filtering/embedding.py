"""Scoring pairs by a multilingual sentence encoder, which needs no training."""

from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.util import find_spec

from jhu_robust.engines import Listener
from jhu_robust.engines.jobs import Judged, JudgeJob, Judgements
from jhu_robust.engines.pretrained import PretrainedEngine, hub
from jhu_robust.filtering.dual_cross_entropy import DualCrossEntropy
from jhu_robust.filtering.scorer import PairScore, PairScorer, PairScorerSetup
from jhu_robust.filtering.settings import EncoderSettings
from jhu_robust.languages import Pair, uses_spaces
from jhu_robust.workflow import package_versions

# Pooling and projection each have a numbered subfolder.
_FILES = (*hub.SAFE_FILES, "[0-9]_*/*.safetensors", "[0-9]_*/*.json")
# These were chosen on half of ParaCrawl's labelled pairs; see benchmarks/paracrawl.py.
_CONFLICTING_DIGITS, _EXTRA_DIGITS = 0.8, 0.9
_POWER_OF_DUAL_CROSS_ENTROPY = 0.05
_USUAL_DUAL_CROSS_ENTROPY = 0.01


class Embedding(PairScorer):
    """The score is the cosine between the embeddings of the two sides, lowered if their numbers differ."""

    uses_an_encoder = True
    usual_threshold = 0.7
    levels = (0.0, *(step / 20 for step in range(6, 21)))

    @classmethod
    def tools(cls) -> dict[str, str]:
        return PretrainedEngine().tools() | package_versions("ctranslate2", "sentence-transformers")

    @classmethod
    def obstacle(cls) -> str | None:
        if find_spec("sentence_transformers"):
            return None
        return (
            "Scoring by embeddings needs sentence-transformers. Install it with: pip install '.[pretrained]'"
        )

    def score(self, pairs: Sequence[tuple[str, str]], listener: Listener | None) -> Iterator[PairScore]:
        if not pairs:
            return
        settings, threads = self.setup.encoder, self.setup.threads
        job = JudgeJob(
            model=encoder_model(settings).fetched(),
            segments=[Judged(source, target, "") for source, target in pairs],
            int8=settings.int8,
            threads=threads,
        )
        with PretrainedEngine().open_session(threads) as session:
            judgements = Judgements.model_validate(session.request("similarity", job, listener)).root
        for sides, (cosine, was_cut) in zip(pairs, judgements, strict=True):
            factor = (
                number_factor(*sides, self.setup.pair, self.setup.numbers_agree)
                if settings.number_check
                else 1.0
            )
            # What the encoder did not read might be anything.
            yield (
                PairScore(0.0, rejection="too-long")
                if was_cut
                else PairScore(min(1.0, max(0.0, cosine)) * factor)
            )


class EmbeddingAndDualCrossEntropy(Embedding):
    """The cosine, times a small power of the dual cross-entropy score."""

    needs_systems = True
    usual_threshold = 0.55

    def __init__(self, setup: PairScorerSetup) -> None:
        super().__init__(setup)
        self._dual = DualCrossEntropy(setup)

    def score(self, pairs: Sequence[tuple[str, str]], listener: Listener | None) -> Iterator[PairScore]:
        for cosine, dual in zip(
            super().score(pairs, listener), self._dual.score(pairs, listener), strict=True
        ):
            # A pair that is too long for the translation models is not a bad pair.
            factor = (
                _USUAL_DUAL_CROSS_ENTROPY if dual.rejection else dual.score
            ) ** _POWER_OF_DUAL_CROSS_ENTROPY
            yield PairScore(cosine.score * factor, dual.forward, dual.reverse, cosine.rejection)


def number_factor(source: str, target: str, pair: Pair, numbers_agree: bool = False) -> float:
    """An encoder hardly tells "4 km" from "10 km", so the digits are compared. Their order is ignored.

    If the numbers are known to agree, other digits are only another form of them: `3 p.m.` and `15 h`.
    """
    # Zeros come and go with the format, as in "08:00" and "8 h".
    one, other = (
        Counter(int(each) for each in text if each.isdecimal() and int(each)) for text in (source, target)
    )
    if one - other and other - one:
        return 1.0 if numbers_agree else _CONFLICTING_DIGITS
    # Chinese and Japanese write a month as a number, so there a digit on one side alone is usual.
    return _EXTRA_DIGITS if one != other and all(map(uses_spaces, pair)) else 1.0


def encoder_model(settings: EncoderSettings) -> hub.NamedModel:
    return hub.NamedModel(settings.model, "a model of sentence-transformers", "modules.json", _FILES)
