"""Taking a photo, saving the work on it, and letting it go."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Literal

from veredit.studio import clock, users
from veredit.studio.changes import Change
from veredit.studio.errors import ConflictError, ForbiddenError, InvalidError, MissingError, TooManyError
from veredit.studio.making.masks import Box, Size
from veredit.studio.making.work import Basis, Work
from veredit.studio.project import Project
from veredit.studio.texts import brief, typed
from veredit.studio.users import User

Standing = Literal["returned", "draft", "submitted", "accepted", "rejected", "dropped"]

MOST_UNFINISHED = 10
IDLE = timedelta(hours=1)

JOINED = "drafts LEFT JOIN items ON items.id = drafts.item"
STANDING = """CASE
    WHEN drafts.state != 'held' THEN 'dropped'
    WHEN items.state IN ('open', 'text') THEN 'submitted'
    WHEN items.state IN ('returned', 'accepted', 'rejected') THEN items.state
    ELSE 'draft' END"""

_CLOSED = {
    "submitted": "This pair is under review, so it cannot be changed.",
    "accepted": "This pair has been accepted, so it cannot be changed.",
    "rejected": "This pair has been rejected, so it cannot be changed.",
    "dropped": "This draft's photo has been given back, so it cannot be changed.",
}


@dataclass(frozen=True)
class Draft:
    id: int
    author: int
    item: int | None
    state: Literal["held", "abandoned", "freed"]
    standing: Standing
    note: str | None
    """The reviewer's."""
    decider: str | None
    revision: int
    tab: str | None
    saved_at: str
    work: Work
    file: str
    """This and the rest are the photo's."""
    title: str
    source: str | None
    size_wh: Size

    @property
    def is_open(self) -> bool:
        return self.standing not in _CLOSED

    @property
    def crop(self) -> Box:
        return self.work.crop_in(self.size_wh)

    @cached_property
    def basis(self) -> Basis:
        return self.work.basis(self.size_wh)

    @property
    def link(self) -> str:
        return f"/make/{self.id}"

    @property
    def subject(self) -> str:
        """Of its jobs."""
        return f"draft {self.id}"


def get(project: Project, id: int) -> Draft:
    """Whoever asks. For a person, use `own`."""
    row = project.db.row(
        f"SELECT drafts.id, drafts.author, item, drafts.state, {STANDING} AS standing, items.note, decider, "
        "revision, tab, saved_at, work, photos.file, photos.title, photos.source, files.width, files.height "
        f"FROM {JOINED} JOIN photos ON photos.id = photo JOIN files ON files.name = photos.file "
        "WHERE drafts.id = ?",
        [id],
    )
    if row is None:
        raise MissingError("There is no such draft. Check the link.")
    size_wh, work = (row.pop("width"), row.pop("height")), Work.model_validate_json(row.pop("work"))
    return Draft(**row, work=work, size_wh=size_wh)


def own(project: Project, user: User, id: int) -> Draft:
    user.require("annotator")
    draft = get(project, id)
    if draft.author != user.id:
        raise ForbiddenError("That draft is someone else's. Your own are under Make.")
    return draft


def to_change(project: Project, user: User, id: int, revision: int | None = None) -> Draft:
    """Raises ConflictError if it is closed, or has been saved since the `revision` that the user saw."""
    draft = own(project, user, id)
    if not draft.is_open:
        raise ConflictError(f"{_CLOSED[draft.standing]} Reload the page.")
    if revision is not None and revision != draft.revision:
        raise _saved_elsewhere(draft)
    return draft


def start(project: Project, user: User) -> Change:
    """On the oldest kept photo that nobody holds, and that this person has not had. `link` leads to it."""
    user.require("annotator")
    with project.change(user, "start_pair", undoable=False) as change:
        unfinished = project.db.value(
            "SELECT count(*) FROM drafts WHERE author = ? AND state = 'held' AND item IS NULL", [user.id]
        )
        if unfinished >= MOST_UNFINISHED:
            raise TooManyError(
                f"You have {unfinished} drafts. Submit or abandon one before you start another."
            )
        if (photo := next_photo(project, user)) is None:
            raise InvalidError("No kept photo is free. Keep some more under Curate.")
        draft = get(project, project.db.insert("drafts", photo=photo, author=user.id, saved_at=change.at))
        change.describe(f"started a pair from {brief(draft.title)}", draft.link)
    return change


def next_photo(project: Project, user: User) -> int | None:
    unseen = "WHERE NOT EXISTS (SELECT 1 FROM drafts WHERE drafts.photo = free_photos.photo AND author = ?)"
    return project.db.value(f"SELECT photo FROM free_photos {unseen} ORDER BY photo LIMIT 1", [user.id])


def save(project: Project, user: User, id: int, work: Work, revision: int, tab: str) -> Draft:
    """In place, with no event. `tab` names the open page, which may save again after a reply was lost.

    Raises:
        ConflictError: Another page has saved since `revision`, or the draft is closed.
    """
    tab = typed(tab, "the page's name", longest=64, required=True)
    with project.db.transaction():
        draft = to_change(project, user, id)
        if revision != draft.revision and tab != draft.tab:
            raise _saved_elsewhere(draft)
        body = work.checked(draft.size_wh).model_dump_json()
        project.db.update("drafts", id, work=body, revision=draft.revision + 1, tab=tab, saved_at=clock.now())
        return get(project, id)


def abandon(project: Project, user: User, id: int) -> Change:
    """The photo goes to someone else."""
    with project.change(user, "abandon") as change:
        draft = to_change(project, user, id)
        _drop(change, draft, "abandoned")
        change.describe(f"abandoned {brief(draft.title)}", draft.link)
    return change


def free(project: Project, user: User, id: int) -> Change:
    """Take a photo from someone who has stopped working on it."""
    user.require("admin")
    with project.change(user, "free_photo") as change:
        draft = get(project, id)
        author = users.get(project.db, draft.author)
        if not draft.is_open:
            raise ConflictError(f"{_CLOSED[draft.standing]} Reload the page.")
        if not author.suspended and draft.saved_at > clock.after(-IDLE):
            raise ConflictError(
                f"{author.name} has worked on it within the last hour. Ask them to abandon it."
            )
        _drop(change, draft, "freed")
        change.describe(f"freed {brief(draft.title)} from {author.name}'s draft", "/make?show=idle")
    return change


def _drop(change: Change, draft: Draft, state: str) -> None:
    change.update("drafts", draft.id, state=state)
    if draft.item and draft.standing == "returned":
        change.update("items", draft.item, state="withdrawn")


def _saved_elsewhere(draft: Draft) -> ConflictError:
    return ConflictError(
        f"This draft was saved from another tab or device, at {clock.in_words(draft.saved_at)}. "
        "Nothing was overwritten."
    )
