"""The answers that count, gathered by question."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from veredit.studio.blind import sightings
from veredit.studio.blind.plan import AXES
from veredit.studio.project import Project

Outcome = Literal["first", "second", "tie", "bad"]


class Entry(NamedTuple):
    """A judged item."""

    id: int
    state: str
    editor: str | None
    score: float | None
    source: str
    """The same for the same content. Judgements of one source are not independent."""


class Vote(NamedTuple):
    rater: str
    at: str
    outcome: Outcome
    choice: str
    """As the rater saw it, with `left` and `right`."""


class Rating(NamedTuple):
    rater: str
    at: str
    points: tuple[int, ...]
    """In the order of `AXES`."""


@dataclass
class Comparison:
    first: Entry
    second: Entry
    votes: list[Vote] = field(default_factory=list)

    @property
    def outcome(self) -> Outcome | None:
        """What more than half of its raters said."""
        outcomes = [it.outcome for it in self.votes]
        return next((it for it in outcomes if 2 * outcomes.count(it) > len(outcomes)), None)

    @property
    def ranked(self) -> tuple[Entry, Entry] | None:
        """The winner and the loser."""
        outcome = self.outcome
        if outcome == "first":
            return self.first, self.second
        return (self.second, self.first) if outcome == "second" else None


@dataclass
class Rated:
    entry: Entry
    ratings: list[Rating] = field(default_factory=list)

    def mean(self, axis: int) -> float:
        return sum(it.points[axis] for it in self.ratings) / len(self.ratings)


@dataclass(frozen=True)
class Judgements:
    comparisons: list[Comparison]
    rated: list[Rated]
    left_out: dict[str, Counter[str]]
    """For `compare` and `rate`, the single answers that do not count, by a phrase that says why."""


_ENTRIES = """
    SELECT items.id, state, iif(author, 'Annotators', coalesce(editor, robot)), score,
        json_extract(body, '$.source')
    FROM items JOIN records USING (id) WHERE items.id IN (SELECT item FROM sightings)"""
_ANSWERS = f"""
    SELECT question, first, second, flipped, outdated, suspended, name, at, choice,
        {", ".join(it.name for it in AXES)}
    FROM blind_answers JOIN trials ON trials.id = trial JOIN blind_questions ON blind_questions.id = question
    JOIN users ON users.id = user ORDER BY blind_answers.id"""
_OUTCOMES: dict[str, tuple[Outcome, Outcome]] = {
    "left": ("first", "second"),
    "right": ("second", "first"),
    "tie": ("tie", "tie"),
    "bad": ("bad", "bad"),
}
_GONE = {"withdrawn", "lost"}


def read(project: Project, *, with_suspended: bool = False) -> Judgements:
    sightings.catch_up(project)
    cursor = project.db.connection.cursor()
    cursor.row_factory = None  # tuples are quicker
    answers = cursor.execute(_ANSWERS).fetchall()
    entries = {row[0]: Entry._make((*row[:-1], group_of(row[-1]))) for row in cursor.execute(_ENTRIES)}
    gone = {id for id, entry in entries.items() if entry.state in _GONE}
    comparisons: dict[int, Comparison] = {}
    rated: dict[int, Rated] = {}
    left_out: dict[str, Counter[str]] = {"compare": Counter(), "rate": Counter()}
    for question, first, second, flipped, outdated, suspended, rater, at, choice, *points in answers:
        counts = left_out["compare" if second else "rate"]
        if outdated:
            counts["answers on results that have since changed"] += 1
        elif first in gone or second in gone:
            counts["answers on withdrawn or removed work"] += 1
        elif suspended and not with_suspended:
            counts["answers of suspended raters"] += 1
        elif second:
            if question not in comparisons:
                comparisons[question] = Comparison(entries[first], entries[second])
            comparisons[question].votes.append(Vote(rater, at, _OUTCOMES[choice][flipped], choice))
        else:
            if question not in rated:
                rated[question] = Rated(entries[first])
            rated[question].ratings.append(Rating(rater, at, tuple(points)))
    return Judgements(list(comparisons.values()), list(rated.values()), left_out)


def group_of(source: str) -> str:
    """
    >>> group_of("sources/4120da4f/cat.png"), group_of("mine/cat.png")
    ('4120da4f', 'mine/cat.png')
    """
    parts = source.split("/")
    return parts[1] if len(parts) == 3 and parts[0] == "sources" else source
