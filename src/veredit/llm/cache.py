"""Replies on disk, found by the content of the request. A cache that does not work is only slow."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from pydantic import TypeAdapter

from veredit.core.files import replacing
from veredit.llm.messages import Part, Reply, Request

_FORMAT = 1
_REPLIES = TypeAdapter(list[Reply])


def request_key(request: Request, *context: object) -> str:
    """Changes with every pixel, word and setting of the request, and with the JSON values in `context`."""
    messages = [[message.role, *map(_content, message.parts)] for message in request.messages]
    return _digest([_FORMAT, context, {**vars(request), "messages": messages}])


class ReplyCache:
    """One file a request. It holds the replies, and nothing of the request."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, key: str) -> list[Reply] | None:
        try:
            entry = json.loads(self._path(key).read_bytes())
            if entry["checksum"] != _digest([key, entry["replies"]]):
                return None
            return [replace(reply, cached=True) for reply in _REPLIES.validate_python(entry["replies"])]
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def put(self, key: str, replies: Sequence[Reply]) -> None:
        stored = [asdict(reply) for reply in replies]
        with suppress(OSError), replacing(self._path(key)) as temporary:
            temporary.write_text(json.dumps({"replies": stored, "checksum": _digest([key, stored])}))

    def _path(self, key: str) -> Path:
        return self._folder / key[:2] / f"{key}.json"


def _content(part: Part) -> object:
    return part if isinstance(part, str) else [part.shape, hashlib.sha256(part.tobytes()).hexdigest()]


def _digest(value: object) -> str:
    # Keys stay unsorted, since the order of a schema's properties is the order in which a model writes.
    return hashlib.sha256(json.dumps(value, default=dict).encode()).hexdigest()
