"""Brighter, warmer, sharper, black and white: of the picture, of a thing, or under the user's mask."""

import math

import cv2
import numpy as np

from veredit.core.arrays import Rgb
from veredit.editors.base import Task
from veredit.editors.local import tones
from veredit.editors.local.finding import locate
from veredit.editors.local.workbench import Made, Workbench
from veredit.language import Change, degrees
from veredit.vision import shapes


def declines(change: Change, task: Task) -> str | None:
    return None


def make(bench: Workbench) -> Made:
    task, change = bench.task, bench.change
    amount = 0.5 if degrees.is_slight(change.text) else 1.8 if degrees.is_strong(change.text) else 1.0
    amount *= (change.sign or 1) * bench.pick((1.0, 1.5, 0.6))
    rgb = _graded(task.rgb, change, amount, task.seed)
    where = shapes.union(locate(bench, change.target).masks, rgb.shape) if change.target else task.mask
    return Made(rgb if where is None else np.where(where[..., None], rgb, task.rgb))


def _graded(rgb: Rgb, change: Change, amount: float, seed: int) -> Rgb:
    match change.quality:
        case "brightness":
            return tones.brightened(rgb, 0.9 * amount)
        case "contrast":
            return tones.contrasted(rgb, math.exp(0.35 * amount), float(np.clip(rgb.mean() / 255, 0.2, 0.8)))
        case "saturation":
            return tones.saturated(rgb, max(1 + 0.45 * amount, 0))
        case "greyscale":
            return tones.saturated(rgb, 0)
        case "sharpness" if amount > 0:
            return tones.sharpened(rgb, 1.5 * amount)
        case "sharpness":
            return cv2.GaussianBlur(rgb, (0, 0), -amount * max(rgb.shape) / 150)
        case "noise":
            return tones.grained(rgb, 9 * amount, seed) if amount > 0 else tones.denoised(rgb, -amount)
        case _:
            return tones.warmed(rgb, amount)
