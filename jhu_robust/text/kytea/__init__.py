"""KyTea (Neubig et al. 2011): Japanese word segmentation, and where its model comes from."""

from jhu_robust.text.kytea.segmenter import KyTea, model_in
from jhu_robust.text.kytea.settings import KyTeaSettings

__all__ = ["KyTea", "KyTeaSettings", "model_in"]
