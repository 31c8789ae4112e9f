"""Linear layers through oneDNN. torch gives fp32 products to MKL, which takes twice as long on AMD processors."""

import platform
from typing import Any

import torch


class _OneDnnLinear(torch.nn.Linear):
    def forward(self, input: torch.Tensor) -> torch.Tensor:
        if input.requires_grad:
            return super().forward(input)
        output: torch.Tensor = torch.ops.mkldnn._linear_pointwise(input, self.weight, self.bias, "none", [], "")
        return output


def use_onednn(model: Any) -> None:
    """For a model whose weights are frozen."""
    if (
        model.device.type == "cpu"
        and platform.machine() in ("x86_64", "AMD64")
        and hasattr(torch.ops.mkldnn, "_linear_pointwise")
    ):
        for module in model.modules():
            if type(module) is torch.nn.Linear:
                module.__class__ = _OneDnnLinear
