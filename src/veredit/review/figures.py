"""The dashboard's charts. Reading 50,000 instructions takes most of a minute, so a worker draws them."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from veredit.core.files import replacing
from veredit.studio.project import Project

Scope = Literal["accepted", "all"]


class Drawn(BaseModel):
    revision: int = -1
    """As `overview.revision` was before they were drawn."""
    html: str = ""


def kept(project: Project, scope: Scope) -> Drawn:
    try:
        return Drawn.model_validate_json(_path(project, scope).read_bytes())
    except (OSError, ValidationError):
        return Drawn()


def keep(project: Project, scope: Scope, drawn: Drawn) -> None:
    with replacing(_path(project, scope)) as temporary:
        temporary.write_text(drawn.model_dump_json(), encoding="utf-8")


def _path(project: Project, scope: Scope) -> Path:
    return project.home / "previews" / f"figures-{scope}.json"
