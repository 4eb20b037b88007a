"""Each flaw of a record has one defined result, and leaves the other records alone."""

import math
from pathlib import Path

import numpy as np
import pytest

from veredit.bench.handedit import columns, parts

GROUP = "HandEdit/handedit"


def filled(row):
    return {name for name in columns.EVERY if row.get(name) not in (None, "")}


def mask_of(count):
    mask = np.zeros((96, 160), bool)
    mask[50, 60 : 60 + count] = True
    return mask


def spoil(path, how):
    path, content = Path(path), Path(path).read_bytes()
    path.unlink()
    if how == "folder":
        path.mkdir()
    elif how != "absent":
        path.write_bytes({"empty": b"", "cut": content[: len(content) // 2], "text": b"<h1>504</h1>"}[how])


@pytest.mark.parametrize("how", ["absent", "empty", "cut", "text", "folder"])
def test_a_prediction_that_cannot_be_read_gets_no_score(sample, score, how):
    records = [sample(0), sample(1)]
    spoil(records[0]["pred_path"], how)
    scores = score(*records, disable_additions=False)
    bad, good = scores.rows()
    assert bad["error"].startswith("Missing pred_path" if how == "absent" else "Unusable pred_path")
    assert "000000-pred.png" in bad["error"]
    assert not filled(bad)
    assert "error" not in good
    group = scores.summary[GROUP]
    assert (group["n"], group["n_missing"], scores.exit_status) == (2, 1, 1)
    assert group["ROI-SSIM_mean"] == good["ROI-SSIM"]
    assert group["ROI-SSIM_penalised"] == good["ROI-SSIM"] / 2


def test_a_run_without_any_prediction_has_no_figure(sample, score):
    scores = score(sample(0, pred_path=None))
    assert "names no prediction" in next(scores.rows())["error"]
    assert {it for name, it in scores.summary[GROUP].items() if name.endswith(("_mean", "_penalised"))} == {
        None
    }


def test_withholding_a_bad_prediction_does_not_improve_the_rank(made, sample, score):
    good, bad = sample(0), sample(1, pred_path=255 - made.arrays(1)["gt_path"])
    entries = {"sly": (good, bad | {"pred_path": "absent.png"}), "honest": (good, bad)}
    records = [it | {"id": name + it["id"], "dataset": name} for name, own in entries.items() for it in own]
    scores = score(*records, disable_additions=False)
    sly, honest = scores.summary["sly/handedit"], scores.summary["honest/handedit"]
    assert sly["Fidelity_mean"] > honest["Fidelity_mean"]
    assert scores.files.leaderboard_csv.read_text().splitlines()[1].startswith("honest,")
    for metric in columns.METRICS:
        if honest.get(name := f"{metric.name}_penalised") is not None:
            assert (honest[name] - sly[name]) * (metric.best - metric.worst) >= 0, name


ROBOT = {*columns.LAB, *columns.COMBINED}


@pytest.mark.parametrize("how", ["absent", "cut"])
@pytest.mark.parametrize(
    ("column", "is_lost"),
    [
        ("src_path", lambda name: True),
        ("gt_path", lambda name: name in {*columns.PSNR, *columns.SSIM, *columns.LPIPS, *ROBOT}),
        ("human_mask_path", lambda name: not name.startswith("Full-")),
        ("bg_mask_path", lambda name: name.startswith("BG-")),
        ("object_mask_path", lambda name: name.startswith("Interaction")),
        ("test_mask_path", lambda name: name in ROBOT),
    ],
)
def test_a_bad_file_is_named_and_empties_only_what_needs_it(sample, score, plain, column, is_lost, how):
    record = sample(0, bg_mask_path=~mask_of(50))
    options = {"disable_lpips": False, "lpips_model": plain.mean_difference}
    (whole,) = score(record, **options).rows()
    spoil(record[column], how)
    scores = score(record, **options)
    (row,) = scores.rows()
    assert column in row["error"]
    assert {name: row[name] for name in filled(row)} == {
        it: whole[it] for it in filled(whole) if not is_lost(it)
    }
    assert (scores.summary[GROUP]["n_incomplete"], scores.exit_status) == (1, 1)


def test_a_missing_reference_view_is_named(made, sample, score, network, tmp_path):
    views = made.write_views(tmp_path)
    spoil(views["urdf_ref_paths"][1], "absent")
    (row,) = score(sample(0, **views), clip_model=network).rows()
    assert "view-1-gt_path.png does not exist" in row["error"]
    assert row["Fidelity-ID-clip"] is row["Fidelity-ID"] is None
    assert row["Fidelity-ID-lab"] > 0


@pytest.mark.parametrize(
    ("count", "has_roi", "is_embodied"), [(0, False, False), (10, True, False), (11, True, True)]
)
def test_an_roi_needs_eleven_pixels(sample, score, count, has_roi, is_embodied):
    scores = score(sample(0, human_mask_path=mask_of(count), robot_mask_path=None), disable_additions=False)
    (row,) = scores.rows()
    assert {"Full-SSIM", "BG-PSNR"} <= filled(row)
    assert ("ROI-PSNR" in filled(row), "ROI-SSIM" in filled(row)) == (has_roi, has_roi)
    assert ("Removal" in filled(row), "Fidelity" in filled(row)) == (is_embodied, is_embodied)
    assert (f"ROI has {count} pixels" in row.get("warning", "")) != is_embodied
    assert scores.exit_status == 0


def test_a_picture_smaller_than_the_window_has_no_ssim(sample, score):
    (row,) = score(sample(0, (6, 4)), disable_additions=False).rows()
    assert "error" not in row
    assert row["Full-SSIM"] is None
    assert row["Full-PSNR"] > 0


def test_a_mask_of_labels_is_empty_and_warned_of(sample, score):
    (row,) = score(sample(0, human_mask_path=mask_of(50).astype(np.uint8), robot_mask_path=None)).rows()
    assert "000000-human_mask.png is read as empty" in row["warning"]


def test_an_empty_test_mask_keeps_the_official_value_and_ranks_as_the_worst(sample, score, network):
    scores = score(sample(0), sample(1, test_mask_path=np.zeros((96, 160), bool)), shape_model=network)
    sound, empty = scores.rows()
    assert empty["Fidelity"] == empty["Fidelity-Shape"] > sound["Fidelity"]
    assert scores.summary["_meta"]["all"]["Fidelity_penalised"] == pytest.approx(sound["Fidelity"] / 2)


def test_only_another_shape_is_warned_of(made, sample, score):
    larger, square = (made.arrays(0, size_wh)["pred_path"] for size_wh in [(320, 192), (96, 96)])
    rows = list(score(sample(0, pred_path=larger), sample(4, pred_path=square)).rows())
    assert "warning" not in rows[0]
    assert rows[1]["warning"] == "pred_path is 96 x 96 and the source 160 x 96, so one was stretched."
    assert all(row["Full-PSNR"] > 10 for row in rows)


def test_bad_lines_keep_their_place_and_count_in_no_mean(sample, score):
    first = sample(0)
    scores = score({"id": "bare"}, first, sample(1, id=first["id"]), sample(2), "no record")
    rows = list(scores.rows())
    assert [row["id"] for row in rows] == ["bare", "000000", "", "000002", ""]
    assert [bool(filled(row)) for row in rows] == [False, True, False, True, False]
    assert "is on line 2, and again on line 3" in rows[2]["error"]
    assert (scores.summary[GROUP]["n"], scores.summary["_meta"]["n_bad_lines"], scores.exit_status) == (
        2,
        3,
        1,
    )


def test_an_infinite_psnr_counts_as_100_db(made, sample, score):
    scores = score(sample(0, pred_path=made.arrays(0)["gt_path"]), sample(1))
    perfect, other = scores.rows()
    group = scores.summary[GROUP]
    assert float(perfect["Full-PSNR"]) == math.inf
    assert group["Full-PSNR_mean"] == pytest.approx((100 + other["Full-PSNR"]) / 2)
    assert group["Full-PSNR_infinite"] == 1


def test_a_fault_of_our_own_is_recorded_and_is_no_score(sample, score, monkeypatch):
    monkeypatch.setattr(parts.similarity, "ssim", lambda a, b: 1 / 0)
    (row,) = score(sample(0)).rows()
    assert "ZeroDivisionError" in row["error"]
    assert not filled(row)
    with pytest.raises(ZeroDivisionError):
        score(sample(0), debug=True)
