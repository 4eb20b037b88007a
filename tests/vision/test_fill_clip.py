import cv2
import numpy as np
import pytest
from skimage import data

from veredit.core.errors import UsageError
from veredit.vision.fill import ClipFiller, fill

SHAPE = (240, 320)
NOTHING = np.zeros(SHAPE, bool)
GREEN = (0, 255, 0)  # stands for skin: the photos have nothing like it
COFFEE = data.coffee()


def view(x=100.0, turn_deg=0.0, photo=COFFEE):
    matrix = cv2.getRotationMatrix2D((x + 160, 200), turn_deg, 1)
    matrix[:, 2] -= (x, 80)
    return cv2.warpAffine(photo, matrix, SHAPE[::-1], flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)


def arm(x, thickness=50):
    return cv2.line(np.zeros(SHAPE, np.uint8), (round(x), 90), (round(x) + 20, 240), 1, thickness) > 0


def covered(rgb, mask, colour=GREEN):
    return np.where(mask[..., None], np.array(colour, np.uint8), rgb)


def psnr(a, b, where):
    return 10 * np.log10(255**2 / max(np.mean((a[where].astype(float) - b[where]) ** 2), 1e-9))


def green(rgb):
    return rgb[..., 1].astype(int) - np.maximum(rgb[..., 0], rgb[..., 2]) > 40


def test_a_pan_shows_what_earlier_frames_showed():
    filler = ClipFiller()
    for n in range(30):
        truth, hole = view(20 + 4.3 * n, 0.2 * n), arm(30 + 5 * n)
        frame = covered(truth, hole)
        result = filler.next(frame, hole)
        assert np.array_equal(result[~hole], frame[~hole])
    assert psnr(result, truth, hole) > max(28, psnr(fill(frame, hole), truth, hole) + 8)


def test_a_long_hidden_background_does_not_blur():
    gravel = np.dstack([cv2.GaussianBlur(data.gravel(), (0, 0), 0.7)] * 3)
    filler, hole = ClipFiller(), arm(150)
    filler.next(view(photo=gravel), NOTHING)
    for n in range(60):
        truth = view(100 + 2.3 * np.sin(n), photo=gravel)
        result = filler.next(covered(truth, hole), hole)
    sharpness = [np.abs(cv2.Laplacian(rgb[..., 0], cv2.CV_32F))[hole].mean() for rgb in (result, truth)]
    assert sharpness[0] > 0.8 * sharpness[1]
    assert psnr(result, truth, hole) > 28


def test_what_no_frame_showed_holds_still():
    filler, hole, rng = ClipFiller(), arm(150), np.random.default_rng(0)
    frames = [cv2.add(view(), rng.integers(0, 4, (*SHAPE, 3), np.uint8)) for _ in range(12)]
    results = np.array([filler.next(covered(frame, hole), hole) for frame in frames])
    assert np.abs(np.diff(results[:, hole].astype(int), axis=0)).mean() < 0.7


def test_a_hand_that_overflows_its_mask_is_never_pasted_back():
    filler = ClipFiller()
    for n in range(25):
        x = 150 + 90 * np.sin(n / 4)
        result = filler.next(covered(view(100 + n), arm(x, 54)), arm(x))
        assert not green(result)[arm(x, 44)].any()


def test_a_finger_that_the_mask_misses_for_a_moment_is_not_pasted_back():
    filler = ClipFiller()
    filler.next(view(), NOTHING)
    finger = np.zeros(SHAPE, bool)
    finger[130:150, 100:180] = True
    filler.next(covered(view(), arm(100) | finger), arm(100))
    assert not green(filler.next(covered(view(), arm(155)), arm(155))).any()


@pytest.mark.parametrize("frames_at_rest", [0, 5])
def test_a_carried_object_leaves_no_ghost(frames_at_rest):
    def thing(x):
        return cv2.circle(np.zeros(SHAPE, np.uint8), (x, 140), 18, 1, -1) > 0

    filler = ClipFiller()
    for _ in range(frames_at_rest):
        filler.next(covered(view(), thing(100)), NOTHING)
    for x in range(100, 200, 8):
        hole = arm(x - 36) & ~thing(x)
        result = filler.next(covered(view(), thing(x) | hole), hole, avoid=thing(x))
        assert not green(result)[hole].any()


def test_an_arm_shadow_is_not_remembered():
    filler = ClipFiller()
    filler.next(view(), NOTHING)
    for x in range(60, 200, 10):
        shade = cv2.GaussianBlur(arm(x + 35, 40).astype(np.float32), (0, 0), 5) * (x < 180)
        result = filler.next(
            covered((view() * (1 - 0.3 * shade[..., None])).astype(np.uint8), arm(x)), arm(x)
        )
    assert result[arm(x, 24)].mean() > 0.93 * view()[arm(x, 24)].mean()


def test_the_fill_follows_the_exposure():
    filler, hole = ClipFiller(), arm(150, 90)
    filler.next(view(), NOTHING)
    for gain in np.linspace(1, 0.7, 20):
        truth = np.rint(gain * view()).astype(np.uint8)
        result = filler.next(covered(truth, hole), hole)
    assert psnr(result, truth, hole) > 33


def test_a_cut_starts_afresh():
    filler, hole = ClipFiller(), arm(150)
    filler.next(view(), NOTHING)
    other = covered(view(photo=data.chelsea()), hole)
    assert np.array_equal(filler.next(other, hole), ClipFiller().next(other, hole))


def test_a_background_seen_long_ago_outlives_the_key_frames_that_came_since():
    filler, hole = ClipFiller(), arm(150)[::2, ::2]
    filler.next(view()[::2, ::2], hole & False)
    for _ in range(140):
        result = filler.next(covered(view()[::2, ::2], hole), hole)
    assert psnr(result, view()[::2, ::2], hole) > 33


def test_frames_may_change_size_be_tiny_flat_or_all_hole():
    filler = ClipFiller()
    for shape in [(97, 131), (97, 131), (5, 7), (33, 500), (33, 500), (64, 32), (64, 32)]:
        flat, hole = np.full((*shape, 3), 90, np.uint8), np.zeros(shape, bool)
        hole[shape[0] // 2 :, shape[1] // 2 :] = True
        assert np.abs(filler.next(covered(flat, hole), hole).astype(int) - 90).max() <= 2
    assert (filler.next(covered(view(), ~NOTHING), ~NOTHING) == 128).all()


def test_a_mask_of_another_size_is_refused():
    with pytest.raises(UsageError, match="Resize it"):
        ClipFiller().next(view(), NOTHING[1:])
