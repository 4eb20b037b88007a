import runpy
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from pathlib import Path

import pytest
from PIL import Image

from veredit.core.record import Record
from veredit.studio import accounts, history, items
from veredit.studio.blind import answering, dealing, judgements, plan, trials
from veredit.studio.errors import ConflictError, ForbiddenError, InvalidError, MissingError

globals().update(runpy.run_path(str(Path(__file__).parents[1] / "blind_trials.py"))["FIXTURES"])


@pytest.fixture
def add_rows(project):
    """Adds items without files, in tasks of `rivals` results."""

    def add(count, rivals):
        start = project.db.value("SELECT count(*) FROM items")
        with project.db.transaction():
            for number in range(start, start + count):
                fields = {"source": f"{number // rivals}.png", "result": "r.png", "instruction": "x"}
                items.insert(project.db, Record(id=str(number), status="accepted", **fields), state="open")

    return add


def answer_rows(db, user, quota, most=10**6):
    """Deals and answers comparisons without pictures, and gives their rows of `trials`."""
    dealt = []
    while len(dealt) < most and (rows := dealing.deal(db, user, "compare", quota, 1)):
        with db.transaction(durable=False):
            db.insert("blind_answers", trial=rows[0]["id"], at="", choice="tie")
        dealt += rows
    return dealt


def one(project, user, kind="compare"):
    (trial,) = trials.next_trials(project, user, kind)
    return trial


def test_only_results_of_one_task_and_one_robot_meet(admin, add_edit, compare_all):
    for id in "abcd":
        add_edit(id, photo=1, instruction="Add a  red box" if id == "a" else "add a red box")
    add_edit("other-photo", photo=2)
    add_edit("other-words", photo=1, instruction="add a hat")
    add_edit("failed", photo=1, result=None, status="failed", provenance={"failure": "no_hand"})
    for id, robot in {"r1": "allegro", "r2": "allegro", "r3": "shadow"}.items():
        add_edit(id, photo=3, robot=robot)
    assert sorted(tuple(sorted(it)) for it in compare_all(admin)) == [*combinations("abcd", 2), ("r1", "r2")]


def test_a_task_with_many_results_asks_three_comparisons_for_each(project, add_rows):
    add_rows(200, rivals=200)
    pairs = project.db.rows("SELECT first, second FROM blind_questions WHERE kind = 'compare'")
    assert len({frozenset(it.values()) for it in pairs}) == len(pairs) == 3 * 200 - 6
    assert sum(it["second"] - it["first"] > 3 for it in pairs) > 400  # not merely neighbours in the file


def test_order_and_sides_are_random_even_for_a_late_batch(project, admin, add_rows):
    add_rows(400, rivals=2)
    early = answer_rows(project.db, admin, plan.Quota(), 100)
    add_rows(200, rivals=2)
    late = answer_rows(project.db, admin, plan.Quota(), 100)
    newcomers = project.db.column("SELECT id FROM blind_questions WHERE first > 400")
    assert [it["question"] for it in early] != sorted(it["question"] for it in early)
    assert 20 < sum(it["question"] in newcomers for it in late) < 95
    assert 50 < sum(it["flipped"] for it in early + late) < 150


def test_concurrent_raters_fill_the_quota_exactly(project, member, add_rows):
    add_rows(120, rivals=2)
    users, quota = [member() for _ in range(6)], plan.Quota(raters=2, repeat_percent=50)
    with ThreadPoolExecutor(6) as pool:
        dealt = [it for rows in pool.map(lambda it: answer_rows(project.db, it, quota), users) for it in rows]
    lots = project.db.rows("SELECT id, lot FROM blind_questions WHERE kind = 'compare'")
    assert Counter(it["question"] for it in dealt) == {it["id"]: 2 + (it["lot"] < 50) for it in lots}
    assert len({(it["question"], it["user"]) for it in dealt}) == len(dealt)
    assert plan.progress(project, "compare", quota) == (len(dealt), len(dealt))


def test_dealing_takes_no_more_steps_when_a_rater_is_far_ahead_in_a_large_project(project, admin, add_rows):
    def steps():
        counted = []
        project.db.connection.set_progress_handler(lambda: counted.append(1), 10)
        assert len(answer_rows(project.db, admin, plan.Quota(raters=3), 5)) == 5
        project.db.connection.set_progress_handler(None, 10)
        return len(counted)

    add_rows(20, rivals=2)
    few = steps()
    add_rows(1200, rivals=2)
    answer_rows(project.db, admin, plan.Quota(raters=3), 300)
    assert steps() < 1.3 * few


def test_more_raters_or_a_suspension_reopen_answered_questions(
    project, admin, member, add_edit, ask_for, rate_all
):
    add_edit("a")
    ask_for(1)
    first, second, third = member(), member(), member()
    assert (rate_all(first), rate_all(second)) == (["a"], [])
    ask_for(2)
    assert (rate_all(first), rate_all(second), rate_all(third)) == ([], ["a"], [])
    accounts.update(project, admin, first.id, first.version, suspended=True)
    assert rate_all(third) == ["a"]


def test_skipped_and_abandoned_trials_go_to_others_and_keep_their_sides(project, member, add_edit, ask_for):
    add_edit(photo=1), add_edit(photo=1), ask_for(1)
    first, second = member(), member()
    trial = one(project, first)
    assert (one(project, first), trials.next_trials(project, second, "compare")) == (trial, [])
    answering.skip(project, first, trial.token)
    assert trials.next_trials(project, first, "compare") == []
    other = one(project, second)
    answering.unskip(project, first, "compare")
    assert trials.next_trials(project, first, "compare") == []
    project.db.execute("UPDATE leases SET until = '2000'")
    assert one(project, first) == trial
    answering.choose(project, second, other.token, "tie")  # late, and not lost
    assert len(judgements.read(project).comparisons[0].votes) == 1


def test_undo_gives_the_trial_back_to_its_rater_alone(project, member, add_edit, ask_for):
    add_edit(photo=1), add_edit(photo=1), ask_for(1)
    rater = member()
    trial = one(project, rater)
    change = answering.choose(project, rater, trial.token, "left")
    with pytest.raises(ConflictError, match="already"):
        answering.choose(project, rater, trial.token, "right")
    history.undo(project, rater, change.id)
    assert trials.next_trials(project, member(), "compare") == []
    assert one(project, rater) == trial
    answering.choose(project, rater, trial.token, "right")
    assert [it.choice for it in judgements.read(project).comparisons[0].votes] == ["right"]


def test_the_same_pixels_are_not_compared_with_each_other_nor_twice(project, admin, add_edit, compare_all):
    for id, shade in {"a": 1, "twin": 1, "z": 2}.items():
        add_edit(id, photo=1, shade=shade)
    path = project.folder.resolve("edits/twin/result.png")
    Image.open(path).copy().save(path, "BMP")
    (seen,) = compare_all(admin)
    assert "z" in seen
    assert answering.tally(project, admin, "compare") == {"answered": 1, "alike": 2}


def test_a_damaged_file_is_set_aside_until_it_is_mended(project, admin, add_edit, rate_all):
    add_edit("a"), add_edit("b")
    path = project.folder.resolve("edits/a/result.png")
    whole = path.read_bytes()
    path.write_bytes(whole[:80])
    assert rate_all(admin) == ["b"]
    path.write_bytes(whole)
    answering.unskip(project, admin, "rate")
    assert rate_all(admin) == ["a"]


def test_judgements_outlast_a_new_score_but_not_a_new_picture(project, admin, add_edit, compare_all):
    add_edit("a", photo=1, shade=1), add_edit("b", photo=1, shade=2)
    compare_all(admin)
    add_edit("a", photo=1, shade=1, score=2)
    assert compare_all(admin) == []
    assert judgements.read(project).comparisons[0].ranked[0].score == 2

    add_edit("a", photo=1, shade=3, score=3)
    judged = judgements.read(project)
    assert (judged.comparisons, judged.left_out["compare"].total()) == ([], 1)
    assert len(compare_all(admin, max)) == 1
    assert [it.outcome for it in judgements.read(project).comparisons[0].votes] == ["second"]


def test_a_result_that_changes_under_an_open_trial_is_neither_shown_nor_judged(project, admin, add_edit):
    add_edit("a", photo=1, shade=1), add_edit("b", photo=1, shade=2)
    trial = one(project, admin)
    add_edit("a", photo=1, shade=3, score=3)
    with pytest.raises(ConflictError, match="changed"):
        trials.sheet(project, admin, trial.token)
    with pytest.raises(ConflictError, match="changed"):
        answering.choose(project, admin, trial.token, "left")
    assert one(project, admin) != trial


def test_a_pair_is_kept_from_its_author_and_judged_afresh_when_resubmitted(
    project, admin, member, add_edit, compare_all, rate_all
):
    records = [items.record_of(project, add_edit(id, photo=1)["id"]) for id in "ab"]
    project.db.execute("UPDATE items SET state = 'lost' WHERE key = 'b'")
    author = member()

    def submit(**fields):
        with project.change(author, "submit") as change:
            items.submit_pair(change, records[1].model_copy(update={"id": "pair", **fields}))
        return change

    submit()
    assert (compare_all(author), rate_all(author)) == ([], ["a"])
    assert (len(compare_all(admin)), "pair" in rate_all(admin)) == (1, True)
    again = submit(instruction="add something else")
    assert (compare_all(admin), rate_all(admin), judgements.read(project).comparisons) == ([], ["pair"], [])
    history.undo(project, author, again.id)
    assert (compare_all(admin), rate_all(admin), len(judgements.read(project).comparisons)) == ([], [], 1)


def test_answers_need_the_right_person_kind_and_scale(project, admin, member, add_edit):
    add_edit()
    rater = member()
    token, ratings = one(project, rater, "rate").token, {it.name: 3 for it in plan.AXES}
    with pytest.raises(MissingError):
        answering.rate(project, admin, token, ratings)
    with pytest.raises(InvalidError, match="another kind"):
        answering.choose(project, rater, token, "left")
    for wrong in (ratings | {"overall": 6}, {"overall": 3}, ratings | {"trial": 1}):
        with pytest.raises(InvalidError, match="from 1 to 5"):
            answering.rate(project, rater, token, wrong)
    with pytest.raises(ForbiddenError, match="quiz"):
        trials.next_trials(project, member(qualified=False), "rate")
    with pytest.raises(ForbiddenError, match="administrators"):
        plan.save(project, member("reviewer"), plan.Plan(), 1)
