"""Stage 1: the tutorial and the quiz, their editors, and everyone's results."""

from dataclasses import asdict

from fastapi import APIRouter, Request
from fastapi.responses import Response

from veredit.review.web import Json, Me, Seen, Studio, done, page
from veredit.studio.tutorial import editing, results, sitting
from veredit.studio.tutorial.texts import Quiz, Tutorial

router = APIRouter()


class Choice(Seen):
    question: str
    choice: str


class Answers(Seen):
    answers: dict[str, str]


class NewTutorial(Seen):
    document: Tutorial


class NewQuiz(Seen):
    document: Quiz


@router.get("/learn")
def tutorial_page(request: Request, project: Studio) -> Response:
    quiz, tutorial = project.document("quiz", Quiz)[0], project.document("tutorial", Tutorial)[0]
    return page(
        request, "learn", questions=len(quiz.questions), needed=quiz.needed, data=tutorial.model_dump()
    )


@router.get("/learn/quiz")
def quiz_page(request: Request, project: Studio, me: Me) -> Response:
    return page(request, "learn-quiz", data={"paper": paper(project, me), "sections": _sections(project)})


@router.get("/api/learn/paper")
def paper(project: Studio, me: Me) -> Json:
    return asdict(sitting.paper(project, me))


@router.post("/api/learn/answers")
def choose(project: Studio, me: Me, given: Choice) -> Json:
    sitting.choose(project, me, given.version, given.question, given.choice)
    return {}


@router.post("/api/learn/attempts")
def hand_in(project: Studio, me: Me, given: Answers) -> Json:
    return sitting.hand_in(project, me, given.version, given.answers)


@router.get("/learn/results")
def results_page(request: Request, project: Studio, me: Me) -> Response:
    people, questions = results.by_person(project, me), results.by_question(project, me)
    return page(request, "learn-results", people=people, questions=questions)


@router.get("/learn/edit/{name}")
def editor_page(request: Request, project: Studio, me: Me, name: editing.Name) -> Response:
    data = saved(project, me, name) | {"name": name, "sections": _sections(project)}
    return page(request, "learn-edit", name=name, data=data)


@router.get("/api/learn/documents/{name}")
def saved(project: Studio, me: Me, name: editing.Name) -> Json:
    me.require("admin")
    document, version = project.document(name, Quiz) if name == "quiz" else project.document(name, Tutorial)
    return {"document": document.model_dump(), "version": version}


@router.post("/api/learn/documents/tutorial")
def save_tutorial(project: Studio, me: Me, given: NewTutorial) -> Json:
    return done(editing.save_tutorial(project, me, given.document, given.version))


@router.post("/api/learn/documents/quiz")
def save_quiz(project: Studio, me: Me, given: NewQuiz) -> Json:
    return done(editing.save_quiz(project, me, given.document, given.version))


@router.post("/api/learn/documents/{name}/restore")
def restore(project: Studio, me: Me, name: editing.Name, given: Seen) -> Json:
    return done(editing.restore(project, me, name, given.version))


def _sections(project: Studio) -> list[Json]:
    return [{"id": it.id, "title": it.title} for it in project.document("tutorial", Tutorial)[0].sections]
