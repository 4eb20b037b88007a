"""The record of one edit: a line of `edits.jsonl`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import PurePosixPath
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from veredit.core.errors import failure_of
from veredit.core.files import printable

Status = Literal["accepted", "rejected", "unverified", "failed"]


class _Stored(BaseModel):
    # Fields that another program or a later version added survive a rewrite.
    model_config = ConfigDict(extra="allow", frozen=True, allow_inf_nan=False)


class Principle(_Stored):
    """One question about an edit, and its answer."""

    kind: Literal["keep", "follow", "quality"]
    question: str
    passed: bool | None
    """None when it could not be checked."""
    evidence: str
    """What was measured, in words."""
    measures: dict[str, float] = Field(default_factory=dict)
    """The numbers behind `evidence`, with the unit in the name."""
    boxes_xyxy: list[tuple[int, int, int, int]] = Field(default_factory=list)
    """Where in the result to look, in pixels."""
    frame: int | None = None
    """For a clip, the frame (from 0) that `boxes_xyxy` refer to."""


class Candidate(_Stored):
    """One try at a step."""

    editor: str
    round: int
    """0 for the first candidates, and then the number of the retry."""
    status: Status
    reason: str | None = None
    score: float | None = Field(default=None, ge=0, le=10)
    chosen: bool = False
    """Whether the chain went on from it."""
    picture: str | None = None
    """A JPEG of at most 1024 px a side. None if the editor gave nothing."""
    feedback: list[str] = Field(default_factory=list)
    """What the editor was told about earlier tries."""
    restorer: str | None = None
    principles: list[Principle] = Field(default_factory=list)
    provenance: dict[str, Any] = Field(default_factory=dict)


class Step(_Stored):
    """One simple edit on the way to the result. The step of a robot edit has only the first three fields."""

    instruction: str
    editor: str
    result: str | None = None
    """The picture after this step. None if the chain went on without it."""
    category: str | None = None
    """HumanEdit's."""
    status: Status | None = None
    reason: str | None = None
    score: float | None = Field(default=None, ge=0, le=10)
    mask: str | None = None
    """All that this step changed."""
    restorer: str | None = None
    """The one that ran, if the editor had degraded the picture."""
    notes: list[str] = Field(default_factory=list)
    candidates: list[Candidate] = Field(default_factory=list)


class FrameRun(_Stored):
    """Frames in a row that are not valid, for one cause. They count from 0, and `last` is one of them."""

    first: int
    last: int
    cause: str
    stage: str | None = None
    """Of the pipeline. None where nothing went wrong, as when no hand is in view."""


class FrameAudit(_Stored):
    """Which frames of a robot edit can be trained on."""

    total: int
    tracked: int
    """Those with a hand, less those in which supplied tracking dropped out."""
    valid: int
    causes: dict[str, int] = Field(default_factory=dict)
    """How many frames are not valid for each cause, commonest first."""
    invalid: list[FrameRun] = Field(default_factory=list)

    @classmethod
    def of(cls, marks: Sequence[tuple[str, str | None] | None], tracked: int) -> "FrameAudit":
        """From each frame's cause and stage, or None where it is valid."""
        runs, first = [], 0
        for mark, run in groupby(marks):
            count = len(list(run))
            if mark:
                runs.append(FrameRun(first=first, last=first + count - 1, cause=mark[0], stage=mark[1]))
            first += count
        causes = dict(Counter(mark[0] for mark in marks if mark).most_common())
        return cls(total=len(marks), tracked=tracked, valid=marks.count(None), causes=causes, invalid=runs)


class Base(_Stored):
    """One candidate for where a robot's arms stand."""

    rank: int
    chosen: bool
    valid_share: float
    """Of the frames with a hand, those in which no arm has a fault."""
    T_world_base: dict[str, list[list[float]]]
    """By side."""
    picture: str


class Captions(_Stored):
    """What a model says that the two pictures show."""

    source: str
    result: str
    model: str
    """Who wrote them."""


class Review(_Stored):
    """What people made of an edit in the review studio."""

    decision: Literal["accepted", "rejected", "returned", "replaced"] | None = None
    """`replaced` by another run. None if they only labelled it, or rejected some of its frames."""
    by: str | None = None
    at: str | None = None
    """ISO 8601, in UTC."""
    note: str | None = None
    frames: list[FrameRun] = Field(default_factory=list)
    """The frames that they rejected."""
    result_sha256: str | None = None
    """Of the file that they saw. The review holds for no other."""
    replaced: dict[str, Any] = Field(default_factory=dict)
    """What the record held before, in each field that the review changed."""


class Record(_Stored):
    """One edit. Paths use `/`, and are relative to the run folder when they lie inside it."""

    id: str
    source: str
    result: str | None
    instruction: str
    status: Status
    reason: str | None = None
    """Why it was not accepted, and what to try."""
    score: float | None = Field(default=None, ge=0, le=10)
    spread: float | None = None
    """The standard deviation of the scores that `score` is the mean of."""
    reasoning: str | None = None
    """A reasoning judge's own words."""
    principles: list[Principle] = Field(default_factory=list)
    masks: dict[str, str] = Field(default_factory=dict)
    """White inside: a PNG for a still, a lossless grey video for a clip."""
    robot: str | None = None
    trajectory: str | None = None
    task: str | None = None
    """What the hands are doing, in a dataset's words."""
    frames: FrameAudit | None = None
    bases: list[Base] = Field(default_factory=list)
    third_person: str | None = None
    """A video of the arms from outside."""
    notes: list[str] = Field(default_factory=list)
    """What the user should know about the input, whatever the status."""
    stages: dict[str, str] = Field(default_factory=dict)
    """A small picture of each stage by its title, in order."""
    steps: list[Step] = Field(default_factory=list)
    category: str | None = None
    """HumanEdit's, where a person or a data set gave one."""
    description: str | None = None
    """What the result shows, in its author's words."""
    core: bool | None = None
    """Whether it is in the core subset."""
    needs_mask: bool | None = None
    """Whether the instruction alone leaves open where to edit. None if nobody has said."""
    captions: Captions | None = None
    review: Review | None = None
    provenance: dict[str, Any] = Field(default_factory=dict)

    @property
    def title(self) -> str:
        """What to call it. An episode's videos share their file names, and so do a source's candidates."""
        given = self.provenance.get("episode") or self.provenance.get("name")
        return str(given or PurePosixPath(self.source).name)

    @property
    def source_key(self) -> str:
        """The same for copies of one source that have different names."""
        path = PurePosixPath(self.source)
        return path.parent.name if path.parent.parent.name == "sources" else self.source

    def reviewed(self, review: Review, changes: Mapping[str, Any]) -> "Record":
        """With these fields changed, as JSON values, in a way that `unreviewed` takes back."""
        own = self.unreviewed().model_dump(mode="json")
        noted = review.model_copy(update={"replaced": {name: own.get(name) for name in changes}})
        return Record.model_validate(own | dict(changes) | {"review": noted})

    def unreviewed(self) -> "Record":
        """As it was before anyone looked at it."""
        if self.review is None:
            return self
        return Record.model_validate(self.model_dump(mode="json") | self.review.replaced | {"review": None})

    def failed_by(self, error: Exception) -> "Record":
        cause, reason = failure_of(error)
        provenance = self.provenance | {"failure": cause}
        return self.model_copy(
            update={"status": "failed", "reason": printable(reason), "provenance": provenance}
        )
