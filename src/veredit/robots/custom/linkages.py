"""Closes the linkages that a URDF leaves open, so that their bars stay on their fingers."""

import glob

import numpy as np
from scipy.optimize import least_squares

from veredit.core.arrays import Floats
from veredit.robots.custom.bending import Bending
from veredit.robots.custom.digits import Bar
from veredit.robots.custom.framing import rounded
from veredit.robots.custom.solid import Solid, moved
from veredit.robots.profile import Coupling

_KNOTS = 7


def close_linkages(
    bendings: list[Bending], ranges: dict[str, list[float]], doubts: list[str], *, keeps_pads_parallel: bool
) -> dict[str, Coupling]:
    """For each finger with loose bars, a table by which they follow its first hinge.

    The pins' places are only known from the meshes, which is too rough to give the ratio between a finger's
    joints. So a hand's unlimited joints bend alike, a gripper's pads stay parallel, and the bars keep up.
    """
    couplings: dict[str, Coupling] = {}
    for bending in bendings:
        solid, (first, *later) = bending.solid, bending.hinges
        tree, leader = solid.tree, solid.motor(first)
        used = {solid.motor(body) for it in bendings for body in it.digit.bodies}
        bars = {bar: [it for it in bar.bodies if solid.motor(it) not in used] for bar in bending.digit.bars}
        loose = {bar: motors for bar, bodies in bars.items() if (motors := [*filter(solid.is_motor, bodies)])}
        if not loose or not solid.is_motor(first):
            continue
        name = tree.joint_names[leader]
        travel = ranges.get(glob.escape(name)) or rounded([tree.lower[leader], tree.upper[leader]])
        table = np.tile(solid.rest, (_KNOTS, 1))
        table[:, leader] = np.linspace(travel[0], travel[1], _KNOTS)
        passive = [
            it for it in later if solid.is_motor(it) and (keeps_pads_parallel or solid.travel(it) is None)
        ]
        for body in passive:
            ratio = np.sign(solid.axis(body) @ solid.axis(first)) * (
                -1 / len(passive) if keeps_pads_parallel else 1
            )
            table[:, solid.motor(body)] += ratio * (table[:, leader] - solid.rest[leader])
        table = np.clip(table, tree.lower, tree.upper)
        for bar, bodies in loose.items():
            _follow(solid, bar, [solid.motor(body) for body in bodies], table, leader)
        followers = (solid.motor(body) for bodies in (passive, *loose.values()) for body in bodies)
        couplings[name] = Coupling(travel, {tree.joint_names[it]: rounded(table[:, it]) for it in followers})
    if couplings:
        doubts.append(
            f"The URDF leaves the linkages of {', '.join(couplings)} open. Their other joints follow by "
            "tables estimated from the meshes, which are good to look at and too rough to drive motors by. "
            "They are the profile's `couplings`."
        )
    return couplings


def _follow(solid: Solid, bar: Bar, motors: list[int], table: Floats, leader: int) -> None:
    """Fill the columns of `motors`, working outward from rest, so that the bar's pin stays on its host."""
    on_bar, on_host = (solid.local(body, bar.pin) for body in (bar.bodies[-1], bar.host))
    bounds = solid.tree.lower[motors] - 1e-9, solid.tree.upper[motors] + 1e-9

    def miss(values: Floats, q: Floats) -> Floats:
        q[motors] = values
        poses = solid.tree.link_poses(q)
        return 1000 * (moved(poses[bar.bodies[-1]], on_bar) - moved(poses[bar.host], on_host))

    start = int(np.abs(table[:, leader] - solid.rest[leader]).argmin())
    for rows in (table[start:], table[start::-1]):
        values = solid.rest[motors]
        for q in rows:
            q[motors] = values = least_squares(miss, values, bounds=bounds, x_scale="jac", args=(q.copy(),)).x
