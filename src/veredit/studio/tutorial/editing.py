"""An administrator's changes to the tutorial and the quiz. An error names the part that is at fault."""

from collections.abc import Sequence
from typing import Literal

from veredit.studio import files
from veredit.studio.changes import Change
from veredit.studio.errors import InvalidError, MissingError
from veredit.studio.project import Project
from veredit.studio.texts import typed
from veredit.studio.tutorial.texts import Picture, Question, Quiz, Section, Tutorial, drawings
from veredit.studio.users import User

Name = Literal["tutorial", "quiz"]

_MOST_PARTS = 100
_MOST_PICTURES = 12
_MOST_CHOICES = 8


def save_tutorial(project: Project, user: User, tutorial: Tutorial, version: int) -> Change:
    user.require("admin")
    _check_parts(tutorial.sections, "tutorial", "section")
    sections = [_section(project, it, f"section {number}") for number, it in enumerate(tutorial.sections, 1)]
    return _save(project, user, "tutorial", Tutorial(sections=sections), version, "edited the")


def save_quiz(project: Project, user: User, quiz: Quiz, version: int) -> Change:
    """Whoever has passed stays qualified."""
    user.require("admin")
    _check_parts(quiz.questions, "quiz", "question")
    questions = [_question(project, it, f"question {number}") for number, it in enumerate(quiz.questions, 1)]
    return _save(
        project, user, "quiz", quiz.model_copy(update={"questions": questions}), version, "edited the"
    )


def restore(project: Project, user: User, name: Name, version: int) -> Change:
    user.require("admin")
    return _save(
        project, user, name, Quiz() if name == "quiz" else Tutorial(), version, "restored the default"
    )


def _save(
    project: Project, user: User, name: Name, document: Tutorial | Quiz, version: int, did: str
) -> Change:
    with project.change(user, f"learn.{name}") as change:
        project.save_document(change, name, document, version)
        change.describe(f"{did} {name}", f"/learn/edit/{name}")
    return change


def _check_parts(parts: Sequence[Section | Question], name: Name, part: str) -> None:
    if not 0 < len(parts) <= _MOST_PARTS:
        raise InvalidError(f"Give the {name} from 1 to {_MOST_PARTS} {part}s. It has {len(parts)}.")
    if len({it.id for it in parts}) < len(parts):
        raise InvalidError(f"Two {part}s have the same id. Give each its own.")


def _section(project: Project, section: Section, place: str) -> Section:
    return Section(
        id=section.id,
        title=typed(section.title, f"the title of {place}", longest=120, required=True),
        text=typed(section.text, f"the text of {place}", longest=20_000, required=not section.pictures),
        pictures=_pictures(project, section.pictures, place),
    )


def _question(project: Project, question: Question, place: str) -> Question:
    text = typed(question.text, f"the text of {place}", required=True)
    choices = [
        typed(it, f"choice {number} of {place}", longest=400, required=True)
        for number, it in enumerate(question.choices, 1)
    ]
    if not 2 <= len(choices) <= _MOST_CHOICES:
        raise InvalidError(f"Give {place} from 2 to {_MOST_CHOICES} choices. It has {len(choices)}.")
    if len({" ".join(it.split()) for it in choices}) < len(choices):
        raise InvalidError(f"Two choices of {place} are the same. Change or remove one.")
    if question.right not in range(len(choices)):
        raise InvalidError(f"Mark the right choice of {place}.")
    explanation = typed(question.explanation, f"the explanation of {place}")
    pictures = _pictures(project, question.pictures, place)
    return question.model_copy(
        update={"text": text, "choices": choices, "explanation": explanation, "pictures": pictures}
    )


def _pictures(project: Project, pictures: list[Picture], place: str) -> list[Picture]:
    if len(pictures) > _MOST_PICTURES:
        raise InvalidError(f"Remove some pictures from {place}: the limit is {_MOST_PICTURES}.")
    checked = []
    for number, picture in enumerate(pictures, 1):
        what = f"picture {number} of {place}"
        if picture.file not in drawings():
            try:
                files.get(project, typed(picture.file, f"the name of {what}"))
            except MissingError:
                raise InvalidError(f"Upload {what} again: the project does not have it.") from None
        caption = typed(picture.caption, f"a caption for {what}", longest=400, required=True)
        checked.append(Picture(file=picture.file.strip(), caption=caption))
    return checked
