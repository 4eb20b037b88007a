"""The scores, against the official evaluator's own and against the plain version."""

import json
import math

import numpy as np
import pytest
from scipy.linalg import sqrtm

from veredit import api
from veredit.bench.handedit import columns
from veredit.metrics import networks


def test_every_value_of_the_official_evaluator_is_reproduced(shared, plain, tmp_path, monkeypatch):
    monkeypatch.chdir(shared / "data/handedit-golden")
    scores = api.score_handedit(
        "manifest.jsonl",
        output_dir=tmp_path,
        shape_model="facebook/dinov2-small",
        clip_model="tiny-clip",
        lpips_model=plain.mean_difference,
        disable_fid=True,
    )
    with (shared / "data/handedit-golden/expected.jsonl").open() as file:
        expected = [json.loads(line) for line in file]
    assert len(expected) == 11
    for row, wanted in zip(scores.rows(), expected, strict=True):
        assert {name: row[name] for name in wanted} == pytest.approx(wanted, abs=0.001)


@pytest.fixture(scope="module")
def records(made, tmp_path_factory):
    folder = tmp_path_factory.mktemp("varied")
    views, small, large = made.write_views(folder), made.arrays(1, (80, 48)), made.arrays(2, (200, 120))
    dot, nothing = np.zeros((2, 96, 160), bool)
    dot[40:43, 70:73] = True
    changes = [
        {},
        {"pred_path": small["pred_path"], "robot_mask_path": small["robot_mask_path"]},
        {"gt_path": large["gt_path"], "pred_path": made.arrays(2, (128, 128))["pred_path"]},
        {"gt_path": None},
        dict.fromkeys(("human_mask_path", "robot_mask_path", "test_mask_path", "object_mask_path")),
        {"object_mask_path": None, "test_mask_path": None, "bg_mask_path": small["human_mask_path"]},
        {"pred_path": made.arrays(6)["src_path"], "robot_mask_path": None},
        {"pred_path": made.arrays(7)["gt_path"], "object_mask_path": dot},
        {"human_mask_path": dot, "robot_mask_path": dot},
        {"human_mask_path": nothing, "robot_mask_path": nothing},
        {"object_mask_path": nothing, "test_mask_path": nothing},
    ]
    return [made.write_sample(folder, number, **views, **it) for number, it in enumerate(changes)]


def assert_alike(rows, expected):
    for row, wanted in zip(rows, expected, strict=True):
        found = {name: row[name] for name in columns.OFFICIAL if row[name] is not None}
        found = {name: math.inf if value == "inf" else value for name, value in found.items()}
        assert found.keys() == wanted.keys(), row["id"]
        for name, value in wanted.items():
            # Colours that lie exactly on a bound of skin fall either way, by rounding.
            tolerance = (0.002 if "Removal" in name else 0.0002) * (100 if name.endswith("_pct") else 1)
            assert found[name] == pytest.approx(value, abs=tolerance), (row["id"], name)


def test_with_every_network_the_scores_are_the_plain_versions(records, score, plain, tiny, tmp_path):
    dino, clip = tiny.write_dinov2(tmp_path / "dino"), tiny.write_clip(tmp_path / "clip")
    weights = tiny.write_lpips(tmp_path / "lpips")
    lpips = networks.load_lpips(weights)
    reference = plain.Plain(lambda a, b: lpips.distances([(a, b)])[0], plain.dino(dino), plain.clip(clip))
    scores = score(*records, shape_model=dino, clip_model=clip, disable_lpips=False, lpips_weights=weights)
    assert_alike(scores.rows(), map(reference.score, records))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"roi_pad": 0, "roi_dilate_px": 5, "contact_band_width_px": 3, "interaction_min_crop_size": 90},
        {"roi_dilate_px": 9, "roi_dilate_ratio": 0.03, "lab_tau": 10, "lab_size": 64, "id_clip_weight": 2},
    ],
)
def test_settings_act_as_in_the_plain_version(records, score, plain, network, options):
    def embed(picture):
        return network.embed([(picture * 255).astype(np.uint8)])[0]

    reference = plain.Plain(plain.mean_difference, clip=embed, **options)
    models = {"disable_lpips": False, "lpips_model": plain.mean_difference, "clip_model": network}
    assert_alike(score(*records, **models, **options).rows(), map(reference.score, records))


def frechet(pairs):
    a, b = (
        np.array([picture.mean(axis=(0, 1), dtype=float) * 255 for picture in it])
        for it in zip(*pairs, strict=True)
    )
    one, other = np.cov(a.T), np.cov(b.T)
    return np.square(a.mean(axis=0) - b.mean(axis=0)).sum() + np.trace(
        one + other - 2 * sqrtm(one @ other).real
    )


@pytest.mark.parametrize("mode", ["crop", "mask"])
def test_each_group_has_its_own_fid(sample, score, plain, network, mode):
    records = [sample(number, dataset="ab"[number % 2]) for number in range(12)] + [sample(12, dataset="one")]
    summary = score(*records, disable_fid=False, fid_model=network, fid_roi_mode=mode).summary
    reference, whole, regions = plain.Plain(), [], []
    for record in records:
        whole.append(pair := plain.pictures(record)[1:])
        roi = reference.roi(record, pair[0].shape)
        regions.append([it[reference.box(roi)] if mode == "crop" else it * roi[..., None] for it in pair])
    for group, part in ("a/handedit", slice(0, 12, 2)), ("b/handedit", slice(1, 12, 2)), ("_meta", slice(13)):
        assert summary[group]["Full-FID"] == pytest.approx(frechet(whole[part]), rel=1e-3)
        assert summary[group]["ROI-FID"] == pytest.approx(frechet(regions[part]), rel=1e-3)
    assert summary["one/handedit"]["Full-FID"] is None
    assert summary["one/handedit"]["Full-FID_run"] == summary["_meta"]["Full-FID"]


def test_fid_can_be_limited_in_samples_and_in_batches(sample, score, network):
    records, options = [sample(number) for number in range(5)], {"disable_fid": False, "fid_model": network}
    limited = score(*records, fid_max_items=3, fid_batches=2, **options).summary["HandEdit/handedit"]
    assert max(network.batches) == 2
    assert limited["Full-FID_n"] == 3
    assert limited["Full-FID"] == score(*records[:3], **options).summary["_meta"]["Full-FID"]


def test_fid_is_finite_with_far_fewer_samples_than_features(sample, score, tiny, tmp_path):
    weights = tiny.write_inception(tmp_path / "inception")
    meta = score(*map(sample, range(10)), disable_fid=False, fid_weights=weights).summary["_meta"]
    assert 0 < meta["Full-FID"] < math.inf
    assert 0 < meta["ROI-FID"] < math.inf
    assert not meta["models"]["FID"]["is_the_papers"]
