"""What kind of trouble a request to an image service met, whichever SDK sent it."""

import re
from typing import Any

from veredit.llm.faults import RequestFault, Trouble, http_fault, transport_fault

_BY_WORDS = {
    Trouble.REFUSAL: r"SensitiveContentDetected|(Request|Content) Moderated",
    Trouble.CREDIT: r"AccountOverdue|SetLimitExceeded|credits are depleted|\blimit: 0\b",
    Trouble.MODEL: (
        r"^HTTP 410|ModelNotOpen|InvalidEndpointOrModel|\bmodel invalid_value"
        r"|\bmodel\b.{0,60}\b(shut down|retired|no longer available)"
    ),
}


def fault_in(error: Exception) -> RequestFault | None:
    """None unless the error comes from the network or from a server's status."""
    if isinstance(error, RequestFault):
        return error
    if (response := getattr(error, "response", None)) is not None:
        return service_fault(response.status_code, body_of(response), response.headers)
    return transport_fault(error)


def service_fault(status: int, body: object, headers: Any = None) -> RequestFault:
    """As for a chat model, and by the words that only image services use."""
    fault = http_fault(status, body, headers or {})
    kinds = (kind for kind, words in _BY_WORDS.items() if re.search(words, fault.said, re.IGNORECASE))
    fault.trouble = next(kinds, fault.trouble)
    return fault


def body_of(response: Any) -> Any:
    """Its JSON, or else its text."""
    try:
        return response.json()
    except ValueError:
        return response.text
