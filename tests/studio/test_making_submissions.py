import runpy
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image

from veredit.core.images import read_mask, read_picture
from veredit.studio import files, history, items, jobs
from veredit.studio.errors import ConflictError, InvalidError
from veredit.studio.making import candidates, drafts, listing, masks, submitting

MAKINGS = runpy.run_path(str(Path(__file__).parents[1] / "makings.py"))
globals().update(MAKINGS["FIXTURES"])
BOX, box_mask, photo_rgb = (MAKINGS[it] for it in ("BOX", "box_mask", "photo_rgb"))


@pytest.fixture
def submit(project):
    return lambda user, draft: submitting.submit(
        project, user, draft.id, drafts.get(project, draft.id).revision
    )


@pytest.fixture
def decide(project, admin):
    def set_state(draft, state, note=None):
        with project.change(admin, state) as change:
            item = drafts.get(project, draft.id).item
            change.update("items", item, state=state, **items.decided(change, None, note))
        return change

    return set_state


def test_the_five_parts_reach_the_run_folder(project, member, finished, submit, stored):
    user = member(name="Ada")
    submit(user, finished(user, title="red box.png", crop=(100, 60, 300, 200)))
    (record,) = stored().values()
    source, result = (read_picture(project.folder.resolve(it)).rgb for it in (record.source, record.result))
    mask = read_mask(project.folder.resolve(record.masks["edit"]), (200, 140))
    assert np.array_equal(source, photo_rgb()[60:200, 100:300])
    assert np.array_equal(mask, box_mask()[60:200, 100:300])
    assert np.array_equal((source != result).any(axis=2), mask)
    assert (Path(record.source).parts[::2], record.title) == (("sources", "red box.png"), "red box.png")
    assert (record.instruction, record.category, record.description) == (
        "make the box blue",
        "replace",
        "A blue box.",
    )
    assert (record.status, record.score) == ("unverified", None)
    facts = {
        "author": "Ada",
        "editor": "upload",
        "photo_source": "Unsplash",
        "crop_xyxy": [100, 60, 300, 200],
    }
    assert facts.items() <= record.provenance.items()


@pytest.mark.parametrize(
    ("title", "crop", "name"),
    [
        ("Café.JPEG", None, "Café.png"),
        ("cat.jpg", (0, 0, 200, 200), "cat.png"),
        ("../up/no suffix", None, "_up_no suffix.png"),
        ("猫" * 99 + ".jpg", None, "猫" * 66 + ".png"),
    ],
)
def test_the_source_is_named_after_the_photo(admin, finished, submit, stored, title, crop, name):
    submit(admin, finished(admin, title=title, suffix=".jpg", crop=crop))
    assert [Path(it.source).parts[2:] for it in stored().values()] == [(name,)]


def test_a_turned_photo_with_a_position_gives_an_upright_source_without_it(
    project, admin, finished, submit, stored, tmp_path
):
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = 6
    tags[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitudeRef: "N"}
    Image.fromarray(np.rot90(photo_rgb())).save(tmp_path / "phone.png", exif=tags)
    file = files.store(project, tmp_path / "phone.png", admin).name
    project.db.insert("photos", file=file, title="phone.png", state="kept")
    submit(admin, finished(admin))
    (record,) = stored().values()
    with Image.open(project.folder.resolve(record.source)) as source:
        assert (record.title, dict(source.getexif())) == ("phone.png", {})
        assert np.array_equal(source, photo_rgb())


def test_a_mask_may_be_refined_but_not_moved_off_the_edit(admin, finished, save, submit):
    draft = save(admin, finished(admin), mask=masks.runs_of(np.roll(box_mask(), 60, axis=1)))
    with pytest.raises(InvalidError, match="most of the edit lies outside"):
        submit(admin, draft)
    submit(admin, save(admin, draft, mask=masks.runs_of(np.roll(box_mask(), 5, axis=1))))


def test_a_verdict_that_comes_late_joins_its_own_submission(project, admin, finished, save, submit, stored):
    def arrive(checked, score):
        verdict = candidates.Verdict(basis=checked.basis, status="rejected", score=score)
        candidates.note_verdict(project, checked.work.chosen, verdict)
        submitting.attach_verdict(project, checked, checked.work.chosen)
        return [it.score for it in stored().values()]

    earlier = finished(admin)
    draft = save(admin, earlier, instruction="make the box green")
    change = submit(admin, draft)
    assert [it.kind for it in jobs.about(project.db, draft.subject)] == ["make_verdict"]
    version = items.get(project, 1)["version"]
    assert (arrive(earlier, 9), arrive(draft, 2)) == ([None], [2])
    assert [items.get(project, 1)[it] for it in ("score", "version")] == [2, version]
    history.undo(project, admin, change.id)
    assert items.get(project, 1)["state"] == "withdrawn"


def test_what_is_missing_is_named(project, admin, worded, finished, save, submit):
    with pytest.raises(InvalidError, match="describe the result, paint the mask and choose a candidate"):
        submit(admin, worded(admin, description=" ", crop=(0, 0, 100, 100)))
    with pytest.raises(InvalidError, match="another crop"):
        submit(admin, save(admin, finished(admin), crop=(0, 0, 300, 200)))
    assert not items.tally(project, pairs=True)


@pytest.mark.parametrize(
    ("status", "changes", "expected"),
    [
        ("rejected", {"description": "Another."}, ("rejected", 3)),
        ("rejected", {"instruction": "make the box green"}, ("unverified", None)),
        ("rejected", {"mask": [0, 60000]}, ("unverified", None)),
        ("failed", {}, ("unverified", None)),
    ],
)
def test_only_a_verdict_that_fits_gives_a_score(
    project, admin, finished, save, submit, status, changes, expected
):
    draft = finished(admin)
    verdict = candidates.Verdict(basis=draft.basis, status=status, score=None if status == "failed" else 3)
    candidates.note_verdict(project, draft.work.chosen, verdict)
    submit(admin, save(admin, draft, **changes))
    record = items.record_of(project, drafts.get(project, draft.id).item)
    assert (record.status, record.score) == expected


def test_an_upload_is_fitted_to_the_crop_or_refused(project, admin, worded, upload):
    draft = worded(admin, crop=(0, 0, 200, 200))
    stored = files.get(project, upload(admin, draft, np.zeros((512, 510, 3), np.uint8)).file)
    assert (stored.width, stored.height) == (200, 200)
    with pytest.raises(InvalidError, match="400 x 300, which is another shape than the crop's 200 x 200"):
        upload(admin, draft, np.zeros((300, 400, 3), np.uint8))
    with pytest.raises(InvalidError, match="the photo itself"):
        upload(admin, draft, photo_rgb())


def test_undoing_a_submission_leaves_the_draft(project, member, finished, save, submit, stored):
    user = member()
    draft = finished(user)
    change = submit(user, draft)
    with pytest.raises(ConflictError, match="under review"):
        save(user, draft, instruction="other")
    history.undo(project, user, change.id)
    after = drafts.get(project, draft.id)
    assert (after.standing, after.work) == ("draft", draft.work)
    submit(user, draft)
    assert len(stored()) == 1


def test_a_returned_pair_goes_round_again_and_each_step_can_be_undone(
    project, admin, member, finished, worded, save, submit, decide, stored
):
    user = member()
    draft = finished(user)
    submit(user, draft)
    (first,) = stored().values()
    returning = decide(draft, "returned", "Name the shade.")
    save(user, draft, instruction="make the box navy")
    worded(user)
    shelf = listing.mine(project, user, ("draft", "returned"))
    assert [(it["standing"], it["note"]) for it in shelf] == [
        ("returned", "Name the shade."),
        ("draft", None),
    ]

    again = submit(user, draft)
    second = stored()[first.id]
    assert (second.instruction, second.result != first.result) == ("make the box navy", True)
    history.undo(project, user, again.id)
    after = drafts.get(project, draft.id)
    assert (after.standing, after.note, after.work.instruction) == (
        "returned",
        "Name the shade.",
        "make the box navy",
    )
    history.undo(project, admin, returning.id)
    assert drafts.get(project, draft.id).standing == "submitted"
    assert stored()[first.id] == first
    assert project.folder.resolve(first.result).is_file()


def test_a_pair_can_be_taken_back_until_someone_decides(project, member, finished, submit, decide):
    user = member()
    draft = finished(user)
    submit(user, draft)
    submitting.withdraw(project, user, draft.id)
    assert drafts.get(project, draft.id).standing == "draft"
    submit(user, draft)
    decide(draft, "text")
    with pytest.raises(ConflictError, match="has decided"):
        submitting.withdraw(project, user, draft.id)


def test_no_undo_puts_an_abandoned_pair_under_review(project, admin, finished, submit, decide):
    taken, returned = finished(admin), finished(admin)
    submit(admin, taken), submit(admin, returned)
    changes = [submitting.withdraw(project, admin, taken.id), decide(returned, "returned", "No.")]
    for draft, change in zip((taken, returned), changes, strict=True):
        drafts.abandon(project, admin, draft.id)
        with pytest.raises(ConflictError):
            history.undo(project, admin, change.id)
    assert +items.tally(project, pairs=True) == {"withdrawn": 2}
