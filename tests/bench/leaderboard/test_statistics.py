import numpy as np
import pytest
from scipy import stats

from veredit.bench.leaderboard import rank
from veredit.bench.model import Metric
from veredit.metrics import agreement, bootstrap


def comparisons(board):
    return board.blocks[0].tables[0].comparisons["score"]


def test_the_mean_weighs_cases_and_then_strata(make):
    weighted = Metric(name="weighted", meaning="", worst=0, best=10, weighted=True)
    cases = make.cases(4, stratum="aaab", weight=[2, 1, 1, 5])
    entry = make.entry("a", [{"score": it, "weighted": it} for it in (9, 3, 0, 2)])
    board = rank(make.sheet(make.SCORE, weighted), cases, [entry])
    assert make.figures(board)["a"].value == pytest.approx((4 + 2) / 2)
    assert make.figures(board, "weighted")["a"].value == pytest.approx((21 / 4 + 2) / 2)


def test_an_infinite_value_counts_as_the_bound(make):
    board = rank(make.sheet(), make.cases(3), [make.entry("a", [float("inf"), 4, float("nan")])])
    figure = make.figures(board)["a"]
    assert (figure.value, figure.clipped, figure.cases) == (7, 1, 2)


def test_the_interval_is_the_clustered_bootstraps_widened(make, monkeypatch):
    monkeypatch.setattr(bootstrap, "_BLOCK_CELLS", 20_000)
    clusters, strata = [str(at // 3) for at in range(60)], [str(at % 2) for at in range(60)]
    values = np.random.default_rng(0).uniform(2, 8, 60).tolist()
    cases = make.cases(60, cluster=clusters, stratum=strata)
    figure = make.figures(rank(make.sheet(), cases, [make.entry("a", values)], seed=3))["a"]
    plain = agreement.mean(values, clusters, strata, seed=3)
    widening = stats.t.ppf(0.975, 19) / stats.norm.ppf(0.975) * (20 / 19) ** 0.5
    assert figure.interval == pytest.approx(
        [plain.value + widening * (end - plain.value) for end in (plain.low, plain.high)]
    )


@pytest.mark.parametrize("clusters", [3, 5, 30])
def test_intervals_cover_the_truth_with_few_clusters_too(make, clusters):
    rng, count = np.random.default_rng(clusters), 4 * clusters
    metrics = [Metric(name=str(at), meaning="", worst=-50, best=50) for at in range(400)]
    values = rng.normal(size=(clusters, 400)).repeat(4, axis=0) + rng.normal(0, 0.3, (count, 400))
    entry = make.entry("a", [{str(at): it for at, it in enumerate(row)} for row in values])
    cases = make.cases(count, cluster=[str(at // 4) for at in range(count)])
    figures = rank(make.sheet(*metrics), cases, [entry]).blocks[0].tables[0].rows[0].figures
    assert 0.91 < np.mean([it.interval[0] < 0 < it.interval[1] for it in figures.values()]) < 0.98


def test_cases_that_all_agree_give_the_exact_binomial_interval(make):
    figure = make.figures(rank(make.sheet(), make.cases(5), [make.entry("a", [10] * 5)]))["a"]
    assert figure.interval == pytest.approx(10 * np.array(stats.binomtest(5, 5).proportion_ci()))


def test_one_cluster_gives_no_interval_and_no_verdict(make):
    entries = [make.entry("a", [9, 8] * 50), make.entry("b", [1, 2] * 50)]
    board = rank(make.sheet(), make.cases(100, cluster="x" * 100), entries)
    assert [(it.interval, it.rank, it.rank_range) for it in make.figures(board).values()] == [
        (None, 1, (1, 2)),
        (None, 2, (1, 2)),
    ]
    assert "too few independent cases or clips to part any two editors: 1" in board.remarks()[0]


@pytest.mark.parametrize(("count", "verdict"), [(5, "tie"), (6, "better")])
def test_the_remark_on_few_clusters_goes_when_a_verdict_is_possible(make, count, verdict):
    board = rank(
        make.sheet(), make.cases(count), [make.entry("a", [9] * count), make.entry("b", [1] * count)]
    )
    assert (comparisons(board)[0].verdict, bool(board.remarks())) == (verdict, verdict == "tie")


def test_the_p_value_is_an_exact_permutation_tests_times_the_pairs(make):
    a, b, c = np.random.default_rng(1).uniform(0, 5, (3, 20)) + np.array([[3], [1.5], [0]])
    entries = [make.entry(name, values.tolist()) for name, values in zip("abc", (a, b, c), strict=True)]
    first = comparisons(rank(make.sheet(), make.cases(20, cluster="0123456789" * 2), entries))[0]
    reference = stats.permutation_test(
        [(a - b).reshape(2, 10).sum(axis=0)], np.mean, permutation_type="samples"
    )
    assert first.p_value == pytest.approx(3 * reference.pvalue)
    assert (first.first, first.second, first.difference) == ("a", "b", pytest.approx((a - b).mean()))
    assert (first.wins, first.ties, first.losses) == ((a > b).sum(), 0, (a < b).sum())


def test_equal_editors_are_seldom_parted(make):
    metrics = [Metric(name=str(at), meaning="", worst=0, best=1) for at in range(100)]
    entries = [
        make.entry(str(name), [{str(at): it for at, it in enumerate(row)} for row in values])
        for name, values in enumerate(np.random.default_rng(2).random((4, 300, 100)))
    ]
    by_metric = rank(make.sheet(*metrics), make.cases(300), entries).blocks[0].tables[0].comparisons
    assert 0 < sum(any(it.verdict == "better" for it in pairs) for pairs in by_metric.values()) < 10


def test_pairing_finds_a_small_lead_where_lower_is_better(make):
    base = np.random.default_rng(3).uniform(1, 9, 40)
    entries = [make.entry("high", base.tolist()), make.entry("low", (base - 0.01 * base).tolist())]
    board = rank(make.sheet(Metric(name="score", meaning="", worst=10, best=0)), make.cases(40), entries)
    low, high = make.figures(board).values()
    (pair,) = comparisons(board)
    assert low.interval[1] > high.value
    assert (pair.first, pair.wins, pair.verdict, low.rank_range) == ("low", 40, "better", (1, 1))
    assert pair.interval[0] < pair.difference < pair.interval[1] < 0


def test_only_the_seed_changes_the_board(make):
    rng, cases = np.random.default_rng(4), make.cases(30, cluster="abcdefghijklmno" * 2)
    entries = [make.entry(name, rng.uniform(0, 10, 30).tolist()) for name in "abc"]
    board = rank(make.sheet(), cases, entries)
    assert rank(make.sheet(), cases[::-1], entries[::-1]) == board
    assert make.figures(rank(make.sheet(), cases, entries, seed=-1))["a"] != make.figures(board)["a"]
