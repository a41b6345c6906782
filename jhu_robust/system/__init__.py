"""Text processing and models together: a translator in a folder."""

from jhu_robust.system.description import Backend
from jhu_robust.system.models import Translation
from jhu_robust.system.system import System
from jhu_robust.system.wrapping import wrap_model

__all__ = ["Backend", "System", "Translation", "wrap_model"]
