"""Waits for a task at Black Forest Labs, and fetches its picture. It is paid for, whatever fails here."""

import time
from typing import Any

import httpx2

from veredit.core.files import printable
from veredit.editors.base import FinalEditError
from veredit.editors.hosted.faults import body_of, fault_in, service_fault
from veredit.editors.hosted.pictures import decoded
from veredit.editors.hosted.service import Answer
from veredit.llm.endpoint import Endpoint
from veredit.llm.faults import RequestFault, Trouble
from veredit.llm.hosted import Patience

_VENDOR_DOMAIN = "bfl.ai"
_RUNNING = ("Pending", "Reasoning", "Generating")
_REFUSED = ("Request Moderated", "Content Moderated")
_FAILED = ("Error", "Task not found")
_REQUEST_S = 60.0
_FAULTS_IN_A_ROW = 10


def collect(url: str, facts: dict[str, Any], endpoint: Endpoint, patience: Patience) -> Answer:
    """The task's outcome. Raises FinalEditError if that stays unknown, since a new try would pay again."""
    deadline = time.monotonic() + patience.timeout_s
    faults = 0
    with httpx2.Client(timeout=min(patience.timeout_s, _REQUEST_S)) as client:
        while not isinstance(outcome := _look(client, url, facts, endpoint), Answer):
            faults = faults + 1 if outcome and outcome.wait_s is None else 0
            pause_s = patience.pause_s(faults, outcome.wait_s) if outcome else patience.backoff_s
            if faults >= _FAULTS_IN_A_ROW or time.monotonic() + pause_s > deadline:
                said = outcome.said if outcome else f"it was not ready within {patience.timeout_s:g} s"
                raise FinalEditError(
                    f"Task {facts.get('request_id')} is paid for, but its picture could not be collected "
                    f"({printable(endpoint.quote(said))}). Run again soon to collect it, "
                    "or with another --seed to order a new one."
                )
            time.sleep(pause_s)
    return outcome


def may_hold_key(url: str, base_url: str) -> bool:
    """Whether the address is on the base URL's host or the vendor's domain, and no less encrypted."""
    there, base = httpx2.URL(url), httpx2.URL(base_url)
    if there.host == base.host:
        return there.scheme in ("https", base.scheme)
    return there.scheme == "https" and f".{there.host}".endswith(f".{_VENDOR_DOMAIN}")


def _look(
    client: httpx2.Client, url: str, facts: dict[str, Any], endpoint: Endpoint
) -> Answer | RequestFault | None:
    """None while the task runs. A fault is returned, so that no traceback holds the server's words."""
    try:
        response = client.get(url, headers={"x-key": endpoint.key} if may_hold_key(url, endpoint.url) else {})
        body = body_of(response)
        status = body.get("status") if isinstance(body, dict) else None  # it comes with 404 and 503 too
        if status in (*_REFUSED, *_FAILED):
            problem = f"{status}: {body['details']}" if body.get("details") else status
            return Answer(problem=problem, is_refusal=status in _REFUSED, facts=facts)
        if status == "Ready":
            download = client.get(body["result"]["sample"], follow_redirects=True)
            if not download.is_success:
                return service_fault(download.status_code, "the download failed", download.headers)
            return Answer(decoded(download.content), facts=facts)
        fault = service_fault(response.status_code, body, response.headers)
        is_running = status in _RUNNING or (status and response.is_success)
        return None if is_running and fault.wait_s is None else fault
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, LookupError, TypeError) as error:
        return fault_in(error) or RequestFault(Trouble.PASSING, f"the reply cannot be read: {error}")
