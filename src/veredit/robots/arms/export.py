"""Writes a pair as one self-contained URDF, which a simulator can replay."""

import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from veredit.core.arrays import Floats
from veredit.core.errors import UsageError
from veredit.core.files import replacing
from veredit.robots.arms.arm import USUAL_SPEED_RAD_S
from veredit.robots.kinematics import Kinematics
from veredit.robots.mesh import Mesh
from veredit.robots.urdf import Joint

if TYPE_CHECKING:
    from veredit.robots.arms.pair import Pair

_DENSITY_KG_M3 = 1200.0
_SPECK_KG, _SPECK_KG_M2 = 1e-3, 1e-8
"""What a link without a mesh weighs, since simulators refuse a moving body without mass."""
_ARM_EFFORT_NM, _HAND_EFFORT_NM = 150.0, 10.0
_MOST_STL_FACES = 199_999  # MuJoCo reads no more from one file


def write_joined_urdf(pair: "Pair", path: Path, arm_prefix: str, hand_prefix: str) -> None:
    """Joints and looks are exact. Collision shapes, masses and efforts are estimates."""
    arm, hand = pair.arm.kinematics, pair.hand.kinematics
    robot = Element("robot", name=_plain(path.stem))
    SubElement(
        SubElement(robot, "mujoco"), "compiler", discardvisual="false", fusestatic="false", strippath="false"
    )
    folder = path.with_name(f"{path.stem}_meshes")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        robot.extend(_links(arm, pair.arm_mesh, arm_prefix, folder))
        robot.extend(_links(hand, pair.hand.mesh, hand_prefix, folder))
        robot.extend(_joints(arm, arm_prefix, _ARM_EFFORT_NM))
        flange, root = arm_prefix + arm.link_names[pair.arm.flange_link], hand_prefix + hand.link_names[0]
        robot.append(_joint("mount", "fixed", flange, root, pair.T_flange_root))
        robot.extend(_joints(hand, hand_prefix, _HAND_EFFORT_NM))
        ElementTree.indent(robot)
        with replacing(path) as temporary:
            ElementTree.ElementTree(robot).write(temporary, encoding="utf-8", xml_declaration=True)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error}. Choose a folder that can be written to.") from error


def _links(tree: Kinematics, mesh: Mesh, prefix: str, folder: Path) -> Iterator[Element]:
    import trimesh

    def add_mesh(parent: Element, stem: str, solid: Any) -> None:
        with replacing(folder / f"{stem}.stl") as temporary:
            temporary.write_bytes(solid.export(file_type="stl"))
        SubElement(SubElement(parent, "geometry"), "mesh", filename=f"{folder.name}/{stem}.stl")

    for index, name in enumerate(tree.link_names):
        link, stem = Element("link", name=prefix + name), _plain(f"{prefix}{index}_{name}")
        faces = mesh.faces[mesh.link[mesh.faces[:, 0]] == index]
        for part, (albedo, piece) in enumerate(_by_colour(mesh, faces)):
            visual = SubElement(link, "visual")
            add_mesh(visual, f"{stem}_{part}", trimesh.Trimesh(mesh.vertices_m, piece, process=False))
            srgb = np.where(albedo <= 0.0031308, 12.92 * albedo, 1.055 * albedo ** (1 / 2.4) - 0.055)
            SubElement(
                SubElement(visual, "material", name=f"{stem}_{part}"), "color", rgba=_text([*srgb, 1], 4)
            )
        mass_kg, centre_m, inertia = _SPECK_KG, np.zeros(3), _SPECK_KG_M2 * np.eye(3)
        if _is_solid(points_m := mesh.vertices_m[np.unique(faces)]):
            hull = trimesh.convex.convex_hull(points_m)
            add_mesh(SubElement(link, "collision"), f"{stem}_hull", hull)
            mass_kg, centre_m = mass_kg + _DENSITY_KG_M3 * hull.volume, hull.center_mass
            inertia = inertia + _DENSITY_KG_M3 * hull.moment_inertia
        inertial = SubElement(link, "inertial")
        SubElement(inertial, "origin", xyz=_text(centre_m), rpy="0 0 0")
        SubElement(inertial, "mass", value=_text([mass_kg]))
        moments = {f"i{'xyz'[i]}{'xyz'[j]}": _text([inertia[i, j]]) for i in range(3) for j in range(i, 3)}
        SubElement(inertial, "inertia", moments)
        yield link


def _by_colour(mesh: Mesh, faces: Any) -> Iterator[tuple[Floats, Any]]:
    """Flat pieces, such as decals, are left out: simulators cannot take their hulls."""
    albedos = mesh.albedo[faces[:, 0]]
    _, first, which = np.unique(albedos @ (1.0, math.e, math.pi), return_index=True, return_inverse=True)
    for colour, albedo in enumerate(albedos[first]):
        same = faces[which == colour]
        for piece in np.array_split(same, 1 + len(same) // _MOST_STL_FACES):
            if _is_solid(mesh.vertices_m[np.unique(piece)]):
                yield albedo, piece


def _is_solid(points_m: Floats) -> bool:
    return len(points_m) > 3 and bool(np.linalg.eigvalsh(np.cov(points_m.T))[0] > 1e-9)


def _joints(tree: Kinematics, prefix: str, effort: float) -> Iterator[Element]:
    for joint in tree.joint_of.values():
        element = _joint(
            prefix + joint.name, joint.kind, prefix + joint.parent, prefix + joint.child, joint.T_parent_joint
        )
        if joint.kind != "fixed":
            SubElement(element, "axis", xyz=_text(joint.axis))
            speed = joint.velocity if math.isfinite(joint.velocity) else USUAL_SPEED_RAD_S
            SubElement(element, "limit", _range(tree, joint), effort=_text([effort]), velocity=_text([speed]))
            drive = tree.drives[joint.name]
            if (leader := tree.joint_names[drive.motor]) != joint.name and len(drive.values) == 2:
                slope, offset = _text([drive(1.0) - drive(0.0)]), _text([drive(0.0)])
                SubElement(element, "mimic", joint=prefix + leader, multiplier=slope, offset=offset)
        yield element


def _range(tree: Kinematics, joint: Joint) -> dict[str, str]:
    """What the joint's motor can bring it to."""
    if joint.kind == "continuous":
        return {}
    drive = tree.drives[joint.name]
    values = [
        drive(position) for position in np.linspace(tree.lower[drive.motor], tree.upper[drive.motor], 200)
    ]
    return {"lower": _text([min(values)]), "upper": _text([max(values)])}


def _joint(name: str, kind: str, parent: str, child: str, pose: Floats) -> Element:
    element = Element("joint", name=name, type=kind)
    SubElement(element, "parent", link=parent)
    SubElement(element, "child", link=child)
    # Yaw comes first and the rest from what it leaves, which stays exact at a pitch of 90 degrees.
    yaw = math.atan2(pose[1, 0], pose[0, 0])
    ahead, left = (math.cos(yaw), math.sin(yaw)) @ pose[:2], (-math.sin(yaw), math.cos(yaw)) @ pose[:2]
    rpy = (math.atan2(-left[2], left[1]), math.atan2(-pose[2, 0], ahead[0]), yaw)
    SubElement(element, "origin", xyz=_text(pose[:3, 3]), rpy=_text(rpy))
    return element


def _text(numbers: Iterable[float], digits: int = 10) -> str:
    return " ".join(f"{number + 0.0:.{digits}g}" for number in numbers)


def _plain(name: str) -> str:
    return re.sub(r"[^0-9A-Za-z]+", "_", name)
