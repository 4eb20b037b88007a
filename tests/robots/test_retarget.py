import functools
import runpy
from pathlib import Path

import numpy as np
import pytest
from numba import njit
from scipy.spatial.transform import Rotation

from veredit.core.errors import InputError, UsageError
from veredit.core.hands import FINGER_NAMES, TIPS
from veredit.robots.catalogue import hands
from veredit.robots.fitting import solver
from veredit.robots.hand import load_hand
from veredit.robots.retarget import Retargeter

human_hand = runpy.run_path(str(Path(__file__).with_name("human_poses.py")))["human_hand"]
POSES = ("open", "fist", "pinch", "grasp")
NAMES = [entry.name for entry in hands() if entry.name != "gripper"]
PALM_TOWARD_CAMERA = Rotation.from_matrix(np.array([(0, 0, -1), (1, 0, 0), (0, -1, 0)]).T)
hand_of = functools.cache(load_hand)


@pytest.fixture
def robot(request):
    """Loads a hand. Allegro is the only one that needs no `shared`."""

    def load(name, side="right"):
        if name != "allegro":
            request.getfixturevalue("shared")
        return hand_of(name, side)

    return load


def tilt_deg(pose, expected=PALM_TOWARD_CAMERA):
    return np.degrees((expected.inv() * Rotation.from_matrix(pose.T_camera_wrist[:3, :3])).magnitude())


def angle_deg(a, b):
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b)), np.dot(a, b)))


def turned(joints, turn):
    return turn.apply(joints - joints[9]) + joints[9]


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("name", NAMES)
def test_every_hand_takes_every_pose_from_a_cold_start(robot, name, side):
    hand = robot(name, side)
    retargeter, rng = Retargeter(hand), np.random.default_rng(0)
    for human in POSES:
        turn = Rotation.from_rotvec(rng.normal(size=3) * 2)
        joints = turned(human_hand(human, side), turn)
        pose = retargeter.solve(joints)

        T_camera_link = pose.T_camera_root @ hand.link_poses(pose.q)
        tips = hand.fingertips(pose.q) @ pose.T_camera_root[:3, :3].T + pose.T_camera_root[:3, 3]
        assert np.allclose(pose.tips_m, tips)
        assert np.allclose(pose.T_camera_wrist, T_camera_link[hand.wrist_link] @ hand.T_link_wrist)
        assert np.allclose(pose.T_camera_root[:3, :3].T @ pose.T_camera_root[:3, :3], np.eye(3))
        assert np.allclose(pose.tip_error_m, np.linalg.norm(tips - joints[TIPS][hand.fingers], axis=1))
        assert ((hand.lower <= pose.q) & (pose.q <= hand.upper)).all()
        assert pose.tip_error_m.mean() < (0.008 if len(pose.q) > 9 else 0.012), human
        assert tilt_deg(pose, turn * PALM_TOWARD_CAMERA) < 22, human

        sideways = tips[1:] @ pose.T_camera_wrist[:3, 1] * (1 if side == "right" else -1)
        assert (np.diff(sideways) < -0.004).all(), f"fingers cross in {human}"


@pytest.mark.parametrize("name", NAMES)
def test_a_pinch_closes(robot, name):
    joints = human_hand("pinch")
    joints[4] = joints[8] + (0, 0.014, 0)
    tips = Retargeter(robot(name)).solve(joints).tips_m
    assert np.linalg.norm(tips[0] - tips[1]) < 0.007


@pytest.mark.parametrize("name", NAMES)
def test_the_palm_leaves_room_for_the_held_object(robot, name):
    hand, joints = robot(name), human_hand("grasp")
    pose = Retargeter(hand).solve(joints)
    knuckle = hand.link_names.index(hand.profile.fingers["middle"][0])
    assert (pose.T_camera_root @ hand.link_poses(pose.q)[knuckle])[2, 3] > joints[9, 2] - 0.022


@pytest.mark.parametrize("name", NAMES)
def test_left_mirrors_right(robot, name):
    left, right = (Retargeter(robot(name, it)).solve(human_hand("grasp", it)) for it in ("left", "right"))
    assert np.allclose(left.tips_m * (-1, 1, 1), right.tips_m, atol=0.002)
    assert angle_deg(left.T_camera_wrist[:3, 0] * (-1, 1, 1), right.T_camera_wrist[:3, 0]) < 3


@pytest.mark.parametrize("name", ["allegro", "leap"])
def test_a_large_robot_slides_back_and_keeps_its_fingers_open(robot, name):
    hand, joints = robot(name), human_hand("open")
    pose = Retargeter(hand).solve(joints)
    knuckle = hand.link_names.index(hand.profile.fingers["middle"][0])
    reach = [
        np.linalg.norm(hand.fingertips(q)[2] - hand.link_poses(q)[knuckle, :3, 3])
        for q in (pose.q, 0 * pose.q)
    ]
    assert reach[0] > 0.93 * reach[1]
    assert pose.T_camera_wrist[1, 3] > joints[0, 1] + 0.03


@pytest.mark.parametrize("name", ["leap", "wuji"])
def test_fingers_do_not_follow_a_tracker_into_a_backward_bend(robot, name):
    hand, joints = robot(name), human_hand("open")
    joints[7], joints[8] = joints[6] + (0, -0.017, 0.017), joints[6] + (0, -0.02, 0.038)
    q = Retargeter(hand).solve(joints).q
    for link in hand.profile.fingers[FINGER_NAMES[1]][1:3]:
        motor = hand.kinematics.drive_of(hand.link_names.index(link)).motor
        assert hand.lower[motor] < -0.3
        assert q[motor] >= -0.1


def test_a_low_depth_weight_matches_the_picture_better(robot):
    rng = np.random.default_rng(0)
    noisy = [human_hand(pose) * rng.normal(1, 0.03, (21, 1)) for pose in POSES * 5]

    def image_error(depth_weight):
        retargeter = Retargeter(robot("allegro"), depth_weight=depth_weight)
        tips = np.array([[retargeter.solve(it).tips_m, it[TIPS[:4]]] for it in noisy])
        return np.linalg.norm(np.diff(tips[..., :2] / tips[..., 2:], axis=1), axis=-1).mean()

    assert image_error(0.3) < 0.8 * image_error(1.0)


@pytest.mark.parametrize("name", ["shadow", "orca"])
def test_a_forearm_is_aimed_within_limits_without_tilting_the_palm(robot, name):
    retargeter, joints = Retargeter(robot(name)), human_hand("grasp")
    straight = retargeter.solve(joints)
    forward = straight.T_camera_wrist[:3, 2]
    assert angle_deg(straight.T_camera_root[:3, 2], forward) < 1

    for bend_deg, reachable in ((20, True), (-20, True), (100, False)):
        elbow = Rotation.from_rotvec(straight.T_camera_wrist[:3, 1] * bend_deg, degrees=True).apply(-forward)
        pose = retargeter.solve(joints, forearm=elbow)
        miss_deg = angle_deg(-pose.T_camera_root[:3, 2], elbow)
        assert miss_deg < 1 if reachable else 40 < miss_deg < 75
        assert tilt_deg(pose, Rotation.from_matrix(straight.T_camera_wrist[:3, :3])) < 1


def test_a_clip_is_steadier_than_its_stills(robot):
    frames = human_hand("grasp") + np.random.default_rng(0).normal(0, 0.002, (60, 21, 3))

    def change(dt_s):
        retargeter = Retargeter(robot("allegro"))
        return np.abs(np.diff([retargeter.solve(it, dt_s=dt_s).q for it in frames], axis=0)).mean()

    assert change(1 / 30) < change(None) / 5


@pytest.mark.parametrize(("smoothing", "error_m"), [(1, 0.015), (0.25, 0.01)])
@pytest.mark.parametrize("fps", [10, 30, 120])
def test_smoothing_keeps_up_with_a_moving_closing_hand(robot, fps, smoothing, error_m):
    retargeter = Retargeter(robot("allegro"), smoothing=smoothing)
    for time_s in np.arange(0, 1, 1 / fps):
        closed = min(time_s / 0.6, 1)
        joints = (1 - closed) * human_hand("open") + closed * human_hand("pinch") + (time_s, 0, 0)
        pose = retargeter.solve(joints, dt_s=1 / fps)
        assert pose.tip_error_m.mean() < error_m
    assert np.linalg.norm(pose.tips_m[0] - pose.tips_m[1]) < 0.008


@pytest.mark.parametrize("name", ["allegro", "shadow", "rh56dfx"])
def test_a_clip_settles_soon_after_a_jump_or_a_flip(robot, name):
    retargeter, joints = Retargeter(robot(name)), human_hand("grasp")
    for turn in Rotation.from_rotvec([(0, 0, 0), (0.9, 0, 0), *np.pi * np.eye(3)]):
        retargeter.solve(turned(human_hand("fist"), turn))
        pose = [retargeter.solve(joints, dt_s=1 / 30) for _ in range(15)][-1]
        assert pose.tip_error_m.mean() < 0.008
        assert tilt_deg(pose) < 25


def test_a_still_a_reset_and_a_long_gap_forget_the_past(robot):
    retargeter = Retargeter(robot("allegro"))
    fresh = retargeter.solve(human_hand("grasp"), dt_s=0.03).q

    def after_a_fist(dt_s, between=lambda: None):
        retargeter.solve(human_hand("fist"))
        between()
        return retargeter.solve(human_hand("grasp"), dt_s=dt_s).q

    for q in (after_a_fist(None), after_a_fist(2.0), after_a_fist(0.03, retargeter.reset)):
        assert np.array_equal(q, fresh)
    for dt_s in (0.03, 0):
        assert np.abs(after_a_fist(dt_s) - fresh).max() > 0.1


@pytest.mark.parametrize(("name", "error_m"), [("shadow", 0.01), ("allegro", 0.008), ("rh56dfx", 0.012)])
def test_a_real_track_is_followed(shared, name, error_m):
    retargeter = Retargeter(hand_of(name, "right"))
    poses = [retargeter.solve(it, dt_s=1 / 30) for it in np.load(shared / "data/hand-track/right_hand.npy")]
    assert np.mean([pose.tip_error_m for pose in poses]) < error_m
    assert np.degrees(np.abs(np.diff([pose.q for pose in poses], axis=0)).mean()) < 0.82


def changed(joint, value):
    joints = human_hand("open")
    joints[joint] = value
    return joints


@pytest.mark.parametrize(
    ("joints", "message"),
    [
        (np.zeros((20, 3)), r"shape \(20, 3\)"),
        (changed(7, np.nan), r"joints \[7\] are not finite"),
        (changed(0, np.inf), r"joints \[0\] are not finite"),
        (changed(8, 50), "do not form a hand"),
        (np.ones((21, 3)), "do not form a hand"),
        (np.linspace(0, (0.1, 0.1, 0.1), 21), "do not form a hand"),
        (human_hand("open") * 1000, "in metres"),
    ],
)
def test_joints_that_are_no_hand_are_refused_and_the_clip_goes_on(robot, joints, message):
    disturbed, undisturbed = Retargeter(robot("allegro")), Retargeter(robot("allegro"))
    disturbed.solve(human_hand("open"))
    undisturbed.solve(human_hand("open"))
    with pytest.raises(InputError, match=message):
        disturbed.solve(joints, dt_s=0.03)
    assert np.array_equal(*(it.solve(human_hand("fist"), dt_s=0.03).q for it in (disturbed, undisturbed)))


def test_a_collapsed_finger_still_gives_a_pose(robot):
    joints = human_hand("open")
    joints[6:9] = joints[5]
    assert Retargeter(robot("allegro")).solve(joints).tip_error_m.max() < 0.03


def test_bad_settings_are_refused(robot):
    with pytest.raises(UsageError, match="depth_weight"):
        Retargeter(robot("allegro"), depth_weight=0)
    with pytest.raises(UsageError, match="smoothing"):
        Retargeter(robot("allegro"), smoothing=np.nan)
    with pytest.raises(UsageError, match="dt_s"):
        Retargeter(robot("allegro")).solve(human_hand("open"), dt_s=-1)
    with pytest.raises(InputError, match="forearm"):
        Retargeter(robot("allegro")).solve(human_hand("open"), forearm=np.zeros(3))


@njit
def evaluate(rig, terms, motors, q, frames, points, rates, pulls, jacobian, hessian, slope):
    solver.place(rig, q, frames, rates, points)
    cost = solver.measure(terms, motors, q, points, pulls)
    solver.differentiate(rig, frames, rates, points, jacobian)
    solver.linearise(terms, motors, q, jacobian, pulls, hessian, slope)
    return cost


@pytest.mark.parametrize("name", ["allegro", "shadow", "svh", "rohand"])
def test_derivatives_agree_with_finite_differences(robot, name):
    retargeter = Retargeter(robot(name), depth_weight=0.3)
    for dt_s in (None, 0.03):  # leaves every kind of term in force
        retargeter.solve(human_hand("pinch"), dt_s=dt_s, forearm=np.array([0.3, 1, 0]))
    rig, terms, motors = (
        retargeter._fitter._problem.rig,
        retargeter._fitter._problem.terms,
        retargeter._fitter._motors,
    )
    start = np.random.default_rng(0).uniform(motors.lower, motors.upper)
    size = len(start) + 6

    def at(step):
        frames, points = retargeter._fitter._frames.copy(), retargeter._fitter._points.copy()
        frames[0, :3] = Rotation.from_rotvec(step[-3:]).apply(frames[0, :3])
        frames[0, 3] += step[-6:-3]
        jacobian, slope = np.empty((len(points), size, 3)), np.empty(size)
        scratch = np.empty(len(frames)), np.empty((len(terms.ends), 4)), jacobian, np.empty((size, size))
        cost = evaluate(rig, terms, motors, start + step[:-6], frames, points, *scratch, slope)
        return cost, points, jacobian, slope

    _, _, jacobian, slope = at(np.zeros(size))
    for unknown, step in enumerate(np.eye(size) * 1e-7):
        (cost, points, *_), (cost_before, points_before, *_) = at(step), at(-step)
        assert np.allclose(jacobian[:, unknown], (points - points_before) / 2e-7, atol=1e-6)
        assert 2 * slope[unknown] == pytest.approx((cost - cost_before) / 2e-7, abs=1e-8, rel=1e-5)
