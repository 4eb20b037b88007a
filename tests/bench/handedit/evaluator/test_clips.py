"""Records that are videos, or frames of one."""

import numpy as np
import pytest

from veredit.bench.handedit.videos import scored_frames
from veredit.core.video import open_clip, write_clip

PICTURES = ("src_path", "pred_path", "gt_path")


@pytest.fixture
def frames(made):
    """Of a still scene, in which the predicted robot changes colour from one frame to the next."""
    steady = made.arrays(0)
    darker = np.where(steady["test_mask_path"][..., None], steady["pred_path"] // 2, steady["pred_path"])
    return [steady | {"pred_path": darker} if index % 2 else steady for index in range(4)]


def test_a_frame_flickers_against_the_one_before_it_wherever_that_is_listed(frames, sample, score):
    places = [("a", 1, frames[1]), ("b", 8, frames[2]), ("a", 0, frames[0]), ("b", 7, frames[0])]
    records = [sample(at, clip=clip, frame=frame, **it) for at, (clip, frame, it) in enumerate(places)]
    changed, steady, *firsts = (row["Flicker-ROI"] for row in score(*records, disable_additions=False).rows())
    assert changed > 5
    assert steady == pytest.approx(0, abs=0.01)
    assert firsts == [None, None]


@pytest.fixture
def video(frames, made, tmp_path):
    for column in PICTURES:
        write_clip(tmp_path / f"{column}.mp4", [it[column] for it in frames], 10)
    for index, frame in enumerate(frames):
        made.save(tmp_path / f"masks/{index}.png", frame["human_mask_path"])
    return {"id": "video", "human_mask_path": "masks", **{it: f"{it}.mp4" for it in PICTURES}}


def test_a_video_scores_as_the_mean_of_its_frames(video, frames, sample, score, tmp_path):
    decoded = {it: list(open_clip(tmp_path / video[it]).frames()) for it in PICTURES}
    masks = {"human_mask_path": frames[0]["human_mask_path"], "robot_mask_path": None, "test_mask_path": None}
    stills = [
        sample(at, clip="a", frame=at, **masks, **{it: decoded[it][at] for it in PICTURES}) for at in range(4)
    ]
    whole, _, *scored = score(video, *stills, disable_additions=False).rows()
    for name in "Full-PSNR", "ROI-SSIM", "Removal", "Flicker-ROI":
        assert whole[name] == pytest.approx(np.mean([row[name] for row in scored]))


def test_a_predicted_video_that_lacks_frames_counts_as_missing(video, frames, score, tmp_path):
    write_clip(tmp_path / video["pred_path"], [it["pred_path"] for it in frames[:3]], 10)
    scores = score(video)
    assert "has 3 frames, but its source has 4" in next(scores.rows())["error"]
    assert scores.summary["_meta"]["n_missing"] == 1


@pytest.mark.parametrize(("count", "scored"), [(41, [6, 16, 26, 36]), (3, [1, 2]), (1, [0])])
def test_the_scored_frames_are_spread_evenly(count, scored):
    assert scored_frames(count, 4) == scored
