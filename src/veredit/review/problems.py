"""From an error to a reply that says what happened."""

import logging

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from starlette.exceptions import HTTPException

from veredit.core.errors import InputError, UsageError, VereditError
from veredit.core.files import printable
from veredit.review.web import page
from veredit.studio import errors

_log = logging.getLogger("uvicorn.error")


class TooLargeError(VereditError):
    """A request's body is over its limit."""


_KINDS: dict[type[Exception], tuple[int, str]] = {
    errors.SignedOutError: (401, "Signed out"),
    errors.ForbiddenError: (403, "Not open to you"),
    errors.MissingError: (404, "Not found"),
    errors.ConflictError: (409, "Someone was quicker"),
    TooLargeError: (413, "Too large"),
    errors.TooManyError: (429, "Too many"),
    **dict.fromkeys((errors.InvalidError, InputError, UsageError), (422, "That does not work")),
    VereditError: (503, "The studio cannot do this now"),
}


def wants_page(request: Request) -> bool:
    return request.method == "GET" and not request.url.path.startswith(("/api/", "/media/", "/files/"))


def answer(request: Request, error: Exception) -> Response:
    """A page for a page, and otherwise `{"error": "..."}`."""
    status, title, message = _explained(error)
    message = printable(message).replace(f"{request.app.state.project.folder.path}/", "")
    if wants_page(request):
        return page(request, "problem", status=status, title=title, message=message)
    return JSONResponse({"error": message}, status)


def _explained(error: Exception) -> tuple[int, str, str]:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"][1:])) or "the request"
        return 422, "That does not work", f"Check {field}: {first['msg']}."
    if isinstance(error, HTTPException):
        return error.status_code, error.detail, f"{error.detail}. Check the address."
    for kind, (status, title) in _KINDS.items():
        if isinstance(error, kind):
            return status, title, str(error)
    if isinstance(error, OSError):
        _log.error("%s", error)
        message = f"The project's files cannot be used: {error.strerror}. Check its disk and permissions."
        return 503, "The studio cannot do this now", message
    message = "The studio hit a fault of its own. Its terminal shows the traceback: please report that."
    return 500, "Something went wrong", message
