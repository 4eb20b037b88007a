"""How far the work is, and what the data looks like."""

from fastapi import APIRouter, Request
from fastapi.responses import Response

from veredit.review.web import Me, page

router = APIRouter()


@router.get("/dashboard")
def dashboard(request: Request, me: Me) -> Response:
    return page(request, "problem", title="Dashboard", message="")
