"""Whole edits of datasets' episodes, with the real models. Most are written from the demo's generator."""

import runpy
import shutil
from fractions import Fraction
from pathlib import Path

import cv2
import h5py
import numpy as np
import pytest

from veredit import api
from veredit.core.errors import UsageError
from veredit.core.images import write_mask
from veredit.core.video import open_clip, read_mask_clip, write_clip
from veredit.demo import Scene
from veredit.metrics.replacement import colour_distance, replaced_share
from veredit.robots.arms import load_pair
from veredit.robots.embodiments import find_robot
from veredit.vision import shapes

datasets = runpy.run_path(str(Path(__file__).parents[1] / "formats/datasets.py"))

SCENE = Scene(width=400, height=300, frame_count=90, rate=Fraction(30))
SHORT_GAP, LONG_GAP = range(20, 26), range(50, 70)


@pytest.fixture(scope="module")
def truths():
    return [SCENE.frame(index) for index in range(SCENE.frame_count)]


def recording(truths, joints_m=None, **more):
    joints_m = np.array([it.hands[0].joints_m for it in truths]) if joints_m is None else joints_m
    head = datasets["transforms"]([(np.radians(130), 0, 0)] * len(truths), (0.1, 1.2, 0.3))  # +y is up
    return datasets["Recording"]([it.rgb for it in truths], {"right": joints_m}, SCENE.camera, head, **more)


def load(run, record):
    source, result = (open_clip(run.folder / path) for path in (record.source, record.result))
    masks = {name: list(read_mask_clip(run.folder / path, source)) for name, path in record.masks.items()}
    return list(source.frames()), list(result.frames()), masks, np.load(run.folder / record.trajectory)


@pytest.fixture(scope="module")
def egodex(truths, tmp_path_factory):
    """Its joints miss the hand by 25 px, and its tracking drops out twice."""
    folder = tmp_path_factory.mktemp("egodex")
    joints_m = np.array([it.hands[0].joints_m for it in truths]) + np.array([0.02, 0.01, 0])
    joints_m[[*SHORT_GAP, *LONG_GAP]] = np.nan
    made = recording(truths, joints_m)
    datasets["write_egodex"](folder / "data", made)
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("VEREDIT_MIRROR", raising=False)
        return made, api.embody(folder / "data", ["allegro", "panda+allegro"], out=folder / "out", debug=True)


def test_no_skin_is_left_whatever_the_tracker_does(egodex, truths):
    _, run = egodex
    sources, results, masks, _ = load(run, run.records[0])
    for before, after, edit, truth in zip(sources, results, masks["edit"], truths, strict=True):
        assert edit[truth.human].mean() > 0.99
        assert replaced_share(before, after, truth.human) > 0.93


def test_a_short_gap_is_bridged_and_a_long_one_is_marked(egodex):
    _, run = egodex
    record = run.records[0]
    *_, masks, saved = load(run, record)
    assert (record.status, record.provenance["episode"]) == ("accepted", "stack_cups/7")
    assert record.task
    assert str(saved["task"]) == record.task
    assert np.flatnonzero(saved["right_origin"] == "bridged").tolist() == list(SHORT_GAP)
    assert np.flatnonzero(saved["cause"] == "tracking_lost").tolist() == list(LONG_GAP)
    assert not saved["valid"][LONG_GAP].any()
    assert record.frames.causes["tracking_lost"] == len(LONG_GAP)
    assert [bool(mask.any()) for mask in masks["robot"]] == [it not in LONG_GAP for it in range(90)]


def test_the_robot_lands_on_the_hand_and_keeps_its_place_in_the_world(egodex, truths):
    made, run = egodex
    saved = np.load(run.folder / run.records[0].trajectory)
    followed_m, known = saved["right_human_joints_m"], made.seen("right")
    in_world = datasets["move"](saved["T_world_camera"], followed_m)
    assert in_world[known] == pytest.approx(made.world_m("right")[known], abs=0.002)
    true_px = SCENE.camera.project(np.array([it.hands[0].joints_m for it in truths]))
    assert np.median(np.linalg.norm(SCENE.camera.project(followed_m) - true_px, axis=2)[known]) < 8


def test_an_arms_joints_put_the_fingertips_where_the_trajectory_says(egodex, monkeypatch):
    monkeypatch.delenv("VEREDIT_MIRROR", raising=False)
    _, run = egodex
    record, pair = run.records[1], load_pair(find_robot("panda+allegro"), "right")
    saved = np.load(run.folder / record.trajectory)
    assert record.status == "accepted"
    assert saved["right_arm_joint_names"].tolist() == pair.arm_joint_names
    for index in np.flatnonzero(saved["valid"])[::7]:
        T_camera_base = np.linalg.inv(saved["T_world_camera"][index]) @ saved["right_T_world_base"]
        root = T_camera_base @ pair.T_base_root(saved["right_arm_q"][index])
        tips_m = datasets["move"](root, pair.hand.fingertips(saved["right_q"][index]))
        assert tips_m == pytest.approx(saved["right_tips_m"][index], abs=1e-6)
    assert [(base.rank, base.chosen) for base in record.bases] == [(1, True), (2, False), (3, False)]
    assert all((run.folder / base.picture).is_file() for base in record.bases)
    assert open_clip(run.folder / record.third_person).frame_count > 10
    alone, on_arm = (np.mean(load(run, it)[2]["robot"]) for it in run.records)
    assert on_arm > 1.1 * alone


def test_the_run_leaves_no_scratch_files(egodex):
    _, run = egodex
    assert [path for path in (run.folder / "edits").glob("*/*") if path.is_dir()] == []


@pytest.fixture(scope="module")
def brief(truths, tmp_path_factory):
    """Six frames with their poses and masks, as the options of `embody`."""
    folder, frames = tmp_path_factory.mktemp("brief"), truths[60:66]
    write_clip(folder / "clip.mp4", [it.rgb for it in frames], 30)
    np.savez(folder / "poses.npz", right=[it.hands[0].joints_m for it in frames])
    for index, truth in enumerate(frames):
        write_mask(folder / "masks" / f"{index}.png", truth.human)
    options = {"poses": folder / "poses.npz", "mask": folder / "masks", "fov_deg": SCENE.camera.fov_deg}
    return folder / "clip.mp4", frames, options


def test_a_rig_out_of_reach_is_rejected_with_the_reason(brief, tmp_path):
    clip, _, options = brief
    [record] = api.embody(clip, "panda+allegro", out=tmp_path, base="right=-2,0,-0.4", **options).records
    assert (record.status, record.frames.valid) == ("rejected", 0)
    assert "reach" in record.reason
    assert record.frames.causes == {"unreachable": 6}


def test_the_second_base_is_another_edit(brief, tmp_path):
    clip, _, options = brief
    first, second = (
        api.embody(clip, "panda", out=tmp_path, base=it, **options).records[0] for it in (None, 2)
    )
    assert first.id != second.id
    used = np.load(tmp_path / second.trajectory)["right_T_world_base"]
    assert used == pytest.approx(np.array(first.bases[1].T_world_base["right"]), abs=1e-5)
    with pytest.raises(UsageError, match="no robot has one"):
        api.embody(clip, "allegro", out=tmp_path, base=2)


def test_a_background_made_elsewhere_is_used_and_a_wrong_one_is_caught(brief, tmp_path):
    clip, frames, options = brief
    write_clip(tmp_path / "true.mp4", [it.background for it in frames], 30)
    write_clip(tmp_path / "wrong.mp4", [255 - it.background for it in frames], 30)
    write_clip(tmp_path / "short.mp4", [frames[0].background] * 2, 30)
    true, wrong, short = (
        api.embody(clip, out=tmp_path / "out", background=tmp_path / f"{name}.mp4", **options)
        for name in ("true", "wrong", "short")
    )
    _, results, masks, _ = load(true, true.records[0])
    bare = masks["human"][3] & ~shapes.grown(masks["robot"][3], 25)
    assert true.records[0].status == "accepted"
    assert np.median(colour_distance(results[3], frames[3].background)[bare]) < 4
    assert wrong.records[0].frames.causes == {"fill_seam": 6}
    assert (short.exit_status, "2 backgrounds" in short.records[0].reason) == (2, True)


def test_a_pose_that_stays_behind_makes_its_frames_invalid(truths, tmp_path):
    frames = truths[:60:4]
    write_clip(tmp_path / "clip.mp4", [it.rgb for it in frames], 15)
    np.savez(tmp_path / "poses.npz", right=[frames[0].hands[0].joints_m] * len(frames))
    options = {"poses": tmp_path / "poses.npz", "fov_deg": SCENE.camera.fov_deg}
    [record] = api.embody(tmp_path / "clip.mp4", out=tmp_path / "out", **options).records
    valid = np.load(tmp_path / "out" / record.trajectory)["valid"]
    assert (record.status, valid[0], valid[-4:].any()) == ("rejected", True, False)
    assert record.frames.causes == {"tracking_lost": len(frames) - 1}


def test_a_datasets_object_hides_the_robot(truths, tmp_path):
    frames = truths[60:64]
    near = datasets["transforms"]([(0, 0, 0)] * 4, frames[0].hands[0].joints_m[9] * 0.7)
    datasets["write_hocap"](tmp_path / "near", recording(frames, T_camera_box=near))
    datasets["write_hocap"](tmp_path / "far", recording(frames))
    hidden, shown = (
        api.embody(tmp_path / it, out=tmp_path / f"{it}-out", debug=True) for it in ("near", "far")
    )
    box = shapes.disc(SCENE.camera.project(near[0, :3, 3]), 25, (300, 400))
    assert shown.records[0].status == "accepted"
    assert load(shown, shown.records[0])[2]["robot"][0][box].mean() > 0.4
    assert not load(hidden, hidden.records[0])[2]["robot"][0][box].any()


def test_without_mano_the_record_says_so_and_poses_come_from_pixels(truths, tmp_path, monkeypatch):
    monkeypatch.delenv("VEREDIT_MANO", raising=False)
    made = recording(truths[10:14])
    datasets["write_oakink2"](tmp_path / "oakink2", made)
    datasets["write_models"](tmp_path / "mano", made)
    without, with_mano = (
        api.embody(tmp_path / "oakink2", out=tmp_path / "out", mano=it, debug=True).records[0]
        for it in (None, tmp_path / "mano")
    )
    assert "MANO" in without.notes[0]
    assert (without.provenance["poses"], with_mano.provenance["poses"]) == ("estimated", "supplied")
    assert without.id != with_mano.id
    assert without.result


def test_a_real_episode_with_empty_intrinsics_loses_its_human_and_keeps_its_object(shared, tmp_path):
    clips = shared / "data/ego-clips"
    for suffix in ("mp4", "hdf5"):
        shutil.copyfile(clips / f"egodex/add_remove_lid/0.{suffix}", tmp_path / f"0.{suffix}")
    with h5py.File(tmp_path / "0.hdf5", "r+") as file:
        del file["camera/intrinsic"]
        file["camera/intrinsic"] = np.empty((0, 3))
    run = api.embody(tmp_path / "0.mp4", "revo2", out=tmp_path / "out", debug=True)
    [record] = run.records
    labels = cv2.imread(str(clips / "egodex-masks/add_remove_lid/0_frame0047.png"), cv2.IMREAD_GRAYSCALE)
    before, after = (next(open_clip(run.folder / it).frames({47})) for it in (record.source, record.result))
    assert (record.status, round(record.provenance["camera"]["fov_deg"])) == ("accepted", 105)
    assert replaced_share(before, after, (labels > 0) & (labels < 5)) > 0.95
    assert (colour_distance(before, after)[shapes.eroded(labels == 5, 6)] <= 5).mean() > 0.6


def test_a_background_that_still_shows_the_hand_is_rejected(brief, tmp_path):
    clip, _, options = brief
    [record] = api.embody(clip, out=tmp_path, background=clip, **options).records
    assert (record.status, record.frames.causes) == ("rejected", {"skin_left": 6})


def test_no_frame_is_valid_whose_supplied_mask_lacks_the_sleeve(truths, tmp_path):
    frames = truths[60:75]
    write_clip(tmp_path / "clip.mp4", [it.rgb for it in frames], 30)
    for index, truth in enumerate(frames):
        write_mask(tmp_path / "masks" / f"{index}.png", truth.skin)
    [record] = api.embody(tmp_path / "clip.mp4", out=tmp_path / "out", mask=tmp_path / "masks").records
    assert (record.status, record.frames.valid) == ("rejected", 0)


def test_an_object_that_is_never_seen_free_is_kept(shared, tmp_path):
    clips = shared / "data/ego-clips"
    grasp = open_clip(clips / "egodex/add_remove_lid/0.mp4").resized(960, 540).frames(range(38, 50))
    write_clip(tmp_path / "grasp.mp4", grasp, 30)
    run = api.embody(tmp_path / "grasp.mp4", out=tmp_path / "out", fov_deg=105)
    labels = cv2.imread(str(clips / "egodex-masks/add_remove_lid/0_frame0047.png"), cv2.IMREAD_GRAYSCALE)
    human = load(run, run.records[0])[2]["human"][9]
    assert human[shapes.eroded(labels == 5, 6)[::2, ::2]].mean() < 0.3
