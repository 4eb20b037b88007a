import runpy
from pathlib import Path

from playwright.sync_api import expect

globals().update(runpy.run_path(str(Path(__file__).parents[1] / "pairs.py"))["FIXTURES"])

MARKUP = "<img src=x>"


def test_an_administrator_pays_flags_and_suspends(admin, member, submit, review, visit, accessible):
    author = member(name=MARKUP)
    review(admin, submit(author, instruction=MARKUP), "pass", "accept")
    review(admin, submit(author), "reject")
    page = visit(admin, "/rewards")
    row = page.get_by_label("Standing").get_by_role("row").filter(has_text=MARKUP)
    expect(row.locator(".number")).to_have_text(["2", "0", "1", "0", "1", "50%", "12"])
    expect(page.get_by_role("cell", name="None yet")).to_have_count(1)

    page.get_by_role("button", name="Change the terms").click()
    for label, value in (("Unit", MARKUP), ("flagged under", "60"), ("Least decisions", "2")):
        page.get_by_label(label).fill(value)
    page.get_by_role("button", name="Save").click()
    expect(row).to_contain_text("Low rate")
    page.wait_for_load_state()
    row.get_by_role("button", name="Pay out").click()
    page.get_by_label("Amount").fill("13")
    page.get_by_label("Reason").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text(f"has only 12 {MARKUP}")
    page.get_by_label("Amount").fill("12")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Paid out 12")
    page.wait_for_load_state()
    page.get_by_role("button", name="Reverse no. 3").click()
    expect(page.get_by_text("Reversed by no. 4")).to_be_visible()
    page.wait_for_load_state()
    row.get_by_role("button", name="Suspend").click()
    expect(row.get_by_role("button", name="Lift suspension")).to_be_visible()
    accessible(page)
    expect(page.locator("main img")).to_have_count(0)


def test_an_annotator_gets_their_own_ledger_and_no_other(admin, member, submit, review, client):
    one, other = member(name="Zoë"), member(name="Other")
    for author in (one, other):
        review(admin, submit(author), "pass", "accept")
    own = client(one)
    assert "100%" in (html := own.get("/rewards").text)
    assert [it in html for it in ("number 0", "number 1", "Other")] == [True, False, False]
    table = own.get("/api/rewards/ledger.csv").content.decode("utf-8-sig")
    assert [line.split(",")[2] for line in table.splitlines()] == ["person", "Zoë", "Zoë"]
    for path in (
        f"/rewards?user={other.id}",
        f"/api/rewards/ledger.csv?user={other.id}",
        "/api/rewards/people.csv",
    ):
        assert own.get(path).status_code == 403
    entry = {"user": one.id, "kind": "adjustment", "amount": 1.5, "reason": "Half", "seen_balance": 12}
    assert "amount" in client(admin).post("/api/rewards/entries", json=entry).json()["error"]
