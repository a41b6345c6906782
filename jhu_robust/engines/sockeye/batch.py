"""A batch on its device."""

from typing import NamedTuple

import torch

from jhu_robust.engines.pairs import PAD_ID, Pairs, Rows


class Batch(NamedTuple):
    source: torch.Tensor
    target: torch.Tensor
    labels: torch.Tensor

    @classmethod
    def of(cls, pairs: Pairs, rows: Rows, device: torch.device) -> "Batch":
        return cls(*(torch.from_numpy(ids).to(device) for ids in pairs.padded(rows)))

    @property
    def real_labels(self) -> torch.Tensor:
        return self.labels[self.labels != PAD_ID]
