"""Keeps a key out of what is stored or logged, should a server echo it."""

import logging
from dataclasses import dataclass, replace
from typing import Any

from veredit.core.files import printable
from veredit.editors.hosted.service import Answer
from veredit.llm.endpoint import Endpoint

_LOGGERS = (
    "httpx",
    "httpx2",
    "httpcore.http11",
    "httpcore2.http11",
    "openai._base_client",
    "volcenginesdkarkruntime._base_client",
)


def hidden(value: Any, endpoint: Endpoint) -> Any:
    """A JSON value, without the key."""
    if isinstance(value, dict):
        return {hidden(name, endpoint): hidden(it, endpoint) for name, it in value.items()}
    if isinstance(value, list):
        return [hidden(it, endpoint) for it in value]
    return printable(endpoint.without_key(value)) if isinstance(value, str) else value


def without_key(answer: Answer, endpoint: Endpoint) -> Answer:
    return replace(
        answer,
        polling_url=hidden(answer.polling_url, endpoint),
        problem=printable(endpoint.quote(answer.problem)),
        facts=hidden(answer.facts, endpoint),
    )


def hide_from_logs(endpoint: Endpoint) -> None:
    """The HTTP clients log addresses, status lines and the headers of replies."""
    for name in _LOGGERS:
        logging.getLogger(name).addFilter(_Hider(endpoint))


@dataclass(frozen=True)
class _Hider:
    """Equal ones are added to a logger only once."""

    endpoint: Endpoint

    def filter(self, record: logging.LogRecord) -> bool:
        message = record.getMessage()
        if record.exc_info:
            message += f"\n{logging.Formatter().formatException(record.exc_info)}"
        if (safe := self.endpoint.without_key(message)) != message:
            record.msg, record.args, record.exc_info = safe, (), None
        return True
