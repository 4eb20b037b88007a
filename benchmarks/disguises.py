"""Rewrites a URDF so that it describes the same robot and gives less away. For `derivation.py`."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from scipy.spatial.transform import Rotation

from veredit.core.arrays import Floats
from veredit.robots.urdf import read_urdf

DISGUISES = {
    "published": "the maker's file",
    "turned": "the root's frame turned by 90 degrees",
    "scrambled": "every frame turned by right angles, half the axes reversed, names and order shuffled",
    "bare": "as scrambled, but with frames at any angle, and without the empty links that mark the tips",
}


@dataclass(frozen=True)
class Disguised:
    path: Path
    original_names: dict[str, str]
    """Of links and of joints, by their new names."""
    turn: Floats
    """(3, 3) the new root's axes in the old root."""


def disguised(source: Path, kind: str, path: Path, seed: int = 0) -> Disguised:
    rng, urdf = np.random.default_rng(seed), read_urdf(source)
    robot = ElementTree.parse(source).getroot()
    robot[:] = [element for element in robot if element.tag in ("link", "joint", "material")]
    links, joints = robot.findall("link"), robot.findall("joint")
    for link in links:
        link[:] = link.findall("visual")
    for mesh in robot.iter("mesh"):
        mesh.set("filename", str(urdf.mesh_path(mesh.attrib["filename"])))

    root = next(link for link in urdf.links if link not in {joint.child for joint in urdf.joints})
    turns = dict.fromkeys(urdf.links, Rotation.identity())
    if kind == "turned":
        turns[root] = Rotation.from_rotvec(np.eye(3)[seed % 3] * np.pi / 2)
    elif kind != "published":
        square = Rotation.create_group("O")
        for link in urdf.links:
            turns[link] = (
                square[rng.integers(24)] if kind == "scrambled" else Rotation.from_quat(rng.normal(size=4))
            )
    for link in links:
        for visual in link:
            _reframe(visual, turns[link.attrib["name"]], Rotation.identity())
    is_shuffled = kind in ("scrambled", "bare")
    signs = {joint.name: rng.choice((-1, 1)) if is_shuffled else 1 for joint in urdf.joints}
    for element, joint in zip(joints, urdf.joints, strict=True):
        _reframe(element, turns[joint.parent], turns[joint.child])
        sign = signs[joint.name]
        _set(_child(element, "axis"), xyz=sign * turns[joint.child].inv().apply(joint.axis))
        if joint.kind in ("revolute", "prismatic"):
            lower, upper = sorted((sign * joint.lower, sign * joint.upper))
            _set(_child(element, "limit"), lower=lower, upper=upper)
        if mimic := joint.mimic:
            multiplier = sign * signs[mimic.leader] * mimic.multiplier
            _set(_child(element, "mimic"), multiplier=multiplier, offset=sign * mimic.offset)
        is_needed = joint.child in {*(it.parent for it in urdf.joints), *(it.link for it in urdf.visuals)}
        if kind == "bare" and joint.kind == "fixed" and not is_needed:
            robot.remove(element)
            robot.remove(links[urdf.links.index(joint.child)])

    old = sorted({*urdf.links, *signs})
    new = dict(zip(old, map(str, rng.permutation(len(old))) if is_shuffled else old, strict=True))
    for element in robot.iter():
        for key in {"link": ["name"], "joint": ["name"], "mimic": ["joint"]}.get(element.tag, ["link"]):
            if key in element.attrib:
                element.set(key, new[element.attrib[key]])
    if is_shuffled:
        robot.attrib = {"name": "robot"}
        robot[:] = [robot[index] for index in rng.permutation(len(robot))]
    path.write_bytes(ElementTree.tostring(robot))
    return Disguised(path, {name: original for original, name in new.items()}, turns[root].as_matrix())


def _reframe(element: Element, outer: Rotation, inner: Rotation) -> None:
    origin = _child(element, "origin")
    xyz, rpy = (np.array(origin.get(key, "0 0 0").split(), float) for key in ("xyz", "rpy"))
    with warnings.catch_warnings(action="ignore"):  # at gimbal lock, any of the angles' solutions will do
        turned = (outer.inv() * Rotation.from_euler("xyz", rpy) * inner).as_euler("xyz")
    _set(origin, xyz=outer.inv().apply(xyz), rpy=turned)


def _child(element: Element, tag: str) -> Element:
    return SubElement(element, tag) if (found := element.find(tag)) is None else found


def _set(element: Element, **values: Floats | float) -> None:
    for key, value in values.items():
        element.set(key, " ".join(f"{number:.12g}" for number in np.atleast_1d(value)))
