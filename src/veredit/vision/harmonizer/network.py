"""The network: from a reduced picture and its mask to the filters' arguments.

It is told whether the mask holds skin or a painted surface. Skin has a known colour, which says how it is
lit. Paint can have any, so all that can be asked of it is to agree with the scene's light.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from veredit.core.arrays import Floats
from veredit.vision.harmonizer.arguments import FILTERS, REACH
from veredit.vision.harmonizer.filters import luma
from veredit.vision.harmonizer.view import View

_TONES = (-3.0, 0.0, 1.5, 4.0)  # how much a region's mean favours its bright parts, per standard deviation
_STATISTICS = 3 * (3 * len(_TONES) + 3)
_SCENE_FEATURES = 16
_WIDTH = 128


class Network(nn.Module):
    """Untrained, it asks for no change."""

    def __init__(self) -> None:
        super().__init__()
        self.scene = nn.Sequential(
            nn.Conv2d(4, 16, 3, stride=2, padding=1),
            nn.SiLU(),
            nn.Conv2d(16, _SCENE_FEATURES, 3, stride=2, padding=1),
            nn.SiLU(),
        )
        self.trunk = nn.Sequential(
            nn.Linear(_STATISTICS + _SCENE_FEATURES + 1, _WIDTH),
            nn.SiLU(),
            nn.Linear(_WIDTH, _WIDTH),
            nn.SiLU(),
            nn.Linear(_WIDTH, _WIDTH),
            nn.SiLU(),
        )
        self.head = nn.Linear(_WIDTH, 2 * len(FILTERS))
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    def forward(self, rgb: Tensor, mask: Tensor, is_skin: Tensor) -> Tensor:
        """(B, 3, H, W) and (B, 1, H, W) from 0 to 1, and (B) bool, to (B, 7) arguments."""
        colours, cover = _opponent(functional.avg_pool2d(rgb, 2)), functional.avg_pool2d(mask, 2)
        # The outline is left out. A step across it would give a disturbance away, and a render has none.
        outside = 1 - (4 * cover).clamp(max=1)
        near = outside * functional.interpolate(_spread(cover), size=cover.shape[2:])
        statistics = [
            _statistics(_opponent(rgb), mask**8),
            _statistics(colours, near),
            _statistics(colours, outside),
        ]
        scene = self.scene(torch.cat([colours * outside, outside], 1)).mean((2, 3))
        features = self.trunk(torch.cat([*statistics, scene, is_skin[:, None].to(rgb.dtype)], 1))
        for_skin, for_paint = self.head(features).chunk(2, 1)
        return torch.where(is_skin[:, None], for_skin, for_paint).tanh() * rgb.new_tensor(REACH)

    def predict(self, view: View, *, is_skin: bool) -> Floats:
        """(7,) arguments."""
        device = self.head.weight.device
        with torch.inference_mode():
            planes = torch.from_numpy(view).to(device)[None] / 255
            arguments = self(planes[:, :3], planes[:, 3:], torch.tensor([is_skin], device=device))
        return arguments[0].cpu().numpy()


def _opponent(rgb: Tensor) -> Tensor:
    """Lightness, warmth and greenness as logarithms, in which a change of light is a shift."""
    red, green, blue = torch.log(rgb + 0.03).split(1, 1)
    lightness = 2 * torch.log(luma(rgb) + 0.03) + 1.6
    return torch.cat([lightness, 3 * (red - blue), 8 * green - 4 * (red + blue)], 1)


def _spread(cover: Tensor) -> Tensor:
    return functional.avg_pool2d(functional.avg_pool2d(cover, 4), 3, stride=1, padding=1)


def _statistics(colours: Tensor, weights: Tensor) -> Tensor:
    """A region's mean colour at each of `_TONES`, and its spread."""
    colours, weights = colours.flatten(2), weights.flatten(2) + 1e-12
    weights = weights / weights.sum(2, keepdim=True)
    centred = colours - (colours * weights).sum(2, keepdim=True)
    spread = ((centred**2 * weights).sum(2) + 1e-4).sqrt()
    rank = (centred[:, :1] / spread[:, :1, None]).clamp(-2.5, 2.5)
    weights = weights * torch.exp(rank * colours.new_tensor(_TONES)[:, None])
    means = (weights / weights.sum(2, keepdim=True)) @ colours.mT
    return torch.cat([means.flatten(1), 2 * spread], 1)
