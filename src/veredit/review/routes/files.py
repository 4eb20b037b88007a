"""Uploading pictures, and showing them."""

from dataclasses import asdict
from enum import IntEnum

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse

from veredit.core.errors import InputError
from veredit.review.guard import UPLOADS
from veredit.review.web import Json, Me, Studio
from veredit.studio import files
from veredit.studio.media import previews
from veredit.studio.texts import brief

router = APIRouter()

LASTING = {"Cache-Control": "private, max-age=43200, immutable"}
"""For an address whose content never changes."""


class Size(IntEnum):
    """The longer side of a smaller copy."""

    SMALL = 320
    MEDIUM = 960


@router.post(UPLOADS)
async def upload(request: Request, project: Studio, me: Me, name: str = "") -> Json:
    """The body is the picture itself, whose length `guard` has checked. `name` is only for messages."""
    me.require("annotator")
    with files.scratch(project) as folder:
        with (path := folder / folder.name).open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)
        try:
            return asdict(await run_in_threadpool(files.store, project, path, me))
        except InputError as error:
            raise InputError(str(error).replace(path.name, brief(name) or "The file")) from None


@router.get("/files/{name}")
def picture(project: Studio, name: str, size: Size | None = None) -> FileResponse:
    """Upright, in a form that browsers show, and at most 2048 pixels a side."""
    relative, cache = files.get(project, name).relative, previews(project)
    shown = cache.thumbnail(relative, size.value) if size else cache.get(relative).path
    return FileResponse(project.folder.resolve(shown), headers=LASTING)
