"""Whether another view tells the truth about a hole, judged by what shows round the hole."""

import numpy as np
from numba import njit

from veredit.core.arrays import Floats, Mask

_F = np.float32
_OTHER_HUE = 0.075  # in tone
_OTHER_LIGHT = 0.33
_EDGE = 0.06  # the step in tone from cell to cell that stops evidence
_REACH = 0.96  # the share of evidence that passes from one cell of a plain surface to the next
_PRESUMPTION = 0.01  # how much evidence weighs as much as having none
_UNSURE = 0.4  # the doubt about a thing that lies wholly inside the hole
_SAMPLES = 800
_NO_LIFT = np.zeros(3, np.float32)


@njit(cache=True, nogil=True)
def exposure(ours: Floats, theirs: Floats, both: Mask) -> Floats:
    """(3,) what to add to their tones to match ours."""
    every = 1 + int(np.sqrt(both.size / _SAMPLES))
    steps, count = np.zeros((3, both[::every, ::every].size), np.float32), 0
    for y in range(0, both.shape[0], every):
        for x in range(0, both.shape[1], every):
            if both[y, x]:
                for c in range(3):
                    steps[c, count] = ours[y, x, c] - theirs[y, x, c]
                count += 1
    lift = np.zeros(3, np.float32)
    for c in range(3):
        lift[c] = np.median(steps[c, : max(count, 1)])
    return lift


def unlikeness(ours: Floats, theirs: Floats, lift: Floats = _NO_LIFT) -> Floats:
    """(H, W): 0 for one surface, in light or soft shade, and 1 for another. `lift` is added to theirs."""
    return _unlikeness(ours.reshape(-1), theirs.reshape(-1), lift).reshape(ours.shape[:2])


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _unlikeness(ours: Floats, theirs: Floats, lift: Floats) -> Floats:
    result = np.empty(len(ours) // 3, np.float32)
    for k in range(len(result)):
        red = ours[3 * k] - theirs[3 * k] - lift[0]
        green = ours[3 * k + 1] - theirs[3 * k + 1] - lift[1]
        blue = ours[3 * k + 2] - theirs[3 * k + 2] - lift[2]
        light = (red + green + blue) / _F(3)
        hue = (red - light) ** 2 + (green - light) ** 2 + (blue - light) ** 2
        size = hue / (_F(_OTHER_HUE) + _F(0.15) * abs(light)) ** 2 + (light / _F(_OTHER_LIGHT)) ** 2
        result[k] = size * size / (_F(1) + size * size)
    return result


@njit(cache=True, nogil=True, fastmath=True)
def doubt(tone: Floats, wrong: Floats, tested: Mask) -> Floats:
    """Carry how `wrong` a view is in its `tested` cells along its own surfaces, up to their edges.

    So a thing that sticks out of the hole is believed or doubted as a whole. The result is from 0 to 1.
    """
    height, width = tested.shape
    down, across = np.zeros((height, width), np.float32), np.zeros((width, height), np.float32)
    for y in range(height):
        for x in range(width):
            below = right = _F(0)
            for c in range(3):
                below += (tone[min(y + 1, height - 1), x, c] - tone[y, x, c]) ** 2
                right += (tone[y, min(x + 1, width - 1), c] - tone[y, x, c]) ** 2
            down[y, x] = _F(_REACH) / (_F(1) + (below / _F(3 * _EDGE**2)) ** 2) ** 2
            across[x, y] = _F(_REACH) / (_F(1) + (right / _F(3 * _EDGE**2)) ** 2) ** 2
    weight = tested.astype(np.float32)
    total = wrong * weight
    for _ in range(2):
        total, weight = _carried(_carried(total, down), across), _carried(_carried(weight, down), across)
    return (total + _F(_PRESUMPTION * _UNSURE)) / (weight + _F(_PRESUMPTION))


@njit(cache=True, nogil=True, fastmath=True)
def _carried(plane: Floats, passing: Floats) -> Floats:
    """A recursive filter down the columns and up again. It changes `plane`, and returns it transposed."""
    height, width = plane.shape
    for y in range(1, height):
        for x in range(width):
            plane[y, x] += passing[y - 1, x] * (plane[y - 1, x] - plane[y, x])
    for y in range(height - 2, -1, -1):
        for x in range(width):
            plane[y, x] += passing[y, x] * (plane[y + 1, x] - plane[y, x])
    return plane.T.copy()
