"""Even out the light of a plate's sources, so that neither their seams nor their shadows show.

Arms move and their shadows with them, so a soft slope that only one source has is not the scene's.
The plate's light is integrated from the slopes that the sources share.
"""

import cv2
import numpy as np
from numba import njit

from veredit.core.arrays import Floats
from veredit.vision.fill.choice import Candidate
from veredit.vision.fill.membrane import membrane

_F = np.float32
_SOFT = 0.05  # tone per cell: anything steeper is an edge, and stays as its source has it
_FLAT = 0.008
_TINT = 0.025
_MOST_LIFT = 0.7
_ANCHOR = 5e-4  # ties the plate to its sources' light, over some 45 cells


def lifts(candidates: list[Candidate], weights: Floats) -> dict[int, Floats]:
    """For each candidate in use, by its number, the (H, W, 3) change of its tone."""
    tones = np.stack([one.tone for one in candidates])
    say = np.stack([one.usable * (_F(1.02) - one.shade) ** 2 * (_F(1.02) - one.doubt) for one in candidates])
    say[[one.source.invented for one in candidates]] *= _F(1e-3)
    blend, push = _slopes(tones, weights, say)
    even = blend + membrane(np.zeros_like(blend), np.full(blend.shape[:2], _F(_ANCHOR)), push)
    result = {}
    for k in np.flatnonzero(weights.any(axis=(1, 2))):
        weight = cv2.merge([weights[k]] * 3)
        change, share = (
            cv2.GaussianBlur(plane, (7, 7), 1.5) for plane in ((even - tones[k]) * weight, weight)
        )
        result[int(k)] = np.clip(change / (share + _F(1e-9)), -_MOST_LIFT, _MOST_LIFT)
    return result


@njit(cache=True, nogil=True, fastmath=True)
def _slopes(tones: Floats, weights: Floats, say: Floats) -> tuple[Floats, Floats]:
    """The blend of the sources, and the push that bends it to their shared slopes."""
    count, height, width = weights.shape
    blend, push = np.zeros_like(tones[0]), np.zeros_like(tones[0])
    bend = np.empty(3, np.float32)
    for k in range(count):
        for y in range(height):
            for x in range(width):
                if weights[k, y, x] > 0:
                    for c in range(3):
                        blend[y, x, c] += weights[k, y, x] * tones[k, y, x, c]
    for dy, dx in ((0, 1), (1, 0)):
        sums = np.zeros((height, width, 8), np.float32)  # of the chosen sources' slopes, and of all soft ones
        for k in range(count):
            for y in range(height - dy):
                for x in range(width - dx):
                    voice = min(say[k, y, x], say[k, y + dy, x + dx])
                    if voice == 0:
                        continue
                    red = tones[k, y + dy, x + dx, 0] - tones[k, y, x, 0]
                    green = tones[k, y + dy, x + dx, 1] - tones[k, y, x, 1]
                    blue = tones[k, y + dy, x + dx, 2] - tones[k, y, x, 2]
                    chosen = weights[k, y, x] + weights[k, y + dy, x + dx]
                    voice /= _F(1) + (red * red + green * green + blue * blue) / _F(3 * _FLAT**2)
                    for c, slope in enumerate((red, green, blue, _F(1))):
                        sums[y, x, c] += chosen * slope
                        sums[y, x, 4 + c] += voice * slope
        for y in range(height - dy):
            for x in range(width - dx):
                if blend[y, x, 0] == 0 or blend[y + dy, x + dx, 0] == 0 or sums[y, x, 3] == 0:
                    continue
                own, shared = _F(1) / sums[y, x, 3], _F(1) / sums[y, x, 7]
                steep = (sums[y, x, 0] ** 2 + sums[y, x, 1] ** 2 + sums[y, x, 2] ** 2) * own * own
                soft = _F(1) / (_F(1) + (steep / _F(3 * _SOFT**2)) ** 2)
                for c in range(3):
                    slope = (_F(1) - soft) * own * sums[y, x, c] + soft * shared * sums[y, x, 4 + c]
                    bend[c] = slope - (blend[y + dy, x + dx, c] - blend[y, x, c])
                # A change of hue is the outline of a thing that only one source has, and must not bleed.
                light = (bend[0] + bend[1] + bend[2]) / _F(3)
                hue = (bend[0] - light) ** 2 + (bend[1] - light) ** 2 + (bend[2] - light) ** 2
                heed = _F(1) / (_F(1) + (hue / (_F(_TINT) + _F(0.4) * abs(light)) ** 2) ** 2)
                for c in range(3):
                    push[y, x, c] -= heed * bend[c]
                    push[y + dy, x + dx, c] += heed * bend[c]
    return blend, push
