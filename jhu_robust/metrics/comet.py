"""COMET: a model that has learned to predict human ratings, with a reference or without one."""

from collections.abc import Iterable
from pathlib import Path
from statistics import fmean

from jhu_robust.engines.comet import CometEngine, comet_model, encoder_files
from jhu_robust.engines.pretrained.hub import NamedModel
from jhu_robust.metrics.neural import NeuralMetric
from jhu_robust.metrics.settings import ScoringSettings


class Comet(NeuralMetric):
    label = "COMET"
    needs_sources = True
    engine = CometEngine()
    action = "judge"

    def over_references(self, scores: Iterable[float]) -> float:
        return fmean(scores)

    @classmethod
    def model(cls, settings: ScoringSettings) -> NamedModel:
        return comet_model(settings.comet_model)

    @classmethod
    def encoder(cls, settings: ScoringSettings) -> Path:
        return encoder_files(cls.model(settings).fetched())


class ReferenceFreeComet(Comet):
    label = "COMET-QE"
    needs_references = False

    @classmethod
    def model(cls, settings: ScoringSettings) -> NamedModel:
        return comet_model(settings.comet_qe_model)
