"""Training, decoding and scoring. Each engine does its work in a child process."""

from jhu_robust.engines.engine import Ability, Engine, TrainingData
from jhu_robust.engines.history import Checkpoint
from jhu_robust.engines.jobs import (
    AdoptJob,
    AverageJob,
    ExportJob,
    InterpolateJob,
    ScoreJob,
    TokenFiles,
    TrainJob,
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
    "InterpolateJob",
    "Listener",
    "ModelSettings",
    "ScoreJob",
    "Session",
    "StoppingSettings",
    "TokenFiles",
    "TrainJob",
    "TrainingData",
    "TrainingSettings",
    "TranslateJob",
    "get_engine",
]
