"""The layouts, against what must hold of any such chart."""

from collections import Counter
from itertools import pairwise

import pytest

from veredit.stats.charts import bars, cloud, rings, river
from veredit.stats.charts.labels import fitted, width_of

each_sample = pytest.mark.parametrize("name", ["one", "odd", "many"])


def assert_they_tile(spans, start, stop):
    edges = [start, *(edge for span in sorted(spans) for edge in span), stop]
    assert edges[::2] == pytest.approx(edges[1::2])


def test_a_quarter_of_a_pie_runs_from_the_top_to_the_right():
    first, second = rings.pie({"a": 1, "none": 0, "b": 3})
    assert (first.start, first.stop, second.start, second.stop) == (0, 0.25, 0.25, 1)
    assert first.path.startswith("M0.00 -84.00A84 84 0 0 1 59.40 -59.40A84 84 0 0 1 84.00 -0.00L52.00 -0.00")


@each_sample
def test_verbs_fill_the_circle_and_nouns_fill_their_verb(samples, name):
    flows = samples[name].full.flows
    sectors, whole = rings.sunburst(flows), sum(it.requests for it in flows)
    assert_they_tile([(it.verb.start, it.verb.stop) for it in sectors], 0, 1)
    for sector in sectors:
        assert_they_tile([(it.start, it.stop) for it in sector.nouns], sector.verb.start, sector.verb.stop)
        for arc in sector.nouns:
            own = sum(it.requests for it in flows if it.verb in sector.verb.names and it.noun in arc.names)
            assert (arc.count, arc.stop - arc.start) == (own, pytest.approx(own / whole))


@each_sample
def test_what_flows_into_a_node_flows_out_and_fills_it(samples, name):
    flows = samples[name].full.flows
    chart = river.river(flows)
    for index, column in enumerate(chart.columns):
        assert sum(node.count for node in column) == sum(it.requests for it in flows)
        assert all(above.y + above.height < below.y for above, below in pairwise(column))
        for node in column:
            leaving = [(it.tops[0], it) for it in chart.bands if (it.start.x, it.start.y) == (node.x, node.y)]
            arriving = [(it.tops[1], it) for it in chart.bands if (it.stop.x, it.stop.y) == (node.x, node.y)]
            sides = [[leaving], [arriving, leaving], [arriving]][index]
            for side in sides:
                assert_they_tile(
                    [(top, top + it.thickness) for top, it in side], node.y, node.y + node.height
                )
            colours = [sum((Counter({it.category: it.count}) for _, it in side), Counter()) for side in sides]
            assert colours[0] == colours[-1]
            assert colours[0].total() == node.count


def test_the_river_pools_the_rare_verbs(samples):
    verbs = [node.name for node in river.river(samples["many"].full.flows).columns[1]]
    assert len(verbs) == 21
    assert {"add", "other verbs"} < set(verbs)


def test_bars_are_as_long_as_their_counts():
    first, second = bars.bars({"cat": 12, "dog": 3})
    assert (first.x, first.length) == (second.x, pytest.approx(4 * second.length))


def test_a_cloud_of_long_words_shrinks_until_all_fit():
    words = cloud.cloud({f"elephant{number}": 400 if number < 20 else 100 for number in range(120)}).words
    assert len(words) == 120
    assert words["elephant0"].size == pytest.approx(2 * words["elephant119"].size)


def test_a_long_label_is_cut_to_its_room():
    assert fitted("cat", 10, 100) == "cat"
    assert fitted("x" * 5000, 10, 100) == "x" * 17 + "…"
    assert width_of("é猫", 10) == pytest.approx(15.6)
