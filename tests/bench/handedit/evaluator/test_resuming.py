"""Batches, and the cache that goes by content."""

import shutil
from pathlib import Path

import pytest

from veredit.bench.handedit import reading


@pytest.fixture
def decoded(monkeypatch):
    """The names of the pictures that were decoded."""
    names, read = [], reading.read_rgb
    monkeypatch.setattr(reading, "read_rgb", lambda path: names.append(path.name) or read(path))
    return names


def test_networks_get_batches_whose_size_changes_no_score(sample, score, network):
    records = [sample(number) for number in range(5)]
    batched = list(score(*records, shape_model=network, batch_size=3, workers=3).rows())
    assert network.batches == [6, 4]
    network.identity = "another"
    assert list(score(*records, shape_model=network, batch_size=1, workers=1).rows()) == batched
    assert network.batches[2:] == [2] * 5


def test_the_same_content_is_not_read_again_under_other_names(sample, score, network, decoded):
    record, options = sample(0), {"shape_model": network, "disable_additions": False}
    (first,) = score(record, **options).rows()
    moved = record | {
        "id": "other",
        "pred_path": shutil.copy(record["pred_path"], record["pred_path"] + ".png"),
    }
    (second,) = score(moved, **options).rows()
    assert (len(decoded), network.batches) == (3, [2])
    assert second == first | {"id": "other", "pred_path": moved["pred_path"]}


def test_new_content_under_an_old_name_is_scored_afresh_but_for_its_truth(sample, score, network):
    record = sample(0)
    (before,) = score(record, shape_model=network).rows()
    shutil.copy(record["gt_path"], record["pred_path"])
    (after,) = score(record, shape_model=network).rows()
    assert before["ROI-SSIM"] < after["ROI-SSIM"] == pytest.approx(1)
    assert before["Fidelity-Shape"] < after["Fidelity-Shape"] == pytest.approx(1)
    assert network.batches == [2, 1]


@pytest.mark.parametrize(
    "change",
    [{"roi_pad": 2}, {"roi_dilate_px": 3}, {"roi_dilate_ratio": 0.1}, {"lab_size": 32}, {"lab_tau": 5}],
)
def test_other_settings_never_get_cached_scores(sample, score, network, tmp_path, change):
    record = sample(0)
    before = list(score(record, shape_model=network).rows())
    after = list(score(record, shape_model=network, **change).rows())
    shutil.rmtree(tmp_path / "runs")
    assert before != after == list(score(record, shape_model=network, **change).rows())


def test_a_file_that_is_mended_is_scored(sample, score):
    record = sample(0)
    path = Path(record["human_mask_path"])
    content = path.read_bytes()
    path.write_bytes(content[:60])
    assert score(record).exit_status == score(record).exit_status == 1
    path.write_bytes(content)
    assert score(record).exit_status == 0


def test_an_interrupted_run_keeps_the_earlier_files_and_goes_on(sample, score, network, decoded, tmp_path):
    records = [sample(number) for number in range(8)]
    options = {"experiment": "run", "shape_model": network, "batch_size": 2, "workers": 1}
    folder = score(records[0], **options).files.folder
    earlier = {path.name: path.read_bytes() for path in folder.iterdir()}

    def interrupt(row):
        if row["id"] == "000004":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        score(*records, on_row=interrupt, **options)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == earlier
    decoded.clear()
    resumed = list(score(*records, **options).rows())
    assert min(decoded) >= "000005"
    assert sum(network.batches) == 2 * len(records)
    shutil.rmtree(tmp_path / "runs")
    assert resumed == list(score(*records, **options).rows())


def test_a_damaged_cache_only_costs_time(sample, score, tmp_path, capsys):
    expected = list(score(sample(0)).rows())
    (tmp_path / "runs/.handedit-cache.sqlite").write_bytes(b"not a database" * 100)
    assert list(score(sample(0)).rows()) == expected
    assert "Delete it" in capsys.readouterr().err
