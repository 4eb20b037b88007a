"""Tracks, robots and default instructions."""

import re
import runpy
from pathlib import Path

import pytest

from veredit.api import add_robot
from veredit.core.errors import UsageError
from veredit.editors.robot import asks_for_robot, read_request
from veredit.formats.handedit import instruction_for, scope_named, target_of
from veredit.formats.handedit.targets import scope_of

ROBOTS = {
    "Ability": "ability",
    "Allegro": "allegro",
    "DexHand021": "dexhand021",
    "Leap": "leap",
    "OrcaHand": "orca",
    "Revo2": "revo2",
    "RH56DFX": "rh56dfx",
    "RH5DG2": "rh5dg2",
    "RoHand": "rohand",
    "Schunk SVH": "svh",
    "Shadow Hand": "shadow",
    "Sharpa": "sharpa",
    "Wuji": "wuji",
    "Jaka Zu7 + DexHand021": "jaka_zu7+dexhand021",
    "KUKA + Sharpa": "iiwa+sharpa",
    "Panda + Allegro": "panda+allegro",
    "Panda + Orca": "panda+orca",
    "RM65 + BrainCo": "rm65+revo2",
    "RM75 + RoHand": "rm75+rohand",
    "UR5 + RH56DFX": "ur5+rh56dfx",
    "UR5 + RH5DG2": "ur5+rh5dg2",
    "UR5 + Schunk Hand": "ur5+svh",
    "UR5 + Shadow Hand": "ur5+shadow",
    "UR5 + Wuji": "ur5+wuji",
    "xArm + Ability": "xarm+ability",
    "xArm + Leap": "xarm+leap",
}


@pytest.mark.parametrize(("name", "ours"), ROBOTS.items())
def test_a_robot_is_known_whatever_the_case_and_punctuation(name, ours):
    spellings = [name, name.upper(), f" {name.lower()} ", ours]
    spellings += [re.sub(r"\W+", mark, name).lower() for mark in ("", "_", "-", " ")]
    assert {target_of(it) for it in spellings} == {name}
    assert scope_of(name) == ("hand-arm" if "+" in name else "hand-only")


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("inspire", "RH56DFX"),
        ("Orca", "OrcaHand"),
        ("shadow", "Shadow Hand"),
        ("BrainCo", "RM65 + BrainCo"),
        ("schunk(svh)", "Schunk SVH"),
        ("rm_65+BrainCo", "RM65 + BrainCo"),
        ("ur5+schunk_hand", "UR5 + Schunk Hand"),
        (" My Claw ", "My Claw"),
        ("+", "+"),
        ("手", "手"),
    ],
)
def test_aliases_and_strangers(written, name):
    assert target_of(written) == name


@pytest.mark.parametrize(
    ("scope", "spellings"),
    [
        ("hand-only", ["hand", "HandOnly", "hand_only", " Hand-Only "]),
        ("hand-arm", ["handarm", "arm-hand", "ARM_HAND", "Hand_Arm"]),
        ("whole-body", ["Whole_Body"]),
    ],
)
def test_tracks(scope, spellings):
    assert {scope_named(it) for it in spellings} == {scope}


def understood(name):
    instruction = instruction_for(scope_of(name), name)
    request = read_request(instruction)
    return asks_for_robot(instruction), [robot.name for robot in request.robots], request.unread


@pytest.mark.parametrize("name", [name for name in ROBOTS if "RH5DG2" not in name])
def test_the_robot_editor_reads_the_default_instruction_as_that_robot_and_no_more(name):
    assert understood(name) == (True, [ROBOTS[name]], "")


def test_the_rh5dg2_is_understood_once_a_user_has_added_its_urdf(tmp_path, monkeypatch):
    monkeypatch.setenv("VEREDIT_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("VEREDIT_CACHE", str(tmp_path / "cache"))
    with pytest.raises(UsageError, match="no public model"):
        understood("RH5DG2")
    toy = runpy.run_path(str(Path(__file__).parents[2] / "robots/toy_hands.py"))["hand"]()
    add_robot(toy.write(tmp_path / "toy.urdf"), name="rh5dg2")
    for name in ("RH5DG2", "UR5 + RH5DG2"):
        assert understood(name) == (True, [ROBOTS[name]], "")


def test_each_robot_has_a_look_of_its_own():
    looks = {re.search(r"look: (.*?)\.", instruction_for(scope_of(it), it))[1] for it in ROBOTS}
    assert len(looks) == 26


@pytest.mark.parametrize(("scope", "default"), [("hand-only", "allegro"), ("hand-arm", "panda+allegro")])
def test_an_instruction_without_a_robot_still_states_the_track(scope, default):
    assert [robot.name for robot in read_request(instruction_for(scope, None)).robots] == [default]


def test_a_users_robot_is_named_and_never_described_as_another():
    assert "with My Claw robot hands. Make sure" in instruction_for("hand-only", "My Claw")
    assert "look: three red prongs. Make" in instruction_for("hand-only", "My Claw", "three red\nprongs.")
