"""A system translates raw text. Under it stands a translator: models, a combination, or another kind."""

from jhu_robust.system.description import Backend
from jhu_robust.system.exporting import export_model
from jhu_robust.system.system import System
from jhu_robust.system.translator import Loss, Preparation, Translation, Translator, TranslatorSetup
from jhu_robust.system.wrapping import wrap_model
from jhu_robust.text.stages.stage import Change, Explanation, Line, Piece, Stage

__all__ = [
    "Backend",
    "Change",
    "Explanation",
    "Line",
    "Loss",
    "Piece",
    "Preparation",
    "Stage",
    "System",
    "Translation",
    "Translator",
    "TranslatorSetup",
    "export_model",
    "wrap_model",
]
