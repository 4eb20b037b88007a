"""A first guess at the hole: smooth inside each surface, and sharp where two surfaces meet.

The colours on the rim are grouped, and each group diffuses into the hole. Hidden edges stop the
diffusion, and rare colours enter weakly. Each pixel then takes the groups that prevail there rather than
the mean of all, which would be a smear.
"""

import cv2
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from veredit.core.arrays import Floats, Ints, Mask
from veredit.vision.fill.grids import grow, spread

_GROUPS = 10
_SAME_SURFACE = np.array([55.0, 20.0, 20.0])  # how far opponent colours vary over one surface
_SMOOTH = 8.0  # the most that colour varies in three pixels of a surface
_HALO = 3  # pixels
_LEAK = 1e-3  # through an edge, so that a cell walled in by edges still gets a colour


def guess(features: Floats, unknown: Mask, wanted: Mask, ordinary: Floats, edges: Floats) -> Floats:
    """Return `features` with the `wanted` part of `unknown` guessed. The rest of `unknown` has no say."""
    pixel, neighbour = _links(wanted, wanted | ~unknown)
    on_rim = ~wanted.ravel()[neighbour]
    if not on_rim.any():
        return features
    conductance = np.where(_crosses(pixel, neighbour, edges, wanted.shape[1]), _LEAK, 1.0)
    conductance[on_rim] *= 0.01 + ordinary.ravel()[neighbour[on_rim]] ** 2

    count = int(wanted.sum())
    number = np.cumsum(wanted.ravel()) - 1
    rows = number[pixel]
    inner = sparse.csc_array(
        (conductance[~on_rim], (rows[~on_rim], number[neighbour[~on_rim]])), shape=(count, count)
    )
    laplacian = sparse.diags_array(np.bincount(rows, conductance, count) + 1e-9) - inner

    rim = _without_halo(features, unknown, edges).reshape(-1, 4)[neighbour[on_rim]]
    group, centres = _group(rim[:, :3] / _SAME_SURFACE)
    inflow = np.zeros((count, len(centres), 5))
    np.add.at(inflow, (rows[on_rim], group), conductance[on_rim, None] * np.c_[rim, np.ones(len(rim))])
    solver = splu(laplacian.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    arrived = solver.solve(inflow.reshape(count, -1)).reshape(inflow.shape)

    likeness = np.exp(-0.5 * np.sum((centres[:, None] - centres) ** 2, axis=2))
    likeness = np.maximum(
        likeness, _on_one_surface(features, unknown, neighbour[on_rim], group, len(centres))
    )
    support = arrived[..., 4] @ likeness
    say = (support / (support.max(axis=1, keepdims=True) + 1e-30)) ** 10
    total = np.einsum("pg,pgc->pc", say, arrived)
    result = features.copy()
    reached = total[:, 4:] > 1e-6  # false where only other unknown pixels surround the hole
    result[wanted] = np.where(reached, total[:, :4] / (total[:, 4:] + 1e-30), features[wanted])
    return result


def _without_halo(features: Floats, unknown: Mask, edges: Floats) -> Floats:
    """Trade the colours next to an arm, which it tints and shades, for those further out on one surface."""
    clear = ~grow(unknown, _HALO)
    further = spread(features, clear.astype(np.float32))
    by_edge = np.zeros(unknown.shape, np.uint8)  # where "further out" may be across an edge
    cv2.polylines(by_edge, list(np.rint(edges).astype(np.int32)), False, 1, 4 * _HALO)
    further[by_edge > 0] = features[by_edge > 0]
    unlike = np.sum(((further - features)[..., :3] / _SAME_SURFACE) ** 2, axis=2, keepdims=True)
    return features + clear.any() * (further - features) / (1 + (2 * unlike) ** 3)


def _on_one_surface(features: Floats, unknown: Mask, rim: Ints, group: Ints, groups: int) -> Floats:
    """For each two groups, from 0 to 1, whether known pixels lead from one to the other without an edge.

    Such groups are one surface under uneven light, and must blend.
    """
    colour = cv2.blur(features[..., :3], (2, 2))
    relief = cv2.morphologyEx(colour, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    smooth = (np.linalg.norm(relief, axis=2) < _SMOOTH) & ~unknown
    count, labels = cv2.connectedComponents(smooth.view(np.uint8), connectivity=4)
    share = np.zeros((groups, count))
    np.add.at(share, (group, labels.ravel()[rim]), 1)
    share = np.sqrt(share / np.maximum(share.sum(axis=1, keepdims=True), 1))[:, 1:]
    return np.minimum(1.5 * share @ share.T, 1)


def _links(inside: Mask, usable: Mask) -> tuple[Ints, Ints]:
    """Flat indices of each pixel of `inside`, paired with each of its usable four neighbours."""
    index = np.arange(inside.size).reshape(inside.shape)
    pixel = np.concatenate([index[1:], index[:-1], index[:, 1:], index[:, :-1]], axis=None)
    neighbour = np.concatenate([index[:-1], index[1:], index[:, :-1], index[:, 1:]], axis=None)
    keep = inside.ravel()[pixel] & usable.ravel()[neighbour]
    return pixel[keep], neighbour[keep]


def _crosses(pixel: Ints, neighbour: Ints, edges: Floats, width: int) -> Mask:
    """Whether each link crosses any edge."""
    first, second = (np.stack(np.divmod(i, width)[::-1]).astype(np.float32) for i in (pixel, neighbour))
    crossed = np.zeros(len(pixel), np.bool_)
    for start, end in edges:
        along = end - start
        normal = np.array([-along[1], along[0]])
        split = np.flatnonzero((normal @ first > normal @ start) != (normal @ second > normal @ start))
        position = along @ ((first[:, split] + second[:, split]) / 2 - start[:, None])
        crossed[split[(position >= 0) & (position <= along @ along)]] = True
    return crossed


def _group(colours: Floats) -> tuple[Ints, Floats]:
    """K-means from far-apart seeds: each colour's group, and the groups' centres."""
    centres = colours[:1].copy()
    while len(centres) < _GROUPS:
        gaps = np.linalg.norm(colours[:, None] - centres, axis=2).min(axis=1)
        if gaps.max() < 0.5:
            break
        centres = np.vstack([centres, colours[gaps.argmax()]])
    for _ in range(4):
        group = np.linalg.norm(colours[:, None] - centres, axis=2).argmin(axis=1)
        for used in np.unique(group):
            centres[used] = colours[group == used].mean(axis=0)
    return group, centres
