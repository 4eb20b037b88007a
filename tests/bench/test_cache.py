import math

from veredit.bench.cache import ScoreCache, cache_key
from veredit.bench.sampling import spread


def test_values_outlast_the_process_that_kept_them(tmp_path):
    kept = {cache_key("a", 1): {"PSNR": math.inf, "SSIM": None}, cache_key("a", 2): b"\x00\xff"}
    first = ScoreCache(tmp_path / "new" / "scores.sqlite")
    for key, value in kept.items():
        first.put(key, value)
    second = ScoreCache(tmp_path / "new" / "scores.sqlite")
    assert {key: second.get(key) for key in kept} == kept
    assert second.get(cache_key("a", "1")) is None


def test_a_damaged_cache_says_so_once_and_keeps_nothing(tmp_path, capsys):
    (tmp_path / "scores.sqlite").write_text("no database" * 100)
    cache = ScoreCache(tmp_path / "scores.sqlite")
    cache.put("key", 1)
    assert cache.get("key") is None
    assert capsys.readouterr().err.count("Scores cannot be kept") == 1


def test_a_limit_takes_every_kind_and_a_higher_one_only_adds():
    items = ["a1", "a2", "a3", "b1", "c1", "c2"]
    chosen = [spread(items, limit, lambda it: it[0]) for limit in (3, 5, 9, None)]
    assert chosen == [["a1", "b1", "c1"], ["a1", "a2", "b1", "c1", "c2"], items, items]
