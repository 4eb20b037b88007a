import av
import numpy as np
import pytest
from scipy.ndimage import binary_dilation, binary_erosion

from veredit.core.errors import UsageError
from veredit.core.hands import BONES, TIPS
from veredit.demo import PHOTOS, Scene
from veredit.demo.motion import moment
from veredit.demo.props import APPLE_RADIUS_MM
from veredit.demo.skeleton import joints_of
from veredit.vision.hand_networks import Crop, HandNetworks

SMALL = {"width": 320, "height": 240}


@pytest.fixture(scope="module")
def networks():
    return HandNetworks()


@pytest.fixture(scope="module")
def grasp():
    return Scene(frame_count=1).frame(0)


def sightings(networks, rgb):
    view = Crop(np.array([320.0, 240.0]), 640, np.array([0.0, -1.0]))
    return [networks.joints(rgb, palm.crop) for palm in networks.palms(rgb, view, 0.3)]


def at_joints(image, joints_m, camera):
    columns, rows = camera.project(joints_m).astype(int).T
    return image[rows, columns]


def test_the_hand_networks_find_the_hand_in_every_frame_of_the_written_clip(networks, tmp_path):
    scene = Scene()
    scene.write(tmp_path / "clip.mp4")
    with av.open(tmp_path / "clip.mp4") as clip:
        assert clip.streams.video[0].average_rate == scene.rate
        frames = [frame.to_ndarray(format="rgb24") for frame in clip.decode(video=0)]
    assert len(frames) == scene.frame_count

    for index, rgb in enumerate(frames):
        [seen], [truth] = sightings(networks, rgb), scene.hands(index)
        error_px = np.linalg.norm(seen.joints_px - scene.camera.project(truth.joints_m), axis=1)
        assert seen.presence > 0.9
        assert seen.rightness > 0.9
        assert error_px[[4, 8]].max() < 14  # the two fingertips that stay in view
        assert error_px.mean() < 22


def test_the_hand_networks_tell_the_left_hand_from_the_right(networks):
    seen = sightings(networks, Scene(sides=("left", "right")).picture(6))
    left, right = sorted(seen, key=lambda sighting: sighting.joints_px[0, 0])
    assert left.rightness < 0.3
    assert right.rightness > 0.7


def test_the_masks_share_out_what_is_seen(grasp):
    assert np.array_equal(grasp.human, grasp.skin ^ grasp.sleeve)
    assert not (grasp.human & grasp.object).any()
    assert grasp.sleeve[-1].any()
    assert np.isfinite(grasp.object_depth_m[grasp.object]).all()
    for mask, strongest in ((grasp.skin, 0), (grasp.object, 1), (grasp.sleeve, 2)):
        assert (grasp.rgb[binary_erosion(mask)].argmax(axis=1) == strongest).mean() > 0.95


def test_fingers_end_up_behind_the_apple_and_the_thumb_before_it(grasp):
    camera, joints_m = Scene().camera, grasp.hands[0].joints_m
    assert at_joints(grasp.human | grasp.hidden, joints_m, camera).all()
    assert at_joints(grasp.hidden, joints_m, camera)[[8, 12]].any()
    apple_m = at_joints(grasp.object_depth_m, joints_m, camera)
    assert apple_m[12] < joints_m[12, 2]
    assert at_joints(grasp.skin, joints_m, camera)[4]
    assert not (grasp.hidden & ~grasp.object).any()


def test_the_background_lacks_the_human_and_nothing_else(grasp):
    change = np.abs(grasp.rgb.astype(int) - grasp.background).max(axis=2)
    assert np.median(change[grasp.human]) > 50
    assert not change[:, :100].any()
    table = ~binary_dilation(grasp.human | grasp.object, iterations=3)
    assert 0 < (grasp.background.astype(int) - grasp.rgb)[table].mean() < 6  # the shadow


def test_the_fingertips_close_on_the_apple_and_the_bones_keep_their_lengths():
    def joints_from_apple_mm(progress):
        now = moment(progress)
        return joints_of(now.T_table_hand @ now.bones) - now.T_table_apple[:3, 3]

    start, end = joints_from_apple_mm(0), joints_from_apple_mm(1)
    assert np.linalg.norm(start[TIPS], axis=1).min() > APPLE_RADIUS_MM + 10
    assert np.linalg.norm(end[TIPS], axis=1) == pytest.approx(APPLE_RADIUS_MM + 7, abs=4)
    lengths = [[np.linalg.norm(joints[a] - joints[b]) for a, b in BONES] for joints in (start, end)]
    assert lengths[0] == pytest.approx(lengths[1])


def test_two_hands_mirror_each_other():
    frame = Scene(**SMALL, sides=("left", "right")).frame(15)
    left, right = frame.hands
    assert (left.side, right.side) == ("left", "right")
    assert left.joints_m == pytest.approx(right.joints_m * (-1, 1, 1))
    assert (frame.human == frame.human[:, ::-1]).mean() > 0.999


def test_a_bare_arm_of_another_tone_reaches_the_edge():
    frame = Scene(**SMALL, skin=(120, 78, 58), sleeve=None).frame(29)
    assert not frame.sleeve.any()
    assert frame.skin[-1].any()
    assert np.median(frame.rgb[frame.skin], axis=0) == pytest.approx((120, 78, 58), abs=20)


def test_each_photo_gives_another_picture_at_any_size():
    pictures = [Scene(97, 131, photo=photo).picture(0) for photo in PHOTOS]
    assert {picture.shape for picture in pictures} == {(131, 97, 3)}
    assert len({picture.tobytes() for picture in pictures}) == len(PHOTOS)


def test_the_seed_alone_decides_the_noise():
    first = Scene(**SMALL).picture(3)
    assert np.array_equal(first, Scene(**SMALL).frame(3).rgb)
    assert 1 < (first.astype(int) - Scene(**SMALL, seed=1).picture(3)).std() < 4


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"photo": "kitchen"}, "Choose from: coffee"),
        ({"sides": ("right", "right")}, "sides"),
        ({"sides": "right"}, "sides"),
        ({"frame_count": 0}, "at least 1 frame"),
        ({"sleeve": (0, 0, 300)}, "0 to 255"),
    ],
)
def test_impossible_options_are_refused(options, cause):
    with pytest.raises(UsageError, match=cause):
        Scene(**options)
