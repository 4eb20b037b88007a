"""Drawing and compositing a robot among things that can hide it."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh

from veredit.demo import Scene
from veredit.embody.compositing import composite
from veredit.embody.drawing import Drawer
from veredit.embody.erasing import Erased
from veredit.embody.grasp import grasp_of
from veredit.embody.lighting import Lighting
from veredit.embody.observation import Hand, Observation, Sight
from veredit.embody.posing import Posed
from veredit.robots.hand import load_hand
from veredit.robots.mesh import Mesh, PosedMesh
from veredit.robots.render import Light, render
from veredit.robots.retarget import Retargeter
from veredit.vision import shapes

SCENE = Scene(frame_count=1)
CAMERA = SCENE.camera
NOTHING = np.zeros((CAMERA.height, CAMERA.width), bool)
GREY = Erased(np.full((*NOTHING.shape, 3), 180, np.uint8), NOTHING, NOTHING)
LIGHTING = Lighting(np.ones(3), np.array([0, -0.7, -0.7]), np.full(3, 0.2), np.zeros(3), 0.0)


@pytest.fixture(scope="module")
def truth():
    return SCENE.frame(0)


@pytest.fixture(scope="module")
def seen(truth):
    hand = Hand(truth.hands[0], np.array([0, 0.8, -0.6]), "supplied")
    return Observation([hand], truth.human, truth.object, Sight(truth.skin, truth.human))


@pytest.fixture(scope="module")
def empty_handed(seen):
    return replace(seen, held=NOTHING, human=~NOTHING)


@pytest.fixture(scope="module")
def hand(seen):
    [human], robot = seen.hands, load_hand("allegro", seen.hands[0].pose.side)
    return Posed(human, robot, Retargeter(robot).solve(human.pose.joints_m))


@pytest.fixture(scope="module")
def robot_m(hand):
    layer, depth_m = render([hand.mesh], CAMERA, Light()), np.full(NOTHING.shape, np.inf)
    depth_m[layer.window] = layer.depth_m
    return depth_m


def drawn(hand, seen, drawer=None, dt_s=None):
    return composite(GREY, (drawer or Drawer(CAMERA, 0)).draw([hand], seen, LIGHTING, dt_s))


def with_arm(hand, start_m, end_m):
    tube = trimesh.creation.cylinder(0.02, segment=[start_m, end_m])
    count = len(tube.vertices)
    mesh = Mesh(
        np.array(tube.vertices, np.float32),
        np.array(tube.vertex_normals, np.float32),
        np.array(tube.faces, np.int32),
        np.full((count, 3), (0.6, 0.02, 0.02), np.float32),
        np.ones(count, np.float32),
        np.zeros(count, np.float32),
        np.zeros(count, np.int32),
    )
    return replace(hand, arm=PosedMesh(mesh, np.eye(4)[None]))


def is_red(rgb):
    return rgb[..., 0] > rgb[..., 1].astype(int) + 30


@pytest.mark.parametrize("size", [(480, 640), (37, 50), (960, 1280)])
@pytest.mark.parametrize("unknown", [np.inf, np.nan, 0])
def test_a_wall_of_known_depth_hides_what_lies_behind_it(hand, empty_handed, robot_m, size, unknown):
    wall_m = np.median(robot_m[np.isfinite(robot_m)])
    is_left = np.arange(size[1]) < np.median(np.nonzero(np.isfinite(robot_m))[1]) * size[1] / CAMERA.width
    depth_m = np.broadcast_to(np.where(is_left, wall_m, unknown), size)
    robot = drawn(hand, replace(empty_handed, scene_depth_m=depth_m)).robot
    inside, wall = shapes.eroded(np.isfinite(robot_m), 2), shapes.resized_mask(depth_m == wall_m, 640, 480)
    behind = shapes.eroded(robot_m > wall_m + 0.02, 2) & inside
    assert (behind & shapes.eroded(wall, 8)).sum() > 500
    assert not robot[behind & shapes.eroded(wall, 8)].any()
    assert robot[inside & (shapes.eroded(robot_m < wall_m, 2) | ~shapes.grown(wall, 8))].all()


@pytest.mark.parametrize(("sunk_m", "shown"), [(0.008, 1), (0.03, 0)])
def test_a_robot_that_only_just_enters_an_object_still_shows(hand, empty_handed, robot_m, sunk_m, shown):
    robot = drawn(hand, replace(empty_handed, scene_depth_m=robot_m - sunk_m)).robot
    assert robot[shapes.eroded(np.isfinite(robot_m), 2)].mean() == pytest.approx(shown, abs=0.02)


def test_known_depth_takes_the_place_of_the_guess(truth, hand, seen, robot_m):
    fingers = shapes.eroded(truth.hidden & np.isfinite(robot_m), 2)
    assert drawn(hand, seen).robot[fingers].mean() < 0.05
    assert drawn(hand, replace(seen, scene_depth_m=np.full((4, 4), 2.0))).robot[fingers].mean() > 0.95


@pytest.mark.parametrize(("nearer_m", "covers"), [(0.06, False), (0.18, True)])
def test_an_arm_covers_the_held_object_only_from_clearly_in_front(truth, hand, seen, nearer_m, covers):
    depth_m = grasp_of(seen, CAMERA).centres_m[0, 2] - nearer_m
    middle_m = CAMERA.unproject(shapes.deepest(truth.object)[0], depth_m)
    arm = is_red(drawn(with_arm(hand, middle_m - (0.2, 0, 0), middle_m + np.array([0.2, 0, 0])), seen).rgb)
    assert arm[~truth.object].sum() > 5000
    assert arm[shapes.eroded(truth.object, 3)].any() == covers


def test_an_arm_from_behind_the_camera_is_drawn_and_casts_a_shadow(hand, empty_handed):
    wrist_m = hand.human.pose.joints_m[0]
    alone = drawn(hand, empty_handed)
    result = drawn(with_arm(hand, wrist_m, wrist_m * (-0.5, 1, -0.2)), empty_handed)
    arm = is_red(result.rgb)
    assert arm[-1].any()
    assert result.robot[shapes.eroded(arm, 1)].all()
    beside = shapes.grown(arm, 12) & ~shapes.grown(result.robot, 3)
    assert (alone.rgb[beside].astype(int) - result.rgb[beside]).max() > 8
    assert np.array_equal(result.rgb[~result.edit], GREY.rgb[~result.edit])


def test_wavering_evidence_does_not_make_fingers_flicker(hand, seen):
    drawer, areas = Drawer(CAMERA, 0), []
    for evidence in [0.1, -0.3, 0.3, -0.4, 0.3, -0.3, -1, -1, -1]:
        now = replace(seen)
        grasp_of(now, CAMERA).evidence[hand.human.pose.side][:] = evidence
        areas.append(drawn(hand, now, drawer, 1 / 30).robot.sum())
    assert len(set(areas[:6])) == 1
    assert areas[-1] > areas[0] + 500


@pytest.mark.parametrize("scale", [1, 3])
def test_a_clips_frame_looks_like_a_still(hand, seen, scale):
    camera = CAMERA.resized(scale * CAMERA.width, scale * CAMERA.height)
    nothing = np.zeros((camera.height, camera.width), bool)
    grey = Erased(np.full((*nothing.shape, 3), 180, np.uint8), nothing, nothing)
    clip, still = (
        composite(grey, Drawer(camera, 0, is_still=it).draw([hand], seen, LIGHTING, None))
        for it in (False, True)
    )
    assert (clip.robot != still.robot).sum() < 0.02 * still.robot.sum()
    assert np.abs(clip.rgb.astype(int) - still.rgb)[still.robot].mean() < 2


def test_the_robot_takes_the_cameras_grain_anew_in_each_frame(hand, seen):
    drawer = Drawer(CAMERA, 0)
    one, other = (
        composite(GREY, drawer.draw([hand], seen, replace(LIGHTING, grain=3.0), None)) for _ in range(2)
    )
    difference = (one.rgb.astype(int) - other.rgb)[shapes.eroded(one.robot, 2)]
    assert difference.std() == pytest.approx(3 * np.sqrt(2), rel=0.05)


def test_a_frame_of_another_size_is_refused(hand, seen):
    small = Erased(GREY.rgb[:100], NOTHING[:100], NOTHING[:100])
    with pytest.raises(ValueError, match="drawing's size"):
        composite(small, Drawer(CAMERA, 0).draw([hand], seen, LIGHTING, None))
