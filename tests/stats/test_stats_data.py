"""Reading each kind of data, through the function and the command."""

import json
import runpy
from pathlib import Path
from types import SimpleNamespace

import av
import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from veredit import api
from veredit.cli.commands import app
from veredit.core.errors import UsageError
from veredit.core.images import read_picture
from veredit.core.record import Record
from veredit.core.runfolder import RunFolder
from veredit.stats import entries_of, size_of

data = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "benchmark_data.py")))


def stats(*arguments):
    return CliRunner().invoke(app, ["data", "stats", *map(str, arguments)])


def run_of(path, *statuses):
    """The first edit is in the core subset."""
    folder = RunFolder.create(path)
    Image.new("L", (900, 640)).save(path / "a.png")
    for number, status in enumerate(statuses):
        files = {
            "source": "gone.png" if number else "a.png",
            "result": None if status == "failed" else "a.png",
        }
        folder.add(Record(id=str(number), instruction="add a hat", status=status, core=not number, **files))
    return folder


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif", "heic", "avif"])
def test_a_pictures_size_is_that_of_the_upright_picture(tmp_path, suffix):
    tags, path = Image.Exif(), tmp_path / f"turned.{suffix}"
    tags[274] = 6
    Image.new("RGB", (96, 64)).save(path, exif=tags.tobytes())
    assert size_of(path) == size_of(path.read_bytes()) == read_picture(path).size_wh == (64, 96)


def test_only_the_header_is_read_and_what_has_none_has_no_size(tmp_path):
    Image.effect_noise((300, 200), 50).save(path := tmp_path / "cut.png")
    path.write_bytes(path.read_bytes()[:100])
    (tmp_path / "words.png").write_text("no picture")
    assert size_of(path) == (300, 200)
    assert {size_of(it) for it in (tmp_path / "words.png", tmp_path / "gone.png", tmp_path, b"junk")} == {
        None
    }


def test_a_clips_size_is_upright_too(tmp_path):
    with av.open(str(tmp_path / "turned.mp4"), "w") as output:
        stream = output.add_stream("libx264", 10, width=96, height=64)
        stream.set_display_rotation(90)
        output.mux(stream.encode(av.VideoFrame.from_ndarray(np.zeros((64, 96, 3), np.uint8))))
        output.mux(stream.encode(None))
    assert size_of(tmp_path / "turned.mp4") == (64, 96)


def test_a_run_counts_its_accepted_edits_unless_all_are_asked_for(tmp_path):
    folder = run_of(tmp_path, "accepted", "accepted", "rejected", "unverified", "failed")
    assert [it.size_wh for it in entries_of(folder)] == [(900, 640)] * 2
    assert len(list(entries_of(folder, everything=True))) == 4
    done = api.data_stats(tmp_path)
    assert (done.scope, done.page) == ("2 accepted edits.", tmp_path / "stats.html")
    assert done.statuses == {"accepted": 2, "rejected": 1, "unverified": 1, "failed": 1}
    assert api.data_stats(tmp_path / "edits.jsonl") == done
    assert api.data_stats(tmp_path, core=True).scope == "1 accepted core edit."
    assert api.data_stats(tmp_path, everything=True).scope in done.page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("statuses", "flags", "message"),
    [
        (["rejected", "unverified"], [], "holds 1 rejected, 1 unverified. Add --all"),
        (["failed"], ["--all"], "has no result to count: it holds 1 failed"),
        ([], [], "it holds no edits"),
        (["rejected", "accepted"], ["--core"], "is marked as core"),
    ],
)
def test_nothing_to_count_is_explained(tmp_path, statuses, flags, message):
    run_of(tmp_path, *statuses)
    done = stats(tmp_path, *flags)
    assert (done.exit_code, message in done.output) == (2, True)
    assert not (tmp_path / "stats.html").exists()


def test_someone_elses_page_is_never_overwritten(tmp_path):
    run_of(tmp_path, "accepted")
    (tmp_path / "stats.html").write_text("mine")
    done = api.data_stats(tmp_path)
    assert (done.page, done.figures.full.edits) == (None, 1)
    assert "not Veredit's to overwrite" in done.notes[0]
    for out in ("stats.html", "edits.jsonl", "a.png/page.html", "."):
        with pytest.raises(UsageError, match="-o"):
            api.data_stats(tmp_path, out=tmp_path / out)
    assert (tmp_path / "stats.html").read_text() == "mine"


@pytest.mark.parametrize("write", ["write_parquet", "write_arrow", "write_table"])
def test_humanedits_own_files_are_read_and_left_as_they_are(tmp_path, write):
    rows = data.humanedit_rows(6)
    rows[1]["INPUT_IMG"] = np.zeros((1024, 1300, 3), np.uint8)
    path = getattr(data, write)(tmp_path, rows)
    before = set(tmp_path.rglob("*"))
    figures = api.data_stats(path).figures
    assert (set(figures.full.categories.values()), figures.inferred, figures.core.edits) == ({1}, 0, 2)
    assert figures.masks == {"Needs a mask": 3, "Needs none": 3}
    assert list(figures.resolutions.values()) == [5, 0, 0, 0, 1, 0]
    assert set(tmp_path.rglob("*")) == before


def test_a_missing_shard_is_reported(tmp_path):
    next(data.write_humanedit(tmp_path).rglob("*.parquet")).unlink()
    done = api.data_stats(tmp_path)
    assert (done.scope, "missing: 1." in done.notes[0]) == ("3 edits.", True)


def test_the_command_on_a_manifest(tmp_path):
    Image.new("L", (512, 512)).save(tmp_path / "a.png")
    (manifest := tmp_path / "pairs.csv").write_text(
        "source,result,mask,dataset,category,instruction\n"
        "a.png,b.png,m.png,[red]mine,Relation,remove the cats\n"
        "gone.png,b.png,,,style,add a cat\n"
        "a.png,b.png,,,,\n"
    )
    text = " ".join(stats(manifest).output.split())
    for expected in ("2 edits.", "Relation 1 50.0%", "[red]mine 1 100.0%", "Not read 1", "Objects: cat 2."):
        assert expected in text
    assert ("Line 4" in text, "`style`" in text, "Add -o" in text) == (True, True, True)
    shown = json.loads(stats(manifest, "--json", "-o", tmp_path / "page.html").stdout)
    assert (shown["masks"]["Not said"], shown["inferred"]) == (2, 1)
    assert shown["full"]["flows"][0] == {"category": "Add", "verb": "add", "noun": "cat", "requests": 1}
    assert "<svg" in Path(shown["page"]).read_text(encoding="utf-8")
