import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from veredit.robots.hand import load_hand
from veredit.robots.retarget import Retargeter
from veredit.robots.showing.poses import human_hand

toys = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("toy_hands.py"))))
TOYS = {
    "parallel": toys.parallel_gripper(),
    "two motors": toys.parallel_gripper(mimic=False),
    "linkage": toys.linkage_gripper(),
    "open linkage": toys.linkage_gripper(mimic=False),
    "one jaw": toys.hinged_gripper(),
}


@pytest.fixture
def gripper(tmp_path, monkeypatch):
    def load(name, side="right"):
        if name == "gripper":
            return load_hand(name, side)
        monkeypatch.setenv("VEREDIT_CACHE", str(tmp_path / "cache"))
        return load_hand(str(TOYS[name].write(tmp_path / "toy.urdf")), side)

    return load


def pinching(gap_m, side="right"):
    """A negative gap has the tips crossed."""
    joints = human_hand("grasp", side)
    middle, span = (joints[4] + joints[8]) / 2, joints[4] - joints[8]
    joints[[4, 8]] = middle + np.outer((0.5, -0.5), span) * gap_m / np.linalg.norm(span)
    return joints


def turns_deg(poses):
    turns = Rotation.from_matrix([pose.T_camera_wrist[:3, :3] for pose in poses])
    return np.degrees((turns[:-1].inv() * turns[1:]).magnitude())


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("name", ["gripper", *TOYS])
def test_the_jaws_open_as_far_as_thumb_and_index(gripper, name, side):
    hand = gripper(name, side)
    assert (hand.is_gripper, hand.fingers) == (True, [0, 1])
    assert set(hand.link_finger) == ({-1, 0} if name == "one jaw" else {-1, 0, 1})
    for human_m, jaws_m in ((0.01, 0.0), (0.045, 0.045), (0.07, 0.07)):
        joints = pinching(human_m, side)
        pose = Retargeter(hand).solve(joints)
        assert np.linalg.norm(pose.tips_m[0] - pose.tips_m[1]) == pytest.approx(jaws_m, abs=0.002)
        assert np.allclose(pose.tips_m.mean(axis=0), joints[[4, 8]].mean(axis=0))
        assert np.allclose(
            pose.tips_m, (hand.fingertips(pose.q) @ pose.T_camera_root[:3, :3].T) + pose.T_camera_root[:3, 3]
        )
        assert np.linalg.det(pose.T_camera_root) == pytest.approx(1)
        assert ((hand.lower <= pose.q) & (pose.q <= hand.upper)).all()
        ahead = pose.tips_m.mean(axis=0) - joints[0]
        assert pose.T_camera_wrist[:3, 2] @ ahead > 0.85 * np.linalg.norm(ahead)
    assert pose.tip_error_m.max() < (0.02 if name == "one jaw" else 0.006)


def test_the_pandas_gripper_is_cut_from_its_arm(gripper):
    hand = gripper("gripper")
    assert (hand.link_names[0], hand.joint_names) == ("panda_hand", ["panda_finger_joint1"])
    assert np.ptp(hand.mesh.vertices_m, axis=0).max() < 0.21
    assert Retargeter(hand).solve(pinching(0.13)).q == pytest.approx([0.04])


@pytest.mark.parametrize("name", ["linkage", "open linkage"])
def test_a_linkages_pads_and_bars_stay_parallel(gripper, name):
    hand = gripper(name)
    assert [links[-1] for links in hand.profile.fingers.values()] == ["a_pad", "b_pad"]
    poses = dict(zip(hand.link_names, hand.link_poses(hand.jaw_ends[0])[:, :3, :3], strict=True))
    assert np.allclose(poses["a_pad"], np.eye(3), atol=0.01)
    assert np.allclose(poses["b_bar"], poses["b"], atol=0.05)
    assert not np.allclose(poses["b"], np.eye(3), atol=0.5)


@pytest.mark.parametrize("side", ["left", "right"])
def test_the_gripper_does_not_flip_as_noisy_tips_meet_and_cross(gripper, side):
    retargeter, rng = Retargeter(gripper("parallel", side)), np.random.default_rng(0)
    gaps_m = np.linspace(0.08, -0.02, 60)
    poses = [retargeter.solve(pinching(gap, side) + rng.normal(0, 0.001, (21, 3))) for gap in gaps_m]
    assert turns_deg(poses).max() < 10
    assert turns_deg([poses[0], poses[-1]]) < 45


def test_on_a_real_track_it_turns_little_more_than_the_palm(shared, gripper):
    track = np.load(shared / "data/hand-track/right_hand.npy").astype(float)
    jaws, palm = (Retargeter(hand) for hand in (gripper("gripper"), load_hand("shadow", "right")))
    turns = [turns_deg([it.solve(joints, dt_s=1 / 30) for joints in track]) for it in (jaws, palm)]
    assert turns[0].mean() < 2 * turns[1].mean()
    assert turns[0].max() < 1.5 * turns[1].max()
