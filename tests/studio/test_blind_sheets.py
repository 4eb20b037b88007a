import io

import numpy as np
from PIL import Image

from veredit.core.video import open_clip, write_clip
from veredit.studio.blind import sheets


def test_a_results_size_format_and_tags_leave_no_trace(tmp_path):
    Image.new("RGB", (60, 40), "red").save(tmp_path / "source.png")
    Image.new("RGB", (60, 40), "lime").save(tmp_path / "plain.png")
    tags = Image.Exif()
    tags[0x0131] = "Secret Editor"
    Image.new("RGB", (1024, 680), "lime").save(tmp_path / "tagged.webp", lossless=True, exif=tags)
    plain, tagged = (
        sheets.picture(tmp_path / "source.png", [tmp_path / it]) for it in ("plain.png", "tagged.webp")
    )
    assert plain == tagged
    assert Image.open(io.BytesIO(plain)).size == (60, 80)


def test_a_result_of_another_shape_gets_margins(tmp_path):
    Image.new("RGB", (60, 40), "red").save(tmp_path / "source.png")
    Image.new("RGB", (90, 90), "blue").save(tmp_path / "square.png")
    sheet = Image.open(io.BytesIO(sheets.picture(tmp_path / "source.png", [tmp_path / "square.png"])))
    assert [sheet.getpixel((x, 60)) for x in (9, 10, 49, 50)] == [
        (128,) * 3,
        (0, 0, 255),
        (0, 0, 255),
        (128,) * 3,
    ]


def test_clips_of_other_rates_and_lengths_are_put_in_step(tmp_path):
    clips = {"source": (10, 6, 32), "fast": (30, 18, 64), "short": (10, 3, 32)}
    for name, (rate, count, side) in clips.items():
        frames = [np.full((side, side, 3), 300 * it // rate, np.uint8) for it in range(count)]
        write_clip(tmp_path / f"{name}.mp4", frames, rate)
    source, *results = (tmp_path / f"{name}.mp4" for name in clips)
    sheets.write_video(tmp_path / "sheets" / "one.mp4", source, results)
    shades = np.array([it[16::32, 16, 1] for it in open_clip(tmp_path / "sheets" / "one.mp4").frames()]).T
    expected = [[0, 30, 60, 90, 120, 150], [10, 40, 70, 100, 130, 160], [0, 30, 60, 60, 60, 60]]
    np.testing.assert_allclose(shades, expected, atol=4)
