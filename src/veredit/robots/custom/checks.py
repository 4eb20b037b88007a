"""Whether a profile fits its URDF."""

import difflib
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from itertools import pairwise

import numpy as np

from veredit.core.hands import FINGER_NAMES
from veredit.robots.kinematics import Kinematics
from veredit.robots.profile import Profile, axis_vector
from veredit.robots.urdf import Urdf


def first_misfit(profile: Profile, urdf: Urdf) -> str | None:
    """The first setting that is wrong, and why. Each check may rely on those before it."""
    return next(_misfits(profile, urdf), None)


def _misfits(profile: Profile, urdf: Urdf) -> Iterator[str]:
    if profile.root:
        yield from _unknown("root", [profile.root], urdf.links, "link")
        urdf = urdf.below(profile.root)
    yield from _unknown("wrist", [profile.wrist], urdf.links, "link")
    if abs(axis_vector(profile.palm_axis) @ axis_vector(profile.fingers_axis)) > 0.9:
        yield "palm_axis should be at right angles to fingers_axis"
    yield from _couplings(profile, urdf)
    tree = Kinematics(urdf, profile.couplings)
    yield from _fingers(profile, tree)
    yield from _ranges(profile, tree)
    parts = [visual.part for visual in urdf.visuals]
    for key, patterns in (("paint", [it.parts for it in profile.paint]), ("hidden", profile.hidden)):
        for pattern in patterns:
            if parts and not any(fnmatchcase(part, pattern) for part in parts):
                yield f"{key} has {pattern!r}, which matches no part; they are named like {parts[0]!r}"


def _couplings(profile: Profile, urdf: Urdf) -> Iterator[str]:
    followers = [name for coupling in profile.couplings.values() for name in coupling.followers]
    movable = [joint for joint in urdf.joints if joint.kind != "fixed"]
    motors = [joint.name for joint in movable if not joint.mimic and joint.name not in followers]
    yield from _unknown("couplings", followers, [joint.name for joint in movable], "moving joint")
    yield from _unknown("couplings", profile.couplings, motors, "motor")
    for name, coupling in profile.couplings.items():
        if coupling.travel[0] == coupling.travel[1]:
            yield f"couplings.{name}.travel should have two different ends"


def _fingers(profile: Profile, tree: Kinematics) -> Iterator[str]:
    yield from _unknown("fingers", profile.fingers, FINGER_NAMES, "human finger")
    yield from _unknown("tip_offsets_m", profile.tip_offsets_m, profile.fingers, "finger")
    if profile.jaws and profile.fingers.keys() != {"thumb", "index"}:
        yield "fingers should be thumb and index alone, since jaws makes this a gripper"
    if "thumb" not in profile.fingers or not profile.fingers.keys() & {"index", "middle", "ring"}:
        yield "fingers needs a thumb, and an index, middle or ring finger"
    for finger, names in profile.fingers.items():
        yield from _unknown(f"fingers.{finger}", filter(None, names), tree.link_names, "link")
        if not names[-1] or not (names[0] or profile.jaws):
            yield f"fingers.{finger} needs a link in its first place and in its last"
        chain = tree.chain(tree.link(names[-1]))
        for near, far in pairwise(tree.link(name) for name in names if name):
            if near not in tree.chain(far):
                yield f"fingers.{finger} should run from the palm to the tip, along one finger"
        if not profile.jaws and not any(
            map(tree.drive_of, set(chain) - {*tree.chain(tree.link(profile.wrist))})
        ):
            yield f"fingers.{finger} does not move against the wrist's link, {profile.wrist!r}"
    if len({names[-1] for names in profile.fingers.values()}) < len(profile.fingers):
        yield "fingers gives two fingers the same tip"


def _ranges(profile: Profile, tree: Kinematics) -> Iterator[str]:
    yield from _unknown("jaws", profile.jaws, tree.joint_names, "motor")
    if profile.jaws and all(closed == opened for closed, opened in profile.jaws.values()):
        yield "jaws gives the same positions for closed and open"
    for pattern, (low, high) in profile.natural_range.items():
        named = np.array([fnmatchcase(name, pattern) for name in tree.joint_names])
        if not named.any():
            yield f"natural_range has {pattern!r}, which matches no motor of {', '.join(tree.joint_names)}"
        if (np.maximum(tree.lower, low) > np.minimum(tree.upper, high))[named].any():
            yield f"natural_range.{pattern} should rise, and lie within the joint's limits, in radians"


def _unknown(
    key: str, names: Iterator[str] | Collection[str], known: Collection[str], kind: str
) -> Iterator[str]:
    for name in names:
        if name not in known:
            nearest = difflib.get_close_matches(name, known, n=1)
            hint = f"did you mean {nearest[0]!r}?" if nearest else f"there are {', '.join(known)}"
            yield f"{key} names {name!r}, which is no {kind} ({hint})"
