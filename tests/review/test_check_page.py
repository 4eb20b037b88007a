import runpy
from pathlib import Path

from playwright.sync_api import expect

from veredit.studio import items, labels

globals().update(runpy.run_path(str(Path(__file__).parents[1] / "pairs.py"))["FIXTURES"])

MARKUP = "<img src=x onerror=alert(1)>"


def test_both_tiers_by_keyboard(project, admin, member, submit, visit, accessible, stored):
    author = member(name=MARKUP)
    submit(author, "poor", instruction=MARKUP)
    id = submit(author, "good", instruction="Add hat", description=MARKUP)
    page = visit(member("reviewer"), "/check")
    status, press = page.locator(".toasts"), page.keyboard.press
    expect(page.get_by_role("heading", name=MARKUP)).to_be_visible()
    expect(page.locator("#viewer")).to_have_attribute("aria-busy", "false")
    accessible(page)
    press("a")
    expect(status).to_contain_text("The picture comes first")
    press("6"), press("g")
    expect(status).to_contain_text("You ticked a fault")
    press("n"), page.keyboard.type("Six fingers."), press("Enter")
    expect(page.get_by_role("heading", name="Add hat")).to_be_visible()
    assert items.get(project, id - 1)["note"] == "Something is distorted. Six fingers."

    expect(page.locator("#viewer")).to_have_attribute("aria-busy", "false")
    press("g")
    page.get_by_role("button", name="Add to the note").click()
    page.keyboard.type(f" {MARKUP}")
    page.reload()
    note = f"The instruction seems to lack an article: “Add hat”. {MARKUP}"
    expect(page.get_by_label("A note for the author")).to_have_value(note)
    accessible(page)
    labels.mark(project, admin, {id: items.get(project, id)["version"]}, "needs_mask", True)
    press("r")
    expect(status).to_contain_text("as needing the mask in the meantime")
    expect(page.get_by_label("A note for the author")).to_have_value(note)
    press("r")
    expect(page.get_by_role("heading", name="No pair waits")).to_be_visible()

    submit(author, "good", instruction="Add a hat", description=MARKUP)
    page.reload()
    expect(page.get_by_text(note)).to_be_visible()
    expect(page.get_by_text("Changed since: the instruction. The pictures are the same.")).to_be_visible()
    press("g")
    expect(page.locator("ins")).to_have_text("a")
    press("a")
    expect(page.get_by_role("heading", name="No pair waits")).to_be_visible()
    press("u")
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_role("heading", name="No pair waits")).to_be_visible()
    assert {key: it.status for key, it in stored().items()} == {"poor": "rejected", "good": "accepted"}


def test_a_slow_double_click_takes_one_step_and_a_reason_is_no_note(project, member, submit, visit):
    id = submit(member())
    page = visit(member("reviewer"), "/check")
    expect(page.locator("#viewer")).to_have_attribute("aria-busy", "false")
    page.locator("#words").fill("Not so sure")
    page.get_by_role("button", name="Picture is good").click()
    page.get_by_role("button", name="Accept").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect(page.get_by_label("A note for the author")).to_have_value("")
    page.get_by_label("A note for the author").fill("Too short")
    page.get_by_role("button", name="Return").click()
    expect(page.get_by_role("heading", name="No pair waits")).to_be_visible()
    assert items.get(project, id)["state"] == "returned"


def test_ones_own_pair_is_shown_but_not_for_review(admin, member, submit, review, visit, client):
    own, other = submit(admin), submit(member())
    review(member("reviewer"), other, "pass", "accept")
    page = visit(admin, f"/check?item={own}")
    expect(page.get_by_text("This is your own pair")).to_be_visible()
    expect(page.get_by_role("button", name="Picture is good")).to_be_hidden()
    assert client(admin).post(f"/api/check/{own}", json={"version": 2, "step": "pass"}).status_code == 403
    page.get_by_role("button", name="Next pair").click()
    expect(page.get_by_role("heading", name="Only your own pairs wait")).to_be_visible()

    page.goto(f"/check?item={other}")
    page.get_by_role("button", name="Reopen").click()
    expect(page.get_by_role("button", name="Picture is good")).to_be_visible()
    page.get_by_role("button", name="Skip", exact=True).click()
    page.get_by_role("button", name="Show the skipped").click()
    expect(page.get_by_role("heading", name="Add a box, number 1")).to_be_visible()


def test_the_routes_check_roles_and_links(admin, member, submit, add_edit, client):
    author, reviewer = member(), member("reviewer")
    id, edit = submit(author), add_edit()["id"]
    annotator, owner = client(author), client(admin)
    for path in ("next", "unskip", f"{id}/open", f"{id}/skip"):
        assert annotator.post(f"/api/check/{path}").status_code == 403
    assert owner.get(f"/check?item={edit}").headers["location"] == f"/screen?item={edit}"
    assert owner.get("/check?item=99").status_code == 404
    client(reviewer).post("/api/check/next")
    assert owner.post(f"/api/check/{id}/open").json()["held_by"] == reviewer.name
