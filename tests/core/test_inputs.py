import os
import wave

import pytest
from PIL import Image

from veredit.core.errors import InputError, UsageError
from veredit.core.inputs import collect_inputs, media_kind
from veredit.core.runfolder import RunFolder


def pictures(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (4, 4)).save(folder / name, "PNG")
    return [folder / name for name in names]


def test_the_kind_follows_the_content_and_not_the_name(tmp_path, film, scene):
    assert media_kind(*pictures(tmp_path, "picture.mp4")) == "picture"
    assert media_kind(film(tmp_path / "a.mp4", scene()).rename(tmp_path / "video.jpg")) == "video"
    assert media_kind(film(tmp_path / "a.ts", scene()).rename(tmp_path / "video")) == "video"
    first, *rest = map(Image.fromarray, scene())
    for name in ("a.heic", "a.avif", "a.gif"):
        first.save(tmp_path / name, speed=10)
        assert media_kind(tmp_path / name) == "picture"
    first.save(tmp_path / "moving.gif", save_all=True, append_images=rest)
    assert media_kind(tmp_path / "moving.gif") == "video"


def test_text_sound_and_playlists_are_neither(tmp_path, film, scene):
    film(tmp_path / "a.ts", scene())
    (tmp_path / "notes.txt").write_text("a line of notes\n" * 500)
    (tmp_path / "list.ffconcat").write_text("ffconcat version 1.0\nfile a.ts\n")
    with wave.open(str(tmp_path / "a.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(1600))
    for name in ("notes.txt", "list.ffconcat", "a.wav"):
        with pytest.raises(InputError, match="not a picture or a video"):
            media_kind(tmp_path / name)


def test_a_folder_gives_its_media_in_counting_order(tmp_path):
    wanted = pictures(tmp_path, "day 2/a.png", "day 10/a.png", "IMG_2.JPG", "img_10.png", "no extension")
    pictures(tmp_path, ".hidden.png", "._IMG_2.JPG", ".cache/a.png", "__MACOSX/a.png")
    (tmp_path / "notes.txt").write_text("a line of notes\n" * 500)
    (tmp_path / "0.hdf5").write_bytes(b"\x89HDF\r\n\x1a\n" + bytes(500))
    (tmp_path / "done").touch()
    assert collect_inputs([tmp_path]) == wanted


def test_unreadable_media_and_named_files_are_kept_to_fail_alone(tmp_path):
    (tmp_path / "empty.JPG").touch()
    (tmp_path / "junk.mp4").write_text("Access denied")
    (tmp_path / ".notes").write_text("named on purpose")
    found = collect_inputs([tmp_path / ".notes", tmp_path])
    assert [path.name for path in found] == [".notes", "empty.JPG", "junk.mp4"]


def test_a_file_is_listed_once_however_it_is_reached(tmp_path):
    a, b = pictures(tmp_path, "a.png", "sub/b.png")
    (tmp_path / "link.png").symlink_to(a)
    (tmp_path / "sub" / "up").symlink_to(tmp_path)
    assert collect_inputs([b, tmp_path, tmp_path / "sub" / ".." / "a.png"]) == [b, a]


@pytest.mark.parametrize("output", ["out", "."])
def test_earlier_results_are_not_inputs(tmp_path, output):
    wanted = pictures(tmp_path, "a.png", "sources/mine.png")
    folder = RunFolder.create(tmp_path / output)
    folder.keep_source(wanted[0])
    with folder.staging("a") as staged:
        pictures(staged, "result.png")
    assert collect_inputs([tmp_path]) == wanted


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no named pipes")
def test_a_pipe_in_a_folder_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert pictures(tmp_path, "a.png") == collect_inputs([tmp_path])


def test_nothing_to_work_on_is_a_usage_error(tmp_path):
    (tmp_path / "notes.txt").write_text("notes")
    with pytest.raises(UsageError, match="no picture or video in"):
        collect_inputs([tmp_path])
    with pytest.raises(UsageError, match=r"gone\.png does not exist"):
        collect_inputs([*pictures(tmp_path, "a.png"), tmp_path / "gone.png"])
