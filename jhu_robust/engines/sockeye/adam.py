"""torch's fused Adam kernel, without `torch.optim.Optimizer`, whose first use imports the compiler."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.optim.adam import adam

from jhu_robust.engines.settings import TrainingSettings


class Adam:
    def __init__(self, parameters: Iterable[Tensor], settings: TrainingSettings) -> None:
        self._parameters = [parameter for parameter in parameters if parameter.requires_grad]
        self._settings = settings
        self.state = {
            "means": [torch.zeros_like(parameter) for parameter in self._parameters],
            "squares": [torch.zeros_like(parameter) for parameter in self._parameters],
            "steps": [parameter.new_zeros(()) for parameter in self._parameters],
        }

    @torch.no_grad()
    def step(self, rate: float) -> None:
        if self._settings.clip_norm:
            torch.nn.utils.clip_grad_norm_(self._parameters, self._settings.clip_norm)
        adam(
            self._parameters,
            [parameter.grad for parameter in self._parameters if parameter.grad is not None],
            self.state["means"],
            self.state["squares"],
            [],
            self.state["steps"],
            fused=True,
            amsgrad=False,
            beta1=self._settings.adam_betas[0],
            beta2=self._settings.adam_betas[1],
            lr=rate,
            weight_decay=0.0,
            eps=1e-8,
            maximize=False,
        )
        self.forget_gradients()

    def forget_gradients(self) -> None:
        for parameter in self._parameters:
            parameter.grad = None
