"""BERTScore: how well the tokens of a translation and a reference match, as an encoder sees them."""

from collections.abc import Iterable

from jhu_robust.engines.pretrained import PretrainedEngine, hub
from jhu_robust.errors import InputError
from jhu_robust.metrics.neural import NeuralMetric
from jhu_robust.metrics.settings import ScoringSettings

# The layers that Zhang et al. chose on WMT16.
_TUNED_LAYERS = {
    "bert-base-chinese": 8,
    "bert-base-multilingual-cased": 9,
    "bert-base-uncased": 9,
    "distilbert-base-multilingual-cased": 5,
    "roberta-base": 10,
    "roberta-large": 17,
    "xlm-roberta-base": 9,
    "xlm-roberta-large": 17,
}


class BertScore(NeuralMetric):
    label = "BERTScore"
    engine = PretrainedEngine()
    action = "bertscore"

    def over_references(self, scores: Iterable[float]) -> float:
        return max(scores)

    @classmethod
    def model(cls, settings: ScoringSettings) -> hub.NamedModel:
        return hub.NamedModel(settings.bertscore_model, "a model of Transformers", hub.CONFIG, hub.SAFE_FILES)

    @classmethod
    def layer(cls, settings: ScoringSettings) -> int:
        name = cls.model(settings).name
        if not (layer := settings.bertscore_layer or _TUNED_LAYERS.get(name.rpartition("/")[2])):
            raise InputError(f"BERTScore has no default layer for {name}. Choose one with bertscore_layer.")
        return layer
