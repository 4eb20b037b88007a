import pytest
from PIL import Image
from playwright.sync_api import expect

from veredit.bench.leaderboard import rank, write_leaderboard
from veredit.bench.model import Case, Entry, Metric, Published, Scores, Sheet

MARKUP = """"></style></title><b id="made">&amp;{{ 1 }}"""


@pytest.fixture
def board_url(tmp_path):
    """Of a page whose every name is markup, which has been moved and whose pictures are gone."""
    Image.new("RGB", (900, 600), "teal").save(picture := tmp_path / "teal.png")
    metrics = [Metric(name=f"{at}{MARKUP}", meaning=MARKUP, worst=0, best=1) for at in range(3)]
    blocks = ["all", MARKUP]
    cases = [
        Case(
            id=f"{at}{MARKUP}", source=picture, truth=picture, instruction=MARKUP, blocks=blocks[: 1 + at % 2]
        )
        for at in range(8)
    ]
    entries = [
        Entry(
            name=name,
            predictions={case.id: picture for case in cases[1:]},
            failures={cases[0].id: MARKUP},
            method=MARKUP,
            notes=[MARKUP],
            scores=Scores(
                values={case.id: {it.name: value for it in metrics} for case in cases},
                details={case.id: {"reason": MARKUP} for case in cases},
                models={MARKUP: MARKUP},
            ),
        )
        for name, value in ((MARKUP, 0.8), ("long" * 40, 0.4))
    ]
    paper = Published(name=MARKUP, block="all", values={metrics[0].name: 1}, source=MARKUP)
    sheet = Sheet(
        title=MARKUP,
        blocks=blocks,
        metrics=metrics,
        ranked_by=[metrics[0].name],
        published=[paper],
        notes=[MARKUP],
    )
    write_leaderboard(rank(sheet, cases, entries), cases, entries, tmp_path / "out")
    picture.unlink()
    return ((tmp_path / "out").rename(tmp_path / "moved #1") / "leaderboard.html").as_uri()


def test_the_page_needs_nothing_else_fits_a_phone_and_keeps_text_as_text(tab, board_url):
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.goto(board_url)
    tab.evaluate("document.querySelectorAll('details').forEach(it => it.open = true)")
    assert [url for url in requests if not url.startswith("data:")] == [board_url]
    assert tab.locator("#made").count() == 0
    expect(tab.locator("h1")).to_have_text(MARKUP)
    expect(tab.locator(".instruction").first).to_have_text(MARKUP)
    assert tab.evaluate("[...document.images].map(it => it.naturalWidth)") == [320] * 24
    assert tab.evaluate("document.documentElement.scrollWidth") == 360


def test_the_keyboard_switches_blocks_and_traces_without_scripts(browser, board_url):
    with browser.new_context(java_script_enabled=False) as context:
        tab = context.new_page()
        tab.goto(board_url)
        expect(tab.locator(".best:visible").first).to_have_text("0.700")
        tab.get_by_role("radio").first.press("ArrowRight")
        expect(tab.locator(".best:visible").first).to_have_text("0.800")
        expect(tab.locator(".trace:visible")).to_have_count(2)
        tab.get_by_role("checkbox").first.press("Space")
        expect(tab.locator(".trace:visible")).to_have_count(1)
