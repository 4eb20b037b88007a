import json
from collections import Counter
from dataclasses import asdict
from datetime import timedelta
from importlib import resources

import pytest

from veredit.studio import accounts, clock, history, users
from veredit.studio.errors import ConflictError, ForbiddenError, InvalidError, TooManyError
from veredit.studio.tutorial import editing, results, sitting
from veredit.studio.tutorial.texts import Picture, Quiz, Section, Tutorial, drawings

QUIZ = Quiz()


def answers(wrong=()):
    return {it.id: it.choices[it.right - (index in wrong)] for index, it in enumerate(QUIZ.questions)}


def with_first(**fields):
    return Quiz(questions=[QUIZ.questions[0].model_copy(update=fields), *QUIZ.questions[1:]])


@pytest.fixture
def novice(member):
    return member(qualified=False)


def test_the_defaults_pass_the_editors_checks_and_have_their_drawings(project, admin):
    editing.save_quiz(project, admin, QUIZ, 1)
    editing.save_tutorial(project, admin, Tutorial(), 1)
    shipped = resources.files("veredit.review").joinpath("static/drawn").iterdir()
    assert {f"drawn:{it.name.removesuffix('.svg')}" for it in shipped} == drawings()
    asked = Counter(it.section for it in QUIZ.questions)
    assert set(asked) <= {it.id for it in Tutorial().sections}
    assert min(asked.values()) >= 2


@pytest.mark.parametrize(("mark", "count", "needed"), [(80, 10, 8), (81, 10, 9), (70, 3, 3), (1, 3, 1)])
def test_the_pass_mark_rounds_up(mark, count, needed):
    assert Quiz(pass_mark=mark, questions=QUIZ.questions[:count]).needed == needed


def test_one_short_of_the_mark_fails_and_the_mark_unlocks_work(project, novice):
    failed = sitting.hand_in(project, novice, 1, answers(wrong=(0, 2, 3)))
    assert (failed["passed"], failed["score"], failed["reread"]) == (False, 7, ["categories", "photos"])
    with pytest.raises(ForbiddenError, match="pass the quiz"):
        users.get(project.db, novice.id).require("annotator")
    assert sitting.hand_in(project, novice, 1, answers(wrong=(0, 2)))["passed"]
    paper = sitting.paper(project, users.get(project.db, novice.id))
    assert [it["right"] for it in paper.questions] == list(answers().values())
    assert paper.answers == answers(wrong=(0, 2))
    with pytest.raises(ConflictError, match="no need"):
        sitting.hand_in(project, novice, 1, answers())


@pytest.mark.parametrize("is_waived", [False, True])
def test_the_paper_is_the_same_whichever_answers_are_right(project, admin, member, is_waived):
    person = member(qualified=is_waived)
    sitting.hand_in(project, person, 1, answers(wrong=range(5)))
    before = asdict(sitting.paper(project, person))
    secrets = {"right": 0, "explanation": "Another.", "section": "tools"}
    others = [it.model_copy(update=secrets | {"choices": it.choices[::-1]}) for it in QUIZ.questions]
    editing.save_quiz(project, admin, Quiz(questions=others), 1)
    assert asdict(sitting.paper(project, person)) == before | {"version": 2}
    assert before["answers"] == {}


def test_attempts_run_out_and_come_back_after_an_hour(project, novice):
    for _ in range(3):
        sitting.hand_in(project, novice, 1, answers(wrong=range(10)))
    with pytest.raises(TooManyError, match="try again after"):
        sitting.hand_in(project, novice, 1, answers())
    assert sitting.paper(project, novice).opens_at > clock.after(timedelta(minutes=30))
    project.db.update("quiz_attempts", 1, at=clock.after(timedelta(minutes=-61)))
    assert sitting.paper(project, novice).attempts_left == 1
    assert sitting.hand_in(project, novice, 1, answers())["passed"]


def test_a_changed_quiz_or_a_blank_costs_no_attempt_and_fitting_answers_stay(project, admin, novice):
    for id, choice in list(answers().items())[:2]:
        sitting.choose(project, novice, 1, id, choice)
    with pytest.raises(InvalidError, match="Answer question 2 first"):
        sitting.hand_in(project, novice, 1, answers() | {"no-flag": "Something else"})
    editing.save_quiz(project, admin, with_first(choices=["Yes", "No"]), 1)
    with pytest.raises(ConflictError, match="changed the quiz"):
        sitting.hand_in(project, novice, 1, answers())
    paper = sitting.paper(project, novice)
    assert (paper.attempts_left, list(paper.answers)) == (3, ["no-flag"])
    assert [it["action"] for it in history.events(project, novice)] == []


def test_a_pass_cannot_be_undone_but_can_be_asked_for_again(project, admin, novice):
    sitting.hand_in(project, novice, 1, answers())
    with pytest.raises(InvalidError, match="cannot be undone"):
        history.undo(project, admin, history.events(project, novice)[0]["id"])
    required = accounts.update(
        project, admin, novice.id, users.get(project.db, novice.id).version, qualified=False
    )
    paper = sitting.paper(project, users.get(project.db, novice.id))
    assert (paper.is_solved, paper.answers) == (False, {})
    sitting.hand_in(project, novice, 1, answers())
    with pytest.raises(ConflictError, match="passed the quiz"):
        history.undo(project, admin, required.id)
    assert users.get(project.db, novice.id).qualified


def test_two_editors_conflict_and_undo_brings_each_version_back(project, admin, member):
    mine = Tutorial(sections=[Section(id="a", title="Mine", text="Words.")])
    saved = editing.save_tutorial(project, admin, mine, 1)
    with pytest.raises(ConflictError, match=f"{admin.name} edited the tutorial"):
        editing.save_tutorial(project, member("admin"), Tutorial(), 1)
    restored = editing.restore(project, admin, "tutorial", 2)
    assert project.document("tutorial", Tutorial)[0] == Tutorial()
    history.undo(project, admin, restored.id)
    assert project.document("tutorial", Tutorial)[0] == mine
    history.undo(project, admin, saved.id)
    assert project.document("tutorial", Tutorial)[0] == Tutorial()


@pytest.mark.parametrize(
    ("quiz", "message"),
    [
        (Quiz(questions=[]), "from 1 to 100 questions"),
        (with_first(text=" "), "Write the text of question 1"),
        (with_first(choices=["Only"]), "question 1 from 2 to 8 choices"),
        (with_first(choices=["a b", " a  b"]), "are the same"),
        (with_first(choices=["a", ""]), "choice 2 of question 1"),
        (with_first(right=None), "Mark the right choice of question 1"),
        (with_first(right=-1), "Mark the right choice of question 1"),
        (with_first(id="no-flag"), "the same id"),
        (with_first(pictures=[Picture(file="drawn:../icon", caption="A")]), "Upload picture 1 of question 1"),
        (with_first(pictures=[Picture(file="drawn:add", caption="")]), "a caption for picture 1"),
    ],
)
def test_a_faulty_quiz_is_refused_with_the_place_of_the_fault(project, admin, quiz, message):
    with pytest.raises(InvalidError, match=message):
        editing.save_quiz(project, admin, quiz, 1)
    assert project.document("quiz", Quiz) == (QUIZ, 1)


def test_only_administrators_edit_and_see_results(project, admin, novice, member):
    sitting.hand_in(project, novice, 1, answers(wrong=range(4)))
    sitting.hand_in(project, novice, 1, answers(wrong=[0]))
    [record] = results.by_person(project, admin)
    assert ([it["score"] for it in record.attempts], record.has_passed) == ([9, 6], True)
    questions = results.by_question(project, admin)
    assert [it.right for it in questions[:5]] == [0, 1, 1, 1, 2]
    assert [it.commonest_mistake for it in questions[3:5]] == ["Replace", None]
    assert "Keep it" not in json.dumps(history.events(project, novice))
    reviewer = member("reviewer")
    with pytest.raises(ForbiddenError):
        results.by_question(project, reviewer)
    with pytest.raises(ForbiddenError):
        editing.save_quiz(project, reviewer, QUIZ, 1)
    with pytest.raises(ForbiddenError):
        editing.restore(project, reviewer, "quiz", 1)
