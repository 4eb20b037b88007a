"""Real output of `edit` and `verify`, which the verifier scores."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from skimage import data

from veredit import api
from veredit.bench.model import Opening
from veredit.bench.runs import open_benchmark
from veredit.core.errors import UsageError
from veredit.core.images import write_mask, write_rgb
from veredit.core.record import Record
from veredit.core.runfolder import RunFolder
from veredit.verify.verifier import Verifier

chat_server = runpy.run_path(str(Path(__file__).parents[2] / "chat_servers.py"))["chat_server"]

NO_MODELS = dict.fromkeys(("detector", "matcher", "segmenter"), "none")
GREY, TWO = "make it black and white", "make it brighter, then flip it horizontally"


def to_grey(image, instruction):
    return image.convert("L").convert("RGB")


@pytest.fixture(scope="module")
def made(tmp_path_factory, pixels_only):
    """`verify` rejects a try at the task that `edit` then gets right."""
    place = tmp_path_factory.mktemp("others")
    photo, run = place / "cup.png", place / "run"
    write_rgb(photo, data.coffee()[::3, ::3])
    write_rgb(place / "dark.png", data.coffee()[::3, ::3] // 2)
    write_mask(place / "mask.png", np.tri(134, 200, dtype=bool))
    records = [
        api.verify(photo, place / "dark.png", GREY, out=run, judge=pixels_only),
        *api.edit(photo, GREY, out=run, judge=pixels_only).records,
        *api.edit(photo, TWO, out=run, judge=pixels_only).records,
        api.verify(photo, place / "dark.png", GREY, mask=place / "mask.png", out=run, judge=pixels_only),
    ]
    assert [it.status for it in records] == ["rejected", "accepted", "accepted", "rejected"]
    return RunFolder.open(run)


@pytest.fixture
def opened(tmp_path):
    def open_it(folder, limit=None, **options):
        opening = Opening(data=folder.path, workspace=tmp_path / "workspace", limit=limit)
        return open_benchmark(opening, **NO_MODELS | options)

    return open_it


def test_records_of_one_task_are_one_case(made, opened):
    tried, edited, _, masked = made.records()
    plain, compound, with_mask = (benchmark := opened(made)).cases
    assert (plain.aliases, plain.truth) == ((tried.id, edited.id), made.resolve(edited.result))
    assert (plain.mask, compound.mask) == (None, None)
    assert (with_mask.mask, with_mask.truth) == (made.resolve(masked.masks["edit"]), None)
    assert compound.blocks == ("all", "compound")
    assert len({it.cluster for it in benchmark.cases}) == 1
    assert [it.instruction for it in opened(made, limit=2).cases] == [GREY, TWO]


def test_the_folders_own_results_miss_no_task_that_they_never_tried(made, opened):
    tried, edited, compound, masked = (made.resolve(it.result) for it in made.records())

    def rows(limit):
        return {name: list(row.values()) for name, row in opened(made, limit).included.items()}

    assert rows(1) == {"folder": [tried], "folder (local)": [edited]}
    assert rows(2) == {"folder (local)": [edited, compound]}
    assert rows(3) == {"folder": [tried, compound, masked]}


def test_an_editor_that_follows_beats_doing_nothing_and_the_folder_is_left_alone(made, tmp_path, contents):
    before = contents(made.path)
    board = api.bench(made.path, out=tmp_path, editors={"grey": to_grey}, limit=1, **NO_MODELS).leaderboard
    rows = {it.editor: it.figures for it in board.blocks[0].tables[0].rows}
    assert (rows["grey"]["Accepted"].value, rows["do nothing"]["Accepted"].value) == (1, 0)
    assert rows["grey"]["Score"].value > rows["do nothing"]["Score"].value + 4
    assert rows["grey"]["L1"].value < rows["do nothing"]["L1"].value
    assert contents(made.path) == before


def test_a_moved_folder_has_the_same_cases_and_is_not_judged_again(made, opened, copy_of, monkeypatch):
    first = opened(made)
    scores = first.score({it.id: it.source for it in first.cases})
    second = opened(copy_of(made.path))
    judged, verify_all = [], Verifier.verify_all

    def counting(verifier, edits):
        judged.extend(edits)
        return verify_all(verifier, judged)

    monkeypatch.setattr(Verifier, "verify_all", counting)
    assert second.score({it.id: it.source for it in second.cases}).values == scores.values
    assert (len(scores.values), judged) == (3, [])


def test_a_judge_of_the_same_name_on_another_server_is_asked_again(made, opened, chat_server, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    scores = []
    for url, score in (chat_server.url, 3), (chat_server.url.replace("127.0.0.1", "localhost"), 8):
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        chat_server.script(lambda it, score=score: chat_server.judging(score)(it) if it.principles else "No.")
        benchmark = opened(made, judge="openai:it")
        case = benchmark.cases[0]
        scores.append(benchmark.score({case.id: case.truth}).values[case.id]["Score"])
    assert scores == [3, 8]


def test_a_prediction_that_cannot_be_read_gets_no_score(made, opened, tmp_path):
    benchmark = opened(made)
    first, second, third = (it.id for it in benchmark.cases)
    (tmp_path / "bad.png").write_bytes(b"no picture")
    to_grey(Image.fromarray(data.coffee()), GREY).save(tmp_path / "larger.png")
    paths = {first: "larger.png", second: "bad.png", third: "absent.png"}
    scores = benchmark.score({id: tmp_path / name for id, name in paths.items()})
    assert (set(scores.values), set(scores.unusable)) == ({first}, {second, third})


@pytest.mark.parametrize("spoil", [lambda path: path.unlink(), lambda path: path.write_bytes(b"damaged")])
def test_damage_to_the_folder_is_counted_and_blamed_on_no_editor(made, opened, copy_of, spoil):
    folder = copy_of(made.path)
    spoil(folder.resolve(folder.records()[3].masks["edit"]))
    benchmark = opened(folder)
    assert len(benchmark.cases) == 2
    assert "Records left out: 1 (1 with a source or a mask that is missing" in " ".join(benchmark.sheet.notes)
    spoil(folder.resolve(folder.records()[0].source))
    with pytest.raises(UsageError, match=r"no source and instruction.*left out: 4"):
        opened(folder)


def test_a_task_that_failed_is_still_a_case(made, opened, copy_of):
    folder = copy_of(made.path)
    fields = {"source": folder.records()[0].source, "result": None, "status": "failed"}
    folder.add(Record(id="hard", instruction="add a hat", provenance={"settings": "foreign"}, **fields))
    folder.add(Record(id="empty", instruction=" ", **fields))
    benchmark = opened(folder)
    case = benchmark.cases[-1]
    assert (len(benchmark.cases), case.instruction, case.truth) == (4, "add a hat", None)
    assert not any(case.id in row for row in benchmark.included.values())
    assert "1 with an instruction that asks for nothing" in " ".join(benchmark.sheet.notes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lpips": False}, "--disable-lpips has no use here"),
        ({"frames_per_clip": 2}, "--frames-per-clip has no use here"),
        ({"judge_url": "http://127.0.0.1:1"}, "is for a chat model"),
        ({"limit": 0}, "1 or more"),
    ],
)
def test_a_wrong_option_is_named(made, opened, options, message):
    with pytest.raises(UsageError, match=message):
        opened(made, **options)


def test_an_empty_folder_says_how_to_fill_it(opened, tmp_path):
    with pytest.raises(UsageError, match=r"has no edits\. Run `veredit embody`"):
        opened(RunFolder.create(tmp_path / "empty"))
