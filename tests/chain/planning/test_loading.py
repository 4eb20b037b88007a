import pytest

from veredit.chain.planning import load_planner
from veredit.core.errors import UsageError


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """A package that offers two planners, one of which it lacks."""
    (tmp_path / "slicing.py").write_text("def build(mark):\n    return lambda text: text.split(mark)\n")
    info = tmp_path / "slicing-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: slicing\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[veredit.planners]\nslices = slicing:build\nlost = slicing:lost\n"
    )
    monkeypatch.syspath_prepend(tmp_path)


def test_another_packages_planner_gets_its_argument(installed):
    assert load_planner("slices:|")("a|b") == ["a", "b"]


def test_an_unknown_planner_lists_the_known(installed):
    with pytest.raises(UsageError, match=r"'rule'.* rules, openai:MODEL.* slices"):
        load_planner("rule")


def test_a_broken_planner_says_so(installed):
    with pytest.raises(UsageError, match="'lost' cannot be loaded"):
        load_planner("lost")
