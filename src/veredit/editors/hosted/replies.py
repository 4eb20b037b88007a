"""Paid replies on disk, found by the content of the order."""

import hashlib
import json
import tempfile
from pathlib import Path

from veredit.core.files import replacing, stable_id
from veredit.editors.base import EditorSetupError, Task
from veredit.editors.hosted.pictures import decoded
from veredit.editors.hosted.service import Answer, Order
from veredit.llm.endpoint import Endpoint
from veredit.llm.messages import png


class Receipt:
    """The place of one order's reply: a JSON file, and a PNG beside it if the reply has a picture."""

    def __init__(self, folder: Path, endpoint: Endpoint, order: Order, task: Task) -> None:
        sent = [it and hashlib.sha256(it.data).hexdigest() for it in (*order.pictures, order.mask)]
        parts = endpoint.url, order.prompt, sent, order.fields, task.seed, task.attempt
        self.path = folder / f"{stable_id(endpoint.model, *parts)}.json"
        self._picture = self.path.with_suffix(".png")

    def read(self) -> Answer | None:
        """None if there is none, or if it is damaged."""
        try:
            entry = json.loads(self.path.read_bytes())
            picture = decoded(self._picture.read_bytes()) if entry["has_picture"] else None
            return Answer(
                picture, entry["polling_url"], entry["problem"], entry["is_refusal"], entry["facts"]
            )
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def check_writable(self) -> None:
        """Before paying for a reply that could not be kept."""
        folder = self.path.parent
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise EditorSetupError(
                f"Paid replies cannot be kept in {folder}: {error.strerror}. Make it a writable folder."
            ) from error

    def write(self, answer: Answer) -> None:
        """The JSON goes last, so that it never speaks of a picture that is not there."""
        if answer.picture is not None:
            with replacing(self._picture) as temporary:
                temporary.write_bytes(png(answer.picture))
        entry = {name: value for name, value in vars(answer).items() if name != "picture"}
        with replacing(self.path) as temporary:
            temporary.write_text(json.dumps({**entry, "has_picture": answer.picture is not None}))
