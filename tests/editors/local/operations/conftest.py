from dataclasses import dataclass

import cv2
import numpy as np
import pytest

from veredit.editors.base import Task
from veredit.editors.local import LocalEditor
from veredit.vision.fill import fill


@dataclass
class Lawn:
    """Red discs on grass under a blue sky, so that each can be found again by its colour."""

    rgb: np.ndarray
    mask: np.ndarray

    @staticmethod
    def discs(rgb):
        """The centre and the diameter of each, from left to right."""
        red = (rgb[..., 0] > 1.6 * rgb[..., 1]) & (rgb[..., 0] > 120)
        _, _, stats, centres = cv2.connectedComponentsWithStats(red.view(np.uint8))
        sizes = 2 * np.sqrt(stats[1:, cv2.CC_STAT_AREA] / np.pi)
        return sorted((x, y, size) for (x, y), size in zip(centres[1:], sizes, strict=True) if size > 5)


@pytest.fixture(scope="session")
def lawn():
    def lawn(*discs):
        rgb = np.full((200, 300, 3), (70, 140, 60), np.float32)
        rgb += cv2.GaussianBlur(np.random.default_rng(0).normal(0, 14, rgb.shape[:2]), (0, 0), 0.7)[..., None]
        rgb[:70] = (140, 180, 235)
        cover = np.zeros(rgb.shape[:2], np.uint8)
        for x, y, size in discs or [(70, 140, 40)]:
            cv2.circle(cover, (x, y), size // 2, 255, -1, cv2.LINE_AA)
        rgb += ((200, 40, 40) - rgb) * (cover[..., None] / 255)
        return Lawn(np.rint(rgb).astype(np.uint8), cover > 0)

    return lawn


@pytest.fixture(scope="session")
def editor(pixels_only):
    """With no model, so things are given by masks."""
    return LocalEditor(pixels_only.studies, fill)


@pytest.fixture(scope="session")
def edit(editor):
    return lambda rgb, instruction, **more: editor.edit(Task(rgb, instruction, **more))
