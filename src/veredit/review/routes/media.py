"""An item's pictures and videos. The browser names an item and a role, and never a path."""

from fastapi import APIRouter
from fastapi.responses import FileResponse

from veredit.review.routes.files import LASTING, Size
from veredit.review.web import Json, Me, PathId, Studio
from veredit.studio import items, media
from veredit.studio.project import Project
from veredit.studio.users import User

router = APIRouter()


@router.get("/media/items/{id}/{role}")
def file(
    project: Studio, me: Me, id: PathId, role: str, size: Size | None = None, full: bool = False, v: str = ""
) -> FileResponse:
    """Browsers may keep it if `v` is the file's present version."""
    _admit(project, me, id)
    version = media.version_of(media.files_of(project, items.record_of(project, id), role))
    path = media.full_path_of(project, id, role) if full else media.path_of(project, id, role, size)
    return FileResponse(path, headers=LASTING if v == version else None)


@router.get("/media/items/{id}/{role}/timing")
def timing(project: Studio, me: Me, id: PathId, role: str) -> Json:
    _admit(project, me, id)
    return media.preview_of(project, id, role).model_dump(include={"size_wh", "times_s"})


def _admit(project: Project, user: User, id: int) -> None:
    if items.get(project, id)["author"] != user.id:
        user.require("reviewer")
