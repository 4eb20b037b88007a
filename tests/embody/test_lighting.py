"""The light meter, on the demo generator's frame."""

from dataclasses import replace

import numpy as np
import pytest

from veredit.core.colour import to_linear, to_srgb
from veredit.demo import Scene
from veredit.embody.lighting import LightMeter, estimate_lighting, lighting_near
from veredit.embody.observation import Hand, Observation, Sight

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

SCENE = Scene(frame_count=1)
LUMA = (0.2126, 0.7152, 0.0722)


@pytest.fixture(scope="module")
def truth():
    return SCENE.frame(0)


@pytest.fixture(scope="module")
def seen(truth):
    hands = [Hand(pose, np.array([0.0, 1.0, 0.0]), "supplied") for pose in truth.hands]
    return Observation(hands, truth.human, truth.object, Sight(truth.skin, truth.human))


def under(rgb, gains):
    return to_srgb(to_linear(rgb) * np.float32(gains))


def stops(frames):
    meter = LightMeter()
    lights = [meter.read(*frame, SCENE.camera, 1 / 30 if n else None) for n, frame in enumerate(frames)]
    return np.log2([light.white for light in lights])


def test_a_steady_scene_has_one_light_from_the_first_frame(truth, seen):
    wanted = np.log2(estimate_lighting(truth.rgb, seen, SCENE.camera).white)
    assert np.abs(stops([(truth.rgb, seen)] * 40) - wanted).max() < 1e-6


def test_a_flickering_picture_gives_a_steady_light(truth, seen):
    pictures = [under(truth.rgb, gain) for gain in (0.6, 0.75, 0.9)]
    whites = stops([(pictures[index], seen) for index in np.random.default_rng(0).integers(3, size=90)])
    assert np.abs(np.diff(whites, axis=0)).max() < 0.01


def test_a_lamp_that_goes_out_is_followed_within_two_seconds(truth, seen):
    dim = under(truth.rgb, 0.3)
    whites = stops([(truth.rgb, seen)] * 30 + [(dim, seen)] * 60)
    assert whites[-1] == pytest.approx(stops([(dim, seen)])[0], abs=0.3)


def test_there_is_a_light_before_any_hand_and_no_jump_when_one_comes(truth, seen):
    orange, nobody = (
        under(truth.rgb, (0.7, 0.4, 0.2)),
        replace(seen, hands=[], human=np.zeros_like(seen.human)),
    )
    whites = stops([(orange, nobody)] * 15 + [(orange, seen)] * 45)
    assert whites[0, 0] - whites[0, 2] > 1
    assert np.abs(np.diff(whites, axis=0)).max() < 0.03


@pytest.mark.parametrize(
    "move",
    [np.negative, lambda it: it * (1, 1, 0), lambda it: it + 1e9 * np.eye(3)[0], lambda it: it * np.nan],
)
def test_a_hand_behind_the_camera_or_out_of_view_is_ignored(truth, seen, move):
    astray = [replace(it, pose=replace(it.pose, joints_m=move(it.pose.joints_m))) for it in seen.hands]
    without = stops([(truth.rgb, replace(seen, hands=[]))])
    assert np.array_equal(stops([(truth.rgb, replace(seen, hands=astray))]), without)
    assert not np.array_equal(stops([(truth.rgb, seen)]), without)


def test_white_hardly_outshines_a_dim_scene_even_if_the_skin_is_pale(truth, seen):
    rgb = np.where(truth.human[..., None], np.uint8((170, 140, 125)), np.uint8(150))
    assert estimate_lighting(rgb, seen, SCENE.camera).white @ LUMA < 1.3 * (to_linear(rgb) @ LUMA).max()


def test_the_mask_alone_gives_nearly_the_same_light(truth, seen):
    wanted = estimate_lighting(truth.rgb, seen, SCENE.camera).white
    assert lighting_near(truth.rgb, truth.human).white == pytest.approx(wanted, rel=0.1)


@pytest.mark.parametrize("level", [0, 255])
@pytest.mark.parametrize("is_human", [False, True])
@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (90, 160)])
def test_a_blank_picture_still_has_a_light(level, is_human, shape):
    light = lighting_near(np.full((*shape, 3), level, np.uint8), np.full(shape, is_human)).light
    assert 0 < min(light.key) <= max(light.key) < 1
