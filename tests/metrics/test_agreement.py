import json
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from veredit.metrics import bootstrap
from veredit.metrics.agreement import CLEAR_GAP, Estimate, mean, pair_accuracy, spearman


@pytest.fixture(scope="module")
def sample():
    rng = np.random.default_rng(1)
    human = rng.integers(0, 11, 40)
    return np.rint(human / 2 + rng.normal(0, 2, 40)), human, np.sort(np.arange(40) % 14).tolist()


def by_hand(scores, human, groups=None, gap=0):
    return [
        (1 + np.sign(scores[a] - scores[b]) * np.sign(human[a] - human[b])) / 2
        for a, b in combinations(range(len(human)), 2)
        if abs(human[a] - human[b]) >= max(gap, 1) and (groups is None or groups[a] == groups[b])
    ]


@pytest.mark.parametrize(("gap", "same_group"), [(0, False), (3, False), (0, True), (3, True)])
def test_pair_accuracy_is_that_of_counting_every_pair(sample, gap, same_group):
    scores, human, groups = sample
    credits = by_hand(scores, human, groups if same_group else None, gap)
    estimate = pair_accuracy(*sample, gap=gap, same_group=same_group)
    assert (estimate.value, estimate.count) == (pytest.approx(np.mean(credits)), len(credits))
    assert estimate.low < estimate.value < estimate.high


@pytest.mark.parametrize(
    ("ours", "reference"),
    [(spearman, lambda x, y: stats.spearmanr(x, y)[0]), (pair_accuracy, lambda x, y: np.mean(by_hand(x, y)))],
)
def test_the_interval_is_that_of_resampling_whole_groups(sample, monkeypatch, ours, reference):
    monkeypatch.setattr(bootstrap, "DRAWS", 60)
    monkeypatch.setattr(bootstrap, "_BLOCK_CELLS", 1000)
    scores, human, groups = sample
    rng, draws = np.random.default_rng(5), []
    for _ in range(60):
        drawn = np.concatenate([np.flatnonzero(np.equal(groups, g)) for g in rng.integers(14, size=14)])
        draws.append(reference(scores[drawn], human[drawn]))
    estimate = ours(*sample, seed=5)
    assert estimate.value == pytest.approx(reference(scores, human))
    assert [estimate.low, estimate.high] == pytest.approx(np.percentile(draws, (2.5, 97.5)))


def test_what_is_undefined_is_none():
    assert spearman([5, 5, 5], [1, 2, 3]) == Estimate(None, None, None, 3)
    assert spearman([1, 2, 3], [1, 2, 3], "aaa") == Estimate(1, None, None, 3)
    assert spearman([1, 2], [2, 1]) == Estimate(-1, None, None, 2)
    nothing = Estimate(None, None, None, 0)
    assert spearman([], []) == pair_accuracy([], []) == pair_accuracy([], [], same_group=True) == nothing
    assert (
        mean([]) == pair_accuracy([1, 2], [4, 4]) == pair_accuracy([1, 2], [1, 2], same_group=True) == nothing
    )


@pytest.mark.parametrize("scores", [[1, None], [1, float("nan")], [1]])
def test_a_missing_score_is_refused(scores):
    with pytest.raises(ValueError, match="Expected"):
        spearman(scores, [1, 2])


def test_each_stratum_weighs_the_same():
    assert mean([1, 1, 1, 0], strata="aaab").value == 0.5
    assert mean([1, 1, 1, 0]).value == 0.75


@pytest.mark.parametrize(
    ("judge", "correlation", "accuracies", "counts"),
    [
        (lambda j: j["vifi_clip"], (0.08, -0.03, 0.19), [0.530, 0.551, 0.460], [39279, 22079, 174]),
        (lambda j: -j["lpips_source_edited"], (0.08, -0.03, 0.18), [0.527, 0.515, 0.5], [39279, 22079, 174]),
        (lambda j: j.get("gpt4o", {}).get("overall"), (0.44, 0.15, 0.64), [0.652, 0.804, 0.571], [21]),
    ],
)
def test_reproduces_the_published_anchors(shared, judge, correlation, accuracies, counts):
    rows = map(json.loads, (shared / "data/rated-edits/edits.jsonl").read_text().splitlines())
    triples = [(judge(row["judges"]), row["human"]["overall"], row["photo"]) for row in rows]
    sides = list(zip(*(triple for triple in triples if triple[0] is not None), strict=True))
    rho = spearman(*sides)
    assert round(rho.value, 2) == correlation[0]
    assert (rho.low, rho.high) == pytest.approx(correlation[1:], abs=0.035)  # other draws
    pairs = [
        pair_accuracy(*sides),
        pair_accuracy(*sides, gap=CLEAR_GAP),
        pair_accuracy(*sides, same_group=True),
    ]
    assert [round(each.value, 3) for each in pairs] == accuracies
    assert [each.count for each in pairs][-len(counts) :] == counts
