"""The reference views of robots, each read and embedded once."""

import functools
from pathlib import Path

import numpy as np

from veredit.bench.cache import ScoreCache, cache_key
from veredit.bench.handedit.decoding import read_grey_mask
from veredit.bench.handedit.models import Network
from veredit.bench.handedit.parts import VERSION
from veredit.bench.handedit.reading import digest_of
from veredit.core.arrays import Floats, Rgb
from veredit.core.errors import InputError
from veredit.core.images import read_picture
from veredit.formats.handedit import Sample
from veredit.metrics import embodiment

_REMEMBERED_VIEWS = 1024


class Gallery:
    def __init__(self, clip: Network | None, pad_px: int, cache: ScoreCache) -> None:
        self._clip, self._pad_px, self._cache = clip, pad_px, cache
        self._known = functools.lru_cache(_REMEMBERED_VIEWS)(self._look)

    def embeddings(self, sample: Sample) -> list[Floats]:
        """One for each view, or none without CLIP. Raises InputError if a view cannot be used."""
        views = [self._known(*view) for view in zip(sample.refs, sample.ref_masks, strict=True)]
        if faults := [it for it in views if isinstance(it, str)]:
            raise InputError(" ".join(faults))
        return [it for it in views if isinstance(it, np.ndarray)]

    def _look(self, path: Path, mask_path: Path | None) -> Floats | str | None:
        try:
            if self._clip is None:
                self._cut_out(path, mask_path)
                return None
            digests = [digest_of(it) for it in (path, mask_path) if it]
            key = cache_key("view", VERSION, digests, self._pad_px, self._clip.identity)
            if (kept := self._cache.get(key)) is None:
                kept = np.asarray(self._clip.run([self._cut_out(path, mask_path)]), np.float32).tobytes()
                self._cache.put(key, kept)
        except InputError as error:
            return str(error)
        return np.frombuffer(kept, np.float32)

    def _cut_out(self, path: Path, mask_path: Path | None) -> Rgb:
        picture = read_picture(path)
        mask = embodiment.resampled_mask(read_grey_mask(mask_path)[0], picture.size_wh) if mask_path else None
        return embodiment.cut_out(picture.rgb, mask, self._pad_px)
