"""Writes a chain's picture as the source's file would have it: at its depth, with its profile and alpha."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from veredit.chain.loop import Link
from veredit.core.arrays import Mask, Rgb
from veredit.core.images import Picture, write_edited

_SEE_THROUGH = ("adjust", "recolour")


class Canvas:
    """Editors see transparency as white. What they draw there turns opaque, unless it is only a tone."""

    def __init__(self, picture: Picture) -> None:
        self._picture = picture
        self.edited: Mask = np.zeros(picture.rgb.shape[:2], bool)
        """All that may differ from the source."""

    def take(self, link: Link) -> None:
        assert link.changed is not None
        changed, alpha = link.changed, self._picture.alpha
        if alpha is not None and all(it.action in _SEE_THROUGH for it in link.brief.changes):
            changed = changed & (alpha > 0)
        elif alpha is not None:
            opaque = alpha.copy()
            opaque[changed] = np.iinfo(alpha.dtype).max
            self._picture = replace(self._picture, alpha=opaque)
        self.edited = self.edited | changed

    def write(self, path: Path, on_white: Rgb) -> None:
        rgb, alpha = on_white, self._picture.alpha
        if alpha is not None:
            cover = np.maximum(alpha, 1)[..., None] / np.float32(np.iinfo(alpha.dtype).max)
            rgb = np.clip(np.rint(255 - (255 - on_white) / cover), 0, 255).astype(np.uint8)
        write_edited(path, self._picture, rgb, self.edited)
