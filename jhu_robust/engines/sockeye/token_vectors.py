"""A vector for each token from counts alone, in which tokens of like use, and translations, lie close.

Counting a million tokens takes as long as a few updates, and tells what hundreds of updates would.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize
from torch.nn.init import orthogonal_

from jhu_robust.engines.pairs import Ids, Pairs, Rows

_COUNTED_TOKENS = 1_500_000
# Each target token is aligned to one of so many source tokens, most of which lie near its own place.
_CANDIDATES, _ALIGNMENT_ROUNDS = 6, 3
# Beside a vector of length 1, chance tells apart tokens of the same use, and stands for unseen ones.
_CHANCE = 0.15
_OWN_USE = 0.5
"""The weight of a source token's neighbours, beside that of its translations."""


class TokenVectors(NamedTuple):
    """Rows of length 1."""

    source: Tensor
    target: Tensor


def token_vectors(data: Pairs, vocabulary_sizes: tuple[int, int], size: int, is_shared: bool) -> TokenVectors:
    """With `is_shared` both sides get one table, in which a token follows the side that has it more often."""
    rows = data.some_rows(_COUNTED_TOKENS)
    sources, targets = data.source.joined(rows), data.target.joined(rows)
    in_source, in_target = vocabulary_sizes
    aligned = _counts(_likeliest(_candidates(data, rows), targets), targets, vocabulary_sizes)

    of_target = _reduced([*_neighbours(targets, in_target), _associations(aligned).t()], size)
    translations = normalize(_lexicon(aligned) @ of_target)
    of_source = normalize(translations + _OWN_USE * _reduced(_neighbours(sources, in_source), size))
    if not is_shared:
        return TokenVectors(of_source, of_target)
    as_source, as_target = (torch.from_numpy(ids).bincount(minlength=in_target) for ids in (sources, targets))
    both = normalize(as_source.sqrt()[:, None] * of_source + (as_target + 1).sqrt()[:, None] * of_target)
    return TokenVectors(both, both)


def _candidates(data: Pairs, rows: Rows) -> Ids:
    """Gives each target token a row of tokens from its source."""
    pair = np.repeat(rows, data.target.lengths[rows])
    place = (data.target.positions(rows) + 0.5) / data.target.lengths[pair]
    shift, lengths = np.random.default_rng(0).random(len(pair)), data.source.lengths[pair]
    found = np.empty((len(pair), _CANDIDATES), np.int64)
    for number in range(_CANDIDATES):
        spread = (number + shift) * 2 / _CANDIDATES - 1
        near = np.floor((place + spread * abs(spread) / 2) * lengths).astype(np.int64)
        found[:, number] = data.source.ids[data.source.starts[pair] + near % lengths]
    return found


def _likeliest(candidates: Ids, targets: Ids) -> Ids:
    """Gives the candidate that best explains each target token, by IBM model 1 (Brown et al. 1993)."""
    width = targets.max() + 1
    links, link_of = np.unique(candidates * width + targets[:, None], return_inverse=True)
    source_of, shares = links // width, np.full(candidates.shape, 1 / _CANDIDATES)
    for _ in range(_ALIGNMENT_ROUNDS):
        counts = np.bincount(link_of.ravel(), shares.ravel())
        shares = (counts / (np.bincount(source_of, counts)[source_of] + 1))[link_of]
        shares /= shares.sum(1, keepdims=True)
    return np.take_along_axis(candidates, shares.argmax(1)[:, None], 1).ravel()


def _counts(rows: Ids, columns: Ids, shape: tuple[int, int]) -> Tensor:
    """Gives a sparse table of how often each row stands beside each column."""
    cells, counts = np.unique(rows * shape[1] + columns, return_counts=True)
    places = torch.from_numpy(np.stack(np.divmod(cells, shape[1])))
    return _table(places, torch.from_numpy(counts).float(), shape)


def _table(places: Tensor, values: Tensor, shape: tuple[int, ...]) -> Tensor:
    return torch.sparse_coo_tensor(places, values, shape, is_coalesced=True, check_invariants=False)


def _margins(table: Tensor) -> list[Tensor]:
    """Gives for each cell the sum of its row, and that of its column."""
    return [places.bincount(table.values())[places] for places in table.indices()]


def _associations(counts: Tensor) -> Tensor:
    """Gives a smoothed pointwise mutual information, which is never negative."""
    of_rows, of_columns = _margins(counts)
    by_chance = of_rows * of_columns / counts.values().sum()
    return _table(counts.indices(), (counts.values() / (by_chance + 1)).log1p(), counts.shape)


def _lexicon(aligned: Tensor) -> Tensor:
    """A translation weighs most if it is likely in both directions, which a mere frequent token is not."""
    of_rows, of_columns = _margins(aligned)
    return _table(aligned.indices(), aligned.values() ** 1.5 / (of_rows * of_columns).sqrt(), aligned.shape)


def _neighbours(ids: Ids, tokens: int) -> list[Tensor]:
    following = _associations(_counts(ids[:-1], ids[1:], (tokens, tokens)))
    return [following, following.t()]


def _reduced(tables: list[Tensor], size: int) -> Tensor:
    """Gives each row of the joined tables `size` numbers, by its principal components (Levy et al. 2015)."""
    table = torch.cat(tables, 1).coalesce()
    rows, values = table.indices()[0], table.values()
    lengths = rows.bincount(values**2, minlength=len(table)).sqrt()
    even = _table(table.indices(), values / lengths[rows], table.shape)
    directions, strengths, _ = torch.svd_lowrank(even, min(size + 1, len(table)), niter=1)
    # The first component is what all tokens have in common.
    reduced = normalize((directions * strengths.sqrt())[:, 1:]) * (lengths > 0)[:, None]
    # Turning them gives each head of attention a share of the strong components.
    turned = reduced @ orthogonal_(torch.empty(reduced.shape[1], size))
    return normalize(turned + _CHANCE * normalize(torch.randn(turned.shape)))
