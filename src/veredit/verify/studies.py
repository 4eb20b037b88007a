"""The work on a picture, kept for whoever asks next: its other candidates, an editor, or the next step."""

import hashlib
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from veredit.core.arrays import Rgb
from veredit.language import Reading
from veredit.verify.grounding.eyes import Eyes
from veredit.verify.grounding.scene import Scene
from veredit.verify.pixels import SourcePixels
from veredit.verify.questions import Checklist, write_checklist

_SOURCES_KEPT, _SCENES_KEPT, _MOST_CHECKLISTS = 8, 8, 64

_Kept = TypeVar("_Kept")


@dataclass
class Study:
    """Of one source. `scene` sees it at the working size of `pixels`."""

    pixels: SourcePixels
    scene: Scene
    checklists: dict[Reading, Checklist] = field(default_factory=dict)

    def checklist(self, reading: Reading) -> Checklist:
        if reading not in self.checklists:
            if len(self.checklists) == _MOST_CHECKLISTS:
                self.checklists.clear()
            self.checklists[reading] = write_checklist(reading, self.scene)
        return self.checklists[reading]


class Studies:
    """Knows the latest pictures by their content."""

    def __init__(self, eyes: Eyes) -> None:
        self.eyes = eyes
        self._studies: OrderedDict[bytes, Study] = OrderedDict()
        self._scenes: OrderedDict[bytes, Scene] = OrderedDict()

    def of(self, source: Rgb) -> Study:
        def study() -> Study:
            pixels = SourcePixels(source.copy())
            return Study(pixels, self.scene(pixels.rgb))

        return _recalled(self._studies, source, study, _SOURCES_KEPT)

    def scene(self, rgb: Rgb) -> Scene:
        """Of a picture just as it is given."""
        return _recalled(self._scenes, rgb, lambda: Scene(rgb.copy(), self.eyes), _SCENES_KEPT)


def _recalled(kept: OrderedDict[bytes, _Kept], rgb: Rgb, make: Callable[[], _Kept], most: int) -> _Kept:
    key = hashlib.sha256(rgb.tobytes()).digest() + str(rgb.shape).encode()
    if key not in kept:
        kept[key] = make()
        if len(kept) > most:
            kept.popitem(last=False)
    kept.move_to_end(key)
    return kept[key]
