"""Where a clip's key frames wait: in files, or in memory for a clip that is filled as it comes."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from veredit.core.arrays import Rgb
from veredit.core.errors import RunFolderError

_RAW_BYTES = 2**30  # beyond these, pictures are packed, which is slower
_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 97, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]


class Shelf:
    """Arrays by name. What `get` returns must not be changed."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._arrays: dict[str, NDArray[Any]] = {}
        self._picture_bytes = 0

    def put(self, name: str, array: NDArray[Any]) -> None:
        if self._folder is None:
            self._arrays[name] = array.copy()
            return
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            np.save(self._folder / f"{name}.npy", array)
        except OSError as error:
            raise RunFolderError(
                f"Key frames cannot be written to {self._folder} ({error.strerror or error}). "
                "Free some space there, or choose another folder."
            ) from error

    def get(self, name: str) -> NDArray[Any]:
        """A file is mapped, so only the parts in use are read."""
        if self._folder is None:
            return self._arrays[name]
        return np.asarray(np.load(self._folder / f"{name}.npy", mmap_mode="c"))

    def put_picture(self, name: str, rgb: Rgb) -> None:
        self._picture_bytes += rgb.nbytes
        packed = self._folder is not None and self._picture_bytes > _RAW_BYTES
        self.put(
            name, cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), _JPEG)[1] if packed else rgb
        )

    def get_picture(self, name: str) -> Rgb:
        array = self.get(name)
        return array if array.ndim == 3 else cv2.cvtColor(cv2.imdecode(array, 1), cv2.COLOR_BGR2RGB)

    def drop(self, name: str) -> None:
        if self._folder is None:
            del self._arrays[name]
        else:
            (self._folder / f"{name}.npy").unlink()
