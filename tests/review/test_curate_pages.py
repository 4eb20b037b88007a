import numpy as np
from PIL import Image
from playwright.sync_api import expect
from skimage import data

from veredit.studio.curation import deciding, finding, importing

MARKUP = "<img src=x onerror=alert(1)>"

DROP = """async (url) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([await (await fetch(url)).blob()], "dropped.jpg"));
  dispatchEvent(new DragEvent("drop", { dataTransfer }));
}"""


def test_photos_are_uploaded_flagged_and_sorted_by_keyboard(
    project, admin, member, visit, accessible, tmp_path
):
    (folder := tmp_path / "shoot").mkdir()
    Image.fromarray(data.astronaut()).save(first := tmp_path / f"{MARKUP}.jpg")
    Image.fromarray(data.astronaut()[30:, 20:]).save(folder / "copy.jpg")
    (folder / "notes.jpg").write_text("not a photo")
    (folder / ".DS_Store").write_text("clutter")
    page = visit(member(), "/curate/add")
    page.get_by_label("Source").fill(MARKUP)
    page.locator("#files").set_input_files(first)
    expect(page.locator("#tally")).to_have_text("1 added")
    page.locator("#folder").set_input_files(folder)
    expect(page.locator("#tally")).to_have_text("2 added (1 flagged) · 1 refused")
    page.evaluate(DROP, f"/files/{finding.photo(project, 1)['file']}")
    expect(page.locator("#refusals li")).to_contain_text(
        ["notes.jpg is not a picture", f"already, as {MARKUP}"]
    )
    accessible(page)

    page.get_by_role("link", name="Curate them").click()
    expect(page.locator("#about")).to_have_text(f"{MARKUP}.jpg512 × 512 · {MARKUP} · no flags")  # noqa: RUF001
    page.keyboard.press("k")
    expect(page.locator("#about")).to_contain_text(f"Near-duplicate. Of {MARKUP}.jpg")
    expect(page.locator("#stages img")).to_have_count(2)
    accessible(page)
    page.keyboard.press("5")
    expect(page.get_by_text("Every photo is sorted")).to_be_visible()
    assert finding.photo(project, 2)["reason"] == "Near-duplicate"
    page.keyboard.press("u")
    expect(page.get_by_role("heading", name="copy.jpg")).to_be_visible()
    page.keyboard.press("s")
    page.get_by_role("button", name="Show the 1 that you skipped").click()
    expect(page.get_by_role("heading", name="copy.jpg")).to_be_visible()

    deciding.decide(project, admin, {2: 3}, "swapped", MARKUP)
    page.keyboard.press("n")
    page.keyboard.type("Too tight\n")
    expect(page.get_by_role("status")).to_contain_text("Your change was not saved")
    expect(page.locator("#about")).to_contain_text(f"swapped it out: {MARKUP}")
    expect(page.get_by_role("button", name="Keep")).to_be_disabled()


def test_an_administrator_decides_on_many_pages_at_once(
    project, admin, visit, accessible, tmp_path, monkeypatch
):
    monkeypatch.setattr(finding, "PAGE", 2)
    for number, side in enumerate([40, 40, 40, 80]):
        noise = np.random.default_rng(number).integers(0, 256, (side, side, 3), np.uint8)
        Image.fromarray(noise).save(tmp_path / f"{number}.png")
    importing.import_photos(project, admin, [tmp_path])
    page = visit(admin, "/curate/photos")
    page.get_by_role("button", name="Thresholds").click()
    page.get_by_label("Small:").fill("60")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Small 3").click()
    page.get_by_role("button", name="Select all 3").click()
    expect(page.get_by_text("3 selected")).to_be_visible()
    accessible(page)
    page.keyboard.press("x")
    expect(page.get_by_label("Reason")).to_have_value("Low resolution")
    page.get_by_label("Reason").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Swapped out 3 photos")
    page.get_by_role("link", name="Swapped out 3").click()
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_role("list", name="Photos").get_by_role("listitem")).to_contain_text([MARKUP])
    page.get_by_label("Select 2.png").check()
    page.get_by_role("button", name="Keep").click()
    expect(page.get_by_role("status")).to_contain_text("Kept 2.png")
    assert finding.by_state(project.db) == {"new": 1, "kept": 1, "swapped": 2}
