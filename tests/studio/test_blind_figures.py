import numpy as np
import pytest
from scipy.stats import spearmanr

from veredit.studio import screening
from veredit.studio.blind import figures
from veredit.studio.blind.judgements import Comparison, Entry, Rated, Rating, Vote


def comparison(number, outcomes, scores=(7, 3)):
    """Between the editors `old` and `new`. Raters are `a`, `b` and `c`, and `a` always presses left."""
    first, second = (Entry(0, "open", *it, str(number)) for it in zip(("old", "new"), scores, strict=True))
    sides = ("left", "right", "left" if number % 2 else "right")
    votes = [
        Vote(rater, "", outcome, outcome if outcome in ("tie", "bad") else side)
        for rater, outcome, side in zip("abc", outcomes, sides, strict=False)
    ]
    return Comparison(first, second, votes)


def test_choices_worked_by_hand():
    rows = [
        *[(["first"] * 3, (7, 3))] * 6,
        *[(["first", "first", "second"], (5, 5))] * 3,
        *[(["second"] * 3, (7, 3))] * 2,
        (["first", "first", "first"], (None, 3)),
        (["tie"], (7, 3)),
    ]
    found = figures.of_choices([comparison(number, *row) for number, row in enumerate(rows)])
    assert (found.same.value, found.same.count) == (pytest.approx((9 + 3 / 3) / 12), 12)
    # Both ways round there are 72 values, half of each kind, and a sixth of the pairs differ.
    assert (found.alpha.value, found.alpha.count) == (pytest.approx(1 - (1 / 6) / (36 / 71)), 12)
    assert [found.same_by_rater[it].value for it in "ac"] == pytest.approx([10.5 / 12, 9 / 12])
    assert [found.left_by_rater[it].value for it in "abc"] == [1, 0, 0.5]
    assert (found.accuracy.value, found.equal_scores, found.unscored) == (pytest.approx(6 / 11), 3, 1)
    assert [found.wins[it].value for it in ("old", "new")] == pytest.approx([9.5 / 13, 3.5 / 13])
    assert found.wins["old"].low < 9.5 / 13 < found.wins["old"].high


def test_there_is_no_figure_from_too_little_and_no_interval_without_doubt():
    assert figures.of_choices([]).alpha == figures.of_ratings([]).spearman == figures.NOTHING
    nine = figures.of_choices([comparison(it, ["first", "first"]) for it in range(9)])
    assert (nine.alpha.value, nine.alpha.count, nine.wins["old"].value) == (None, 9, None)
    ten = figures.of_choices([comparison(it, ["first", "first"]) for it in range(10)])
    assert (ten.alpha.value, ten.alpha.low, ten.wins["old"].value, ten.wins["old"].low) == (1, None, 1, None)
    few_sources = figures.of_choices([comparison(it % 3, ["first" if it % 3 else "tie"]) for it in range(30)])
    assert (few_sources.wins["new"].value, few_sources.wins["new"].low) == (pytest.approx(1 / 6), None)


def test_ratings_against_scipy():
    rng = np.random.default_rng(0)
    points = np.clip(rng.integers(1, 6, (40, 1, 4)) + rng.integers(-1, 2, (40, 3, 4)), 1, 5)
    scores = [None] * 5 + rng.uniform(0, 10, 35).round().tolist()
    found = figures.of_ratings(
        [
            Rated(
                Entry(0, "open", "one", score, str(at)), [Rating(str(i), "", it) for i, it in enumerate(own)]
            )
            for at, (score, own) in enumerate(zip(scores, points.tolist(), strict=True))
        ]
    )
    overall = points[..., 3]
    rest = overall[:, 1:].mean(axis=1)
    assert found.spearman_by_rater["0"].value == pytest.approx(spearmanr(overall[:, 0], rest)[0])
    assert found.offset_by_rater["0"].value == pytest.approx((overall[:, 0] - rest).mean())
    assert found.spearman.value == pytest.approx(spearmanr(scores[5:], overall[5:].mean(axis=1))[0])
    assert (found.unscored, found.means["one"].value) == (5, pytest.approx(overall.mean()))
    assert found.same[0].value == pytest.approx(
        (points[:, :, 0] == np.roll(points[:, :, 0], 1, axis=1)).mean()
    )


def test_screening_is_set_against_the_machines_own_verdict(project, admin, add_edit):
    cases = [("accepted", "accepted")] * 5 + [("rejected", "rejected")] * 3 + [("accepted", "rejected")] * 2
    for verdict, decision in [*cases, ("unverified", "accepted")]:
        item = add_edit(status=verdict)
        screening.decide(project, admin, item["id"], item["version"], decision)
    add_edit()
    found = figures.of_screening(project)
    assert (found.table, found.unverified) == ({(True, True): 5, (False, False): 3, (True, False): 2}, 1)
    assert (found.same.value, found.kappa.value) == pytest.approx((0.8, 0.6))
