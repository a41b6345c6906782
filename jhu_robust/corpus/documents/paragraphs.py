"""Scoring documents paragraph by paragraph."""

from collections.abc import Sequence
from typing import NamedTuple

from jhu_robust.corpus.documents.shape import Shape


class Paragraphs(NamedTuple):
    streams: list[list[str]]
    whole_documents: int
    """How many documents stand as one segment, because their versions differ in their paragraphs."""


def by_paragraph(streams: Sequence[Sequence[str | None]]) -> Paragraphs:
    """Each stream has a version of every document. A blank or missing one fits any number of paragraphs."""
    split: list[list[str]] = [[] for _ in streams]
    whole = 0
    for versions in zip(*streams, strict=True):
        paragraphs = [Shape.of(text or "").paragraphs for text in versions]
        counts = {len(each) for each in paragraphs if each} or {1}
        if len(counts) > 1:
            whole, counts, paragraphs = whole + 1, {1}, [[" ".join(each)] for each in paragraphs]
        for stream, each in zip(split, paragraphs, strict=True):
            stream += each or [""] * max(counts)
    return Paragraphs(split, whole)
