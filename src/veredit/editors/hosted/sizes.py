"""Chooses, among the sizes that a service takes, the canvas that a picture fills best."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

Size = tuple[int, int]
"""Width and height."""

_STEP_PX = 16
_SEARCH_STEPS = 4
_SCALING_COST = 0.2
"""Beside that of padding: 1% of padding is as bad as 5% more or fewer pixels than were wanted."""


@dataclass(frozen=True)
class SizeRule:
    """Any size within these limits whose sides are multiples of 16."""

    least_pixels: int
    most_pixels: int
    most_ratio: float
    longest_side: float = math.inf

    def canvas(self, size_wh: Size) -> Size:
        """As near to the picture's own size as the rule allows."""
        ratio = min(max(size_wh[0] / size_wh[1], 1 / self.most_ratio), self.most_ratio)
        most = min(self.most_pixels, self.longest_side**2 / max(ratio, 1 / ratio))
        pixels = min(max(_area_to_hold(size_wh, ratio), self.least_pixels), most)
        wanted = math.sqrt(pixels * ratio), math.sqrt(pixels / ratio)
        steps = range(-_SEARCH_STEPS, _SEARCH_STEPS + 1)
        widths, heights = ([(round(side / _STEP_PX) + it) * _STEP_PX for it in steps] for side in wanted)
        return min(
            filter(self._allows, product(widths, heights)),
            key=lambda it: _misfit(size_wh, it) + _SCALING_COST * abs(math.log(math.prod(it) / pixels)),
        )

    def _allows(self, size_wh: Size) -> bool:
        short, long = sorted(size_wh)
        in_shape = long <= min(short * self.most_ratio, self.longest_side)
        return in_shape and self.least_pixels <= short * long <= self.most_pixels


def nearest_shape(size_wh: Size, shapes: Iterable[Size]) -> Size:
    """The size or the ratio that needs the least padding."""
    return min(shapes, key=lambda it: _misfit(size_wh, it))


def canvas_of_ratio(size_wh: Size, ratio: Size, least_pixels: int, most_pixels: int) -> Size:
    """A canvas of exactly that ratio, which holds the picture at its own size if the limits allow."""
    pixels = min(max(_area_to_hold(size_wh, ratio[0] / ratio[1]), least_pixels), most_pixels)
    times = round(math.sqrt(pixels / math.prod(ratio)))
    return ratio[0] * times, ratio[1] * times


def read_pair(text: object, between: str) -> Size | None:
    """The numbers in "1024x768" or "4:3". None for anything else, such as "auto"."""
    found = re.fullmatch(rf"([1-9]\d{{0,3}}){between}([1-9]\d{{0,3}})", str(text))
    return (int(found[1]), int(found[2])) if found else None


def _area_to_hold(size_wh: Size, ratio: float) -> float:
    return max(size_wh[0] ** 2 / ratio, size_wh[1] ** 2 * ratio)


def _misfit(first: Size, second: Size) -> float:
    return abs(math.log(first[0] * second[1] / (first[1] * second[0])))
