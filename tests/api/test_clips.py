"""Whole edits of clips, with the real models."""

from fractions import Fraction

import av
import numpy as np
import pytest

from veredit import api
from veredit.core.images import write_mask
from veredit.core.video import open_clip, read_mask_clip, write_clip
from veredit.demo import Scene
from veredit.metrics.replacement import replaced_share


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("VEREDIT_MIRROR", raising=False)
        return api.demo(tmp_path_factory.mktemp("demo"))


def test_the_demo_is_accepted(demo):
    assert [record.status for record in demo.records] == ["accepted"] * 3
    assert len(demo.records[2].steps) >= 3
    assert demo.report.is_file()


def test_the_human_is_gone_from_every_frame_of_the_demo(demo):
    scene, record = Scene(), demo.records[0]
    source, result = (open_clip(demo.folder / path) for path in (record.source, record.result))
    assert (result.size_wh, result.rate, result.frame_count) == ((640, 480), scene.rate, scene.frame_count)
    edits = read_mask_clip(demo.folder / record.masks["edit"], source)
    for index, (before, after, edit) in enumerate(zip(source.frames(), result.frames(), edits, strict=True)):
        human = scene.frame(index).human
        assert edit[human].mean() > 0.995
        assert replaced_share(before, after, human) > 0.93
        assert np.abs(before.astype(int) - after)[~edit].mean() < 2


def test_the_demos_trajectory_follows_the_true_hand_smoothly(demo):
    scene, saved = Scene(), np.load(demo.folder / demo.records[0].trajectory)
    assert saved["sides"].tolist() == ["right"]
    assert saved["times_s"] == pytest.approx(np.arange(scene.frame_count) / float(scene.rate))
    assert saved["right_valid"].mean() > 0.9
    true_m = np.array([scene.hands(index)[0].joints_m[4] for index in range(scene.frame_count)])
    errors_px = scene.camera.project(saved["right_tips_m"][:, 0]) - scene.camera.project(true_m)
    assert np.linalg.norm(errors_px, axis=1).max() < 25
    assert np.degrees(np.abs(np.diff(saved["right_q"], 2, axis=0))).mean() < 2


def write_like_a_phone(path, frames, times_ms):
    """On its side with a rotation tag, at a variable rate, and with sound."""
    with av.open(path, "w") as container:
        video = container.add_stream("libx264", 20, options={"crf": "12"})
        video.height, video.width = frames[0].shape[1::-1]
        video.pix_fmt, video.codec_context.time_base = "yuv444p", Fraction(1, 1000)
        video.set_display_rotation(-90)
        sound = container.add_stream("aac", 8000, layout="mono")
        for rgb, time_ms in zip(frames, times_ms, strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(np.rot90(rgb)))
            frame.pts, frame.time_base = time_ms, Fraction(1, 1000)
            container.mux(video.encode(frame))
        tone = av.AudioFrame.from_ndarray(np.sin(np.arange(6000, dtype=np.float32))[None], "fltp", "mono")
        tone.sample_rate, tone.pts = 8000, 0
        container.mux([*video.encode(), *sound.encode(tone), *sound.encode()])


def test_a_phones_clip_in_which_the_hand_appears_after_a_cut(tmp_path):
    scene = Scene(width=481, height=361, sides=("left",))
    truths = [scene.frame(index) for index in range(10, 20)]
    frames = [truth.background for truth in truths[:3]] + [truth.rgb for truth in truths[3:]]
    times_ms = [0, 40, 100, 130, 200, 240, 300, 330, 400, 440]
    write_like_a_phone(tmp_path / "phone.MOV", frames, times_ms)

    run = api.edit(tmp_path / "phone.MOV", "give me robot hands", out=tmp_path / "out")
    [record] = run.records
    result, saved = open_clip(run.folder / record.result), np.load(run.folder / record.trajectory)
    assert (record.status, record.instruction, result.size_wh) == (
        "accepted",
        "give me robot hands",
        (481, 361),
    )
    assert result.times_s * 1000 == pytest.approx(times_ms, abs=1)
    assert saved["left_origin"].tolist() == ["absent"] * 3 + ["seen"] * 7
    assert np.isnan(saved["left_q"][:3]).all()
    humans = list(read_mask_clip(run.folder / record.masks["human"], result))
    assert not np.any(humans[:3])
    assert min(mask[truth.human].mean() for mask, truth in zip(humans[3:], truths[3:], strict=True)) > 0.92
    with av.open(run.folder / record.result) as container:
        assert sum(frame.samples for frame in container.decode(audio=0)) > 3000


def test_the_users_poses_and_masks_drive_a_clip(tmp_path):
    scene = Scene(width=320, height=240, frame_count=4)
    truths = [scene.frame(index) for index in range(4)]
    scene.write(tmp_path / "clip.mp4")
    for index, truth in enumerate(truths):
        write_mask(tmp_path / "masks" / f"{index}.png", truth.human)
    joints_m = np.array([truth.hands[0].joints_m for truth in truths])
    np.savez(tmp_path / "poses.npz", right=joints_m)
    options = {"poses": tmp_path / "poses.npz", "mask": tmp_path / "masks", "fov_deg": scene.camera.fov_deg}
    [record] = api.embody(tmp_path / "clip.mp4", out=tmp_path / "out", **options).records
    assert record.status == "accepted"
    assert np.array_equal(np.load(tmp_path / "out" / record.trajectory)["right_human_joints_m"], joints_m)


def test_a_clip_without_a_hand_fails(tmp_path):
    background = Scene(width=320, height=240, frame_count=1).frame(0).background
    write_clip(tmp_path / "empty.mp4", [background] * 5, Fraction(10))
    run = api.embody(tmp_path / "empty.mp4", out=tmp_path / "out")
    assert (run.records[0].status, run.records[0].result, run.exit_status) == ("failed", None, 1)
    assert "No hand was found" in run.records[0].reason


def test_a_hand_that_shows_only_between_two_key_frames_is_replaced(tmp_path):
    scene = Scene(width=480, height=360)
    truths = [scene.frame(index) for index in range(14, 23)]
    frames = [truth.rgb if index in (1, 2) else truth.background for index, truth in enumerate(truths)]
    write_clip(tmp_path / "brief.mp4", frames, Fraction(30))
    run = api.embody(tmp_path / "brief.mp4", out=tmp_path / "out")
    [record] = run.records
    assert record.principles[0].measures["frames_measured"] == 9
    origins = np.load(run.folder / record.trajectory)["right_origin"]
    assert np.flatnonzero(origins == "seen").tolist() == [1, 2]
    humans = list(read_mask_clip(run.folder / record.masks["human"], open_clip(tmp_path / "brief.mp4")))
    assert min(humans[index][truths[index].human].mean() for index in (1, 2)) > 0.92
