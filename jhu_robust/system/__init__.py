"""Text processing and models together: a translator in a folder."""

from jhu_robust.system.description import Backend
from jhu_robust.system.models import Translation
from jhu_robust.system.system import System

__all__ = ["Backend", "System", "Translation"]
