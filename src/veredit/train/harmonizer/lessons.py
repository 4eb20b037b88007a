"""Pictures whose hands were disturbed, with what they should look like.

The disturbances are not the filters run backward: they are powers and veiling light, which the filters can
only approach.
"""

import math
from dataclasses import dataclass

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import Tensor
from torch.nn import functional

from veredit.vision.harmonizer.filters import luma

_GAMMA = 2.2
_STOP = math.log(2) / _GAMMA
_SCENE_STOPS = (0.8, 0.8, 0.15)  # each way: of all the light, of red over blue, and of green over both
_PERSON_STOPS = (0.4, 0.25, 0.05)  # standard deviations
_HAND_STOPS = (1.2, 1.0, 0.25)
_CONTRAST = _SATURATION = math.log(1.4)
_VEIL = 0.02
_OUTLINE = 1 / 64  # of the side
_PAINT_STRENGTH = 0.6  # a render is lit from the scene, so it starts nearer
_UNDISTURBED_SHARE = 0.1
_PAINTS = np.array([0.03, 0.05, 0.12, 0.3, 0.55, 0.75, 0.85])  # reflectances


@dataclass(frozen=True, eq=False)
class Lesson:
    """Pictures are (B, 3, H, W) sRGB from 0 to 1."""

    truth: Tensor
    disturbed: Tensor
    region: Tensor
    """(B, 1, H, W) how much of the disturbance each pixel took."""
    is_skin: Tensor


def examination(planes: Tensor, whites: Tensor, rng: np.random.Generator, *, is_skin: bool) -> Lesson:
    """From (B, 4, H, W) pictures and masks, and (B, 3) `Lighting.white`. Every one is disturbed."""
    flags = torch.full((len(planes),), is_skin, device=planes.device)
    return _lesson(planes[:, :3], planes[:, 3:], whites, flags, np.ones(len(planes)), rng)


def exercise(planes: Tensor, whites: Tensor, rng: np.random.Generator) -> Lesson:
    """Each scene is first given another light, so that only the scene can tell how its hands should look."""
    count = len(planes)
    planes = planes.flip([axis for axis in (2, 3) if rng.random() < 0.5])
    gains = _log_gains(planes, rng.uniform(-1, 1, (count, 3)) * _SCENE_STOPS).exp()
    rgb, mask = planes[:, :3].clone(), planes[:, 3:]
    rgb[::2] = _elsewhere(rgb[::2], mask[::2], whites[::2], rng)
    rgb, whites = (rgb * gains).clamp(max=1), whites * gains[..., 0, 0] ** _GAMMA
    is_skin = torch.arange(count, device=planes.device) < 0.625 * count
    return _lesson(rgb, mask, whites, is_skin, 1.0 * (rng.random(count) > _UNDISTURBED_SHARE), rng)


def _lesson(
    rgb: Tensor,
    mask: Tensor,
    whites: Tensor,
    is_skin: Tensor,
    strengths: np.ndarray,
    rng: np.random.Generator,
) -> Lesson:
    truth, is_paint = rgb.clone(), ~is_skin
    if is_paint.any():
        truth[is_paint] = _painted(rgb[is_paint], mask[is_paint], whites[is_paint], rng)
    region = _roughened(mask, rng)
    strengths = strengths * np.where(is_skin.cpu().numpy(), 1, _PAINT_STRENGTH)
    return Lesson(truth, truth.lerp(_disturbed(truth, mask, strengths, rng), region), region, is_skin)


def _elsewhere(rgb: Tensor, mask: Tensor, whites: Tensor, rng: np.random.Generator) -> Tensor:
    """Another person, among things of other colours, under the same light. What was white stays white."""
    count, grey = len(rgb), np.full((3, 3), 1 / 3)
    turns = Rotation.from_rotvec(np.outer(rng.uniform(-np.pi, np.pi, count), np.full(3, 3**-0.5)))
    vividness, depth = np.exp(rng.uniform((-1.0, -0.7), (0.4, 0.7), (count, 2)).T)[..., None, None]
    mixing = rgb.new_tensor(vividness * (turns.as_matrix() - grey) + depth * grey)
    white = torch.log(0.8 * whites)[..., None] / _GAMMA
    scene = (white + mixing @ (rgb.clamp(min=0.02).log().flatten(2) - white)).exp().view_as(rgb)
    person = rgb * _log_gains(rgb, rng.normal(size=(count, 3)) * _PERSON_STOPS).exp()
    return scene.lerp(person, (2 * mask).clamp(max=1))


def _painted(rgb: Tensor, mask: Tensor, whites: Tensor, rng: np.random.Generator) -> Tensor:
    """The limbs as a robot's: their own shading, on two paints, under the scene's light."""
    count = len(rgb)
    shading = luma(rgb)
    shading = shading / (1.2 * _mean(shading, mask * shading) + 1e-3)
    colours = np.where(rng.random((2, count, 1)) < 0.15, rng.uniform(0.05, 1, (2, count, 3)), 1)
    paints = rng.choice(_PAINTS, (2, count, 1)) * rng.uniform(0.85, 1.15, (2, count, 1)) * colours
    first, second = ((_tensor(rgb, paint) * whites[..., None, None]) ** (1 / _GAMMA) for paint in paints)
    blotches = rgb.new_tensor(rng.normal(rng.uniform(-2, 0, (count, 1, 1, 1)), 1, (count, 1, 16, 16)))
    parts = (4 * functional.interpolate(blotches, rgb.shape[2:], mode="bilinear")).clamp(0, 1)
    return rgb.lerp(((first + parts * (second - first)) * shading).clamp(max=1), (2 * mask).clamp(max=1))


def _roughened(mask: Tensor, rng: np.random.Generator) -> Tensor:
    """With its outline moved in or out, and feathered."""
    radius = max(round(_OUTLINE * max(mask.shape[2:])), 1)
    size, soft = 2 * radius + 1, functional.pad(mask, [radius] * 4, "replicate")
    soft = functional.avg_pool2d(functional.avg_pool2d(soft, (size, 1), 1), (1, size), 1)
    level = _tensor(mask, rng.uniform(0.35, 0.65, (len(mask), 1)))
    steepness = _tensor(mask, rng.uniform(1.5, 5, (len(mask), 1)))
    return (0.5 + (soft - level) * steepness).clamp(0, 1)


def _disturbed(rgb: Tensor, mask: Tensor, strengths: np.ndarray, rng: np.random.Generator) -> Tensor:
    draws = rng.uniform(-1, 1, (len(rgb), 6)) * strengths[:, None]
    contrast, saturation, veil = _tensor(rgb, draws[:, 3:]).split(1, 1)
    logs = torch.log(rgb.clamp(min=1e-3))
    grey = luma(logs)
    middle = _mean(grey, mask)
    toned = middle + (grey - middle) * (_CONTRAST * contrast).exp()
    logs = toned + (logs - grey) * (_SATURATION * saturation).exp()
    linear = (_GAMMA * (logs + _log_gains(rgb, draws[:, :3] * _HAND_STOPS))).exp()
    linear = linear + _VEIL * veil.clamp(min=0) * (_GAMMA * middle).exp()
    return (linear.log() / _GAMMA).exp().clamp(max=1)


def _log_gains(like: Tensor, stops: np.ndarray) -> Tensor:
    return _tensor(like, _STOP * stops @ np.array([[1, 1, 1], [0.5, 0, -0.5], [-0.5, 0.5, -0.5]]))


def _mean(plane: Tensor, weights: Tensor) -> Tensor:
    return (plane * weights).sum((2, 3), keepdim=True) / (weights.sum((2, 3), keepdim=True) + 1e-6)


def _tensor(like: Tensor, values: np.ndarray) -> Tensor:
    """(B, C) as (B, C, 1, 1)."""
    return like.new_tensor(values)[..., None, None]
