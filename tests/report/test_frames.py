"""The audit, the strip of valid frames and the views of the arms, in a real browser."""

import io
from collections import Counter

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from veredit.core.record import Base, FrameAudit, FrameRun
from veredit.core.video import write_clip
from veredit.embody.checks import STAGE_OF_CAUSE
from veredit.embody.verdict import NO_HAND
from veredit.report import audit

# Frame 5 lasts for most of the clip, so no frame can be found from a rate.
TIMES_MS = [0, 20, 40, 60, 80, 100, 1700, 1720, 1900, 1950]
RUNS = [(0, 1, "no_hand", None), (4, 4, "wrist_flip", "retargeting"), (7, 8, "glare", "rendering")]


def frames_with(total, runs):
    causes = Counter(cause for first, last, cause, _ in runs for _ in range(first, last + 1))
    return FrameAudit(
        total=total,
        tracked=total - causes["no_hand"] - causes["tracking_lost"],
        valid=total - causes.total(),
        causes=causes,
        invalid=[FrameRun(first=a, last=b, cause=cause, stage=stage) for a, b, cause, stage in runs],
    )


def greys(count):
    """Each frame's shade tells its number."""
    return np.array([np.full((48, 96, 3), 30 + 20 * index, np.uint8) for index in range(count)])


def seen(page, selector):
    """The colours at the left and right of the element, once all videos rest."""
    page.wait_for_function(
        '[...document.querySelectorAll("video")].every(video => video.readyState > 1 && !video.seeking)'
    )
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    shot = Image.open(io.BytesIO(page.locator(selector).screenshot())).convert("RGB")
    return np.array([shot.getpixel((share * shot.width, 0.8 * shot.height)) for share in (0.3, 0.7)])


def assert_paints(page, selector, frame):
    """A busy browser paints a frame some time after it has found it."""
    expected = pytest.approx(30 + 20 * frame, abs=6)
    assert any(seen(page, selector) == expected for _ in range(20)), seen(page, selector)


def assert_shows(page, frame, state):
    expect(page.locator(".state")).to_have_text(state)
    expect(page.get_by_label("Validity")).to_have_attribute("aria-valuetext", f"Frame {frame}. {state}")
    expect(page.locator(".scrub")).to_have_value(str(frame))
    assert_paints(page, ".compare", frame)


@pytest.fixture
def clips(film):
    return film("source.mp4", greys(10), TIMES_MS, codec="mpeg4"), film("result.mp4", greys(10), TIMES_MS)


@pytest.fixture
def still(tmp_path):
    Image.new("RGB", (40, 20)).save(tmp_path / "still.png")
    return tmp_path / "still.png", tmp_path / "still.png"


@pytest.fixture
def bases(folder):
    made = []
    for rank, share in enumerate((1, 0.9996, 0.25), 1):
        Image.new("RGB", (30 + rank, 18)).save(folder.path / (name := f"base-{rank}.jpg"))
        made.append(Base(rank=rank, chosen=rank == 2, valid_share=share, T_world_base={}, picture=name))
    return made


def test_every_cause_of_the_pipeline_has_plain_words():
    assert audit.NO_HAND == NO_HAND
    assert [cause for cause in [*STAGE_OF_CAUSE, NO_HAND] if audit.in_words(cause) == cause] == []


def test_the_audit_totals_faults_by_stage_and_cause(show, add, still):
    add(*still, frames=frames_with(10, RUNS))
    more = [(0, 2, "tracking_lost", "tracking"), (5, 7, "wrist_flip", "retargeting"), (9, 9, "odd", None)]
    add(*still, frames=frames_with(1990, more))
    add(*still)
    page = show()
    expect(page.locator(".audit dd")).to_have_text(
        ["2,000 in 2 edits", "1,995 99.8% of all", "1,988 99.6% of tracked", "10 0.5% of all"]
    )
    expect(page.locator(".audit .hint")).to_contain_text("No hand is in view in 2, which is no fault. Edits")
    expect(page.locator(".audit .hint")).to_contain_text("left out: 1.")
    expect(page.locator(".audit tbody tr")).to_have_text(
        [
            "Segmentation 0 0%",
            "Tracking 3 30%",
            "The supplied tracking dropped out 3 30%",
            "Inpainting 0 0%",
            "Retargeting 4 40%",
            "An arm's wrist flips 4 40%",
            "Rendering 2 20%",
            "glare 2 20%",
            "Other 1 10%",
            "odd 1 10%",
        ]
    )


def test_frames_without_a_hand_are_no_faults(show, add, clips):
    add(*clips, frames=frames_with(10, [(0, 9, "no_hand", None)]))
    page = show()
    expect(page.locator(".audit dd")).to_have_text(["10 in 1 edit", "0 0% of all", "0", "0 0% of all"])
    expect(page.locator(".audit table, .fault, .next-fault")).to_have_count(0)


def test_the_strip_seeks_a_variable_rate_clip_and_names_each_cause(show, add, clips):
    add(*clips, frames=frames_with(10, RUNS))
    page = show()
    strip = page.get_by_label("Validity")
    expect(page.locator(".state")).to_have_text("No hand is in view")
    box, flip = strip.bounding_box(), strip.get_by_title("wrist flips").bounding_box()
    assert (flip["x"] - box["x"], flip["width"]) == pytest.approx(np.array([0.4, 0.1]) * box["width"], abs=1)
    for frame, state in ((4, "Not valid: An arm's wrist flips"), (8, "Not valid: glare"), (6, "Valid")):
        strip.click(position={"x": (frame + 0.9) * box["width"] / 10, "y": 12})
        assert_shows(page, frame, state)
    for key, frame, state in (
        ("ArrowLeft", 5, "Valid"),
        ("PageDown", 7, "Not valid: glare"),
        ("PageUp", 4, "Not valid: An arm's wrist flips"),
        ("Home", 0, "No hand is in view"),
        ("End", 9, "Valid"),
        ("ArrowRight", 9, "Valid"),
    ):
        page.keyboard.press(key)
        assert_shows(page, frame, state)
    page.get_by_role("button", name="Next fault").click()
    assert_shows(page, 4, "Not valid: An arm's wrist flips")


def test_one_faulty_frame_in_a_long_clip_can_be_clicked(show, add, tmp_path):
    write_clip(tmp_path / "long.mp4", np.zeros((2000, 16, 16, 3), np.uint8), 30)
    add(*[tmp_path / "long.mp4"] * 2, frames=frames_with(2000, [(1234, 1234, "too_fast", "retargeting")]))
    page = show(width=340)
    page.locator(".strip .fault").click()
    expect(page.locator(".clock")).to_contain_text("frame 1234")


def test_the_third_person_view_follows_the_clip(show, add, clips, folder):
    write_clip(folder.path / "outside.mp4", greys(4), 2)
    add(*clips, third_person="outside.mp4")
    page = show()
    for frame, outside in ((7, 3), (2, 0), (5, 1)):
        page.locator(".scrub").fill(str(frame))
        assert_paints(page, ".outside video", outside)
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".clock")).to_contain_text("frame 9")
    assert page.locator(".outside video").evaluate("video => video.played.length") > 0


def test_a_still_shows_its_bases_and_how_to_choose_another(show, add, still, bases):
    add(*still, bases=bases, frames=frames_with(1, []))
    page = show(width=340)
    expect(page.locator(".bases figcaption")).to_have_text(
        ["Base 1 100% --base 1", "Base 2 >99.9% ✓ Chosen", "Base 3 25% --base 3"]
    )
    assert len({figure.bounding_box()["y"] for figure in page.locator(".bases figure").all()}) == 1
    expect(page.locator(".strip, .outside, .tally")).to_have_count(0)
    page.get_by_role("link", name="Base 2").click()
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("dialog")).to_contain_text("Base 3 (3 of 3)")
    expect(page.locator("dialog img")).to_have_js_property("naturalWidth", 33)


def test_missing_views_leave_the_rest_working(show, add, clips, bases, folder):
    (folder.path / "base-2.jpg").unlink()
    add(*clips, bases=bases, third_person="gone.mp4", frames=frames_with(10, RUNS))
    page = show()
    expect(page.locator(".problem")).to_contain_text(["gone.mp4 does not exist", "base-2.jpg does not exist"])
    expect(page.locator(".chosen")).to_contain_text("No picture")
    page.get_by_label("Validity").press("End")
    assert_shows(page, 9, "Valid")


def test_the_small_copy_of_an_untagged_source_has_the_colours_of_its_result(show, add, film):
    frames = np.full((2, 720, 1280, 3), (40, 190, 60), np.uint8)
    add(film("source.mp4", frames, [0, 100], codec="mpeg4"), film("result.mp4", frames, [0, 100]))
    page = show()
    page.locator(".scrub").fill("1")
    before, after = seen(page, ".compare")
    assert before == pytest.approx(after, abs=4)
