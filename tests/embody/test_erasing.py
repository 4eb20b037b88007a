import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from skimage import data

from veredit.core.camera import Camera
from veredit.core.errors import InputError
from veredit.core.video import open_clip, write_clip
from veredit.embody.erasing import ClipEraser, erase_still, erase_with
from veredit.vision import shapes

CAMERA = Camera.from_fov(480, 270, 60)
NOTHING = np.zeros((135, 240), bool)
SEAM_LIMIT = 0.5


def view(turn_deg=0.0, photo=None):
    lens = np.array([[CAMERA.fx, 0, CAMERA.cx], [0, CAMERA.fy, CAMERA.cy], [0, 0, 1]])
    rays = Rotation.from_euler("y", turn_deg, degrees=True).as_matrix() @ np.linalg.inv(lens)
    photo_from_frame = np.array([[300, 0, 300], [0, 300, 200], [0, 0, 1]]) @ rays
    photo, flags = data.coffee() if photo is None else photo, cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(
        photo, photo_from_frame, (480, 270), flags=flags, borderMode=cv2.BORDER_REFLECT
    )


def arm(x):
    return cv2.line(np.zeros((135, 240), np.uint8), (x, 60), (x + 10, 135), 1, 24) > 0


def with_arm(rgb, human):
    return np.where(shapes.resized_mask(human, 480, 270)[..., None], np.uint8([0, 255, 0]), rgb)


def error(a, b, where):
    return np.abs(a[where].astype(int) - b[where]).mean()


def studied(folder, frames, humans):
    write_clip(folder / "clip.mp4", frames, 30)
    clip = open_clip(folder / "clip.mp4")
    eraser = ClipEraser(clip, lambda n: (humans[n], NOTHING), seed=0, inpainter=None, scratch=folder / "keys")
    eraser.study()
    return clip, eraser


def test_a_turning_clip_is_erased_from_its_other_frames(tmp_path):
    truths, humans = [view(n / 2 - 6) for n in range(25)], [arm(60 + 5 * n) for n in range(25)]
    clip, eraser = studied(tmp_path, map(with_arm, truths, humans), humans)
    for n, rgb in enumerate(clip.frames()):
        before, erased = rgb.copy(), eraser.erase(n, rgb)
        assert np.array_equal(rgb, before)
        assert np.array_equal(erased.rgb[~erased.hole], rgb[~erased.hole])
        assert np.array_equal(erased.human, shapes.resized_mask(humans[n], 480, 270))
        assert erased.hole[erased.human].all()
        assert error(erased.rgb, truths[n], erased.hole) < 5
        assert erased.synthesised < 0.1
        assert erased.seam < SEAM_LIMIT


def test_the_camera_turns_as_it_did_and_rests_at_a_cut(tmp_path):
    frames = [view(2 * n - 22) for n in range(23)] + [view(n, data.astronaut()) for n in range(4)]
    poses = studied(tmp_path, frames, [NOTHING] * 27)[1].T_first_camera(CAMERA.resized(960, 540))
    expected = Rotation.from_euler("y", np.c_[[*range(0, 45, 2), 44, 45, 46, 47]], degrees=True)
    assert np.degrees((Rotation.from_matrix(poses[:, :3, :3]).inv() * expected).magnitude()).max() < 0.7
    assert not poses[:, :3, 3].any()


def test_a_still_goes_to_the_chosen_inpainter():
    def magenta(rgb, hole, *, avoid, seed):
        return np.where(hole[..., None], np.uint8([255, seed, 255]), rgb)

    rgb = with_arm(view(), arm(100))
    chosen, default = (erase_still(rgb, arm(100), NOTHING, seed=3, inpainter=it) for it in (magenta, None))
    assert (chosen.rgb[chosen.hole] == (255, 3, 255)).all()
    assert default.seam < SEAM_LIMIT < chosen.seam
    assert default.synthesised == 1


def test_a_frame_without_a_human_stays_as_it_is():
    erased = erase_still(view(), NOTHING, NOTHING, seed=0, inpainter=None)
    assert np.array_equal(erased.rgb, view())
    assert (erased.synthesised, erased.seam) == (0, None)


@pytest.mark.parametrize("size_wh", [(240, 136), (480, 270), (960, 540)])
def test_a_background_from_elsewhere_is_taken_inside_the_hole_only(size_wh):
    rgb = with_arm(view(), arm(100))
    right, wrong = (
        erase_with(rgb, arm(100), NOTHING, cv2.resize(it, size_wh)) for it in (view(), view(0, data.rocket()))
    )
    assert error(right.rgb, view(), right.hole) < 3
    assert np.array_equal(wrong.rgb[~wrong.hole], rgb[~wrong.hole])
    assert right.seam < SEAM_LIMIT < wrong.seam


def test_a_background_of_another_shape_is_refused():
    with pytest.raises(InputError, match="without cropping"):
        erase_with(view(), arm(100), NOTHING, view()[:, :270])
