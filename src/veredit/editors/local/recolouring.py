"""Giving a thing another colour."""

import cv2
import numpy as np
from PIL import ImageColor

from veredit.editors.base import Task
from veredit.editors.local.finding import locate
from veredit.editors.local.workbench import Made, Workbench
from veredit.language import Change
from veredit.vision import shapes


def declines(change: Change, task: Task) -> str | None:
    return None


def make(bench: Workbench) -> Made:
    rgb, located = bench.task.rgb, locate(bench, bench.change.target)
    mask = shapes.union(located.masks, rgb.shape)
    name = {"blond": "burlywood", None: "teal"}.get(bench.change.colour, bench.change.colour) or "teal"
    wanted = cv2.cvtColor(np.array([[ImageColor.getrgb(name)]], np.float32) / 255, cv2.COLOR_RGB2Lab)[0, 0]
    lab = cv2.cvtColor(rgb.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    lab[..., 0] += wanted[0] - np.median(lab[mask, 0])
    lab[..., 1:] = wanted[1:]
    painted = np.rint(255 * cv2.cvtColor(lab, cv2.COLOR_Lab2RGB).clip(0, 1)).astype(np.uint8)
    return Made(np.where(mask[..., None], painted, rgb), located.notes)
