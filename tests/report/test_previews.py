import av
import numpy as np
import pytest
from PIL import Image

from veredit.core.images import read_picture
from veredit.core.video import write_clip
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
    ("size", "shown_size"), [((64, 48), None), ((65, 47), (64, 46)), ((2560, 32), (1280, 16))]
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
