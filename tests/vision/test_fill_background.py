import cv2
import numpy as np
import pytest
from skimage import data

from veredit.core.errors import RunFolderError, UsageError
from veredit.vision.fill import ClipBackground, fill, plate, shelf
from veredit.vision.fill.cells import Window
from veredit.vision.fill.layers import Layer, lay
from veredit.vision.fill.membrane import membrane

SHAPE = (240, 320)
NOTHING = np.zeros(SHAPE, bool)
GREEN, BLUE = (0, 255, 0), (20, 60, 250)  # skin, and a thing: the photos have nothing like them
COFFEE = np.minimum(data.coffee(), data.coffee()[..., :1])  # without its stray blue glints
GRAVEL = np.dstack([cv2.GaussianBlur(data.gravel(), (0, 0), 1.5)] * 3)


def view(x=100.0, photo=COFFEE):
    shift = np.array([[1, 0, -x], [0, 1, -80]], float)
    return cv2.warpAffine(photo, shift, SHAPE[::-1], flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)


def arm(x, thickness=50):
    return cv2.line(np.zeros(SHAPE, np.uint8), (round(x), 90), (round(x) + 20, 240), 1, thickness) > 0


def disc(x, radius=14):
    return cv2.circle(np.zeros(SHAPE, np.uint8), (round(x), 140), radius, 1, -1) > 0


def covered(rgb, mask, colour=GREEN):
    return np.where(mask[..., None], np.array(colour, np.uint8), rgb)


def psnr(a, b, where):
    return 10 * np.log10(255**2 / max(np.mean((a[where].astype(float) - b[where]) ** 2), 1e-9))


def has(rgb, colour):
    channel = np.argmax(colour)
    return rgb[..., channel].astype(int) - np.delete(rgb, channel, axis=2).max(axis=2) > 50


@pytest.fixture
def filled(tmp_path):
    def run(frames, holes, helds=None, **options):
        background, helds = ClipBackground(tmp_path, **options), helds or [None] * len(frames)
        clip = list(zip(frames, holes, helds, strict=True))
        for rgb, hole, held in clip:
            background.study(rgb, hole, avoid=held)
        return [background.fill(n, rgb, hole, avoid=held) for n, (rgb, hole, held) in enumerate(clip)]

    return run


@pytest.mark.parametrize("raw_bytes", [2**30, 0])
def test_every_frame_takes_what_earlier_and_later_ones_show(filled, monkeypatch, raw_bytes):
    monkeypatch.setattr(shelf, "_RAW_BYTES", raw_bytes)
    truths, holes = [view(100 + 0.7 * n) for n in range(30)], [arm(60 + 6 * n) for n in range(30)]
    frames = list(map(covered, truths, holes))
    for result, frame, truth, hole in zip(filled(frames, holes), frames, truths, holes, strict=True):
        assert np.array_equal(result.rgb[~hole], frame[~hole])
        assert psnr(result.rgb, truth, hole) > 32
        assert result.synthesised < 0.02


def test_what_no_frame_shows_is_synthesised_once_and_holds_still(filled):
    calls, hole, rng = [], arm(150), np.random.default_rng(0)

    def inpainter(rgb, hole, **options):
        calls.append(options["seed"])
        return fill(rgb, hole, **options)

    frames = [covered(cv2.add(view(), rng.integers(0, 4, (*SHAPE, 3), np.uint8)), hole) for _ in range(30)]
    results = filled(frames, [hole] * 30, inpainter=inpainter, seed=7)
    assert calls == [7]
    assert min(result.synthesised for result in results) > 0.95
    assert np.abs(np.diff([result.rgb[hole].astype(int) for result in results], axis=0)).mean() < 0.6


@pytest.mark.parametrize("missed", [range(1), range(7, 10), range(6, 19), range(24, 33)])
def test_a_resting_hand_that_the_masks_miss_is_never_pasted_back(filled, missed):
    holes = [NOTHING if n in missed else arm(150, 58) for n in range(33)]
    for result, hole in zip(filled([covered(view(), arm(150))] * 33, holes), holes, strict=True):
        assert not has(result.rgb, GREEN)[hole].any()


@pytest.mark.parametrize("named", [True, False])
def test_a_moved_thing_leaves_no_ghost_where_it_was_or_will_be(filled, named):
    arms = np.interp(range(65), [0, 16, 32, 48, 64], [260, 160, 60, 160, 260])
    things = [disc(260 if n < 16 else 60 if n > 56 else arms[n] + 50) for n in range(65)]
    things[:8] = [disc(60)] * 8
    holes = [arm(x) for x in arms]
    frames = [covered(covered(view(), thing, BLUE), hole) for thing, hole in zip(things, holes, strict=True)]
    helds = [
        thing & ~hole & (named and 16 <= n <= 56)
        for n, (thing, hole) in enumerate(zip(things, holes, strict=True))
    ]
    for result, thing in zip(filled(frames, holes, helds), things, strict=True):
        assert not has(result.rgb, BLUE)[cv2.dilate(thing.view(np.uint8), np.ones((21, 21))) == 0].any()


def test_a_thing_that_only_ever_showed_where_it_lay_is_not_pasted_back_there(filled):
    holes = [NOTHING] * 9 + [arm(150, 70)] * 24
    things = [disc(155)] * 9 + [disc(205 + 3 * n) & ~holes[-1] for n in range(24)]
    frames = [covered(covered(view(), thing, BLUE), hole) for thing, hole in zip(things, holes, strict=True)]
    results = filled(frames, holes, [NOTHING] * 9 + things[9:])
    assert not any(has(result.rgb, BLUE)[disc(155)].any() for result in results[16:])


def test_a_thing_at_rest_shows_behind_a_passing_hand_though_it_is_taken_later(filled):
    holes = [arm(50 + 6 * n, 60) if n < 36 else NOTHING for n in range(65)]
    frames = [covered(covered(view(), disc(155) & (n < 45), BLUE), hole) for n, hole in enumerate(holes)]
    assert holes[17][disc(155)].all()
    assert all(has(result.rgb, BLUE)[disc(155, 11)].all() for result in filled(frames, holes)[:36])


def test_a_carried_thing_goes_on_under_a_finger(filled):
    holes, things = [arm(60 + 6 * n, 12) for n in range(25)], [disc(66 + 6 * n, 30) for n in range(25)]
    frames = [covered(covered(view(), thing, BLUE), hole) for thing, hole in zip(things, holes, strict=True)]
    results = filled(frames, holes, [thing & ~hole for thing, hole in zip(things, holes, strict=True)])
    assert all(has(result.rgb, BLUE)[disc(66 + 6 * n, 24)].all() for n, result in enumerate(results))


def test_a_near_table_stays_in_place_though_the_camera_follows_the_far_wall(filled):
    def scene(n):
        return np.vstack([view(100, GRAVEL)[:130], view(100 + 0.5 * n)[130:]])

    holes = [arm(60 + 4 * n) & (np.arange(240)[:, None] > 165) for n in range(41)]
    results = filled([covered(scene(n), hole) for n, hole in enumerate(holes)], holes)
    assert np.mean([psnr(result.rgb, scene(n), holes[n]) for n, result in enumerate(results)]) > 28


def test_the_fill_meets_a_soft_shadow_and_follows_the_exposure(filled):
    holes, truths = [arm(60 + 6 * n) for n in range(30)], []
    for n in range(30):
        shade = cv2.GaussianBlur(arm(85 + 6 * n, 60).astype(np.float32), (0, 0), 12)[..., None]
        truths.append((view(photo=GRAVEL) * (1 - 0.01 * n) * (1 - 0.35 * shade)).astype(np.uint8))
    for n, result in enumerate(filled(list(map(covered, truths, holes)), holes)):
        rim = holes[n] & (cv2.distanceTransform(holes[n].view(np.uint8), cv2.DIST_L2, 3) < 3)
        unshaded = view(photo=GRAVEL) * (1 - 0.01 * n)
        assert psnr(result.rgb, truths[n], rim) > psnr(unshaded, truths[n], rim) + 12


def test_old_synthesised_patches_are_dropped(filled, tmp_path, monkeypatch):
    monkeypatch.setattr(plate, "_MOST_INVENTIONS", 1)
    hole = np.indices(SHAPE)[0] > 190  # a pan never shows what lies behind this
    results = filled([covered(view(10 * n), hole) for n in range(28)], [hole] * 28)
    assert not any(has(result.rgb, GREEN).any() for result in results)
    kept = [path.name for path in tmp_path.glob("invention-*")]
    assert 0 < len(kept) <= 2
    assert "invention-0" not in kept


def test_nothing_crosses_a_cut(filled):
    hole, other = arm(150), covered(view(photo=GRAVEL), disc(150), BLUE)
    results = filled(
        [other] * 5 + [covered(view(), hole)] * 5 + [other] * 5, [NOTHING] * 5 + [hole] * 5 + [NOTHING] * 5
    )
    for result in results[5:10]:
        assert result.synthesised > 0.95
        assert not has(result.rgb, BLUE).any()


@pytest.mark.parametrize("shape", [(2, 2), (5, 7), (33, 500), (97, 131), (401, 363)])
@pytest.mark.parametrize("count", [1, 10])
def test_clips_may_be_tiny_odd_flat_or_one_frame_long(filled, shape, count):
    flat, hole = np.full((*shape, 3), 90, np.uint8), np.zeros(shape, bool)
    hole[shape[0] // 2 :, shape[1] // 2 :] = True
    for result in filled([covered(flat, hole)] * count, [hole] * count):
        assert np.abs(result.rgb.astype(int) - 90).max() <= 2


def test_a_frame_that_is_all_hole_shows_its_neighbours(filled):
    results = filled([view(), covered(view(), ~NOTHING), view()], [NOTHING, ~NOTHING, NOTHING])
    assert psnr(results[1].rgb, view(), ~NOTHING) > 33


def test_misuse_names_its_cure(tmp_path):
    background = ClipBackground(tmp_path)
    with pytest.raises(UsageError, match="Study it first"):
        background.fill(0, view(), arm(150))
    background.study(view(), NOTHING)
    with pytest.raises(UsageError, match="Resize it"):
        background.study(view()[1:], NOTHING)
    with pytest.raises(UsageError, match="same masks"):
        background.fill(0, view(), arm(150))
    with pytest.raises(UsageError, match="Study all frames first"):
        background.study(view(), NOTHING)
    (tmp_path / "file").touch()
    with pytest.raises(RunFolderError, match="choose another folder"):
        ClipBackground(tmp_path / "file").study(view(), NOTHING)


def test_the_warp_agrees_with_opencv():
    photo, turn = (
        cv2.GaussianBlur(COFFEE, (0, 0), 1),
        np.vstack([cv2.getRotationMatrix2D((0, 0), 5, 1.1), [0, 0, 1]]),
    )
    turn[:2, 2] = 8.3, 11.6
    window, result = Window(0, 0, 40, 30), np.zeros((*SHAPE, 3), np.uint8)
    layer = Layer(photo, window.positions(turn), np.ones((30, 40), "f4"), np.zeros((30, 40, 3), "f4"))
    lay(result, ~NOTHING, window, [layer], 8)
    to_pixels = np.array([[8, 0, 3.5], [0, 8, 3.5], [0, 0, 1]])
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    expected = cv2.warpPerspective(
        photo, to_pixels @ turn @ np.linalg.inv(to_pixels), SHAPE[::-1], flags=flags
    )
    misses = np.abs(result.astype(int) - expected)
    assert misses.max() <= 3  # its cubic kernel is a little sharper
    assert misses.mean() < 0.3


def test_a_membrane_between_two_sides_is_a_ramp():
    values, weight = np.zeros((37, 61, 3), np.float32), np.zeros((37, 61), np.float32)
    values[:, -1], weight[:, [0, -1]] = 1, 100
    assert np.abs(membrane(values, weight, cycles=20)[..., 0] - np.linspace(0, 1, 61)).max() < 0.01
