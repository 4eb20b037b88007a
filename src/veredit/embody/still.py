"""The observation of a still picture."""

from dataclasses import replace

import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.core.camera import Camera
from veredit.core.hands import HandPose, Side
from veredit.embody.looking import Eyes
from veredit.embody.observation import Hand, Observation, Origin
from veredit.vision import arms, lifting
from veredit.vision.hand_networks import Sighting
from veredit.vision.stock_pose import stock_pose

_LEAST_PRESENCE = 0.35


def observe_still(
    eyes: Eyes, rgb: Rgb, camera: Camera, poses: list[HandPose] | None, human: Mask | None
) -> Observation:
    """`rgb`, `camera` and `human` have the working size. `poses` and `human` are the user's, if any."""
    look = eyes.look(rgb, joints_px=projected(poses, camera), human=human)
    observation = Observation([], look.human, look.held, look.sight, look.others)
    if poses is not None:
        missing = max(len(look.hands) + look.others - len(poses), 0)
        hands = [with_forearm(pose, "supplied", look.human, camera) for pose in poses]
        return replace(observation, hands=hands, hands_missing=missing)

    readings = [*look.hands, *(stock_pose(patch, "right") for patch in look.unread)]
    sides = arms.sides([arms.rightness(reading, look.human) for reading in readings])
    hands = [
        lifted(it, side, "seen" if it.presence > _LEAST_PRESENCE else "guessed", look.human, camera)
        for it, side in zip(look.hands, sides, strict=False)
    ]
    for patch, side in zip(look.unread, sides[len(hands) :], strict=True):
        hands.append(lifted(stock_pose(patch, side), side, "guessed", look.human, camera))
    return replace(observation, hands=hands)


def projected(poses: list[HandPose] | None, camera: Camera) -> list[Floats] | None:
    return None if poses is None else [camera.project(pose.joints_m) for pose in poses]


def lifted(sighting: Sighting, side: Side, origin: Origin, human: Mask, camera: Camera) -> Hand:
    joints_m = lifting.lift(lifting.as_side(sighting, side), camera)
    return with_forearm(
        HandPose(side, joints_m, float(np.clip(sighting.presence, 0, 1))), origin, human, camera
    )


def with_forearm(pose: HandPose, origin: Origin, human: Mask, camera: Camera) -> Hand:
    heading = arms.forearm_heading(camera.project(pose.joints_m), human)
    return Hand(pose, arms.forearm_in_space(pose.joints_m, heading, camera), origin)
