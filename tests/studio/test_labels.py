import runpy
from pathlib import Path

import pytest

from veredit.core.record import Captions
from veredit.studio import history, items, labels, screening
from veredit.studio.errors import ConflictError, ForbiddenError, InvalidError

globals().update(runpy.run_path(str(Path(__file__).parents[1] / "pairs.py"))["FIXTURES"])

CAPTIONS = Captions(source="Squares.", result="Squares and a box.", model="m")


@pytest.fixture
def mark(project, admin):
    def do(ids, label, value):
        return labels.mark(
            project, admin, {id: items.get(project, id)["version"] for id in ids}, label, value
        )

    return do


@pytest.fixture
def screen(project, admin):
    return lambda id, decision: screening.decide(
        project, admin, id, items.get(project, id)["version"], decision
    )


def test_labels_reach_the_run_folder_and_can_be_undone(project, admin, add_edit, mark, stored):
    ids = [add_edit()["id"] for _ in range(2)]
    mark(ids, "needs_mask", False)
    mark(ids[:1], "needs_mask", None)
    change = mark(ids, "category", "Counting")
    assert [(it.needs_mask, it.category) for it in stored().values()] == [
        (None, "Counting"),
        (False, "Counting"),
    ]
    history.undo(project, admin, change.id)
    assert [it.category for it in stored().values()] == [None, None]


def test_only_accepted_edits_join_the_core(add_edit, mark, screen, stored):
    ids = [add_edit()["id"] for _ in range(2)]
    with pytest.raises(InvalidError, match="Only an accepted"):
        mark(ids, "core", True)
    screen(ids[0], "accepted")
    assert mark(ids, "core", True).summary.endswith("leaving out 1 not accepted")
    assert [it.core for it in stored().values()] == [True, None]


def test_core_goes_with_the_acceptance_and_returns_with_an_undo(
    project, admin, add_edit, mark, screen, stored
):
    id = add_edit("e")["id"]
    acceptance = screen(id, "accepted")
    mark([id], "core", True)
    rejection = screen(id, "rejected")
    assert not stored()["e"].core
    history.undo(project, admin, rejection.id)
    assert stored()["e"].core
    history.undo(project, admin, acceptance.id)
    assert not stored()["e"].core


def test_a_reopened_pair_is_not_core_when_it_is_accepted_again(admin, member, submit, review, mark, stored):
    id = submit(member())
    review(admin, id, "pass", "accept")
    mark([id], "core", True)
    review(admin, id, "reopen", "pass", "accept")
    assert not stored()["pair-0"].core


def test_an_imported_core_holds_until_the_edit_is_rejected(project, admin, add_edit, screen, stored):
    id = add_edit("e", core=True)["id"]
    history.undo(project, admin, screen(id, "accepted").id)
    assert stored()["e"].core
    screen(id, "rejected")
    assert not stored()["e"].core


def test_no_undo_makes_a_rejected_edit_core(project, admin, add_edit, mark, screen):
    id = add_edit()["id"]
    screen(id, "accepted")
    mark([id], "core", True)
    removal = mark([id], "core", False)
    screen(id, "rejected")
    with pytest.raises(ConflictError):
        history.undo(project, admin, removal.id)


def test_a_rerun_keeps_the_labels_of_the_same_result(add_edit, mark, stored):
    mark([add_edit("e", photo=1, shade=0)["id"]], "needs_mask", True)
    assert stored()["e"].review.result_sha256
    add_edit("e", photo=1, shade=0, score=3)
    assert (stored()["e"].needs_mask, stored()["e"].score) == (True, 3)


def test_a_rerun_with_another_result_is_neither_core_nor_captioned(
    project, admin, add_edit, mark, screen, stored
):
    id = add_edit("e", photo=1, shade=0, captions=CAPTIONS)["id"]
    screen(id, "accepted")
    mark([id], "core", True)
    removal = mark([id], "captions", None)
    assert stored()["e"].captions is None
    add_edit("e", photo=1, shade=200, score=3)
    assert not stored()["e"].core
    with pytest.raises(ConflictError):
        history.undo(project, admin, removal.id)


def test_one_stale_edit_stops_the_whole_selection(project, admin, add_edit, screen, stored):
    rows = [add_edit() for _ in range(2)]
    screen(rows[1]["id"], "rejected")
    with pytest.raises(ConflictError, match="rejected"):
        labels.mark(project, admin, {it["id"]: it["version"] for it in rows}, "category", "Add")
    assert [it.category for it in stored().values()] == [None, None]


def test_bad_requests(project, member, add_edit, mark):
    id = add_edit()["id"]
    with pytest.raises(InvalidError, match="Choose from Add, Remove"):
        mark([id], "category", "Recolour")
    with pytest.raises(InvalidError, match="no value for captions"):
        mark([id], "captions", "Typed by a person")
    with pytest.raises(InvalidError, match="Select from 1"):
        mark([], "core", True)
    with pytest.raises(ForbiddenError):
        labels.mark(project, member("reviewer"), {id: 1}, "needs_mask", True)
