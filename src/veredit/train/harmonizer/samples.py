"""What is kept of each frame, and which frames are held out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.embody.lighting import lighting_near
from veredit.vision import shapes
from veredit.vision.harmonizer.view import View, view_of

_LEAST_COVER, _MOST_COVER = 0.005, 0.8
_HELD_OUT_SHARE, _MOST_HELD_OUT_SHARE = 0.2, 0.35
_LEAST_SCENES = 4


@dataclass(frozen=True, eq=False)
class Sample:
    """It takes 16 kB, whatever the frame's size."""

    view: View
    white: Floats
    """As in `Lighting`."""
    scene: str
    """A video, or a folder of pictures."""


@dataclass(frozen=True)
class Split:
    training: list[Sample]
    held_out: list[Sample]
    held_out_scenes: list[str]
    """Empty if the end of each scene was held out instead."""


def sample_of(rgb: Rgb, human: Mask, scene: str) -> Sample | None:
    """None if the frame shows too little of the human, or of the scene. The mask may have any size."""
    height, width = rgb.shape[:2]
    human = shapes.resized_mask(human, width, height)
    if not _LEAST_COVER <= human.mean() <= _MOST_COVER:
        return None
    view = view_of(rgb, [((0, 0, width, height), human.astype(np.float32))])
    return Sample(view, lighting_near(rgb, human).white, scene)


def split(samples: Sequence[Sample], seed: int) -> Split:
    """Hold out about a fifth: whole scenes if there are enough, and otherwise the end of each."""
    counts = Counter(sample.scene for sample in samples)
    chosen: dict[str, int] = {}
    if len(counts) >= _LEAST_SCENES:
        scenes = list(counts)
        for scene in (scenes[index] for index in np.random.default_rng(seed).permutation(len(scenes))):
            share = sum(chosen.values()) / len(samples)
            if share < _HELD_OUT_SHARE and share + counts[scene] / len(samples) <= _MOST_HELD_OUT_SHARE:
                chosen[scene] = counts[scene]
    held_out_counts = chosen or {scene: round(_HELD_OUT_SHARE * count) for scene, count in counts.items()}
    parts = Split([], [], sorted(chosen))
    for sample in samples:
        is_held_out = counts[sample.scene] <= held_out_counts.get(sample.scene, 0)
        (parts.held_out if is_held_out else parts.training).append(sample)
        counts[sample.scene] -= 1
    return parts
