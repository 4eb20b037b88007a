import shutil

import cv2
import numpy as np
import pytest
from PIL import Image
from skimage import data

from veredit.core.errors import UsageError
from veredit.studio import files, history
from veredit.studio.curation import adding, deciding, duplicates, finding, flags, importing, measures
from veredit.studio.curation.finding import Filter
from veredit.studio.errors import ConflictError, ForbiddenError, InvalidError
from veredit.studio.making import drafts
from veredit.studio.project import Project

PORTRAIT, COFFEE, CAT = data.astronaut(), data.coffee(), data.chelsea()
SKY = np.linspace((90, 140, 220), (200, 220, 250), 512).astype(np.uint8)[:, None].repeat(600, 1)
MOST_BLUR = flags.Thresholds().most_blur


def soft(rgb, sigma=3):
    return cv2.GaussianBlur(rgb, (0, 0), sigma)


@pytest.fixture
def add(project, admin, tmp_path):
    def add(rgb=None, title="photo.jpg", to=project, **saving):
        count = sum(finding.by_state(project.db).values())
        rgb = np.random.default_rng(count).integers(0, 256, (48, 48, 3), np.uint8) if rgb is None else rgb
        Image.fromarray(rgb).save(tmp_path / title, **saving)
        change, id = adding.add(to, admin, files.store(to, tmp_path / title, admin).name, title)
        return finding.photo(to, id) | {"event": change.id}

    return add


@pytest.mark.parametrize("scale", [1, 4])
def test_blur_is_judged_by_the_sharpest_part_at_any_size(scale):
    subject = soft(PORTRAIT, 8)
    fade = soft(cv2.circle(np.zeros((512, 512), np.float32), (225, 125), 100, 1, -1), 8)
    subject = cv2.blendLinear(PORTRAIT, subject, fade, 1 - fade)
    photos = [PORTRAIT, subject, soft(PORTRAIT), cv2.blur(PORTRAIT, (15, 1)), cv2.blur(PORTRAIT, (1, 15))]
    blurs = [
        measures.blur(cv2.resize(it, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC))
        for it in photos
    ]
    assert [it > MOST_BLUR for it in blurs] == [False, False, True, True, True]


def test_each_fault_raises_its_own_flag_and_thresholds_hold_at_once(project, admin, add):
    photos = [add(it) for it in (PORTRAIT, CAT, soft(cv2.resize(COFFEE, (900, 600)), 4), SKY)]
    assert [it["flags"] for it in photos] == [[], ["small"], ["blurred"], ["plain"]]
    assert [it["id"] for it in finding.page(project, Filter("new", "any"))] == [2, 3, 4]
    change = flags.set_thresholds(project, admin, flags.Thresholds(least_side=0, most_blur=10), 1)
    assert {name for name, count in finding.by_flag(project, "new").items() if count} == {
        "any",
        "none",
        "plain",
    }
    history.undo(project, admin, change.id)
    assert finding.by_flag(project, "new")["any"] == 3


@pytest.mark.parametrize("shape", [(1, 1, 3), (2, 5000, 3), (5000, 30, 3), (64, 64, 4)])
def test_odd_pictures_are_flagged_and_are_no_duplicates_of_each_other(add, shape):
    first, second = (add(np.full(shape, it, np.uint8), "odd.png") for it in (0, 200))
    assert first["flags"] == second["flags"] == ["small", "plain"]


def test_copies_name_their_original_even_when_another_process_added_it(project, add):
    other = Project(project.folder.path)
    cat, coffee = add(CAT), add(COFFEE, to=other)
    other.db.close()
    assert (cat["twin"], coffee["twin"], add(PORTRAIT)["twin"]) == (None, None, None)
    copies = [
        cv2.resize(COFFEE, (240, 160), interpolation=cv2.INTER_AREA),
        COFFEE[50:390, 20:530],
        (255 * (COFFEE / 255) ** (0.6, 0.8, 1.2)).astype(np.uint8),
    ]
    for copy in copies:
        added = add(copy, quality=25)
        assert (added["twin"], "duplicate" in added["flags"]) == (coffee["id"], True)
        project.db.execute("DELETE FROM photos WHERE id = ?", [added["id"]])


def test_a_copy_that_arrives_during_the_search_is_found(add, monkeypatch):
    search = duplicates.search

    def overtaken(db, sketch):
        found = search(db, sketch)
        monkeypatch.undo()
        add(CAT, "first.png")
        return found

    monkeypatch.setattr(duplicates, "search", overtaken)
    assert add(CAT, "second.jpg")["twin"] == 1


def test_the_same_file_is_refused_until_its_upload_is_undone(project, admin, add):
    first, copy = add(CAT, "cat.png"), add(CAT, "copy.jpg")
    with pytest.raises(adding.KnownPhotoError, match=r"already, as cat\.png"):
        add(CAT, "again.png")
    history.undo(project, admin, first["event"])
    assert (copy["twin"], finding.photo(project, copy["id"])["twin"]) == (first["id"], None)
    assert add(CAT, "again.png")["twin"] == copy["id"]
    assert finding.by_state(project.db) == {"new": 2, "kept": 0, "swapped": 0}


def test_no_photo_goes_to_two_people_and_a_second_decision_conflicts(project, member, add):
    first, second = member(), member()
    for _ in range(3):
        add()
    assert [deciding.next_photos(project, it, 2) for it in (first, second)] == [[1, 2], [3]]
    with pytest.raises(InvalidError, match="Write the reason"):
        deciding.decide(project, first, {1: 1}, "swapped", " ")
    change = deciding.decide(project, first, {1: 1}, "swapped", "Watermark")
    with pytest.raises(ConflictError, match=f"{first.name} swapped out"):
        deciding.decide(project, second, {1: 1}, "kept")
    with pytest.raises(ForbiddenError, match="its curator"):
        deciding.decide(project, second, {1: 2}, "kept")
    with pytest.raises(ForbiddenError, match="administrators"):
        deciding.decide(project, second, {2: 1, 3: 1}, "kept")
    with pytest.raises(ForbiddenError, match="quiz"):
        deciding.next_photos(project, member(qualified=False))
    history.undo(project, first, change.id)
    assert [finding.photo(project, 1)[it] for it in ("state", "curator", "reason")] == ["new", None, None]
    assert finding.by_state(project.db) == {"new": 3, "kept": 0, "swapped": 0}


def test_a_photo_with_a_live_draft_stays_kept(project, admin, member, add):
    maker = member()
    add(), add()
    kept = deciding.decide(project, admin, {1: 1, 2: 1}, "kept")
    drafts.start(project, maker)
    with pytest.raises(ConflictError, match=f"{maker.name} has a pair or a draft"):
        deciding.decide(project, admin, {2: 2, 1: 2}, "swapped", "Blur")
    with pytest.raises(ConflictError, match="Later work builds on this"):
        history.undo(project, admin, kept.id)
    assert finding.by_state(project.db) == {"new": 0, "kept": 2, "swapped": 0}
    drafts.abandon(project, maker, 1)
    deciding.decide(project, admin, {2: 2, 1: 2}, "swapped", "Blur")
    assert finding.by_state(project.db) == {"new": 0, "kept": 0, "swapped": 2}


def test_an_import_reports_bad_files_repeats_without_duplicates_and_skips_the_projects_own(
    project, admin, add, add_edit
):
    add_edit(), add()
    folder = project.folder.path / "holiday"
    folder.mkdir()
    Image.fromarray(CAT).save(folder / "cat.jpg")
    shutil.copy(folder / "cat.jpg", folder / "cat again.jpg")
    (folder / "cut.jpg").write_bytes((folder / "cat.jpg").read_bytes()[:3000])
    Image.fromarray(CAT).save(folder / "film.gif", save_all=True, append_images=[Image.fromarray(CAT[::-1])])
    (folder / "notes.txt").write_text("not a photo")
    said = []
    outcome = importing.import_photos(project, admin, [project.folder.path], said.append)
    assert (outcome.added, outcome.known, said[-1]) == (1, 1, "Importing 4 of 4: film.gif")
    assert [name for name, _ in outcome.refused] == ["holiday/cut.jpg", "holiday/film.gif"]
    assert ["cut off" in outcome.refused[0][1], "is a video" in outcome.refused[1][1]] == [True, True]
    again = importing.import_photos(project, admin, [folder])
    assert (again.added, again.known, finding.by_state(project.db)["new"]) == (0, 2, 2)
    assert [it["summary"] for it in history.events(project, admin)].count("imported 1 photo") == 1
    for own in ("review", "review/files", "edits", "sources"):
        with pytest.raises(UsageError, match="own results are passed over"):
            importing.import_photos(project, admin, [project.folder.path / own])
