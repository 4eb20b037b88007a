"""Reads the joints and visuals of a URDF file, without opening its meshes."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from veredit.core.arrays import Floats
from veredit.core.errors import AssetError

_JOINT_KINDS = ("fixed", "revolute", "continuous", "prismatic")


@dataclass(frozen=True)
class Mimic:
    """The joint's value is `multiplier` times that of `leader`, plus `offset`."""

    leader: str
    multiplier: float
    offset: float


@dataclass(frozen=True, eq=False)
class Joint:
    name: str
    kind: str
    """`fixed`, `revolute`, `continuous` or `prismatic`."""
    parent: str
    child: str
    T_parent_joint: Floats
    axis: Floats
    """(3,), of unit length."""
    lower: float
    upper: float
    mimic: Mimic | None


@dataclass(frozen=True, eq=False)
class Visual:
    link: str
    T_link_visual: Floats
    shape: str
    """`mesh`, `box`, `sphere` or `cylinder`."""
    filename: str
    """As the URDF writes it; empty for a primitive."""
    scale: Floats
    """(3,) a mesh's scale, or a primitive's extent in metres."""
    colour: Floats | None
    """(3,) sRGB, 0 to 1."""

    @property
    def part(self) -> str:
        """`link/mesh file`, the name by which profiles refer to it."""
        return f"{self.link}/{self.filename.rpartition('/')[2] or self.shape}"


@dataclass(frozen=True, eq=False)
class Urdf:
    path: Path
    links: list[str]
    joints: list[Joint]
    visuals: list[Visual]

    def mesh_path(self, filename: str) -> Path:
        """Resolve a relative path or a `package://` address, whatever the package's folder is called."""
        if address := re.fullmatch(r"package://[^/]+/(.+)", filename):
            candidates = [folder / address[1] for folder in self.path.absolute().parents]
        else:
            candidates = [self.path.parent / filename.removeprefix("file://")]
        for candidate in candidates:
            if candidate.is_file():
                return candidate
        raise AssetError(f"{self.path} names the mesh {filename}, which is missing. Restore that file.")


def read_urdf(path: Path, swapped_names: Sequence[Sequence[str]] = ()) -> Urdf:
    """Parse the file. Each pair of `swapped_names` trades places in the names of links and joints."""
    try:
        robot = ElementTree.parse(path).getroot()
        _swap_names(robot, swapped_names)
        shared = {it.get("name"): it for it in robot.iter("material") if it.find("color") is not None}
        return Urdf(
            path,
            links=[link.attrib["name"] for link in robot.findall("link")],
            joints=[_joint(joint) for joint in robot.findall("joint")],
            visuals=[
                _visual(link.attrib["name"], visual, shared)
                for link in robot.findall("link")
                for visual in link.findall("visual")
            ],
        )
    except (OSError, ElementTree.ParseError, KeyError, ValueError) as error:
        raise AssetError(f"{path} is not a usable URDF file: {error}. Correct or replace it.") from error


def _swap_names(robot: Element, pairs: Sequence[Sequence[str]]) -> None:
    if not pairs:
        return
    swaps = {old: new for a, b in pairs for old, new in ((a, b), (b, a))}
    pattern = re.compile("|".join(map(re.escape, swaps)))
    for element in robot.iter():
        for key in element.attrib.keys() & {"name", "link", "joint"}:
            element.set(key, pattern.sub(lambda match: swaps[match[0]], element.attrib[key]))


def _joint(element: Element) -> Joint:
    name, kind = element.attrib["name"], element.attrib["type"]
    if kind not in _JOINT_KINDS:
        raise ValueError(f"joint {name} is {kind}, and not one of {', '.join(_JOINT_KINDS)}")
    axis = _numbers(element.find("axis"), "xyz", "1 0 0")
    limit, mimic = element.find("limit"), element.find("mimic")
    lower, upper = (float(_numbers(limit, end, "0")[0]) for end in ("lower", "upper"))
    return Joint(
        name,
        kind,
        parent=_child(element, "parent").attrib["link"],
        child=_child(element, "child").attrib["link"],
        T_parent_joint=_origin(element),
        axis=axis / (np.linalg.norm(axis) or 1.0),
        lower=-math.inf if kind == "continuous" else lower,
        upper=math.inf if kind == "continuous" else upper,
        mimic=None
        if mimic is None
        else Mimic(mimic.attrib["joint"], float(mimic.get("multiplier", 1)), float(mimic.get("offset", 0))),
    )


def _visual(link: str, element: Element, shared: dict[str | None, Element]) -> Visual:
    geometry = _child(element, "geometry/*")
    if geometry.tag == "mesh":
        scale = _numbers(geometry, "scale", "1 1 1")
    elif geometry.tag == "box":
        scale = _numbers(geometry, "size", "0 0 0")
    else:
        diameter = 2 * float(geometry.attrib["radius"])
        scale = np.array([diameter, diameter, float(geometry.get("length", diameter))])

    # A visual's own colour comes first, since CAD exports give every material the same empty name.
    colour = element.find("material/color")
    material = element.find("material")
    if colour is None and material is not None and material.get("name") and material.get("name") in shared:
        colour = shared[material.get("name")].find("color")
    rgb = None if colour is None else _numbers(colour, "rgba", "1 1 1 1")[:3]
    return Visual(link, _origin(element), geometry.tag, geometry.get("filename", ""), scale, rgb)


def _origin(element: Element) -> Floats:
    origin = element.find("origin")
    rpy = _numbers(origin, "rpy", "0 0 0")
    (cr, cp, cy), (sr, sp, sy) = np.cos(rpy).tolist(), np.sin(rpy).tolist()
    x, y, z = _numbers(origin, "xyz", "0 0 0").tolist()
    return np.array(
        [
            [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr, x],
            [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr, y],
            [-sp, cp * sr, cp * cr, z],
            [0, 0, 0, 1],
        ]
    )


def _child(element: Element, path: str) -> Element:
    if (child := element.find(path)) is None:
        raise ValueError(f"a <{element.tag}> lacks its {path.removesuffix('/*')}")
    return child


def _numbers(element: Element | None, key: str, default: str) -> Floats:
    return np.array((default if element is None else element.get(key, default)).split(), dtype=float)
