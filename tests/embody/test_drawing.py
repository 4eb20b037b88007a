"""Steps 3 to 7 on the demo generator's truth, with no model between."""

from dataclasses import replace

import numpy as np
import pytest

from veredit.core.colour import to_linear, to_srgb
from veredit.demo import Scene
from veredit.embody.compositing import composite
from veredit.embody.drawing import Drawer
from veredit.embody.erasing import erase_still
from veredit.embody.lighting import estimate_lighting
from veredit.embody.measuring import Gauge, leftovers
from veredit.embody.observation import Observation, PackedMask, Sight
from veredit.embody.posing import Poser
from veredit.embody.still import with_forearm
from veredit.embody.verdict import CHECKS, judge
from veredit.metrics.replacement import colour_distance
from veredit.vision import shapes

SCENE = Scene(frame_count=1)


@pytest.fixture(scope="module")
def truth():
    return SCENE.frame(0)


@pytest.fixture(scope="module")
def seen(truth):
    hands = [with_forearm(pose, "supplied", truth.human, SCENE.camera) for pose in truth.hands]
    return Observation(hands, truth.human, truth.object, Sight(truth.skin, truth.human))


def draw(rgb, seen, bend=lambda hand: hand):
    erased = erase_still(rgb, seen.human, seen.held)
    hands = [bend(hand) for hand in Poser("allegro").pose(seen.hands, 0)]
    lighting = estimate_lighting(rgb, seen, SCENE.camera)
    result = composite(erased, Drawer(SCENE.camera, 0).draw(hands, seen, lighting, None))
    return erased, result, judge([Gauge(rgb, erased, seen, SCENE.camera).measure(result, hands)])


def failed(verdict):
    questions = {it.question for it in verdict.principles if it.passed is False}
    return {check.measure for check in CHECKS if check.question in questions}


@pytest.fixture(scope="module")
def drawn(truth, seen):
    return draw(truth.rgb, seen)


def test_a_true_observation_passes_every_check(drawn):
    verdict = drawn[2]
    assert (verdict.status, verdict.reason, verdict.score) == ("accepted", None, 10)
    assert [principle.passed for principle in verdict.principles].count(True) >= 8


def test_nothing_changes_outside_the_edit_mask_which_stays_near_the_limb(truth, drawn):
    result = drawn[1]
    assert np.array_equal(result.rgb[~result.edit], truth.rgb[~result.edit])
    assert not (result.edit & ~shapes.grown(truth.human | result.robot, 35)).any()


def test_the_background_and_the_apple_are_restored(truth, drawn):
    errors = colour_distance(drawn[0].rgb, truth.background)
    assert np.median(errors[truth.human]) < 8
    behind_thumb = shapes.eroded(np.isfinite(truth.object_depth_m), 3) & truth.human
    red, green, _ = drawn[0].rgb[behind_thumb].astype(int).T
    assert (green > red).mean() > 0.8


def test_fingers_behind_the_apple_stay_behind_it(truth, seen, drawn):
    hidden = shapes.eroded(truth.hidden, 2)
    _, careless, _ = draw(
        truth.rgb, replace(seen, held=np.zeros_like(seen.held), human=seen.human | seen.held)
    )
    assert careless.robot[hidden].mean() > 0.3
    assert drawn[1].robot[hidden].mean() < 0.05


def test_the_thumb_in_front_of_the_apple_stays_in_front(truth, drawn):
    assert drawn[1].robot[np.isfinite(truth.object_depth_m) & truth.human].mean() > 0.2


def test_the_robot_casts_a_shadow(drawn):
    erased, result, _ = drawn
    beside = shapes.grown(result.robot, 12) & ~shapes.grown(result.robot, 3)
    darkening = erased.rgb[beside].astype(int) - result.rgb[beside]
    assert darkening.min() >= 0
    assert darkening.max() > 8


def test_the_light_takes_the_scenes_colour_level_and_side(truth, seen):
    plain = estimate_lighting(truth.rgb, seen, SCENE.camera)
    dim_and_blue = estimate_lighting(
        to_srgb(to_linear(truth.rgb) * np.float32([0.15, 0.3, 0.6])), seen, SCENE.camera
    )
    assert dim_and_blue.white.mean() < 0.6 * plain.white.mean()
    assert dim_and_blue.white[2] / dim_and_blue.white[0] > 2 * plain.white[2] / plain.white[0]
    assert np.dot(plain.light.direction, SCENE.light.direction) > 0.8


def test_a_hand_left_in_view_is_rejected_with_its_place(truth, seen):
    sleeve_only = replace(seen, human=truth.sleeve, hands=[], hands_missing=1)
    verdict = draw(truth.rgb, sleeve_only)[2]
    assert verdict.status == "rejected"
    assert verdict.score < 5
    assert verdict.reason.startswith("A human hand is still visible")
    assert {"hand_left", "hands_unposed"} <= failed(verdict)
    assert verdict.principles[0].boxes_xyxy[0] == pytest.approx(shapes.box(truth.skin), abs=25)


def test_a_sleeve_left_in_view_is_rejected(truth, seen):
    assert failed(draw(truth.rgb, replace(seen, human=truth.skin))[2]) == {"human_left"}


def test_an_erased_cup_is_rejected(truth, seen):
    human = truth.human.copy()
    human[20:200, 20:230] = True
    assert failed(draw(truth.rgb, replace(seen, human=human))[2]) == {"scene_changed"}


def test_an_erased_object_is_rejected(truth, seen):
    assert "object_lost" in failed(draw(truth.rgb, replace(seen, human=seen.human | seen.held))[2])


def test_a_robot_in_the_wrong_place_is_rejected(truth, seen):
    def moved(hand):
        T_camera_root = hand.pose.T_camera_root.copy()
        T_camera_root[0, 3] -= 0.15
        pose = replace(hand.pose, T_camera_root=T_camera_root, tips_m=hand.pose.tips_m - (0.15, 0, 0))
        return replace(hand, pose=pose)

    assert {"tip_error_mm", "hand_uncovered"} <= failed(draw(truth.rgb, seen, moved)[2])


def test_a_pose_read_along_the_forearm_is_rejected(truth, seen):
    [hand] = seen.hands
    near = replace(hand.pose, side="left", joints_m=hand.pose.joints_m * 0.4 + (0.03, 0.05, 0))
    both = [replace(hand, origin="seen"), replace(hand, pose=near, origin="seen")]
    assert {"palm_astray", "distance_ratio"} <= failed(draw(truth.rgb, replace(seen, hands=both))[2])


def test_a_finger_taken_for_a_held_object_still_counts_as_a_hand(truth):
    thumb = np.zeros_like(truth.skin)
    thumb[100:114, 200:260] = True
    left = leftovers(Sight(thumb, thumb), np.zeros_like(thumb), held=thumb)
    assert left.hands.any()
    assert not leftovers(Sight(truth.object, truth.object), np.zeros_like(thumb), truth.object).hands.any()


def test_a_guessed_pose_is_never_accepted(truth, seen):
    guessed = replace(seen, hands=[replace(hand, origin="guessed") for hand in seen.hands])
    assert failed(draw(truth.rgb, guessed)[2]) == {"hands_unposed"}


def test_a_packed_mask_comes_back_whole():
    mask = np.random.default_rng(0).random((37, 51)) > 0.5
    assert np.array_equal(PackedMask(mask).unpack(), mask)
