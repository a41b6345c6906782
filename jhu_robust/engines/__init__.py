"""Training, decoding and scoring. Each engine does its work in a child process."""

from jhu_robust.engines.engine import Ability, Engine, TrainingData
from jhu_robust.engines.history import Checkpoint
from jhu_robust.engines.jobs import (
    AdoptJob,
    AverageJob,
    ExportJob,
    Hypothesis,
    InterpolateJob,
    ScoreJob,
    TokenFiles,
    TrainJob,
    TrainResult,
    TranslateJob,
)
from jhu_robust.engines.registry import get_engine
from jhu_robust.engines.session import Listener, Session
from jhu_robust.engines.settings import DecodingSettings, ModelSettings, StoppingSettings, TrainingSettings

__all__ = [
    "Ability",
    "AdoptJob",
    "AverageJob",
    "Checkpoint",
    "DecodingSettings",
    "Engine",
    "ExportJob",
    "Hypothesis",
    "InterpolateJob",
    "Listener",
    "ModelSettings",
    "ScoreJob",
    "Session",
    "StoppingSettings",
    "TokenFiles",
    "TrainJob",
    "TrainResult",
    "TrainingData",
    "TrainingSettings",
    "TranslateJob",
    "get_engine",
]
