import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from veredit.studio import history
from veredit.studio.errors import ConflictError, ForbiddenError, InvalidError, TooManyError
from veredit.studio.making import drafts, listing, masks
from veredit.studio.making.advice import advice_on
from veredit.studio.making.work import Work

globals().update(runpy.run_path(str(Path(__file__).parents[1] / "makings.py"))["FIXTURES"])


def test_people_who_start_at_once_get_different_kept_photos(project, member, add_photo, start):
    add_photo("new.png", "new")
    add_photo("swapped.png", "swapped")
    kept = [f"kept-{number}.png" for number in range(6)]
    for title in kept:
        add_photo(title)
    with ThreadPoolExecutor(6) as pool:
        assert sorted(it.title for it in pool.map(start, [member() for _ in kept])) == kept
    with pytest.raises(InvalidError, match="No kept photo is free"):
        start(member())


def test_a_photo_is_on_offer_only_while_it_is_kept(project, admin, add_photo):
    photo = add_photo(state="new")
    with project.change(admin, "keep") as change:
        change.update("photos", photo, state="kept")
    assert drafts.next_photo(project, admin) == photo
    history.undo(project, admin, change.id)
    assert drafts.next_photo(project, admin) is None


def test_nobody_hoards_photos(member, add_photo, start, monkeypatch):
    monkeypatch.setattr(drafts, "MOST_UNFINISHED", 1)
    user = member()
    add_photo(), add_photo()
    start(user)
    with pytest.raises(TooManyError, match="Submit or abandon"):
        start(user)


def test_an_abandoned_photo_goes_to_someone_else_and_then_stays_theirs(project, member, worded, start):
    first, second = member(), member()
    draft = worded(first)
    history.undo(project, first, drafts.abandon(project, first, draft.id).id)
    assert drafts.get(project, draft.id) == draft
    assert drafts.next_photo(project, second) is None

    change = drafts.abandon(project, first, draft.id)
    assert drafts.next_photo(project, first) is None
    assert start(second).file == draft.file
    with pytest.raises(ConflictError):
        history.undo(project, first, change.id)


def test_an_administrator_frees_only_an_idle_draft(project, admin, member, worded, save):
    user = member()
    draft = worded(user)
    assert listing.idle(project, admin) == []
    with pytest.raises(ConflictError, match="within the last hour"):
        drafts.free(project, admin, draft.id)
    project.db.update("drafts", draft.id, saved_at="2001-01-01T00:00:00.000Z")
    assert [it["id"] for it in listing.idle(project, admin)] == [draft.id]
    with pytest.raises(ForbiddenError):
        drafts.free(project, member("reviewer"), draft.id)
    drafts.free(project, admin, draft.id)
    assert drafts.next_photo(project, admin)
    with pytest.raises(ConflictError, match="given back"):
        save(user, draft, instruction="too late")


def test_saves_make_no_event_and_no_file_and_never_overwrite_another_tab(project, member, worded):
    user = member()
    draft = worded(user)
    counts = "SELECT (SELECT count(*) FROM events) || ' ' || (SELECT count(*) FROM files)"
    before = project.db.value(counts)
    drafts.save(project, user, draft.id, Work(instruction="one"), draft.revision, "left")
    # The reply to that was lost, so the tab still has the old revision.
    drafts.save(project, user, draft.id, Work(instruction="two"), draft.revision, "left")
    with pytest.raises(ConflictError, match="another tab"):
        drafts.save(project, user, draft.id, Work(instruction="three"), draft.revision, "right")
    assert drafts.get(project, draft.id).work.instruction == "two"
    assert project.db.value(counts) == before


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"crop": (0, 0, 321, 240)}, "inside the photo"),
        ({"crop": (200, 0, 100, 240)}, "inside the photo"),
        ({"crop": (0, 0, 63, 240)}, "too small"),
        ({"mask": [320 * 240, 1]}, "does not fit"),
        ({"mask": [5]}, "does not fit"),
        ({"instruction": "x" * 501}, "Shorten the instruction"),
    ],
)
def test_work_that_cannot_be_is_refused_and_the_rest_stays(project, admin, worded, save, changes, message):
    draft = worded(admin)
    with pytest.raises(InvalidError, match=message):
        save(admin, draft, **changes)
    assert drafts.get(project, draft.id) == draft


@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_a_mask_comes_back_from_its_runs(share):
    mask = np.random.default_rng(0).random((7, 9)) < share
    assert np.array_equal(masks.mask_of(masks.runs_of(mask), (9, 7)), mask)


def test_a_large_photos_mask_is_scaled_from_its_grid_and_then_cropped():
    grid = np.zeros((100, 4096), bool)
    grid[20:60, 1000:1500] = True
    expected = np.zeros((200, 8192), bool)
    expected[40:120, 2000:3000] = True
    mask = masks.cropped(masks.runs_of(grid), (8192, 200), (1900, 10, 2500, 200))
    assert np.array_equal(mask, expected[10:, 1900:2500])


@pytest.mark.parametrize(
    ("instruction", "category", "count"),
    [("Remove the salt and pepper", "remove", 1), ("add a hat and remove the dog", "add", 2), ("", None, 0)],
)
def test_advice_names_a_category_and_counts_the_edits(instruction, category, count):
    advice = advice_on(instruction)
    assert (advice.category, len(advice.steps)) == (category, count)
