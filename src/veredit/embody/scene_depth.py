"""How far away the things are that can hide a robot, from a dataset's meshes and its depth sensor."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import repeat

import cv2
import numpy as np

from veredit.core.arrays import Floats
from veredit.core.camera import Camera
from veredit.embody.observation import Observation
from veredit.formats.episode import Episode
from veredit.robots import render
from veredit.vision import shapes

_SENSOR_BLUR = 0.012  # of the longer side: how far the human's depth bleeds past its outline


def with_depth(seen: Iterable[Observation], episode: Episode | None, camera: Camera) -> Iterator[Observation]:
    """`camera` has the size of the observations' masks."""
    if not episode or not (episode.objects or episode.depths_m):
        yield from seen
        return
    sensed = episode.depths_m() if episode.depths_m else repeat(None)
    for index, (observation, sensed_m) in enumerate(zip(seen, sensed, strict=False)):
        posed = [(it.vertices_m, it.faces, it.T_camera_object[index]) for it in episode.objects]
        depth_m = render.depth_map([it for it in posed if np.isfinite(it[2]).all()], camera)
        if sensed_m is not None:
            depth_m = np.where(np.isfinite(depth_m), depth_m, _without_human(sensed_m, observation))
        yield replace(observation, scene_depth_m=depth_m)


def _without_human(sensed_m: Floats, seen: Observation) -> Floats:
    depth_m = cv2.resize(sensed_m.astype(np.float32), seen.human.shape[::-1], interpolation=cv2.INTER_NEAREST)
    depth_m[shapes.grown(seen.human, _SENSOR_BLUR * max(depth_m.shape))] = np.inf
    return depth_m
