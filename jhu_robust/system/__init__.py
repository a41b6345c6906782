"""Text processing and models together: a translator in a folder."""

from jhu_robust.system.system import Backend, System, Translation

__all__ = ["Backend", "System", "Translation"]
