"""The tutorial and the quiz, as documents. Their texts are plain, with marks that only the page reads."""

import tomllib
from functools import cache
from importlib import resources
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

Key = Annotated[str, Field(pattern=r"^[a-z0-9-]{1,40}$")]


@cache
def _default(name: str) -> dict[str, Any]:
    return tomllib.loads(resources.files(__package__).joinpath(f"{name}.toml").read_text(encoding="utf-8"))


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Picture(_Part):
    file: str
    """As `files.store` named it, or `drawn:` and the name of a drawing that comes with the studio."""
    caption: str


class Section(_Part):
    id: Key
    title: str
    text: str
    pictures: list[Picture] = []


class Tutorial(_Part):
    sections: list[Section] = Field(
        default_factory=lambda: _default("tutorial")["sections"], validate_default=True
    )


class Question(_Part):
    id: Key
    text: str
    pictures: list[Picture] = []
    choices: list[str]
    right: int | None = None
    """The place of the right choice, from 0. A saved question has one."""
    explanation: str = ""
    section: Key | None = None
    """What someone who gets it wrong is sent back to."""

    @property
    def answer(self) -> str:
        assert self.right is not None
        return self.choices[self.right]


class Quiz(_Part):
    questions: list[Question] = Field(
        default_factory=lambda: _default("quiz")["questions"], validate_default=True
    )
    pass_mark: int = Field(default=80, ge=1, le=100)
    """In percent."""
    attempts_per_hour: int = Field(default=3, ge=1, le=100)

    @property
    def needed(self) -> int:
        """The fewest right answers that pass."""
        return -(-self.pass_mark * len(self.questions) // 100)


def drawings() -> set[str]:
    parts: list[Section | Question] = [*Tutorial().sections, *Quiz().questions]
    return {picture.file for part in parts for picture in part.pictures}
