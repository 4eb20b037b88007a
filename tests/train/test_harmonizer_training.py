"""Training from a run folder and from bare footage, through the command and the function."""

import json
import subprocess
import sys

import av
import numpy as np
import pytest
import torch
from skimage.color import deltaE_cie76, rgb2lab
from typer.testing import CliRunner

from veredit.api.training import train_harmonizer
from veredit.cli.train import train
from veredit.core.errors import UsageError
from veredit.core.images import write_mask, write_rgb
from veredit.core.record import Record
from veredit.core.runfolder import RunFolder
from veredit.core.video import MaskWriter, open_clip
from veredit.demo import Scene
from veredit.embody.harmonizing import Harmonizing
from veredit.train.harmonizer.fitting import errors
from veredit.train.harmonizer.gathering import gather, list_material
from veredit.train.harmonizer.lessons import Lesson
from veredit.train.harmonizer.samples import Sample, split
from veredit.vision import shapes
from veredit.vision.harmonizer.checkpoint import read_checkpoint


@pytest.fixture(scope="module")
def frames():
    """One generated frame, seen through a window that moves."""
    truth = Scene(frame_count=1).frame(0)
    rgb = shapes.shrunk(truth.rgb, 400)
    human = shapes.resized_mask(truth.human, *rgb.shape[1::-1])
    windows = [np.s_[-200:, 6 * step : 6 * step + 320] for step in range(12)]
    return [(rgb[window].copy(), human[window].copy()) for window in windows]


def add_edit(folder, name, source, mask, robot="allegro"):
    record = Record(id=name, source=source, result=None, instruction="", status="accepted", robot=robot)
    folder.add(record.model_copy(update={"masks": {"human": mask}}))


@pytest.fixture(scope="module")
def run(frames, tmp_path_factory):
    folder = RunFolder.create(tmp_path_factory.mktemp("run"))
    for index, (rgb, human) in enumerate(frames):
        write_rgb(folder.resolve(source := f"sources/{index}/photo.png"), rgb)
        write_mask(folder.resolve(mask := f"edits/{index}/human.png"), human)
        for robot in ("allegro", "leap"):
            add_edit(folder, f"{index}-{robot}", source, mask, robot)
    return folder.path


@pytest.fixture(scope="module")
def video(frames, tmp_path_factory):
    path = tmp_path_factory.mktemp("footage") / "clip.mp4"
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 6, width=320, height=200)
        for rgb, _ in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(rgb)))
        container.mux(stream.encode())
    return path


@pytest.fixture(scope="module")
def trained(run, tmp_path_factory):
    return train_harmonizer(run, out=tmp_path_factory.mktemp("out") / "new" / "h.safetensors", steps=250)


def test_training_halves_the_error_of_held_out_frames(trained):
    assert (trained.training_frames, trained.held_out_frames, trained.held_out_scenes) == (10, 2, [])
    assert trained.hands.after < trained.hands.before / 2
    assert trained.painted.after < trained.painted.before
    provenance = read_checkpoint(trained.checkpoint).provenance
    assert provenance["settings"]["steps"] == 250
    assert provenance["held_out_cie76"]["hands"]["after"] == trained.hands.after


def test_it_learns_the_light_and_not_the_skin(trained, frames):
    """A robot in too blue a light is warmed, one in too orange a light is cooled, and black stays black."""
    rgb, human = frames[-1]

    def harmonized(paint):
        shading = rgb.mean(axis=2, keepdims=True) / rgb[human].mean()
        before = np.where(human[..., None], (shading * paint).clip(0, 255), rgb).astype(np.uint8)
        patch = (0, 0, 320, 200), human.astype(np.float32)
        Harmonizing(trained.checkpoint, "cpu").apply(after := before.copy(), [patch], None)
        return after[human].mean(axis=0) - before[human].mean(axis=0)

    warming = [harmonized(paint) @ (1, 0, -1) for paint in ((125, 135, 150), (165, 135, 105))]
    assert warming[0] > 2
    assert warming[1] < -2
    assert np.abs(harmonized((30, 30, 30))).max() < 8


def test_the_error_is_cie76():
    truth, disturbed = torch.rand(2, 1, 3, 8, 8, generator=torch.Generator().manual_seed(0))
    labs = (rgb2lab(it[0].permute(1, 2, 0).numpy()) for it in (truth, disturbed))
    error = errors(Lesson(truth, disturbed, torch.ones(1, 1, 8, 8), torch.ones(1)), torch.zeros(1, 7))
    assert error.item() == pytest.approx(deltaE_cie76(*labs).mean(), rel=1e-3)


def test_the_seed_decides_the_weights_and_a_harmonizer_may_be_replaced(run, tmp_path):
    def weights(seed):
        done = train_harmonizer(run, out=tmp_path / "h", steps=2, seed=seed, device="cpu")
        return read_checkpoint(done.checkpoint).network.head.weight

    first = weights(1)
    assert torch.equal(first, weights(1))
    assert not torch.equal(first, weights(2))
    assert [path.name for path in tmp_path.iterdir()] == ["h"]


def test_a_run_folders_clip_gives_each_frame_its_own_mask(frames, video, tmp_path):
    folder = RunFolder.create(tmp_path)
    with MaskWriter(tmp_path / "human.mkv", open_clip(video)) as writer:
        for _, human in frames:
            writer.write(human)
    add_edit(folder, "clip", folder.keep_source(video), "human.mkv")
    found = list(gather(list_material([tmp_path]), 4, "cpu", pytest.fail))
    for (rgb, human, _), (wanted_rgb, wanted_human) in zip(found, frames[1::3], strict=True):
        assert np.array_equal(human, wanted_human)
        assert np.abs(rgb.astype(int) - wanted_rgb).mean() < 5


def test_the_limb_finder_masks_bare_footage(frames, video):
    found = list(gather(list_material([video.parent]), 2, "cpu", pytest.fail))
    for (_, human, _), (_, wanted) in zip(found, frames[3::6], strict=True):
        assert (human & wanted).sum() / (human | wanted).sum() > 0.7


@pytest.mark.parametrize(
    ("counts", "scenes", "held_out"), [([10] * 5, 1, 10), ([10] * 3, 0, 6), ([100, 2, 2, 2], 3, 6)]
)
def test_whole_scenes_are_held_out_where_there_are_enough(counts, scenes, held_out):
    samples = [
        Sample(index, None, str(scene)) for scene, count in enumerate(counts) for index in range(count)
    ]
    parts = split(samples, 0)
    assert (len(parts.held_out_scenes), len(parts.held_out)) == (scenes, held_out)
    assert len(parts.training) == len(samples) - held_out
    for early in parts.training:
        assert early.scene not in parts.held_out_scenes
        assert all(early.view < late.view for late in parts.held_out if late.scene == early.scene)


def test_the_command_passes_over_a_damaged_input_and_says_so(run, tmp_path):
    (tmp_path / "[red]cut.mp4").write_bytes(b"no video")
    arguments = [run, tmp_path / "[red]cut.mp4", "-o", tmp_path / "h", "--steps", 1]
    done = CliRunner().invoke(train, ["harmonizer", *map(str, arguments)])
    assert done.exit_code == 1
    assert "Passed over: [red]cut.mp4" in done.stderr
    assert "2 frames: the end of each" in done.stdout
    done = CliRunner().invoke(
        train, ["harmonizer", str(run), "-o", str(tmp_path / "h"), "--steps=1", "--json"]
    )
    assert (done.exit_code, json.loads(done.stdout)["training_frames"]) == (0, 10)


def test_calls_that_cannot_work_lose_nothing(run, tmp_path):
    write_rgb(blank := tmp_path / "blank.png", np.full((90, 160, 3), 128, np.uint8))
    before = blank.read_bytes()
    for inputs, options, message in [
        (blank, {}, "at least 10 frames that show a hand, and 0"),
        (run, {"out": blank}, "is in the way"),
        (run, {"out": tmp_path}, "is in the way"),
        (run, {"out": blank / "h"}, "Cannot write"),
        (run, {"steps": 0}, "--steps cannot be 0"),
        (run, {"device": "abacus"}, "Use cpu or auto"),
        (tmp_path / "missing", {}, "does not exist"),
        (RunFolder.create(tmp_path / "empty").path, {}, "has no robot edit"),
        ([], {}, "no picture or video"),
    ]:
        with pytest.raises(UsageError, match=message):
            train_harmonizer(inputs, **{"out": tmp_path / "h"} | options)
    assert blank.read_bytes() == before
    assert not (tmp_path / "h").exists()


def test_the_command_loads_nothing_heavy():
    code = "import sys, veredit.cli.train; print(*{'torch', 'numba', 'cv2'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""
