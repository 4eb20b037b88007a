"""Sends an order, and sends it again only while nothing can have been billed."""

import time

from veredit.core.files import printable
from veredit.editors.base import EditError, EditorSetupError, FinalEditError
from veredit.editors.hosted.faults import fault_in
from veredit.editors.hosted.pictures import UnreadableError
from veredit.editors.hosted.service import Answer, Order, Service
from veredit.editors.settings import Budget
from veredit.llm.faults import RequestFault, Trouble
from veredit.llm.hosted import LONGEST_WAIT_S, Patience, explain

_TURNED_AWAY = (429, 503)


class Submitter:
    def __init__(self, service: Service, budget: Budget, patience: Patience) -> None:
        self._service, self._budget, self._patience = service, budget, patience
        self._has_answered = False
        self._not_before = 0.0
        """A wait that the service asked for outlasts the order that met it."""

    def __call__(self, order: Order) -> Answer:
        """Counts as one call, however often the order is turned away."""
        if (wait_s := self._not_before - time.monotonic()) > LONGEST_WAIT_S:
            raise self._error(RequestFault(Trouble.PASSING, "as it said before", wait_s, _TURNED_AWAY[0]))
        self._budget.spend()
        if wait_s > 0:
            time.sleep(wait_s)
        faults = 0
        while isinstance(outcome := self._send(order), RequestFault):
            faults += 1
            asked_s = outcome.wait_s or 0
            if not _is_unbilled(outcome) or faults >= self._patience.tries or asked_s > LONGEST_WAIT_S:
                self._not_before = time.monotonic() + asked_s
                raise self._error(outcome)
            time.sleep(self._patience.pause_s(faults, asked_s))
        return outcome

    def _send(self, order: Order) -> Answer | RequestFault:
        """A fault is returned, so that the error made from it has no traceback with the server's words."""
        outcome: Answer | RequestFault
        try:
            outcome = self._service.submit(order)
        except UnreadableError as error:
            outcome = Answer(problem=str(error))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            outcome = RequestFault(Trouble.PASSING, f"its reply cannot be read: {error}", status=200)
        except Exception as error:
            if (fault := fault_in(error)) is None:
                raise
            outcome = fault
        self._has_answered |= isinstance(outcome, Answer) or outcome.trouble is not Trouble.NO_SERVER
        return outcome

    def _error(self, fault: RequestFault) -> EditError | EditorSetupError:
        kind, message = self._verdict(fault)
        return kind(printable(self._service.endpoint.without_key(message)))

    def _verdict(self, fault: RequestFault) -> tuple[type[EditError | EditorSetupError], str]:
        endpoint, timeout_s = self._service.endpoint, self._patience.timeout_s
        said, url, model = endpoint.quote(fault.said), endpoint.url, endpoint.model
        billed = "It may have been billed, so it was not sent again. Check the account, then run again."
        match fault.trouble:
            case Trouble.KEY | Trouble.CREDIT:
                return EditorSetupError, explain(fault, endpoint, timeout_s, 1)
            case Trouble.NO_SERVER:
                return EditError if self._has_answered else EditorSetupError, explain(fault, endpoint, 0, 1)
            case Trouble.MODEL | Trouble.BLIND:
                return EditorSetupError, (
                    f"{url} has no editor named {model}, or has retired it ({said}). Check --base-url, "
                    f"or name a current model, such as {self._service.default_model}."
                )
            case Trouble.REFUSAL:
                return FinalEditError, refusal(model, said)
            case Trouble.TIMEOUT:
                return FinalEditError, f"{url} gave no reply to the order within {timeout_s:g} s. {billed}"
            case Trouble.PASSING if fault.status is None:
                return FinalEditError, f"{url} was sent the order, but {said}. {billed}"
            case Trouble.REQUEST if fault.status != 200:
                return FinalEditError, (
                    f"{url} rejected the request ({said}). Check the model's name and any extra fields."
                )
            case _ if (fault.wait_s or 0) > LONGEST_WAIT_S:
                return FinalEditError, explain(fault, endpoint, timeout_s, 1)
            case _:
                return EditError, f"{url} failed ({said}). Run again later, or check --base-url."


def refusal(model: str, said: str) -> str:
    return f"{model} refused this edit ({said}). Reword it, or use another editor."


def _is_unbilled(fault: RequestFault) -> bool:
    turned_away = fault.trouble is Trouble.PASSING and fault.status in _TURNED_AWAY
    return turned_away or fault.trouble is Trouble.NO_SERVER
