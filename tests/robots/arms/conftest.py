from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from veredit.core.hands import SIDES
from veredit.robots.arms import Reach, load_pair
from veredit.robots.embodiments import find_robot

# A camera at the world's origin that looks along x and 35 degrees down, with z up.
HEAD = np.eye(4)
HEAD[:3, :3] = Rotation.from_euler("y", 35, degrees=True).as_matrix() @ [[0, 0, 1], [-1, 0, 0], [0, -1, 0]]


@pytest.fixture(scope="session")
def both():
    return lambda name="panda+allegro": {side: load_pair(find_robot(name), side) for side in SIDES}


@pytest.fixture(scope="session")
def acted():
    """Makes a clip with the wrists at given places, fingers ahead, and palms down but for `roll_deg`."""

    def clip(pairs, places_m, roll_deg=0.0, T_world_camera=HEAD):
        count = len(next(iter(places_m.values())))
        T_world_camera = np.broadcast_to(T_world_camera, (count, 4, 4))
        reaches = {}
        for side, path_m in places_m.items():
            hand = pairs[side].hand
            q = np.clip(0.2, hand.lower, hand.upper)
            rolls = Rotation.from_euler("x", np.broadcast_to(roll_deg, count)[:, None], degrees=True)
            wrists = np.tile(np.eye(4), (count, 1, 1))
            wrists[:, :3, :3] = (rolls * Rotation.from_euler("y", 100, degrees=True)).as_matrix()
            wrists[:, :3, 3] = path_m
            wrists = np.linalg.inv(T_world_camera) @ wrists
            roots = wrists @ np.linalg.inv(hand.link_poses(q)[hand.wrist_link] @ hand.T_link_wrist)
            reaches[side] = Reach(np.tile(q, (count, 1)), roots, wrists)
        world = {"T_world_camera": T_world_camera, "up": np.array([0.0, 0.0, 1.0])}
        return SimpleNamespace(args=(pairs, reaches, np.arange(count) / 30), world=world, reaches=reaches)

    return clip


@pytest.fixture(scope="session")
def circles():
    """Two seconds of both wrists circling slowly over a table."""
    turn = np.linspace(0, 2 * np.pi, 60)
    ring_m = 0.05 * np.column_stack([np.cos(turn), np.sin(turn), 0.3 * np.sin(2 * turn)])
    return {"left": np.array([0.3, 0.2, -0.3]) + ring_m, "right": np.array([0.3, -0.2, -0.3]) + ring_m}
