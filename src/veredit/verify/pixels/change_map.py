"""Where the content changed, once geometry, colour and sharpness are matched.

Each cue is held against what the unedited part of the same pair shows at a like contrast. So a lossless pair
reveals the faintest change, and a pair that went through an autoencoder is not all change.
"""

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask
from veredit.verify.pixels.planes import TINY_PX, Ycc, local_mean, local_rms, quantile, slope, smooth
from veredit.vision import shapes

_SURE = 2.0  # times the threshold, which some of a region must reach
_SURE_PX = 12


def change_map(source: Ycc, old: Ycc, new: Ycc, kept: Mask, usable: Mask, noise: float) -> Mask:
    """`old` is `source` under the result's global colour and sharpness."""
    luma, blue, red = (
        np.where(usable, after - before, np.float32(0)) for before, after in zip(old, new, strict=True)
    )
    if min(usable.shape) < TINY_PX:
        return np.abs(luma) + np.abs(blue) + np.abs(red) > 20
    if noise > 4:
        luma, blue, red = (cv2.medianBlur(plane, 3) for plane in (luma, blue, red))
    contrast = local_rms(old[0] - local_mean(old[0], 5), 7)
    edges = cv2.dilate(slope(smooth(old[0], 1.2)), np.ones((5, 5), np.uint8))
    colour_edges = local_mean(slope(old[1]) + slope(old[2]), 9) + 0.2 * edges
    calm = shapes.eroded(kept, 4)
    calm = calm if calm.mean() > 0.03 else kept
    wide = [local_mean(local_mean(plane, 11), 11) for plane in (luma, blue, red)]
    cues = (
        (np.abs(smooth(luma, 1.5)), edges, 4.0, 0.35, 4.5),
        (cv2.magnitude(smooth(blue, 2), smooth(red, 2)), colour_edges, 3.5, 0.6, 3.0),
        (local_rms(luma - local_mean(luma, 9), 5), contrast, 2.5, 0.3, 2.2),
        (cv2.magnitude(wide[0], cv2.magnitude(wide[1], wide[2])), local_mean(edges, 15), 2.2, 0.08, 3.0),
    )
    slack = _slack(source, old)
    scores = [
        cue / (_threshold(cue, scale, calm, *rest) + share * slack)
        for (cue, scale, *rest), share in zip(cues, (1.0, 1.0, 0.3, 1.0), strict=True)
    ]
    # The wide cue finds faint changes, but would blur the outline of a strong one.
    near = cv2.max(cv2.max(scores[0], scores[1]), scores[2])
    strong = cv2.dilate((near > 2 * _SURE).view(np.uint8), np.ones((25, 25), np.uint8)).view(bool)
    score = np.where(strong, near, cv2.max(near, scores[3]))
    changed = _confirmed((score > 1) & usable, (score > _SURE) & _inland(usable.shape))
    radius_px = max(usable.shape) / 128
    changed = _filled(shapes.closed(changed, radius_px), contrast)
    return _trimmed(changed, np.abs(luma) + np.abs(blue) + np.abs(red)) & usable


def _slack(source: Ycc, expected: Ycc) -> Floats | float:
    """How wrong the models of a global change may be: a share of all that they move."""
    if all(before is after for before, after in zip(source, expected, strict=True)):
        return 0.0
    luma, blue, red = (cv2.absdiff(before, after) for before, after in zip(source, expected, strict=True))
    vivid = cv2.magnitude(source[1], source[2])
    recoloured = min(float(np.mean(blue[::8, ::8] + red[::8, ::8]) / (np.mean(vivid[::8, ::8]) + 3)), 0.5)
    return local_mean(0.1 * luma + 0.15 * (blue + red) + 0.3 * recoloured * vivid, 7)


def _threshold(cue: Floats, scale: Floats, calm: Mask, floor: float, share: float, times: float) -> Floats:
    """`times` the usual size of the cue, as a line in `scale`, but at least `floor + share * scale`."""
    chosen = calm[1::5, 1::5]
    cues, scales = cue[1::5, 1::5][chosen], scale[1::5, 1::5][chosen]
    base = quantile(cues[scales <= quantile(scales, 0.4)], 0.6)
    busy = scales >= max(quantile(scales, 0.8), 1.0)
    rise = quantile((cues[busy] - base) / scales[busy], 0.6)
    return max(floor, 0.4 * floor + times * base) + max(share, times * rise) * scale


def _inland(shape: tuple[int, ...]) -> Mask:
    """Resamplers and networks treat the outermost pixels in their own ways."""
    margin = 4 if min(shape) > 64 else 0
    return np.pad(np.ones((shape[0] - 2 * margin, shape[1] - 2 * margin), bool), margin)


def _confirmed(likely: Mask, sure: Mask) -> Mask:
    count, labels = cv2.connectedComponents(likely.view(np.uint8))
    confirmed = np.bincount(labels[sure & likely], minlength=count) >= min(_SURE_PX, likely.size / 8)
    return confirmed.take(labels) & likely


def _filled(changed: Mask, contrast: Floats) -> Mask:
    """Holes are filled, but for one that holds a thing which stayed while its surroundings changed."""
    outlines, family = cv2.findContours(changed.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    filled = changed.astype(np.uint8)
    for index, outline in enumerate(outlines):
        parent = family[0, index, 3]
        if parent < 0:
            continue
        share = cv2.contourArea(outline) / changed.size
        if share > 0.006:
            hole = cv2.drawContours(np.zeros_like(filled), [outline], 0, 1, cv2.FILLED).view(bool) & ~changed
            surrounds = cv2.contourArea(outlines[parent]) > 0.8 * changed.size
            if share > 0.1 or surrounds or quantile(contrast[hole], 0.5) > 4:
                continue
        cv2.drawContours(filled, [outline], 0, 1, cv2.FILLED)
    return filled.view(bool)


def _trimmed(changed: Mask, difference: Floats) -> Mask:
    """Without the fringe that smoothing adds to a strong change."""
    peak = cv2.dilate(difference, np.ones((13, 13), np.uint8))
    fringe = changed & ~shapes.eroded(changed, 6) & (difference < 0.12 * peak)
    return shapes.closed(changed & ~fringe, 2) & changed
