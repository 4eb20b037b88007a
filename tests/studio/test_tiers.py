import runpy
from pathlib import Path

import pytest

from veredit.studio import accounts, history, items, labels, users
from veredit.studio.errors import ConflictError, ForbiddenError, InvalidError
from veredit.studio.tiers import deciding, handing, rounds

globals().update(runpy.run_path(str(Path(__file__).parents[1] / "pairs.py"))["FIXTURES"])


def state(project, id):
    return items.get(project, id)["state"]


@pytest.mark.parametrize(
    ("steps", "status", "decision", "note"),
    [
        (["reject"], "rejected", "rejected", "Because."),
        (["pass"], "unverified", None, None),
        (["pass", "reject"], "rejected", "rejected", "Because."),
        (["pass", "return"], "unverified", "returned", "Because."),
        (["pass", "accept"], "accepted", "accepted", None),
    ],
)
def test_each_outcome_reaches_the_run_folder(member, submit, review, stored, steps, status, decision, note):
    reviewer = member("reviewer")
    review(reviewer, submit(member()), *steps)
    record = stored()["pair-0"]
    assert (record.status, record.review.decision, record.review.note) == (status, decision, note)
    assert record.review.by == reviewer.name
    assert record.review.result_sha256


@pytest.mark.parametrize("step", ["accept", "return"])
@pytest.mark.parametrize("before", [None, "reject"])
def test_the_picture_comes_first_even_for_an_administrator(admin, member, submit, review, step, before):
    id = submit(member())
    if before:
        review(admin, id, before)
    with pytest.raises(InvalidError, match="picture comes first"):
        review(admin, id, step)


def test_rejecting_and_returning_need_words(project, admin, member, submit, review):
    id = submit(member())
    with pytest.raises(InvalidError, match="Write the reason"):
        review(admin, id, "reject", note=" \x00")
    with pytest.raises(InvalidError, match="Write a note"):
        review(admin, id, "pass", "return", note="")
    assert state(project, id) == "text"


def test_a_pair_without_its_result_can_only_be_rejected(project, admin, member, submit, review):
    id = submit(member())
    project.folder.resolve("pairs/0-result.png").unlink()
    with pytest.raises(InvalidError, match="missing"):
        review(admin, id, "pass")
    review(admin, id, "reject")
    assert state(project, id) == "rejected"


def test_annotators_and_machines_edits_are_turned_away(admin, member, submit, review, add_edit):
    with pytest.raises(ForbiddenError, match="for reviewers"):
        review(member(), submit(member()), "pass")
    with pytest.raises(InvalidError, match="under Screen"):
        review(admin, add_edit()["id"], "pass")


def test_the_queue_is_oldest_first_and_another_resumes_at_the_text(project, member, submit, review):
    author, one, two = member(), member("reviewer"), member("reviewer")
    first, second, _ = (submit(author) for _ in range(3))
    assert [handing.next_pairs(project, it) for it in (one, two)] == [[first], [second]]
    review(one, first, "pass")
    assert handing.next_pairs(project, one) == [first]
    handing.queue(project.db).skip(project.db, one, first)
    review(two, second, "reject")
    assert handing.next_pairs(project, two) == [first]
    review(two, first, "accept")
    assert handing.counts(project, one) == {"waiting": 1, "skipped": 0, "own": 0}


def test_the_queue_needs_no_sorting(project, member):
    member()
    queue = handing.queue(project.db)
    sql = f"EXPLAIN QUERY PLAN SELECT id FROM items WHERE {queue.where} ORDER BY {queue.order} LIMIT 1"
    (step,) = project.db.rows(sql, {"user": 1})
    assert "items_to_check" in step["detail"]


def test_one_who_is_alone_reviews_their_own_until_there_is_a_team(project, admin, member, submit, review):
    first, second = submit(admin), submit(admin)
    assert handing.next_pairs(project, admin) == [first]
    review(admin, first, "pass", "accept")
    assert handing.next_pairs(project, admin) == [second]
    member()
    assert handing.next_pairs(project, admin) == []
    assert handing.counts(project, admin) == {"waiting": 0, "skipped": 0, "own": 1}
    for id, step in ((second, "pass"), (second, "reject"), (first, "reopen")):
        with pytest.raises(ForbiddenError, match="your own pair"):
            review(admin, id, step)


def test_an_administrator_cannot_undo_a_verdict_on_their_own_pair(project, admin, member, submit, review):
    id = submit(admin)
    change = review(member("reviewer"), id, "reject")
    with pytest.raises(ForbiddenError, match="your own pair"):
        history.undo(project, admin, change.id)
    assert state(project, id) == "rejected"
    history.undo(project, member("admin"), change.id)
    assert state(project, id) == "open"


def test_a_former_reviewer_cannot_undo_their_verdict(project, admin, member, submit, review):
    reviewer = member("reviewer")
    change = review(reviewer, submit(member()), "reject")
    accounts.update(project, admin, reviewer.id, None, role="annotator")
    with pytest.raises(ForbiddenError, match="for reviewers"):
        history.undo(project, users.get(project.db, reviewer.id), change.id)


def test_only_an_administrator_changes_a_decision(project, admin, member, submit, review):
    reviewer, id = member("reviewer"), submit(member())
    review(reviewer, id, "pass", "accept")
    for step in ("reopen", "reject", "return"):
        with pytest.raises(ForbiddenError, match="Only an administrator"):
            review(reviewer, id, step)
    review(admin, id, "reopen")
    assert handing.next_pairs(project, reviewer) == [id]


def test_a_decision_on_what_has_changed_says_who_changed_it(project, admin, member, submit):
    reviewer, id = member("reviewer"), submit(member())
    seen = items.get(project, id)["version"]
    labels.mark(project, admin, {id: seen}, "category", "Remove")
    with pytest.raises(ConflictError, match=r"filed .* under Remove in the meantime.*not saved"):
        deciding.decide(project, reviewer, id, seen, "reject", "Blurred.")


def test_a_resubmitted_pair_has_the_earlier_note_and_what_changed(project, admin, member, submit, review):
    author = member()
    id = submit(author, "p", instruction="Add box")
    review(admin, id, "pass", "return", note="An article.")
    assert rounds.earlier(project, items.get(project, id)) is None
    submit(author, "p", instruction="Add a box")
    earlier = rounds.earlier(project, items.get(project, id))
    assert (earlier["words"], earlier["pictures"]) == ({"instruction": "Add box"}, [])
    review(admin, id, "pass", "return", note="Its colour.")
    submit(author, "p", shade=255, instruction="Add a box")
    earlier = rounds.earlier(project, items.get(project, id))
    assert (earlier["words"], earlier["pictures"]) == ({}, ["result"])
    assert [it["note"] for it in earlier["verdicts"]] == ["Its colour.", "An article."]


def test_undoing_a_reopening_cannot_accept_a_later_submission(project, admin, member, submit, review):
    author = member()
    id = submit(author, "p")
    reopening = review(admin, id, "pass", "accept", "reopen")
    review(admin, id, "pass", "return")
    submit(author, "p", shade=255)
    with pytest.raises(ConflictError, match="submitted this pair again"):
        history.undo(project, admin, reopening.id)
    assert state(project, id) == "open"
