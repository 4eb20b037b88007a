import shutil
import subprocess
import sys

import pytest

from veredit.core.errors import UsageError
from veredit.robots.embodiments import arms, find_robot, pairs

PAPER = {
    "Jaka Zu7 + DexHand021": "jaka_zu7+dexhand021",
    "KUKA + Sharpa": "iiwa+sharpa",
    "Panda + Allegro": "panda+allegro",
    "Panda + Orca": "panda+orca",
    "RM65 + BrainCo": "rm65+revo2",
    "RM75 + RoHand": "rm75+rohand",
    "UR5 + RH56DFX": "ur5+rh56dfx",
    "UR5 + Schunk Hand": "ur5+svh",
    "UR5 + Shadow Hand": "ur5+shadow",
    "UR5 + Wuji": "ur5+wuji",
    "xArm + Ability": "xarm+ability",
    "xArm + Leap": "xarm+leap",
}


def test_the_catalogue_has_the_papers_arms_and_pairs():
    assert [arm.name for arm in arms()] == ["iiwa", "jaka_zu7", "panda", "rm65", "rm75", "ur5", "xarm"]
    assert sorted(pairs()) == sorted([*PAPER.values(), "ur5+rh5dg2"])


@pytest.mark.parametrize(("spelling", "name"), PAPER.items())
def test_the_papers_spellings_work_in_any_case_and_punctuation(spelling, name):
    forms = (spelling, spelling.upper(), spelling.replace(" ", "_"), spelling.replace(" + ", "-"), name)
    assert {find_robot(form).name for form in forms} == {name}


@pytest.mark.parametrize(
    ("asked", "name"),
    [
        ("panda", "panda+allegro"),
        ("Franka arm", "panda+allegro"),
        ("UR5", "ur5+rh56dfx"),
        ("xarm7", "xarm+ability"),
        ("rm_75 + shadow", "rm75+shadow"),
        ("panda+gripper", "panda+gripper"),
    ],
)
def test_an_arm_takes_any_hand_and_alone_takes_the_papers_first(asked, name):
    robot = find_robot(asked)
    assert (robot.name, robot.arm.name, robot.hand.name) == (name, *name.split("+"))
    assert robot.title == f"{robot.arm.title} + {robot.hand.title}"


@pytest.mark.parametrize(("asked", "name"), [("Shadow Hand", "shadow"), ("Panda gripper", "gripper")])
def test_a_hand_alone_has_no_arm(asked, name):
    assert (find_robot(asked).name, find_robot(asked).arm) == (name, None)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ("pnada+allegro", "Unknown arm 'pnada'. Did you mean 'panda'"),
        ("allegro+panda", "The arm comes first. Ask for 'panda\\+allegro'"),
        ("panda+", "names no hand"),
        ("+allegro", "Unknown arm ''"),
        ("panda+alegro", "Did you mean 'allegro'"),
        ("missing.urdf+allegro", "does not exist"),
        ("ur5+rh5dg2", "robots add"),
        ("UR5 RH5DG2", "robots add"),
    ],
)
def test_a_bad_name_is_told_its_cure(asked, message, tmp_path, monkeypatch):
    monkeypatch.setenv("VEREDIT_DATA", str(tmp_path))
    with pytest.raises(UsageError, match=message):
        find_robot(asked)


def test_a_path_may_hold_a_plus(shared, tmp_path):
    folder = shutil.copytree(
        shared / "robots/dexsuite__dex-urdf/robots/hands/allegro_hand", tmp_path / "ur5+c++"
    )
    path = folder / "allegro_hand_right_glb.urdf"
    assert find_robot(str(path)).arm is None
    pair = find_robot(f"ur5+{path}")
    assert (pair.arm.name, pair.hand.dof) == ("ur5", 16)
    assert "/" not in pair.label
    assert find_robot(pair.name) == pair


def test_naming_a_pair_loads_no_heavy_library():
    code = """
import sys
from veredit.robots.arms import parse_base
from veredit.robots.embodiments import find_robot
find_robot("ur5+shadow"), parse_base("2")
print({"numba", "cv2", "scipy", "trimesh"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
