import av
import numpy as np
import pytest
from PIL import Image

from veredit.core.errors import InputError
from veredit.core.images import read_picture
from veredit.core.video import open_clip, write_clip
from veredit.report import write_report
from veredit.report.previews import Previews

TURNED = Image.Exif()
TURNED[0x0112] = 6


@pytest.mark.parametrize(
    ("name", "mode", "size", "options", "shown_size"),
    [
        ("a.JPG", "RGB", (40, 20), {}, None),
        ("a.png", "RGBA", (40, 20), {}, None),
        ("a.heic", "RGB", (40, 20), {}, (40, 20)),
        ("a.tif", "RGBA", (40, 20), {}, (40, 20)),
        ("a.jpg", "CMYK", (40, 20), {}, (40, 20)),
        ("a.jpg", "RGB", (40, 20), {"exif": TURNED}, (20, 40)),
        ("a.svg", "RGB", (40, 20), {"format": "PNG"}, (40, 20)),
        ("a.jpg", "RGB", (3840, 20), {}, (1920, 10)),
    ],
)
def test_only_a_picture_that_needs_it_is_copied(tmp_path, folder, name, mode, size, options, shown_size):
    Image.new("RGB", size, (200, 90, 30)).convert(mode).save(tmp_path / name, **options)
    source = folder.keep_source(tmp_path / name)
    preview = Previews(folder).get(source)
    assert preview.size_wh == read_picture(tmp_path / name).size_wh
    assert (preview.path == source) == (shown_size is None)
    with Image.open(folder.resolve(preview.path)) as shown:
        assert shown.size == (shown_size or size)
        assert shown.getpixel((5, 5))[:3] == pytest.approx((200, 90, 30), abs=4)


@pytest.mark.parametrize(
    ("size", "shown_size"), [((64, 48), None), ((65, 47), (64, 46)), ((2560, 32), (960, 12))]
)
def test_only_a_video_that_needs_it_is_copied(tmp_path, folder, size, shown_size):
    write_clip(tmp_path / "a.mp4", np.zeros((3, size[1], size[0], 3), np.uint8), 10)
    source = folder.keep_source(tmp_path / "a.mp4")
    preview = Previews(folder).get(source)
    assert (preview.size_wh, preview.times_s) == (size, [0, 0.1, 0.2, 0.3])
    assert (preview.path == source) == (shown_size is None)
    with av.open(str(folder.resolve(preview.path))) as shown:
        frames = [(frame.format.name, frame.width, frame.height) for frame in shown.decode(video=0)]
    assert frames == 3 * [("yuv420p", *(shown_size or size))]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", {"codec": "mpeg4", "sound": True}),
        ("a.mp4", {"turn": 90}),
        ("a.mp4", {"turn": 180, "pixels": "yuv420p10le"}),
        ("a.avi", {"codec": "mjpeg", "pixels": "yuvj422p"}),
        ("a.mkv", {"codec": "ffv1", "pixels": "gray"}),
        ("a.mov", {"codec": "png", "pixels": "rgb24"}),
    ],
)
def test_a_copy_keeps_the_look_times_and_sound_of_its_video(folder, film, name, options):
    frames = np.full((4, 48, 80, 3), 30, np.uint8)
    for index, frame in enumerate(frames):
        frame[:16, : 16 * (index + 1)] = 220, 160, 40
    original = open_clip(film(name, frames, [0, 100, 400, 500], **options))
    preview = Previews(folder).get(folder.keep_source(original.path))
    copy = open_clip(folder.resolve(preview.path))
    assert preview.path.startswith("previews/")
    assert copy.times_s == pytest.approx(original.times_s)
    shown = [read_picture(folder.resolve(preview.poster)).rgb, *copy.frames()]
    for ours, theirs in zip(shown, [next(original.frames()), *original.frames()], strict=True):
        assert np.abs(ours.astype(int) - theirs).mean() < 3
    with av.open(str(copy.path)) as container:
        assert bool(container.streams.audio) == preview.has_sound == ("sound" in options)


def test_a_video_that_is_damaged_part_way_leaves_no_copy(folder, film):
    frames = np.random.default_rng(0).integers(0, 255, (12, 48, 80, 3), np.uint8)
    path = film("a.mp4", frames, range(0, 1200, 100), codec="mpeg4")
    with av.open(str(path)) as container:
        packet = list(container.demux(video=0))[8]
    with path.open("r+b") as file:
        file.seek(packet.pos + packet.size // 4)
        file.write(bytes(packet.size // 2))
    assert open_clip(path).frame_count == 12
    with pytest.raises(InputError, match="damaged"):
        Previews(folder).get(folder.keep_source(path))
    assert not list(folder.previews_path.rglob("*.mp4"))


def test_previews_are_kept_until_their_file_changes(tmp_path, folder, add):
    def previews():
        write_report(folder)
        return {path: path.stat().st_ino for path in folder.previews_path.glob("*/picture.jpg")}

    Image.new("RGB", (8, 8), "red").save(tmp_path / "a.tif")
    add(tmp_path / "a.tif")
    first = previews()
    (folder.previews_path / "mine").mkdir()
    (folder.previews_path / "mine" / "preview.json").write_text("mine")
    assert len(first) == 1
    assert previews() == first

    Image.new("RGB", (9, 9), "blue").save(folder.resolve(folder.records()[0].source))
    (second,) = previews()
    assert read_picture(second).size_wh == (9, 9)
    assert (folder.previews_path / "mine" / "preview.json").read_text() == "mine"
    second.unlink()
    assert list(previews()) == [second]


def test_a_file_outside_the_folder_is_shown_from_a_copy_inside(tmp_path, folder):
    Image.new("RGB", (8, 8)).save(tmp_path / "a.png")
    assert Previews(folder).get(str(tmp_path / "a.png")).path.startswith("previews/")
