"""The white-box filters, in the differentiable form that training needs. `grading` has the fast one.

They work on sRGB values from 0 to 1, in the order of `FILTERS`. An argument of 0 changes nothing.
"""

import torch
from torch import Tensor

from veredit.vision.harmonizer.arguments import LOG_GAINS, LUMA, PIVOT


def filtered(rgb: Tensor, arguments: Tensor) -> Tensor:
    """(B, 3, H, W) pictures under (B, 7) arguments."""
    gains = torch.exp(arguments[:, :3] @ rgb.new_tensor(LOG_GAINS))
    contrast, highlights, shadows, saturation = arguments[:, 3:, None, None, None].unbind(1)
    rgb = rgb * gains[..., None, None]
    rgb = (rgb + contrast * (rgb - PIVOT)).clamp(0, 1)
    rgb = rgb + rgb * (1 - rgb) * (highlights * rgb + shadows * (1 - rgb))
    return (rgb + saturation * (rgb - luma(rgb))).clamp(0, 1)


def luma(rgb: Tensor) -> Tensor:
    """(B, 1, ...) of (B, 3, ...)."""
    return LUMA[0] * rgb[:, :1] + LUMA[1] * rgb[:, 1:2] + LUMA[2] * rgb[:, 2:]
