"""A manifest as a benchmark for `veredit bench handedit`."""

import json
from pathlib import Path

import numpy as np
import pytest

from veredit.bench.handedit import open_benchmark
from veredit.bench.handedit.published import PUBLISHED
from veredit.bench.model import Opening
from veredit.core.errors import InputError, UsageError


@pytest.fixture
def opened(manifest, tmp_path):
    def open_with(*records, limit=None, **options):
        opening = Opening(data=manifest(*records), workspace=tmp_path / "workspace", limit=limit)
        off = {"lpips": False, "fid": False, "shape_model": "none", "clip_model": "none"}
        return open_benchmark(opening, **off | options)

    return open_with


def test_a_case_has_what_an_editor_needs(opened, made, sample, plain, tmp_path):
    views = made.write_views(tmp_path)
    record = sample(0, pred_path=None, **views)
    benchmark = opened(record)
    (case,) = benchmark.cases
    assert (case.source, case.truth) == (Path(record["src_path"]), Path(record["gt_path"]))
    assert case.references == (Path(views["urdf_ref_paths"][0]),)
    assert "Shadow" in case.instruction
    assert np.array_equal(plain.mask(case.mask, (96, 160)), plain.Plain().roi(record, (96, 160)))
    assert benchmark.included == {}


def test_tracks_and_robots_are_blocks_and_a_limit_reaches_each(opened, sample):
    arm = {"replacement_scope": "hand-arm", "target_name": "xarm_leap"}
    records = [sample(0, **arm), sample(1), sample(2), sample(3), sample(4, target_name="allegro")]
    benchmark = opened(*records, limit=3)
    assert benchmark.sheet.blocks == ["hand-only", "hand-arm", "hand-only: Allegro", "hand-only: Shadow Hand"]
    assert len(benchmark.cases) == 3


def test_the_manifests_own_predictions_score_as_the_evaluator_has_them(opened, sample, score):
    records = [sample(0), sample(1)]
    benchmark = opened(*records)
    (predictions,) = benchmark.included.values()
    scores = benchmark.score(predictions)
    for row in score(*records, disable_additions=False).rows():
        values = scores.values[row["id"]]
        assert values == {name: row[name] for name in values}
        assert {"ROI-SSIM", "Removal", "Fidelity", "Human-Gone"} <= values.keys()
    assert "--disable-lpips" in scores.unmeasured["ROI-LPIPS"]
    assert any("Fidelity-ID-lab alone" in note for note in benchmark.sheet.caveats)


def test_other_editors_do_not_inherit_the_manifests_test_mask(opened, sample):
    benchmark = opened(record := sample(0))
    assert "test masks" in benchmark.sheet.notes[0]
    values = benchmark.score({"000000": Path(record["gt_path"])}).values["000000"]
    assert (values["Fidelity-ID-lab"], values["Full-PSNR"]) == (1, 100)


def test_an_empty_test_mask_spares_a_prediction_nothing(opened, sample):
    values = []
    for mask in None, np.zeros((96, 160), bool):
        benchmark = opened(sample(0, test_mask_path=mask))
        values.append(benchmark.score(*benchmark.included.values()).values["000000"]["Fidelity-ID-lab"])
    assert values[0] == values[1]


def test_a_judge_that_is_not_there_ends_the_run(opened, sample, chat_server):
    benchmark = opened(record := sample(0), judge="openai:it", judge_url=chat_server.url)
    chat_server.stop()
    with pytest.raises(UsageError, match=r"No server answers .* --judge-url"):
        benchmark.score({"000000": Path(record["src_path"])})


def test_an_editors_faults_are_told_from_the_datas(opened, sample, tmp_path):
    records = [sample(0), sample(1, bg_mask_path="absent.png"), sample(2), sample(3, src_path="absent.png")]
    benchmark = opened(*records)
    (tmp_path / "broken.png").write_text("no picture")
    scores = benchmark.score({"000000": tmp_path / "broken.png", "000001": Path(records[1]["pred_path"])})
    assert (list(scores.unusable), list(scores.problems), list(scores.values)) == (
        ["000000"],
        ["000001"],
        ["000001"],
    )
    assert [case.id for case in benchmark.cases] == ["000000", "000001", "000002"]
    assert "Line 4" in benchmark.sheet.caveats[0]
    with pytest.raises(InputError, match="No record of"):
        opened(records[3])


def test_each_block_with_two_samples_has_a_fid(opened, sample, tiny, tmp_path):
    records = [sample(0), sample(1), sample(2, target_name="allegro")]
    benchmark = opened(*records, fid=True, fid_weights=tiny.write_inception(tmp_path / "weights"))
    nothing_done = benchmark.score({case.id: case.source for case in benchmark.cases})
    perfect = benchmark.score({case.id: case.truth for case in benchmark.cases})
    assert list(perfect.whole) == ["hand-only", "hand-only: Shadow Hand"]
    assert perfect.whole["hand-only"]["ROI-FID"] < 1e-3 * nothing_done.whole["hand-only"]["ROI-FID"]
    assert "not the paper's" in perfect.models["FID"]


def test_the_published_rows_are_the_authors(shared):
    names = {
        "lpips_roi": "ROI-LPIPS",
        "fid_roi": "ROI-FID",
        "removal": "Removal",
        "struct": "Fidelity-Shape",
        "id": "Fidelity-ID",
        "interaction": "Interaction",
        "vlm": "VLM",
    }
    tracks = json.loads((shared / "data/handedit-references/leaderboard.json").read_text())
    assert {(it.block, it.name): it.values for it in PUBLISHED} == {
        (track, row["model"]): {ours: row[theirs] for theirs, ours in names.items()}
        for track, rows in tracks.items()
        for row in rows
    }
