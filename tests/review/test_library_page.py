import runpy
from pathlib import Path

import pytest
from playwright.sync_api import expect

from veredit.core.record import Record
from veredit.review.config import Config
from veredit.studio import browsing, items

globals().update(runpy.run_path(str(Path(__file__).parents[1] / "pairs.py"))["FIXTURES"])
chat_server = runpy.run_path(str(Path(__file__).parents[1] / "chat_servers.py"))["chat_server"]

MARKUP = "<img src=x onerror=alert(1)>"


def test_finding_and_labelling_by_keyboard(
    admin, member, submit, review, add_edit, visit, accessible, stored
):
    edit, author = add_edit("machine"), member()
    for key in ("a", "b"):
        review(admin, submit(author, key, instruction=f"{key} {MARKUP}"), "pass", "accept")
    page = visit(admin, "/library?state=accepted&origin=pair")
    tiles, press = page.locator(".tile"), page.keyboard.press
    expect(tiles).to_have_count(2)
    expect(page.get_by_label("Origin")).to_have_value("pair")
    for name in ("ArrowRight", "c", "m", "ArrowRight", "f", "3"):
        press(name)
    expect(tiles.locator(".badge")).to_have_text(
        ["Accepted", "Add", "Core", "Needs mask", "Accepted", "Replace", "Mask-free"]
    )
    press("Control+a"), press("5")
    expect(page.locator(".toasts")).to_contain_text("Filed 2 edits under Counting")
    accessible(page)
    press("u")
    expect(tiles.get_by_text("Counting")).to_have_count(0)
    assert [(it.core, it.needs_mask, it.category) for it in stored().values()][1:] == [
        (None, False, "Replace"),
        (True, True, "Add"),
    ]

    page.get_by_label("Search").fill(f"{MARKUP} 100%")
    page.get_by_role("link", name="Clear the filters").click()
    expect(tiles).to_have_count(3)
    page.get_by_label("Origin").select_option("machine")
    expect(tiles).to_have_count(1)
    expect(tiles.get_by_role("link")).to_have_attribute("href", f"/screen?item={edit['id']}")
    assert page.url.endswith("/library?origin=machine")
    page.go_back()
    expect(tiles).to_have_count(3)
    page.get_by_role("button", name="Write captions").click()
    expect(page.get_by_role("dialog")).to_contain_text("--vlm")


def test_a_selection_spans_pages(project, admin, visit):
    with project.db.transaction():
        for number in range(browsing.PAGE + 1):
            record = Record(id=str(number), source="s", result=None, instruction="Gone", status="failed")
            items.insert(project.db, record, state="unmade")
    page = visit(admin, "/library?mask=unsaid")
    page.get_by_role("button", name="Next").click()
    expect(page.locator(".tile")).to_have_count(1)
    page.get_by_role("button", name="All 61").click()
    page.get_by_role("button", name="Mask-free").click()
    expect(page.get_by_role("heading", name="Nothing found")).to_be_visible()
    assert project.db.value("SELECT count(*) FROM items WHERE needs_mask = 0") == 61
    page.goto("/library?state=lovely")
    expect(page.get_by_text("Check state")).to_be_visible()


class TestWithAModel:
    @pytest.fixture
    def config(self, chat_server, monkeypatch, tmp_path):
        monkeypatch.setenv("VEREDIT_CACHE", str(tmp_path / "cache"))
        return Config(vlm="openai:m", vlm_url=chat_server.url)

    def test_captions_show_as_model_written(self, admin, member, submit, review, chat_server, visit):
        review(admin, submit(member()), "pass", "accept")
        chat_server.script(MARKUP)
        page = visit(admin, "/library")
        page.get_by_role("button", name="Write captions").click()
        page.get_by_role("button", name="Accepted stills without any (1)").click()
        expect(page.get_by_text("Captioned 1.")).to_be_visible(timeout=120_000)
        page.get_by_text("Model-written captions").click()
        expect(page.locator(".tile details p")).to_have_text(
            [f"Before: {MARKUP}", f"After: {MARKUP}", "Model: openai:m"]
        )
