"""An owner and a newcomer take two photos through all four stages, in the browser alone."""

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from skimage import data

from veredit import api
from veredit.core.images import read_mask, read_picture
from veredit.core.runfolder import RunFolder
from veredit.studio.tutorial.texts import Quiz


@pytest.fixture
def config(with_painter):
    return with_painter


def go(page, place):
    page.get_by_role("navigation", name="Studio").get_by_role("link", name=place, exact=True).click()


def submit(page, button="Submit"):
    page.get_by_role("button", name=button, exact=True).click()
    page.get_by_role("button", name="Submit for review").click()
    expect(page.get_by_role("button", name="Take it back")).to_be_visible()


def pass_picture(page):
    go(page, "Review")
    expect(page.locator("#viewer")).to_have_attribute("aria-busy", "false")
    page.get_by_role("button", name="Picture is good").click()
    expect(page.get_by_role("button", name="Accept")).to_be_visible()


def test_from_an_invitation_to_an_export(server, visit, project, tmp_path):
    owner = visit(None, server.link)
    go(owner, "Team")
    owner.get_by_role("button", name="Make a link").click()
    expect(owner.get_by_role("dialog")).to_be_visible()
    newcomer = visit(None, owner.get_by_role("dialog").get_by_role("textbox").input_value())
    newcomer.get_by_label("Name").fill("newcomer")
    newcomer.get_by_label("Password").fill("a long password")
    newcomer.get_by_role("button", name="Join").click()
    newcomer.wait_for_url("**/learn")

    # Stage 1
    go(newcomer, "Curate")
    expect(newcomer.get_by_text("locked until you pass the quiz")).to_be_visible()
    newcomer.get_by_role("link", name="Open the tutorial").click()
    newcomer.get_by_role("link", name="Go to the quiz").click()
    for question in Quiz().questions:
        group = newcomer.get_by_role("group").filter(has=newcomer.locator(f"[name='{question.id}']"))
        group.get_by_label(question.choices[question.right], exact=True).check()
    expect(newcomer.locator("#quiz")).to_have_attribute("aria-busy", "false")
    newcomer.get_by_role("button", name="Hand in").click()
    expect(newcomer.get_by_role("link", name="Start curating")).to_be_visible()

    # Stage 2
    Image.fromarray(data.astronaut()).save(tmp_path / "astronaut.png")
    Image.fromarray(data.coffee()[::4, ::4]).save(tmp_path / "tiny.png")
    owner.goto("/curate/add")
    for count, name in enumerate(("astronaut.png", "tiny.png"), 1):
        owner.locator("#files").set_input_files(tmp_path / name)
        expect(owner.locator("#tally")).to_contain_text(f"{count} added")
    newcomer.get_by_role("link", name="Start curating").click()
    expect(newcomer.locator("#about")).to_contain_text("no flags")
    newcomer.keyboard.press("k")
    expect(newcomer.locator("#about")).to_contain_text("Small")
    newcomer.keyboard.press("1")
    expect(newcomer.get_by_text("Every photo is sorted")).to_be_visible()

    # Stage 3
    go(newcomer, "Make")
    newcomer.get_by_role("button", name="Start a new pair").click()
    expect(stage := newcomer.locator("#easel .stage")).to_have_attribute("data-ready", "")
    newcomer.get_by_role("button", name="Brush").click()
    box = stage.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    newcomer.mouse.move(x - 60, y)
    newcomer.mouse.down()
    newcomer.mouse.move(x + 60, y, steps=3)
    newcomer.mouse.up()
    newcomer.get_by_label("Instruction", exact=True).fill("add stripe")
    newcomer.get_by_role("button", name="Suggested: Add").click()
    newcomer.get_by_label("Description of the result").fill("An astronaut behind a blue stripe")
    expect(newcomer.locator("#saved")).to_have_text("Saved")
    newcomer.reload()
    newcomer.get_by_role("button", name="Generate").click()
    expect(newcomer.locator("#verdict .checks")).to_be_visible(timeout=120_000)
    submit(newcomer)

    # Stage 4, twice
    pass_picture(owner)
    owner.get_by_label("A note for the author").fill("Say its colour.")
    owner.get_by_role("button", name="Return").click()
    expect(owner.get_by_role("heading", name="No pair waits")).to_be_visible()
    newcomer.reload()
    expect(newcomer.get_by_text("Say its colour.")).to_be_visible()
    newcomer.get_by_label("Instruction", exact=True).fill("add a blue stripe")
    submit(newcomer, "Submit again")
    pass_picture(owner)
    owner.get_by_role("button", name="Accept").click()
    expect(owner.get_by_role("heading", name="No pair waits")).to_be_visible()
    go(newcomer, "Rewards")
    expect(newcomer.get_by_role("main")).to_contain_text("50%")
    expect(newcomer.get_by_role("cell", name="+10", exact=True)).to_be_visible()

    api.data_export(project.folder.path, out=tmp_path / "export")
    exported = RunFolder.open(tmp_path / "export")
    (pair,) = exported.records()
    assert (pair.instruction, pair.category, pair.status) == ("add a blue stripe", "add", "accepted")
    assert (pair.provenance["author"], pair.review.decision) == ("newcomer", "accepted")
    source, result = (read_picture(exported.resolve(it)).rgb for it in (pair.source, pair.result))
    mask = read_mask(exported.resolve(pair.masks["edit"]), (512, 512))
    assert np.array_equal(source, data.astronaut())
    assert (result[256, 256].tolist(), mask[256, 256], mask[100, 256]) == ([30, 30, 200], True, False)
    assert np.array_equal(result[~mask], source[~mask])
