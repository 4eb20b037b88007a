import json
import runpy
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from scipy.linalg import sqrtm

from veredit.metrics.frechet import Moments, frechet_distance

HERE = Path(__file__).parent
feature_sets = runpy.run_path(str(HERE.parent / "tiny_networks.py"))["feature_sets"]


def moments(features, batch=10**6):
    made = Moments()
    for start in range(0, len(features), batch):
        made.add(features[start : start + batch])
    return made


def distance(a, b, batch=10**6):
    return frechet_distance(moments(a, batch), moments(b, batch))


def by_sqrtm(a, b):
    cov_a, cov_b = np.cov(a.T), np.cov(b.T)
    return np.square(a.mean(0) - b.mean(0)).sum() + np.trace(cov_a + cov_b - 2 * sqrtm(cov_a @ cov_b).real)


@pytest.mark.filterwarnings("ignore:Matrix is")
@pytest.mark.parametrize("counts", [(700, 700), (33, 300), (32, 33), (10, 700), (10, 7)])
@pytest.mark.parametrize("batch", [1, 50, 1000])
def test_it_equals_the_formula_with_scipys_square_root(counts, batch):
    a, b = (it[:count] for it, count in zip(feature_sets(700, 32), counts, strict=True))
    assert distance(a, b, batch) == pytest.approx(by_sqrtm(a, b), rel=1e-6)
    assert distance(b, a, batch) == pytest.approx(distance(a, b), rel=1e-9)


@pytest.mark.parametrize("shape", [(2, 2048), (10, 2048), (500, 64)])
def test_it_equals_clean_fids_even_with_two_samples(shape):
    pinned = json.loads((HERE / "networks" / "peer_values.json").read_text())["frechet"]
    expected = {(count, width): value for count, width, value in pinned}[shape]
    assert distance(*feature_sets(*shape)) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("shape", [(2, 2048), (10, 2048), (400, 16)])
def test_a_shifted_set_lies_at_the_square_of_the_shift(shape):
    features = feature_sets(*shape)[0] + 1e6
    assert 0 <= distance(features, features[::-1]) < 1e-9
    assert distance(features, features + 0.5) == pytest.approx(shape[1] / 4, abs=1e-6)


@pytest.mark.parametrize("count", [3, 300])
def test_features_that_never_vary_have_a_distance(count):
    assert distance(np.ones((count, 8)), np.full((count, 8), 3.0)) == 32


def test_more_can_be_added_after_a_look():
    a, b = feature_sets(600, 16)
    growing = Moments()
    for start, end in [(0, 5), (5, 40), (40, 40), (40, 600)]:
        growing.add(a[start:end])
        assert frechet_distance(growing, moments(b)) == pytest.approx(distance(a[:end], b))


def test_memory_does_not_grow_with_the_samples():
    def peak_bytes(count):
        made, rng = Moments(), np.random.default_rng(0)
        tracemalloc.start()
        try:
            for _ in range(count // 20):
                made.add(rng.random((20, 128), np.float32))
            made.gaussian()
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak_bytes(10_000) < 1.1 * peak_bytes(1_000)


@pytest.mark.parametrize("bad", [np.zeros(4), np.zeros((2, 5)), np.full((2, 4), np.nan)])
def test_bad_features_are_refused_and_spoil_nothing(bad):
    made = moments(np.eye(4))
    with pytest.raises(ValueError, match="Expected"):
        made.add(bad)
    assert frechet_distance(made, moments(np.eye(4) + 1)) == pytest.approx(4)


def test_one_sample_or_two_widths_have_no_distance():
    with pytest.raises(ValueError, match="two samples or more, not 1"):
        distance(np.ones((1, 4)), np.eye(4))
    with pytest.raises(ValueError, match="one width"):
        distance(np.eye(3), np.eye(4))
