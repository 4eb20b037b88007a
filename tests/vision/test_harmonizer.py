"""The harmonizer's filters, its guard and its checkpoint."""

import hashlib
import itertools
import json
import math

import cv2
import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from veredit.core.errors import UsageError
from veredit.vision.harmonizer.arguments import FILTERS, REACH
from veredit.vision.harmonizer.checkpoint import Checkpoint, read_checkpoint, write_checkpoint
from veredit.vision.harmonizer.filters import filtered
from veredit.vision.harmonizer.grading import grade
from veredit.vision.harmonizer.network import Network
from veredit.vision.harmonizer.view import view_of

COLOURS = np.array(list(itertools.product(range(0, 256, 5), repeat=3)), np.uint8).reshape(52, -1, 3)


def graded(rgb, arguments, is_guarded=False, alpha=1.0):
    rgb = rgb.copy()
    patch = (0, 0, rgb.shape[1], rgb.shape[0]), np.full(rgb.shape[:2], alpha)
    grade(rgb, patch, np.array(arguments, float), is_guarded=is_guarded)
    return rgb


def only(name, value):
    return [value * (name == it) for it in FILTERS]


def hsv(rgb):
    return cv2.split(cv2.cvtColor(rgb.astype(np.float32) / 255, cv2.COLOR_RGB2HSV))


def is_skin(rgb):
    """As HandEdit's `Removal` has it."""
    hue, saturation, value = hsv(rgb)
    is_red = (hue <= 0.12 * 360) | (hue >= 0.9 * 360)
    return is_red & (saturation >= 0.2) & (saturation <= 0.75) & (value >= 0.2) & (value <= 0.98)


@pytest.mark.parametrize("seed", range(4))
def test_the_fast_filters_agree_with_the_differentiable_ones(seed):
    arguments = np.random.default_rng(seed).uniform(-1, 1, 7) * REACH
    wanted = filtered(
        torch.tensor(COLOURS).permute(2, 0, 1)[None] / 255, torch.tensor(arguments[None]).float()
    )
    assert np.abs(graded(COLOURS, arguments) - 255 * wanted[0].permute(1, 2, 0).numpy()).max() < 0.51


def test_the_gradients_match_finite_differences():
    rgb = torch.linspace(0.2, 0.7, 12, dtype=torch.float64).reshape(1, 3, 2, 2)
    arguments = torch.full((1, 7), 0.1, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(lambda it: filtered(rgb, it), arguments)


def test_each_filter_does_what_it_is_called():
    rgb = np.uint8([[[50, 50, 50], [200, 200, 200], [150, 100, 50]]])
    change = {name: graded(rgb, only(name, 0.5))[0].astype(int) - rgb[0] for name in FILTERS}
    assert change["brightness"][1].tolist() == [round(200 * 2 ** (0.5 / 2.2)) - 200] * 3
    assert np.sign(change["temperature"][1]).tolist() == [1, 0, -1]
    assert np.sign(change["tint"][1]).tolist() == [-1, 1, -1]
    assert np.sign(change["contrast"][:2, 0]).tolist() == [-1, 1]
    assert change["highlights"][1, 0] > 3 * change["highlights"][0, 0] > 0
    assert change["shadows"][0, 0] > 3 * change["shadows"][1, 0] > 0
    assert not change["saturation"][:2].any()
    assert change["saturation"][2, 0] > 0 > change["saturation"][2, 2]


@pytest.mark.parametrize("is_guarded", [False, True])
def test_nothing_changes_without_arguments_or_without_alpha(is_guarded):
    assert np.array_equal(graded(COLOURS, [0] * 7, is_guarded), COLOURS)
    assert np.array_equal(graded(COLOURS, REACH, is_guarded, alpha=0.005), COLOURS)


def test_the_guard_keeps_every_dark_or_pale_colour_from_skins_at_every_extreme():
    _, saturation, value = hsv(COLOURS)
    neutral = COLOURS[(saturation < 0.195) | (value < 0.2)][None]
    corners = [np.multiply(signs, REACH) / 2 for signs in itertools.product((-1, 1), repeat=7)]
    assert max(is_skin(graded(neutral, corner)).mean() for corner in corners) > 0.4
    for corner, alpha in itertools.product(corners, (0.5, 1)):
        assert not is_skin(graded(neutral, corner, True, alpha)).any()


def test_a_patch_is_graded_in_place_even_in_a_view_and_must_fit():
    whole = np.full((20, 200, 4), 100, np.uint8)
    rgba = np.zeros((5, 130, 4), np.float32)
    rgba[2, 129, 3] = 1
    grade(whole[..., :3], ((70, 15, 200, 20), rgba[..., 3]), np.array(only("brightness", 1)), is_guarded=True)
    assert np.argwhere(whole != 100).tolist() == [[17, 199, channel] for channel in range(3)]
    with pytest.raises(ValueError, match="does not fit"):
        grade(whole[..., :3], ((71, 15, 201, 20), rgba[..., 3]), np.zeros(7), is_guarded=True)


@pytest.mark.parametrize(("width", "height"), [(1920, 1080), (8, 4)])
def test_the_view_puts_each_patch_in_its_place(width, height):
    rgb = np.zeros((height, width, 3), np.uint8)
    rgb[height // 2 :, width // 4 : width // 2] = 255
    box = (width // 4, height // 2, width // 2, height)
    view = view_of(rgb, [(box, np.ones((height // 2, width // 4))), ((0, 0, 0, 0), np.ones((0, 0)))])
    assert np.array_equal(view[3], view[0])
    assert view[3, 32:, 16:32].min() == 255
    assert view[3].mean() == 255 / 8


def test_a_checkpoint_of_version_1_keeps_its_meaning(tmp_path):
    """Users' files have this layout. If this fails, add a version, and keep a reader for this one."""
    layers = {"scene.0": (16, 4, 3, 3), "scene.2": (16, 16, 3, 3), "trunk.0": (128, 62), "head": (14, 128)}
    layers |= {"trunk.2": (128, 128), "trunk.4": (128, 128)}
    weights = {}
    for name, shape in layers.items():
        waves = np.sin(np.arange(math.prod(shape)) ** 2 % 1009).reshape(shape)
        weights[f"{name}.weight"] = torch.tensor(waves / math.prod(shape[1:]) ** 0.5).float()
        weights[f"{name}.bias"] = torch.linspace(-0.1, 0.1, shape[0])
    digest = hashlib.sha256(b"".join(weights[name].numpy().tobytes() for name in sorted(weights))).hexdigest()
    metadata = {"format": "veredit-harmonizer", "format_version": "1", "weights_sha256": digest}
    save_file(weights, tmp_path / "old", metadata | {"provenance": json.dumps({"training_frames": 12})})

    checkpoint = read_checkpoint(tmp_path / "old")
    view = view_of(COLOURS, [((900, 10, 1800, 40), np.ones((30, 900)))])
    arguments = checkpoint.network.predict(view, is_skin=False)
    assert checkpoint.provenance == {"training_frames": 12}
    assert arguments.tolist() == pytest.approx([-0.367, -0.222, 0.319, 0.219, 0.135, 0.347, 0.287], abs=2e-3)
    assert graded(np.uint8([[[150, 100, 50]]]), arguments)[0, 0].tolist() == pytest.approx(
        [149, 105, 19], abs=1
    )


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[-99] ^= 1
    path.write_bytes(data)


def relabel(**metadata):
    def spoil(path):
        weights = {name: it.clone() for name, it in load_file(path).items()}
        save_file(weights, path, metadata)

    return spoil


def fill_with_nan(path):
    network = Network()
    network.head.bias.data[0] = math.nan
    write_checkpoint(path, Checkpoint(network, {}))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "does not exist"),
        (lambda path: path.write_bytes(b""), "is empty"),
        (lambda path: path.write_bytes(path.read_bytes()[:-9]), "cut off"),
        (lambda path: torch.save(Network().state_dict(), path), "not a safetensors file"),
        (relabel(format="pt"), "another model"),
        (relabel(format="veredit-harmonizer", format_version="2"), "Upgrade Veredit"),
        (relabel(format="veredit-harmonizer", format_version="1"), "damaged"),
        (flip_a_bit, "damaged"),
        (fill_with_nan, "damaged"),
    ],
)
def test_a_bad_checkpoint_is_refused_with_the_cause(tmp_path, spoil, message):
    write_checkpoint(path := tmp_path / "mine.safetensors", Checkpoint(Network(), {}))
    read_checkpoint(path)
    spoil(path)
    with pytest.raises(UsageError, match=rf"mine\.safetensors.*{message}"):
        read_checkpoint(path)
