"""The page, as Chromium draws it."""

from itertools import combinations

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe

from veredit.stats import Entry, charts_html, count
from veredit.stats.page import write_page

# Each label's corners on the screen, and whether they lie within its chart and within its own slice.
LABELS = """() => [...document.querySelectorAll(".stats svg")].map(svg => [...svg.querySelectorAll(
  "text:not(.total)")].map(text => {
    const {x, y, width, height} = text.getBBox(), frame = svg.getBoundingClientRect();
    const [top, bottom] = [y + 0.08 * height, y + 0.92 * height];  // where a line may have ink
    const corners = [[x, top], [x + width, top], [x + width, bottom], [x, bottom]].map(
      it => new DOMPoint(...it).matrixTransform(text.getScreenCTM()));
    const slice = text.parentNode.querySelector(":scope > .slice");
    return {
      text: text.textContent,
      corners: corners.map(it => [it.x, it.y]),
      inside: corners.every(it => it.x >= frame.left && it.x <= frame.right && it.y >= frame.top
        && it.y <= frame.bottom
        && (!slice || slice.isPointInFill(it.matrixTransform(slice.getScreenCTM().inverse())))),
    };
}))"""


@pytest.fixture
def show(browser, tmp_path):
    tab = browser.new_page()
    requests = []
    tab.on("request", lambda request: requests.append(request.url))

    def open_page(figures, width=1280, title="Pairs", notes=()):
        write_page(tmp_path / "stats.html", figures, title=title, scope="", statuses={}, notes=notes)
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto((tmp_path / "stats.html").as_uri())
        return tab

    yield open_page
    tab.close()
    assert set(requests) == {(tmp_path / "stats.html").as_uri()}


def overlap(one, other):
    """Of two rectangles, by separating axes."""
    axes = np.concatenate([np.diff(one[:3], axis=0), np.diff(other[:3], axis=0)]).T
    ours, theirs = one @ axes, other @ axes
    return bool(np.all((ours.min(0) < theirs.max(0)) & (theirs.min(0) < ours.max(0))))


@pytest.mark.parametrize(
    ("name", "width", "font"),
    [("one", 1280, ""), ("odd", 820, ""), ("many", 1280, ""), ("many", 820, "monospace")],
)
def test_no_label_is_clipped_or_lies_on_another_in_any_font(show, samples, name, width, font):
    tab = show(samples[name], width)
    tab.add_style_tag(content=f".stats svg {{ font-family: {font} !important; }}")
    charts = [labels for labels in tab.evaluate(LABELS) if labels]
    assert len(charts) == (6 if name == "many" else 4)
    assert [it["text"] for it in charts[1]][:1] == [next(iter(samples[name].words))]
    assert len(charts[1]) == len(samples[name].words)
    for labels in charts:
        assert [it["text"] for it in labels if not it["inside"]] == []
        shapes = [(it["text"], np.array(it["corners"])) for it in labels]
        assert [(a, b) for (a, one), (b, other) in combinations(shapes, 2) if overlap(one, other)] == []
    assert tab.evaluate("document.documentElement.scrollWidth") == width


def test_markup_stays_text(show):
    markup = '</title><img src="x.png"><script>document.title = 1</script>'
    tab = show(count([Entry(f"add a hat {markup}", source="<b>mine</b>")]), title=markup, notes=[markup])
    assert tab.locator("img, script, b").count() == 0
    assert tab.locator("h1").inner_text() == tab.locator(".note").inner_text() == markup
    assert tab.get_by_role("table", name="Sources").get_by_role("rowheader").inner_text() == "<b>mine</b>"
    assert "script" in tab.locator(".stats-cloud text").all_text_contents()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_each_chart_has_a_name_and_a_table_and_axe_finds_nothing(show, scheme):
    tab = show(count([Entry("add a hat", core=True, needs_mask=True), Entry("remove the dog")]))
    tab.emulate_media(color_scheme=scheme)
    tab.evaluate("document.querySelectorAll('details').forEach(it => it.open = true)")
    assert tab.locator(".stats section:has(svg[aria-label]):has(table)").count() == 10
    assert [it["id"] for it in Axe().run(tab).response["violations"]] == []


def test_the_fragments_styles_touch_nothing_outside_it(show):
    tab = show(count([]))
    assert "no edits to count" in tab.locator(".stats").inner_text()
    selectors = tab.evaluate(
        """html => {
          document.body.innerHTML = html;
          const of = rule => rule.selectorText?.split(", ") ?? [...rule.cssRules].flatMap(of);
          return of(document.body.querySelector("style").sheet);
        }""",
        str(charts_html(count([]))),
    )
    assert {it.split()[0] for it in selectors} == {".stats"}
