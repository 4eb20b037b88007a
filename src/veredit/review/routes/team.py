"""Accounts and invitations, for administrators."""

from fastapi import APIRouter, Request
from fastapi.responses import Response

from veredit.review.web import Body, Json, Me, PathId, Seen, Studio, done, page
from veredit.studio import accounts, passwords
from veredit.studio.users import ROLES, Role, User

router = APIRouter()


class Invitation(Body):
    role: Role
    note: str = ""
    qualified: bool = False


class Member(Seen):
    role: Role | None = None
    qualified: bool | None = None
    suspended: bool | None = None


@router.get("/team")
def team_page(request: Request, project: Studio, me: Me) -> Response:
    me.require("admin")
    members = [(User.of(it), it["joined_at"]) for it in project.db.rows("SELECT * FROM users ORDER BY id")]
    return page(
        request,
        "team",
        members=members,
        invitations=accounts.open_invitations(project),
        roles=ROLES,
        has_password=bool(passwords.stored_for(project.db, me.id)),
        is_local=request.url.hostname in ("127.0.0.1", "localhost", "::1"),
    )


@router.post("/api/invitations")
def invite(project: Studio, me: Me, given: Invitation) -> Json:
    token = accounts.invite(project, me, given.role, note=given.note, qualified=given.qualified)
    return {"path": f"/join/{token}"}


@router.post("/api/invitations/{id}/revoke")
def revoke(project: Studio, me: Me, id: PathId, given: Seen) -> Json:
    return done(accounts.revoke(project, me, id, given.version))


@router.post("/api/users/{id}")
def update(project: Studio, me: Me, id: PathId, given: Member) -> Json:
    return done(accounts.update(project, me, id, **given.model_dump()))


@router.post("/api/users/{id}/reset")
def reset(project: Studio, me: Me, id: PathId) -> Json:
    return {"path": f"/join/{accounts.reset_link(project, me, id)}"}
