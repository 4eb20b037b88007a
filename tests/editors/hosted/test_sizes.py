"""The canvases of every model, for pictures from 16 px to 100 megapixels, against the vendors' rules."""

import math
from itertools import product

import pytest

from veredit.editors.hosted.ark import Ark
from veredit.editors.hosted.bfl import Bfl
from veredit.editors.hosted.gemini_images import GeminiImages
from veredit.editors.hosted.openai_images import OpenAiImages
from veredit.llm.endpoint import Endpoint

SIDES = sorted({1, *(round(16 * 1.27**step) for step in range(34))})
SIZES = [it for it in product(SIDES, repeat=2) if math.prod(it) <= 100e6]


def prepare(kind, model):
    return kind(Endpoint(model, "http://127.0.0.1", "KEY", ""), {}, 1).prepare


def filled(size_wh, canvas_wh):
    ratio = size_wh[0] * canvas_wh[1] / (size_wh[1] * canvas_wh[0])
    return min(ratio, 1 / ratio)


@pytest.mark.parametrize(
    ("kind", "pixels", "sides", "ratio"),
    [
        (OpenAiImages, (655_360, 8_294_400), (16, 3840), 3),
        (Bfl, (0, 4_000_000), (64, math.inf), 8),
        (Ark, (3_686_400, 16_777_216), (16, math.inf), 16),
    ],
)
def test_free_sizes_keep_the_rules_and_pad_little(kind, pixels, sides, ratio):
    for size_wh in SIZES:
        canvas, _ = prepare(kind, kind.default_model)(size_wh)
        short, long = sorted(canvas)
        assert short % 16 == long % 16 == 0
        assert sides[0] <= short <= long <= min(sides[1], ratio * short)
        assert pixels[0] <= short * long <= pixels[1]
        assert filled(size_wh, canvas) >= 0.98 * min(ratio * min(size_wh) / max(size_wh), 1)
        if max(size_wh) <= ratio * min(size_wh):
            assert short * long <= 1.15 * max(math.prod(size_wh), pixels[0], 500_000)


@pytest.mark.parametrize("size_wh", [(1024, 1024), (1536, 864), (1280, 720)])
def test_a_size_that_is_allowed_is_kept(size_wh):
    assert prepare(OpenAiImages, "gpt-image-2")(size_wh)[0] == size_wh
    assert prepare(Bfl, "flux-2-max")(size_wh)[0] == size_wh


@pytest.mark.parametrize(
    ("kind", "model", "widest", "least_filled"),
    [
        (Bfl, "flux-kontext-pro", 21 / 9, 0.97),
        (GeminiImages, "gemini-3-pro-image", 21 / 9, 0.86),
        (GeminiImages, "gemini-3.1-flash-image", 8, 0.49),
    ],
)
def test_a_canvas_has_exactly_the_ratio_that_is_asked_for(kind, model, widest, least_filled):
    for size_wh in SIZES[::3]:
        canvas, fields = prepare(kind, model)(size_wh)
        across, down = map(int, fields["aspect_ratio"].split(":"))
        assert canvas[0] * down == canvas[1] * across
        assert max(across, down) <= widest * min(across, down) + 1e-9
        assert 0.9 * 512**2 <= math.prod(canvas) <= 1.1 * 2048**2
        if 9 / 16 <= size_wh[0] / size_wh[1] <= widest:
            assert filled(size_wh, canvas) >= least_filled


def test_gemini_is_asked_for_2k_only_where_that_helps_and_is_known_to_work():
    sizes = [
        prepare(GeminiImages, model)(size_wh)[1].get("image_size")
        for model, size_wh in product(
            ("gemini-3-pro-image", "gemini-2.5-flash-image"), ((640, 480), (4000, 3000))
        )
    ]
    assert sizes == ["1K", "2K", None, None]
