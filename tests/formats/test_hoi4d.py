import shutil

import numpy as np
import pytest

from veredit.core.camera import Camera
from veredit.core.errors import InputError
from veredit.core.video import write_clip
from veredit.formats.poses import from_rotvecs
from veredit.formats.skeleton_fit import fit_joints
from veredit.formats.sources import collect_sources, read_episode

LABEL = np.arange(7)[None].repeat(2, axis=0)


@pytest.mark.parametrize("apart", [True, False])
def test_poses_with_missing_pickles(datasets, truth, tmp_path, mano, read, check_hands, apart):
    truth.joints_m["left"][:] = truth.joints_m["right"][3] = np.nan
    sequence = datasets.write_hoi4d(tmp_path, truth, apart=apart)
    episode = read(tmp_path, mano)
    check_hands(episode)
    assert (episode.footage, episode.camera) == (sequence / "align_rgb/image.mp4", truth.camera)
    assert (episode.task, episode.up, episode.notes) == ("Bottle: grasp, pickup.", None, [])
    assert episode.hand_masks is episode.depths_m is None
    np.testing.assert_allclose(
        truth.T_world_camera[0] @ episode.T_world_camera, truth.T_world_camera, atol=1e-6
    )
    np.testing.assert_allclose(episode.objects[0].T_camera_object, truth.T_camera_box, atol=1e-6)


def test_without_mano_the_bones_come_from_the_2d_joints(datasets, truth, tmp_path, read, check_hands):
    truth.joints_m["right"][3] = np.nan
    episode = read(datasets.write_hoi4d(tmp_path, truth))
    check_hands(episode)
    assert "fitted to its 2D joints" in episode.notes[0]


def test_a_still_hand_needs_mano(datasets, truth, tmp_path, read):
    for joints_m in truth.joints_m.values():
        joints_m[:] = joints_m[0] + np.random.default_rng(0).normal(0, 0.002, (8, 1, 3))
    episode = read(datasets.write_hoi4d(tmp_path, truth))
    assert not episode.hands
    assert "VEREDIT_MANO" in episode.notes[0]


def test_the_fit_bears_noise_and_drops_or_refuses_what_disagrees(datasets):
    truth, camera = datasets.sample(60), Camera.from_focal(1920, 1080, 1060)
    rotvecs, translations_m = truth.parameters("right", in_world=False)
    true_m, random = truth.joints_m["right"], np.random.default_rng(1)
    joints_px = camera.project(true_m) + random.normal(0, 1.5, (60, 21, 2))
    joints_px[20] += 60
    found_m = fit_joints(from_rotvecs(rotvecs), translations_m, joints_px, camera)
    assert np.flatnonzero(np.isnan(found_m[:, 0, 0])).tolist() == [20]
    assert np.nanmax(np.linalg.norm(found_m - true_m, axis=2)) < 0.003
    in_another_order = joints_px[:, datasets.mano_files["NATIVE"] + datasets.mano_files["TIPS"]]
    assert fit_joints(from_rotvecs(rotvecs), translations_m, in_another_order, camera) is None


@pytest.mark.parametrize(
    ("category", "two_hands", "hands", "objects"),
    [
        ("C5", False, [2], [1, 3, 4, 5, 6]),
        ("C5", True, [2], [1, 4, 5, 6]),
        ("C20", True, [2, 3], [1, 4, 5, 6]),
        ("C8", True, [2, 6], [1, 3, 4, 5]),
    ],
)
def test_the_left_hands_label_goes_by_category(
    datasets, truth, tmp_path, read, category, two_hands, hands, objects
):
    if not two_hands:
        truth.joints_m["left"][:] = np.nan
    name = datasets.HOI4D_NAME.replace("C5", category)
    episode = read(datasets.write_hoi4d(tmp_path, truth, name=name, labels=[LABEL] * 7, apart=two_hands))
    *masks, last = episode.hand_masks()
    assert (len(masks), last) == (7, None)
    assert np.flatnonzero(masks[0][0]).tolist() == hands
    assert np.flatnonzero(next(episode.object_masks())[0]).tolist() == objects


def test_depth_is_in_metres_and_infinite_where_unmeasured(datasets, truth, tmp_path, read):
    depths_m = [np.where(np.eye(16), np.inf, 0.5 + 0.123 * index) for index in range(7)]
    *found_m, last = read(datasets.write_hoi4d(tmp_path, truth, depths_m=depths_m)).depths_m()
    np.testing.assert_allclose(found_m, depths_m, atol=1e-6)
    assert last is None


def test_depth_that_was_converted_is_refused(datasets, truth, tmp_path, read):
    sequence = datasets.write_hoi4d(tmp_path, truth)
    write_clip(datasets.made(sequence / "align_depth/depth_video.avi"), truth.frames, 15)
    with pytest.raises(InputError, match="not 16-bit depth"):
        next(read(sequence).depths_m())


def test_parts_get_the_meshes_of_their_size(datasets, truth, tmp_path, read):
    name = datasets.HOI4D_NAME.replace("C5", "C6")
    sequence = datasets.write_hoi4d(tmp_path, truth, name=name)
    sizes_m = {"Safebox": (0.3, 0.2, 0.25), "Safedoor": (0.02, 0.18, 0.2)}
    for number, size_m in enumerate(reversed(sizes_m.values())):
        folder = tmp_path / "HOI4D_CAD_Model_for_release/articulated/Safe/012/objs"
        datasets.save_box(folder / f"new-{number}-align.obj", size_m)
    for index, T in enumerate(truth.T_camera_box):
        boxes = [datasets.hoi4d_box("Safebox", T, sizes_m["Safebox"])]
        boxes.insert(index % 2, datasets.hoi4d_box("Safedoor", T @ T, sizes_m["Safedoor"]))
        path = tmp_path / f"HOI4D_annotations/{name}/objpose/{index}.json"
        datasets.save_document(path, {"isEffective": int(index != 7), "dataList": boxes})
    parts = {part.name: part for part in read(sequence).objects}
    assert {label: tuple(np.ptp(part.vertices_m, axis=0)) for label, part in parts.items()} == sizes_m
    np.testing.assert_allclose(parts["Safebox"].T_camera_object[:7], truth.T_camera_box[:7], atol=1e-6)
    assert np.isnan(parts["Safedoor"].T_camera_object[7]).all()


def test_a_rigid_objects_label_may_vary(datasets, truth, tmp_path, read):
    sequence = datasets.write_hoi4d(tmp_path, truth, apart=False)
    path = sequence / "objpose/00000.json"
    path.write_text(path.read_text().replace("bottle", "Bottle"))
    np.testing.assert_allclose(read(sequence).objects[0].T_camera_object, truth.T_camera_box, atol=1e-6)


def test_sequences_come_in_counting_order_and_fail_alone(datasets, tmp_path):
    names = [datasets.HOI4D_NAME.replace("C5", category) for category in ("C2", "C11")]
    for name in names:
        datasets.made(tmp_path / name / "align_rgb/00000.jpg").touch()
    sources = collect_sources([tmp_path])
    assert [source.name for source in sources] == names
    with pytest.raises(InputError, match=r"image\.mp4 is missing"):
        read_episode(sources[0])


def test_the_other_layout_of_actions(datasets, truth, tmp_path, read):
    sequence = datasets.write_hoi4d(tmp_path, truth, apart=False)
    marks = [{"event": "close", "hdTimeStart": 10.0}, {"event": "open", "hdTimeStart": 2.0}]
    datasets.save_document(sequence / "action/color.json", {"markResult": {"marks": marks}})
    assert read(sequence).task == "Bottle: open, close."


@pytest.mark.parametrize(("folder", "note"), [("handpose", "no hand poses"), ("camera_params", "intrin.npy")])
def test_a_missing_download_is_noted(datasets, truth, tmp_path, mano, read, folder, note):
    sequence = datasets.write_hoi4d(tmp_path, truth)
    shutil.rmtree(tmp_path / folder)
    episode = read(sequence, mano)
    assert not episode.hands
    assert note in episode.notes[0]
