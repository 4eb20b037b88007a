"""Steps 1 and 2 with the real models, against the demo generator's truth and against real pictures."""

import cv2
import numpy as np
import pytest
from skimage import data

from veredit.core.camera import Camera
from veredit.core.hands import PALM, palm_length
from veredit.core.images import read_picture
from veredit.core.video import open_clip
from veredit.demo import Scene
from veredit.embody.still import observe_still
from veredit.vision import shapes


def observe(eyes, rgb, camera=None):
    rgb = np.ascontiguousarray(shapes.shrunk(rgb, 960))
    return observe_still(eyes, rgb, camera or Camera.from_fov(*rgb.shape[1::-1], 75), None, None)


def sides(seen):
    """From the picture's left to its right."""
    return [hand.pose.side for hand in sorted(seen.hands, key=lambda hand: hand.pose.joints_m[0, 0])]


def share(part, whole):
    return (part & whole).sum() / whole.sum()


@pytest.mark.parametrize(
    "scene",
    [
        Scene(frame_count=1),
        Scene(frame_count=1, sides=("left",), sleeve=None, skin=(190, 135, 100)),
        Scene(frame_count=1, sides=("left", "right"), sleeve=(20, 20, 22), width=800, height=450),
    ],
    ids=["right in a sleeve", "left and bare, on a table of its colour", "both in black sleeves"],
)
def test_finds_poses_masks_and_the_held_object(eyes, scene):
    truth = scene.frame(0)
    seen = observe(eyes, truth.rgb, scene.camera)

    assert sides(seen) == list(scene.sides)
    for hand in seen.hands:
        true_m = next(it.joints_m for it in truth.hands if it.side == hand.pose.side)
        error_px = np.linalg.norm(
            scene.camera.project(hand.pose.joints_m) - scene.camera.project(true_m), axis=1
        )
        assert error_px[[4, 8]].max() < 20
        assert hand.pose.joints_m[PALM, 2].mean() == pytest.approx(true_m[PALM, 2].mean(), rel=0.2)
    assert share(seen.human, truth.human) > 0.95
    assert share(shapes.grown(truth.human, 4), seen.human) > 0.95
    assert share(seen.held, truth.object) > 0.75
    assert share(seen.human, truth.object) < 0.15


def test_a_hand_is_found_between_black_bars(eyes):
    truth = Scene(frame_count=1).frame(0)
    seen = observe(eyes, cv2.copyMakeBorder(truth.rgb, 90, 90, 0, 0, cv2.BORDER_CONSTANT))
    assert sides(seen) == ["right"]
    assert share(seen.human[90:-90], truth.human) > 0.95
    assert not seen.human[-88:].any()


@pytest.mark.parametrize("photo", ["astronaut", "chelsea", "coffee"])
def test_finds_no_hand_where_there_is_none(eyes, photo):
    assert observe(eyes, getattr(data, photo)()).hands == []


@pytest.mark.parametrize("size_wh", [(1, 1), (3, 700), (40, 30)])
def test_tiny_and_thin_pictures_have_no_hand(eyes, size_wh):
    assert observe(eyes, cv2.resize(data.coffee(), size_wh)).hands == []


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("handedit-frames/cut/human/05.webp", ["left", "right"]),  # a fist round a knife
        ("handedit-frames/pour/human/06.webp", ["left", "right"]),  # both cut by the border
        ("handedit-frames/chair/human/03.webp", ["left", "right"]),  # small, with hidden fingers
        ("ego-clips/photos/kitchen_5.jpg", ["left", "right"]),  # orange light
        ("ego-clips/mit/kitchen_left_hand.jpg", ["left"]),
    ],
)
def test_finds_the_hard_hands(eyes, shared, path, expected):
    seen = observe(eyes, read_picture(shared / "data" / path).rgb)
    assert sides(seen) == expected


def test_a_brush_with_an_arms_outline_is_left_alone(eyes, shared):
    seen = observe(eyes, read_picture(shared / "data/handedit-frames/rearrange/human/05.webp").rgb)
    assert sides(seen) == ["left"]
    assert len(shapes.pieces(seen.human, 100)) == 1


def test_a_mat_under_a_resting_hand_is_not_held(eyes, shared):
    seen = observe(eyes, read_picture(shared / "data/handedit-frames/pour/human/08.webp").rgb)
    assert not seen.held[:, :270].any()


@pytest.mark.parametrize(
    ("clip", "index"), [("basic_pick_and_place/0", 63), ("assemble_disassemble_furniture_bench_stool/14", 60)]
)
def test_masks_skin_and_sleeves_and_spares_the_object(eyes, shared, clip, index):
    folder = shared / "data/ego-clips"
    frames = open_clip(folder / f"egodex/{clip}.mp4").resized(960, 540).frames()
    seen = observe(eyes, next(rgb for at, rgb in enumerate(frames) if at == index))
    labels = cv2.imread(str(folder / f"egodex-masks/{clip}_frame{index:04}.png"), 0)[::2, ::2]
    assert sides(seen) == ["left", "right"]
    for part in (1, 2, 3, 4):
        assert share(seen.human, shapes.eroded(labels == part, 3)) > 0.95
    assert share(seen.human, shapes.eroded(labels == 5, 3)) < 0.1


@pytest.mark.parametrize(("clip", "index"), [("open_close/3", 30), ("basic_pick_and_place/0", 66)])
def test_a_forearm_or_a_second_hand_is_not_read_as_part_of_a_hand(eyes, shared, clip, index):
    frames = open_clip(shared / f"data/ego-clips/egodex/{clip}.mp4").resized(960, 540).frames()
    seen = observe(eyes, next(rgb for at, rgb in enumerate(frames) if at == index))
    assert sides(seen) == ["left", "right"]
    for hand in seen.hands:
        assert palm_length(Camera.from_fov(960, 540, 75).project(hand.pose.joints_m)) < 130


def test_a_sleeve_of_the_tables_colour_is_traced_to_the_border(eyes, shared):
    frames = open_clip(shared / "data/ego-clips/egodex/basic_pick_and_place/0.mp4").resized(960, 540).frames()
    seen = observe(eyes, next(rgb for at, rgb in enumerate(frames) if at == 54))
    assert seen.human[490:535, 40:160].mean() > 0.9


@pytest.mark.parametrize("index", [105, 111])
def test_fingers_pinker_than_their_hand_are_masked(eyes, shared, index):
    frames = open_clip(shared / "data/ego-clips/egodex/basic_pick_and_place/0.mp4").resized(960, 540).frames()
    seen = observe(eyes, next(rgb for at, rgb in enumerate(frames) if at == index))
    joints_px = Camera.from_fov(960, 540, 75).project(seen.hands[0].pose.joints_m)
    assert shapes.sample(shapes.grown(seen.human, 3), joints_px).all()


def test_a_face_beside_a_hand_is_left_alone(eyes, shared):
    face = read_picture(sorted((shared / "data/faces/neutral").iterdir())[0]).rgb
    rgb = Scene(frame_count=1).picture(0)
    rgb[:240, :240] = shapes.shrunk(face, 240)
    seen = observe(eyes, rgb)
    assert sides(seen) == ["right"]
    assert not seen.human[:240, :240].any()
