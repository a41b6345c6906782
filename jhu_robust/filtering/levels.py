"""The histogram of a corpus's scores, with pairs from each level, for choosing a threshold by eye."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from jhu_robust.filtering.score_table import DUPLICATE, SCORED, VERDICTS, blocks, ranks
from jhu_robust.filtering.scorer import PairScorer
from jhu_robust.results.filtering import PairGroup, ScoreDistribution, ScoredSample

_SAMPLES = 3
_SHOWN_CHARACTERS = 300


def describe_levels(
    scores: Path, pairs: Iterable[tuple[str, str]], edges: Sequence[float] = PairScorer.levels
) -> ScoreDistribution:
    """The levels, best first, and the kinds of rejection. Samples are drawn at random."""
    levels = len(edges) - 1
    counts = np.zeros(levels + len(VERDICTS), np.int64)
    drawn: list[list[tuple[int, int, float]]] = [[] for _ in counts]
    for start, block in blocks(scores):
        level = np.searchsorted(np.array(edges[1:-1], np.float32), block["score"])
        groups, order = (
            np.where(block["verdict"] == SCORED, level, levels + block["verdict"]),
            ranks(block, 0),
        )
        counts += np.bincount(groups, minlength=len(counts))
        for group, earlier in enumerate(drawn):
            (members,) = np.nonzero(groups == group)
            first = members[np.argsort(order[members])[:_SAMPLES]].tolist()
            new = [(int(order[index]), start + index, float(block["score"][index])) for index in first]
            drawn[group] = sorted(earlier + new)[:_SAMPLES]
    wanted = {index for samples in drawn for _, index, _ in samples}
    text = {
        index: [side[:_SHOWN_CHARACTERS] for side in pair]
        for index, pair in enumerate(pairs)
        if index in wanted
    }

    def described(group: int) -> PairGroup:
        samples: list[ScoredSample] = [
            {"score": float(f"{score:.3g}"), "source": text[index][0], "target": text[index][1]}
            for _, index, score in drawn[group]
        ]
        return {"pairs": int(counts[group]), "samples": samples}

    return {
        "levels": [
            {"above": edges[level], "up_to": edges[level + 1], **described(level)}
            for level in reversed(range(levels))
        ],
        "rejected": [
            {"reason": VERDICTS[verdict], **described(levels + verdict)}
            for verdict in range(SCORED + 1, DUPLICATE + 1)
        ],
    }
