import io
import zlib
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from av.video.reformatter import VideoReformatter
from PIL import Image

from veredit.core.errors import InputError
from veredit.core.images import write_mask
from veredit.core.video import MASK_SUFFIX, ClipWriter, MaskWriter, open_clip, read_mask_clip, write_clip
from veredit.core.video.pixels import ColourCoding
from veredit.core.video.png import mask_png

UNEVEN_MS = [0, 33, 100, 120, 400, 433]


def error(frames, expected):
    """The largest difference in the middle of a quarter, away from the edges that 4:2:0 blurs."""
    frames = np.stack(list(frames))
    assert frames.shape == expected.shape
    height, width = frames.shape[1:3]
    middles = np.s_[:, height // 4 :: height // 2, width // 4 :: width // 2]
    return np.abs(frames[middles].astype(int) - expected[middles]).max()


def rewrite(source, path):
    clip = open_clip(source)
    with ClipWriter(path, clip) as writer:
        for frame in clip.frames():
            writer.write(frame)
    return path


def facts(path):
    """What PyAV alone makes of a video."""
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        frames = list(container.decode(stream))
        first = frames[0]
        return {
            "size": (first.width, first.height),
            "rate": stream.average_rate,
            "times": [round(frame.time - first.time, 3) for frame in frames],
            "colour": (first.colorspace, first.color_range == 2, first.color_primaries, first.color_trc),
        }


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("my clip 動画 100%d: a.MP4", {"pix_fmt": "yuv420p"}),
        ("709.mp4", {"matrix": 1}),
        ("601.mp4", {"matrix": 5}),
        ("2020.mp4", {"matrix": 9}),
        ("full.mp4", {"matrix": 1, "full_range": True}),
        ("ten-bit.mov", {"matrix": 1, "pix_fmt": "yuv420p10le"}),
        ("ten-bit-full.mkv", {"matrix": 1, "pix_fmt": "yuv420p10le", "full_range": True}),
        ("a.webm", {"codec": "libvpx-vp9", "pix_fmt": "yuv420p"}),
        ("a.avi", {"codec": "mjpeg", "pix_fmt": "yuvj444p"}),
        ("reordered.avi", {}),
        ("rgb.mkv", {"codec": "ffv1", "pix_fmt": "bgr0"}),
        ("a.ts", {"start_s": 5}),
        ("raw.h264", {}),
    ],
)
def test_every_kind_of_clip_reads_and_writes_with_its_colours(tmp_path, film, scene, name, options):
    clip = open_clip(film(tmp_path / name, scene(), **options))
    assert (clip.width, clip.height, clip.frame_count, clip.rate) == (64, 48, 6, 10)
    assert clip.times_s == pytest.approx(np.arange(6) / 10)
    assert error(clip.frames(), scene()) <= 4
    assert (
        error(open_clip(rewrite(clip.path, tmp_path / "out.mp4")).frames(), np.stack([*clip.frames()])) <= 3
    )


@pytest.mark.parametrize(
    ("size", "options"),
    [
        ((64, 48), {"rate": Fraction(30000, 1001)}),
        ((65, 47), {}),
        ((64, 48), {"stamps_ms": UNEVEN_MS}),
        ((64, 48), {"matrix": 1, "full_range": True}),
        ((64, 48), {"matrix": 9}),
    ],
)
def test_a_result_has_its_sources_size_rate_times_and_tags(tmp_path, film, scene, size, options):
    source = film(tmp_path / "in.mp4", scene(6, *size), **options)
    expected, actual = facts(source), facts(rewrite(source, tmp_path / "out.mp4"))
    if "stamps_ms" in options:
        assert open_clip(source).times_s * 1000 == pytest.approx(UNEVEN_MS)
        assert actual.pop("rate") == open_clip(source).rate
        del expected["rate"]
    assert actual == expected
    with av.open(str(tmp_path / "out.mp4")) as result:
        assert result.streams.video[0].codec_context.name == "h264"
        assert result.streams.video[0].pix_fmt.endswith("444p" if size[0] % 2 else "420p")


def test_a_phones_variable_rate_is_stated_alike_in_the_result(tmp_path, film, scene):
    def unordered(stream):
        stream.codec_context.max_b_frames = 0

    source = film(tmp_path / "in.mp4", scene(), stamps_ms=UNEVEN_MS, rate=30, prepare=unordered)
    assert facts(rewrite(source, tmp_path / "out.mp4")) == facts(source)


def test_a_coarse_clock_does_not_make_a_steady_clip_uneven(tmp_path, film, scene):
    source = film(tmp_path / "in.mkv", scene(), rate=30)
    assert facts(rewrite(source, tmp_path / "out.mp4"))["rate"] == 30


def test_a_trimmed_clip_counts_only_the_frames_that_show(tmp_path, film, scene):
    clip = open_clip(film(tmp_path / "in.mp4", scene(), start_s=-0.2))
    assert clip.frame_count == 4
    assert error(clip.frames(), scene()[2:]) <= 4


def test_a_single_frame_is_a_clip(tmp_path, film, scene):
    result = rewrite(film(tmp_path / "in.mp4", scene(1)), tmp_path / "out.mp4")
    assert facts(result)["times"] == [0]


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_a_rotation_tag_is_applied_and_not_passed_on(tmp_path, film, scene, turns, mirror):
    def tag(stream):
        stream.set_display_rotation(90 * turns, hflip=mirror)

    upright = np.rot90(scene(), turns, axes=(1, 2))[:, :, :: -1 if mirror else 1]
    clip = open_clip(film(tmp_path / "in.mp4", scene(), prepare=tag))
    assert (clip.height, clip.width) == upright.shape[1:3]
    assert error(clip.frames(), upright) <= 4
    assert error(open_clip(rewrite(clip.path, tmp_path / "out.mp4")).frames(), upright) <= 6
    assert error(clip.resized(clip.width // 2, clip.height // 2).frames(), upright[:, ::2, ::2]) <= 6


def test_pixels_that_are_not_square_keep_their_shape(tmp_path, film, scene):
    def stretch(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    result = rewrite(film(tmp_path / "in.mp4", scene(), prepare=stretch), tmp_path / "out.mp4")
    with av.open(str(result)) as container:
        assert container.streams.video[0].sample_aspect_ratio == Fraction(4, 3)


@pytest.mark.parametrize(
    ("name", "sound", "start_s", "stored"),
    [
        ("a.mp4", "aac", 0, "aac"),
        ("a.ts", "aac", 5, "aac"),
        ("a.mkv", "libopus", 0, "opus"),
        ("a.mkv", "flac", 2, "flac"),
        ("a.avi", "libmp3lame", 0, "mp3"),
        ("a.mov", "pcm_s16le", 0, "aac"),
        ("a.mkv", "pcm_u8", 2, "aac"),
    ],
)
def test_sound_is_carried_over_in_step(tmp_path, film, scene, name, sound, start_s, stored):
    def beep(path):
        """When it starts and ends, from the first frame."""
        with av.open(str(path)) as container:
            zero = next(container.decode(video=0)).time
        with av.open(str(path)) as container:
            resampler = av.AudioResampler("flt", "mono")
            frames = [f for frame in container.decode(audio=0) for f in resampler.resample(frame)]
            loud = np.flatnonzero(np.abs(np.hstack([frame.to_ndarray()[0] for frame in frames])) > 0.25)
            return loud[[0, -1]] / 48000 + frames[0].time - zero

    source = film(tmp_path / name, scene(), codec="mpeg4", pix_fmt="yuv420p", sound=sound, start_s=start_s)
    result = rewrite(source, tmp_path / "out.mp4")
    assert beep(result) == pytest.approx(beep(source), abs=0.01)
    assert facts(result)["times"] == facts(source)["times"]
    with av.open(str(result)) as container:
        assert container.streams.audio[0].codec_context.codec.canonical_name == stored


def test_copied_sound_is_not_encoded_again(tmp_path, film, scene):
    def packets(path):
        with av.open(str(path)) as container:
            return [bytes(packet) for packet in container.demux(audio=0)]

    source = film(tmp_path / "in.mp4", scene(), sound="aac")
    assert packets(rewrite(source, tmp_path / "out.mp4")) == packets(source)


@pytest.mark.parametrize("count", [0, 5, 7])
def test_a_wrong_number_of_frames_leaves_the_earlier_file(tmp_path, film, scene, count):
    clip = open_clip(film(tmp_path / "in.mp4", scene(), sound="aac"))
    (tmp_path / "out.mp4").write_text("earlier")

    def write():
        with ClipWriter(tmp_path / "out.mp4", clip) as writer:
            for frame in scene(count):
                writer.write(frame)

    with pytest.raises(ValueError, match="6 frames"):
        write()
    assert (tmp_path / "out.mp4").read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.mp4", "out.mp4"]


def test_a_new_clip_is_tagged_bt709(tmp_path, scene):
    write_clip(tmp_path / "a.mp4", iter(scene()), 24)
    assert facts(tmp_path / "a.mp4")["colour"] == (1, False, 1, 1)
    assert facts(tmp_path / "a.mp4")["rate"] == 24
    assert error(open_clip(tmp_path / "a.mp4").frames(), scene()) <= 3
    with pytest.raises(ValueError, match="at least one"):
        write_clip(tmp_path / "b.mp4", [], 24)


@pytest.fixture
def noise():
    return np.random.default_rng(0).integers(0, 256, (6, 48, 64, 3), np.uint8)


@pytest.mark.parametrize(
    ("name", "muxer_options"),
    [
        ("a.mp4", {}),
        ("a.mp4", {"movflags": "faststart"}),
        ("a.mp4", {"movflags": "frag_every_frame+empty_moov"}),
        ("a.mkv", {}),
        ("a.avi", {}),
    ],
)
def test_a_cut_off_video_says_so(tmp_path, film, noise, name, muxer_options):
    path = film(tmp_path / name, noise, muxer_options=muxer_options)
    whole = path.read_bytes()
    path.write_bytes(whole + b"what a phone appends")
    assert open_clip(path).frame_count == 6
    for length in (32, len(whole) * 6 // 10):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match=f"{name} is cut off"):
            open_clip(path)


def test_an_animated_gif_is_a_clip_unless_it_is_cut_off(tmp_path, scene):
    path, (first, *rest) = tmp_path / "a.gif", map(Image.fromarray, scene(3))
    first.save(path, save_all=True, append_images=rest, duration=[100, 50, 200])
    assert open_clip(path).times_s == pytest.approx([0, 0.1, 0.15])
    assert error(open_clip(path).frames(), scene(3)) == 0
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="cut off"):
        open_clip(path)


def test_a_live_recording_without_a_stated_length_is_whole(tmp_path, film, scene):
    assert open_clip(film(tmp_path / "a.mkv", scene(), muxer_options={"live": "1"})).frame_count == 6


def test_damage_in_the_middle_shows_at_the_latest_while_reading(tmp_path, film, noise):
    path = film(tmp_path / "a.mp4", noise)
    whole = path.read_bytes()
    third = len(whole) // 3
    path.write_bytes(whole[:third] + bytes(third) + whole[2 * third :])
    with pytest.raises(InputError, match="damaged"):
        list(open_clip(path).frames())


def test_damage_that_the_decoder_conceals_is_still_reported(tmp_path, film, noise):
    path = film(tmp_path / "a.mp4", noise, codec="mpeg4", pix_fmt="yuv420p")
    with av.open(str(path)) as container:
        start, size = [(packet.pos, packet.size) for packet in container.demux(video=0)][4]
    whole = bytearray(path.read_bytes())
    whole[start + size // 2 : start + size] = bytes(size - size // 2)
    path.write_bytes(whole)
    clip = open_clip(path)
    with pytest.raises(InputError, match="damaged"):
        list(clip.frames(only=[0]))


@pytest.mark.parametrize("size_wh", [(70, 46), (35, 23)])
@pytest.mark.parametrize("colour", [ColourCoding(), ColourCoding(2), ColourCoding(9, full_range=True)])
def test_the_quick_colour_conversion_agrees_with_ffmpegs_exact_one(colour, size_wh):
    blocks = np.random.default_rng(0).integers(0, 256, (23, 35, 3), np.uint8)
    scaler = VideoReformatter()
    exact = colour.encode(blocks, "yuv444p", scaler)
    quick = colour.encode(blocks.repeat(2, 0).repeat(2, 1), "yuv420p", scaler)
    y, u, v = (np.frombuffer(plane, np.uint8).reshape(plane.height, -1) for plane in quick.planes)
    step, planes = size_wh[0] // 35, np.stack([y[::2, :70:2], u[:, :35], v[:, :35]])
    unshared = av.VideoFrame.from_ndarray(planes, "yuv444p")
    for ours, theirs in [
        (planes, exact.to_ndarray()),
        (colour.decode(quick, size_wh, scaler)[::step, ::step], colour.decode(unshared, (35, 23), scaler)),
    ]:
        difference = ours.astype(int) - theirs
        assert np.abs(difference).max() <= 1
        assert abs(difference.mean()) < (0.4 if colour.full_range else 0.1)  # FFmpeg rounds that chroma down


@pytest.mark.parametrize(("content", "cause"), [(b"", "is empty"), (b"some notes\n" * 500, "not a video")])
def test_a_file_without_a_video_names_the_cause(tmp_path, content, cause):
    (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        open_clip(tmp_path / "a.mp4")


def test_a_file_that_changes_after_opening_is_not_read_short(tmp_path, film, scene):
    clip = open_clip(film(tmp_path / "a.mp4", scene()))
    film(tmp_path / "a.mp4", scene(4))
    with pytest.raises(InputError, match="changed"):
        list(clip.frames())


def test_masks_are_written_without_loss(tmp_path, film, scene):
    clip = open_clip(film(tmp_path / "in.mp4", scene(6, 65, 47), stamps_ms=UNEVEN_MS))
    masks = np.random.default_rng(0).random((6, 47, 65)) < np.linspace(0, 1, 6)[:, None, None]
    path = tmp_path / f"m{MASK_SUFFIX}"
    with MaskWriter(path, clip) as writer:
        for mask in masks:
            writer.write(mask)
    with av.open(str(path)) as container:
        assert np.array_equal([frame.to_ndarray() for frame in container.decode(video=0)], masks * 255)
    assert facts(path)["times"] == facts(clip.path)["times"]
    assert np.array_equal(list(read_mask_clip(path, clip)), masks)


def test_a_mask_video_opens_and_seeks_in_opencv(tmp_path, film, scene):
    clip = open_clip(film(tmp_path / "in.mp4", scene(40), rate=30))
    masks = np.random.default_rng(0).random((40, 48, 64)) < 0.5
    with MaskWriter(tmp_path / "m.mkv", clip) as writer:
        for mask in masks:
            writer.write(mask)
    capture = cv2.VideoCapture(str(tmp_path / "m.mkv"))
    assert (capture.get(cv2.CAP_PROP_FRAME_COUNT), capture.get(cv2.CAP_PROP_FPS)) == (40, 30)
    for index in (0, 35, 7):
        capture.set(cv2.CAP_PROP_POS_FRAMES, index)
        assert np.array_equal(capture.read()[1][..., 0], masks[index] * 255)


@pytest.mark.parametrize(
    "mask",
    [np.tri(600, dtype=bool), np.zeros((300, 500), bool), np.ones((1, 1), bool), np.ones((9, 517), bool)],
)
def test_runs_of_every_length_make_a_valid_png(mask):
    png = mask_png(mask)
    assert np.array_equal(Image.open(io.BytesIO(png)), mask * 255)
    assert len(zlib.decompress(png[41:-16])) == mask.size + len(mask)  # zlib checks the checksum


@pytest.fixture
def growing():
    """Twelve masks, from an empty one up."""
    return np.broadcast_to(np.arange(64) < 5 * np.arange(12)[:, None, None], (12, 48, 64))


@pytest.mark.parametrize(
    ("name", "white", "options"),
    [
        ("m.mp4", 255, {"pix_fmt": "yuv420p"}),
        ("grey.mkv", 255, {"codec": "ffv1", "pix_fmt": "gray"}),
        ("labels.mkv", 1, {"codec": "ffv1", "pix_fmt": "bgr0"}),
    ],
)
def test_a_users_mask_video_is_read(tmp_path, film, scene, growing, name, white, options):
    clip = open_clip(film(tmp_path / "in.mp4", scene(12)))
    path = film(tmp_path / name, growing[..., None] * np.full(3, white, np.uint8), **options)
    assert np.array_equal(list(read_mask_clip(path, clip)), growing)
    with pytest.raises(InputError, match=r"12 masks, but short\.mp4 has 6 frames"):
        read_mask_clip(path, open_clip(film(tmp_path / "short.mp4", scene())))
    with pytest.raises(InputError, match="Scale the mask to 32 x 24"):
        read_mask_clip(path, clip.resized(32, 24))


def test_a_folder_of_masks_is_read_in_counting_order(tmp_path, film, scene, growing):
    clip, folder = open_clip(film(tmp_path / "in.mp4", scene(12))), tmp_path / "masks"
    for index, mask in enumerate(growing):
        write_mask(folder / f"frame{index}.png", mask)
    write_mask(folder / "._frame1.png", growing[0])
    (folder / "notes.txt").write_text("left hand")
    (folder / "done").touch()
    assert np.array_equal(list(read_mask_clip(folder, clip)), growing)
    with pytest.raises(InputError, match="is one picture"):
        read_mask_clip(folder / "frame3.png", clip)
    (folder / "frame3.png").unlink()
    with pytest.raises(InputError, match="11 masks"):
        read_mask_clip(folder, clip)
