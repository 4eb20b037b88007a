import numpy as np
import pytest

from veredit.metrics.bootstrap import bundled
from veredit.metrics.reliability import alpha, kappa, means_by

# The four observers and twelve units of Krippendorff's "Computing Krippendorff's Alpha-Reliability" (2011).
UNITS = [
    [1, 1, 1],
    [2, 2, 3, 2],
    [3, 3, 3, 3],
    [3, 3, 3, 3],
    [2, 2, 2, 2],
    [1, 2, 3, 4],
    [4, 4, 4, 4],
    [1, 1, 2, 1],
    [2, 2, 2, 2],
    [5, 5, 5],
    [1, 1],
    [3],
]


@pytest.mark.parametrize(
    ("level", "published"), [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849)]
)
def test_alpha_gives_the_published_figures_for_data_with_gaps(level, published):
    found = alpha(UNITS, level)
    assert (round(found.value, 3), found.count) == (published, 11)


@pytest.mark.parametrize("units", [[], [[1], [2]], [[3, 3], [3, 3, 3]]])
def test_alpha_is_undefined_without_pairs_or_without_variation(units):
    assert alpha(units, "ordinal").value is None


def test_repeating_a_groups_units_does_not_narrow_alphas_interval():
    units = np.random.default_rng(0).integers(1, 6, (40, 2)).tolist()
    once, grouped = alpha(units, "ordinal"), alpha(units * 9, "ordinal", list(range(40)) * 9)
    loose = alpha(units * 9, "ordinal")
    assert once.low < 0 < once.high
    assert grouped.high - grouped.low == pytest.approx(once.high - once.low, rel=0.05)
    assert loose.high - loose.low == pytest.approx((once.high - once.low) / 3, rel=0.2)


def test_kappa_of_a_table_worked_by_hand():
    # They agree on 0.7, and by chance would on 0.5 * 0.6 + 0.5 * 0.4.
    pairs = [(True, True)] * 20 + [(True, False)] * 5 + [(False, True)] * 10 + [(False, False)] * 15
    assert kappa(*zip(*pairs, strict=True)).value == pytest.approx(0.4)
    assert kappa([True] * 5, [True] * 5).value is None
    assert kappa([], []).value is None


def test_means_of_bundled_groups_have_the_textbook_interval():
    values = np.random.default_rng(1).normal(size=6000)
    found = means_by(["a", "b", "b"] * 2000, values, bundled(range(6000), 300))
    assert (found["a"].value, found["b"].count) == (pytest.approx(values[::3].mean()), 4000)
    assert found["a"].high - found["a"].low == pytest.approx(2 * 1.96 / 2000**0.5, rel=0.15)
