"""Turns the outlines of key frames into what an `Appearance` learns from.

SAM often takes a small held object for fingers. So the grasp counts for little, an object that was seen
lying free counts for much, and a second round lets the other key frames overrule the grasp's labels.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from veredit.core.arrays import Floats, Ints, Mask, Rgb
from veredit.vision import shapes
from veredit.vision.appearance import (
    ARM,
    BACKGROUND,
    CLASSES,
    HAND,
    LOOKALIKE,
    THING,
    Appearance,
    Samples,
    describe,
)
from veredit.vision.fingers_or_object import could_be_fingers

_EDGE_PX = 1.5
_STEPS = 300


@dataclass(frozen=True, eq=False)
class Lesson:
    """One key frame. The masks have its size."""

    rgb: Rgb
    human: Mask
    hands: Mask
    things: list[Mask]
    grasps: Mask
    """Round the fingertips."""
    visited: Mask
    """Round the fingertips of the frames nearby."""
    palm_px: float

    @cached_property
    def lookalikes(self) -> list[Mask]:
        """The things that could be taken for fingers."""
        skin = self.human & self.hands
        return [it for it in self.things if could_be_fingers(it, self.rgb, skin, self.palm_px)]

    @property
    def near_lookalikes(self) -> Mask:
        return shapes.distance_to(shapes.union(self.lookalikes, self.human.shape)) < self.palm_px

    @cached_property
    def labels(self) -> Ints:
        labels = np.where(self.human, np.where(self.hands | self.grasps, HAND, ARM), BACKGROUND).astype(
            np.uint8
        )
        for thing in self.things:
            labels[thing & ~self.human] = THING
        return labels

    @property
    def chances(self) -> Floats:
        """(H, W, CLASSES) how far the labels are to be believed."""
        table = np.array(
            [[0.7, 0, 0, 0.3], [0, 1, 0, 0], [0, 0, 1, 0], [0.1, 0, 0, 0.9], [0.05, 0.55, 0, 0.4]]
        )
        return table.astype(np.float32)[np.where(self.human & self.grasps, CLASSES, self.labels)]


def teach(appearance: Appearance, lessons: Sequence[Lesson], seed: int) -> None:
    """The first round. `review` should follow."""
    rng = np.random.default_rng(seed)
    appearance.learn([_samples(lesson, None, rng) for lesson in lessons], _STEPS)


def review(appearance: Appearance, lessons: Sequence[Lesson], seed: int) -> None:
    """Teach again, with more of what it gets wrong."""
    rng = np.random.default_rng(seed + 1)
    appearance.learn(
        [_samples(it, appearance.chances(it.rgb, it.near_lookalikes), rng) for it in lessons], _STEPS
    )


def _samples(lesson: Lesson, answers: Floats | None, rng: np.random.Generator) -> Samples:
    labels, away = lesson.labels, shapes.distance_to(lesson.human)
    core = shapes.eroded(lesson.human, _EDGE_PX)
    scene = (away > _EDGE_PX) & ~shapes.grown(labels == THING, _EDGE_PX)
    fingers, limbs = core & lesson.grasps, core & ~lesson.grasps
    # Each kind of place: its class, how many samples it gives, and how many at most from one pixel.
    kinds = [
        (limbs & (labels == ARM), ARM, 1000, 2),
        (scene, BACKGROUND, 1200, 1),
        (scene & (away < 0.04 * max(labels.shape)), BACKGROUND, 700, 1),
        (scene & lesson.visited, BACKGROUND, 500, 1),
    ]
    for thing in lesson.things:
        label = LOOKALIKE if any(thing is it for it in lesson.lookalikes) else THING
        kinds.append((shapes.eroded(thing & ~lesson.human, 1), label, 500, 3))
    hands = limbs & (labels == HAND)
    if answers is None:
        kinds += [(hands, HAND, 800, 2), (fingers, HAND, 120, 1)]
    else:
        is_human = answers[..., HAND] + answers[..., ARM] > 0.5
        is_thing = shapes.opened(answers[..., THING] > 0.3, 1.5)
        is_cuff = answers[..., ARM] > 0.75
        swallowed = shapes.grown(is_thing & fingers, 1.5) & fingers
        kinds += [
            (hands & ~is_thing & ~is_cuff, HAND, 700, 2),
            (fingers & ~swallowed & ~is_cuff, HAND, 350, 1),
            (swallowed & ~lesson.near_lookalikes, THING, 150, 1),
            (scene & is_human & (away > 4) & ~lesson.grasps, BACKGROUND, 300, 2),
            (limbs & (labels == ARM) & ~is_human, ARM, 400, 1),
        ]
    picks, classes = [], []
    for mask, label, count, repeats in kinds:
        if len(pixels := np.flatnonzero(mask)):
            picks.append(rng.choice(pixels, min(count, repeats * len(pixels))))
            classes.append(np.full(len(picks[-1]), label))
    features = describe(lesson.rgb)
    return Samples(features.reshape(-1, features.shape[2])[np.concatenate(picks)], np.concatenate(classes))
