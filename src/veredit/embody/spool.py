"""Keeps a clip's masks on disk between the passes, so that memory does not grow with its length."""

import pickle
import threading
from typing import IO

from veredit.embody.observation import FrameMasks


class Spool:
    """`file` is a temporary file of this process's own. Any thread may read."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._lock = file, threading.Lock()
        self._starts: list[int] = []

    def append(self, masks: FrameMasks) -> None:
        with self._lock:
            self._starts.append(self._file.seek(0, 2))
            pickle.dump(masks, self._file)

    def __getitem__(self, index: int) -> FrameMasks:
        with self._lock:
            self._file.seek(self._starts[index])
            return pickle.load(self._file)
