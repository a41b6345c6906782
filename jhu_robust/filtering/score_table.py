"""A corpus's scores on disk: one fixed-size record for each pair, read and written block by block."""

import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jhu_robust.corpus.sampling import stable_hash
from jhu_robust.filtering.scorer import PairScore, PairScorer
from jhu_robust.results.filtering import PairGroup, ScoreDistribution, ScoredSample

VERDICTS = (
    "scored",
    "empty",
    "copy",
    "mojibake",
    "wrong-language",
    "too-long",
    "duplicate",
    "different-numbers",
)
"""A record has its verdict's place in this list. Caches hold such records, so a new verdict goes last."""
SCORED, DUPLICATE = VERDICTS.index("scored"), VERDICTS.index("duplicate")

Records = NDArray[np.void]

_RECORD = np.dtype(
    [("score", "<f4"), ("forward", "<f4"), ("reverse", "<f4"), ("verdict", "u1"), ("identity", "<u8")]
)
_BLOCK_PAIRS = 1 << 18
_PAIRS_IN_A_PASS = 1 << 21
_SAMPLES = 3
_SHOWN_CHARACTERS = 300


def write_scores(file: Path, pairs: Iterable[tuple[str, str]], scores: Iterable[PairScore]) -> None:
    def record(pair: tuple[str, str], scored: PairScore) -> tuple[Any, ...]:
        verdict = VERDICTS.index(scored.rejection) if scored.rejection else SCORED
        # However poor, a scored pair ranks above a rejected one.
        score = max(scored.score, float(np.finfo(np.float32).tiny)) if verdict == SCORED else 0.0
        # A scorer that uses no translation models has no losses to show.
        absent = math.nan if verdict == SCORED else 0.0
        losses = (absent if loss is None else loss for loss in (scored.forward, scored.reverse))
        return score, *losses, verdict, stable_hash(*pair)

    np.array([record(*each) for each in zip(pairs, scores, strict=True)], _RECORD).tofile(file)


def blocks(file: Path) -> Iterator[tuple[int, Records]]:
    """Gives each block with the index of its first pair."""
    with file.open("rb") as stream:
        start = 0
        while len(block := np.fromfile(stream, _RECORD, _BLOCK_PAIRS)):
            yield start, block
            start += len(block)


def mark_duplicates(file: Path) -> None:
    """Marks every repeat of a pair. Each pass takes a share of the hashes, which bounds memory."""
    passes = -(-file.stat().st_size // (_RECORD.itemsize * _PAIRS_IN_A_PASS))
    for share in range(passes):
        places, identities = [], []
        for start, block in blocks(file):
            (own,) = np.nonzero(block["identity"] % passes == share)
            places.append(own + start)
            identities.append(block["identity"][own])
        _, firsts = np.unique(np.concatenate(identities), return_index=True)
        repeats = np.delete(np.concatenate(places), firsts)
        with file.open("r+b") as stream:
            for start, block in blocks(file):
                low, high = np.searchsorted(repeats, [start, start + len(block)])
                if high > low:
                    block["verdict"][repeats[low:high] - start] = DUPLICATE
                    stream.seek(start * _RECORD.itemsize)
                    stream.write(block.tobytes())


def ranks(block: Records, seed: int) -> NDArray[np.uint64]:
    """A seeded random order that depends on the pairs alone, not on where they stand (SplitMix64)."""
    mixed: NDArray[np.uint64] = block["identity"] + np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return mixed ^ (mixed >> np.uint64(31))


def as_lines(file: Path) -> Iterator[str]:
    for _, block in blocks(file):
        for score, forward, reverse, verdict, _ in block.tolist():
            losses = f"{forward:.4f}\t{reverse:.4f}" if score and not math.isnan(forward) else "\t"
            yield f"{score:.6g}\t{losses}\t{VERDICTS[verdict]}"


def describe_levels(
    scores: Path, pairs: Iterable[tuple[str, str]], edges: Sequence[float] = PairScorer.levels
) -> ScoreDistribution:
    """Gives the histogram of the scores and the kinds of rejection, each with some pairs drawn at random."""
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
            for verdict in range(SCORED + 1, len(VERDICTS))
        ],
    }
