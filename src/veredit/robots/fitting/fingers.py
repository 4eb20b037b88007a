"""Fits a hand of three fingers or more, frame after frame."""

import math

import numpy as np

from veredit.core.arrays import Floats
from veredit.robots.fitting.goals import aim
from veredit.robots.fitting.problem import lay_out
from veredit.robots.fitting.solver import minimise, read_pose
from veredit.robots.hand import RobotHand

_CURLS = (0.0, 1.0, 1.7)
"""Where cold starts begin: 0 is at rest, and 1 has every joint at the middle of its range."""
_COLD_TOLERANCE, _WARM_TOLERANCE = 1e-5, 1e-2


class FingerFitter:
    def __init__(self, hand: RobotHand, depth_weight: float, smoothing: float) -> None:
        self._depth_weight, self._smoothing = depth_weight, smoothing
        self._problem = problem = lay_out(hand)
        self._motors = problem.motors
        self._memory = math.nan
        self._frames = np.zeros((len(problem.rig.parent), 4, 3))
        self._points = np.zeros((len(problem.rig.point_node) + 1, 3))

    def fit(
        self, joints_m: Floats, palm: Floats, toward_elbow: Floats, memory: float
    ) -> tuple[Floats, Floats, Floats, Floats]:
        """The motors, the poses of root and wrist, and the fingertips.

        Args:
            palm: The human's, from `find_palm`.
            memory: How much the previous frame counts: 0 for a fresh start, 1 at 30 frames a second.
        """
        if memory != self._memory:
            self._set_memory(memory)
        problem, frames, inertia = self._problem, self._frames, memory * self._smoothing
        aim(problem.goals, joints_m, palm, frames, toward_elbow, inertia, self._depth_weight, problem.terms)
        q = self._motors.previous.copy() if memory else self._cold_start(palm)
        minimise(problem.rig, problem.terms, self._motors, q, frames, self._points, _WARM_TOLERANCE)
        self._motors.previous[:] = q
        return (
            q,
            read_pose(frames, problem.root_node, problem.T_node_root),
            read_pose(frames, 0, problem.T_palm_wrist),
            self._points.take(problem.tip_points, axis=0),
        )

    def _set_memory(self, memory: float) -> None:
        """Scale the smoothing, so that it lags about as long at any frame rate."""
        self._memory = memory
        usual = self._problem.motors
        self._motors = usual._replace(
            drag=usual.drag * self._smoothing * memory,
            friction=usual.friction * self._smoothing * min(memory, 1.0),
            creep=usual.creep / (memory or 1.0),
        )

    def _cold_start(self, palm: Floats) -> Floats:
        """Lay the palm on the human's, fit from several curls, and keep the best."""
        problem, motors = self._problem, self._motors
        fits = []
        for curl in _CURLS:
            q = motors.rest + curl * ((motors.lower + motors.upper) / 2 - motors.rest)
            self._frames[0] = palm
            cost = minimise(
                problem.rig, problem.terms, motors, q, self._frames, self._points, _COLD_TOLERANCE
            )
            fits.append((cost, q, self._frames[0].copy()))
        _, q, self._frames[0] = min(fits, key=lambda fit: fit[0])
        return q
