"""Reversible stages between raw text and a model's tokens."""

from jhu_robust.text.pipeline import TextPipeline
from jhu_robust.text.settings import SamplingSettings, TextSettings

__all__ = ["SamplingSettings", "TextPipeline", "TextSettings"]
