import runpy
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from veredit.core.images import write_rgb
from veredit.studio import items
from veredit.studio.making import drafts, pictures

MAKINGS = runpy.run_path(str(Path(__file__).parents[1] / "makings.py"))
globals().update(MAKINGS["FIXTURES"])
BOX, box_mask, photo_rgb = (MAKINGS[it] for it in ("BOX", "box_mask", "photo_rgb"))

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def config(with_painter):
    return with_painter


@pytest.fixture
def saved(project):
    """Waits until the page says that it is saved, and gives the draft."""

    def wait(page):
        expect(page.locator("#saved")).to_have_text("Saved")
        return drafts.get(project, int(page.url.rpartition("/")[2]))

    return wait


def on_screen(page, point, shown=(0, 0, 320, 240)):
    """Where a point of the photo is, while that part of it fits the stage."""
    expect(page.locator("#easel .stage")).to_have_attribute("data-ready", "")
    box, corners = page.locator("#easel .stage").bounding_box(), np.reshape(shown, (2, 2))
    size = np.array([box["width"], box["height"]])
    scale = min((size - 36) / (corners[1] - corners[0]))
    return (size / 2 + (box["x"], box["y"]) + (point - corners.mean(axis=0)) * scale).tolist()


def drag(page, start, end, shown=(0, 0, 320, 240)):
    page.mouse.move(*on_screen(page, start, shown))
    page.mouse.down()
    page.mouse.move(*on_screen(page, end, shown), steps=2)
    page.mouse.up()


def mask_of(draft):
    return pictures.mask_of(draft, (0, 0, 320, 240))


def test_a_pair_from_a_photo_through_a_return(
    project, admin, member, add_photo, visit, saved, accessible, tmp_path
):
    add_photo(f"{MARKUP}.png")
    page = visit(member(), "/make")
    page.get_by_role("button", name="Start a new pair").click()
    page.wait_for_url("**/make/1")
    page.get_by_role("button", name="Submit", exact=True).click()
    expect(page.get_by_role("dialog")).to_contain_text("Paint the mask.")
    page.keyboard.press("Escape")

    drag(page, (0, 0), (80, 40))
    assert saved(page).crop == pytest.approx((80, 40, 320, 240), abs=1)
    page.keyboard.press("b")
    drag(page, (130, 100), (190, 100), saved(page).crop)
    page.keyboard.press("e")
    drag(page, (160, 80), (160, 120), saved(page).crop)
    assert mask_of(saved(page))[100, [110, 135, 160, 185]].tolist() == [False, True, False, True]
    page.keyboard.press("Control+z")
    painted = mask_of(saved(page))
    assert painted[100, 160]
    page.keyboard.press("c")
    page.get_by_role("button", name="Square").click()
    page.keyboard.press("Shift+ArrowLeft")
    left, top, right, bottom = saved(page).crop
    assert 200 < right - left == bottom - top < 240
    assert np.array_equal(mask_of(saved(page)), painted)
    expect(page.locator("#share")).to_have_text(f"Mask: {painted[top:bottom, left:right].mean():.1%}")

    page.get_by_label("Instruction", exact=True).fill(f"make the box blue and remove the {MARKUP}")
    expect(page.locator("#several")).to_contain_text("“make the box blue”, “remove the <img")
    page.get_by_label("Instruction", exact=True).fill("make the box blue")
    page.get_by_role("button", name="Suggested: Replace").click()
    page.get_by_label("Description of the result").fill(MARKUP)
    page.get_by_role("button", name="Generate").click()
    expect(page.locator("#verdict .checks")).to_contain_text("blue", timeout=120_000)
    accessible(page)
    page.get_by_label("Instruction", exact=True).fill("make the box green")
    expect(page.locator("#verdict")).to_contain_text("stale: the instruction changed")
    page.get_by_role("button", name="Check it again").click()
    expect(page.locator("#verdict .checks")).to_contain_text("green")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("dialog")).to_contain_text(MARKUP)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Take it back")).to_be_visible()
    expect(page.get_by_text(MARKUP, exact=True)).to_be_visible()
    accessible(page)

    item = project.db.value("SELECT id FROM items")
    with project.change(admin, "return") as change:
        change.update("items", item, state="returned", **items.decided(change, None, f"Darker, {MARKUP}"))
    page.goto("/make")
    expect(page.get_by_text(f"Darker, {MARKUP}")).to_be_visible()
    accessible(page)
    page.get_by_role("link", name=f"{MARKUP}.png").click()
    page.wait_for_url("**/make/1")
    expect(page.get_by_text(f"Darker, {MARKUP}")).to_be_visible()
    write_rgb(tmp_path / "mine.png", np.zeros((100, 100, 3), np.uint8))
    page.locator("#file").set_input_files(tmp_path / "mine.png")
    expect(page.get_by_role("heading", name="Candidate 2")).to_be_visible()
    page.get_by_role("button", name="Submit again").click()
    page.get_by_role("button", name="Submit for review").click()
    expect(page.get_by_role("button", name="Take it back")).to_be_visible()
    assert [items.get(project, item)[it] for it in ("state", "editor")] == ["open", "upload"]


def test_work_outlasts_a_lost_connection_and_a_second_tab(admin, worded, visit, saved):
    link = worded(admin, mask=[]).link
    page = visit(admin, link)
    context = page.context
    page.keyboard.press("b")
    on_screen(page, (0, 0))
    context.set_offline(True)
    drag(page, (100, 100), (150, 100))
    page.get_by_label("Description of the result").fill("Typed with no connection")
    expect(page.locator("#trouble")).to_contain_text("This browser keeps your work")
    page.close()
    context.set_offline(False)

    first, second = context.new_page(), context.new_page()
    first.goto(link)
    expect(first.get_by_label("Description of the result")).to_have_value("Typed with no connection")
    assert mask_of(saved(first))[100, 125]
    second.goto(link)
    first.get_by_label("Description of the result").fill("From the first tab")
    saved(first)
    second.get_by_label("Description of the result").fill("From the second tab")
    expect(second.locator("#trouble")).to_contain_text("saved from another tab")
    second.reload()
    expect(second.locator("#trouble")).to_contain_text("saved from another tab")
    assert saved(first).work.description == "From the first tab"
    second.get_by_role("button", name="Keep this version").click()
    assert saved(second).work.description == "From the second tab"
    first.get_by_label("Description of the result").fill("Again")
    first.get_by_role("button", name="Load the saved version").click()
    expect(first.get_by_label("Description of the result")).to_have_value("From the second tab")


def test_one_finger_paints_two_zoom_and_the_keys_paint_too(admin, worded, visit, saved):
    page = visit(admin, worded(admin, mask=[], crop=(0, 0, 320, 240)).link, has_touch=True)
    session = page.context.new_cdp_session(page)

    def touch(*moments):
        for kind, points in zip(("touchStart", "touchMove", "touchEnd"), (*moments, []), strict=True):
            places = [
                dict(zip("xy", on_screen(page, it), strict=True), id=at) for at, it in enumerate(points)
            ]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": places})

    touch([(40, 40)], [(90, 40)])
    expect(page.locator("#share")).to_contain_text("Mask:")
    painted, fitted = mask_of(saved(page)), page.locator("#scale").text_content()
    assert painted[40, 40:90].all()
    touch([(140, 120), (180, 120)], [(100, 120), (220, 120)])
    expect(page.locator("#scale")).not_to_have_text(fitted)
    assert np.array_equal(mask_of(saved(page)), painted)

    for name in ("z", "Delete", "Enter"):
        page.keyboard.press(name)
    dab = np.argwhere(mask_of(saved(page)))
    assert dab.mean(axis=0) == pytest.approx((119.5, 159.5), abs=1)
    page.keyboard.press("w")
    assert (np.ptp(np.argwhere(mask_of(saved(page))), axis=0) - np.ptp(dab, axis=0)).tolist() == [6, 6]


def test_a_draft_is_its_authors_alone(member, finished, client):
    author = member()
    draft = finished(author)
    home, seen = f"/api/drafts/{draft.id}", {"revision": draft.revision}
    pictures = ["photo", "crop", "mask"]
    pictures += [f"candidates/{draft.work.chosen}/{it}" for it in ("before", "after", "changes", "mask")]
    paths = [draft.link, home, *(f"/media/drafts/{draft.id}/{it}" for it in pictures)]
    own, other = client(author), client(member())
    assert {own.get(it).status_code for it in paths} == {200}
    assert {other.get(it).status_code for it in [*paths, "/make?show=idle"]} == {403}
    bodies = {"": seen | {"tab": "t", "work": {}}, "/candidates": seen | {"file": draft.file}}
    bodies |= dict.fromkeys(("/generate", "/submit", "/withdraw", "/abandon", "/free"), seen)
    assert {other.post(home + path, json=body).status_code for path, body in bodies.items()} == {403}
    refusal = own.post(f"{home}/select", json={"crop": draft.crop, "point": [5, 5]})
    assert "without a segmenter" in refusal.json()["error"]
