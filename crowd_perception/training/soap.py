"""SOAP (Vyas et al. 2024): Adam in the eigenvectors of each layer's gradient statistics.

On networks this small its extra arithmetic is cheap, and it learns more from each example than Adam does.
"""

from typing import Any

import torch
from torch import Tensor

_MOMENTUM, _MEMORY = 0.9, 0.99
_REFRESH_STEPS = 25
_LONGEST_SIDE = 512  # a longer side of a matrix is left unrotated
_WEIGHT_DECAY = 0.02


class Soap(torch.optim.Optimizer):
    def __init__(self, groups: list[dict[str, Any]]) -> None:
        super().__init__(groups, {"lr": 0.0})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for parameter in group["params"]:
                if parameter.grad is not None:
                    direction = _direction(parameter.grad.reshape(len(parameter), -1), self.state[parameter])
                    parameter.mul_(1 - group["lr"] * _WEIGHT_DECAY * (parameter.ndim > 1))
                    parameter.sub_(direction.reshape(parameter.shape), alpha=group["lr"])


def _direction(gradient: Tensor, state: dict[str, Tensor]) -> Tensor:
    if not state:
        state.update(step=torch.tensor(0.0), mean=torch.zeros_like(gradient), square=torch.zeros_like(gradient))
    step = int(state["step"].add_(1))
    for side, rows in (("left", gradient), ("right", gradient.T)):
        if min(rows.shape) > 1 and len(rows) <= _LONGEST_SIDE:
            spread = state.setdefault(f"{side}_spread", rows.new_zeros(len(rows), len(rows)))
            spread.addmm_(rows, rows.T, beta=_MEMORY, alpha=1 - _MEMORY)
            if step % _REFRESH_STEPS == 1:
                # Sorted by eigenvalue, the new axes stay close to those that `square` was gathered on.
                state[f"{side}_axes"] = torch.linalg.eigh(spread.double())[1].float().contiguous()

    def rotated(matrix: Tensor, *, back: bool = False) -> Tensor:
        if (left := state.get("left_axes")) is not None:
            matrix = (left if back else left.T) @ matrix
        if (right := state.get("right_axes")) is not None:
            matrix = matrix @ (right.T if back else right)
        return matrix

    mean = rotated(state["mean"].lerp_(gradient, 1 - _MOMENTUM)) / (1 - _MOMENTUM**step)
    square = state["square"].lerp_(rotated(gradient).square(), 1 - _MEMORY) / (1 - _MEMORY**step)
    return rotated((mean / (square.sqrt() + 1e-8)).clamp_(-2, 2), back=True)
