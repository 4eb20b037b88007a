"""What an editor's pictures depend on, so that a run is resumed only while they would come out the same."""

import hashlib
import inspect
from contextlib import suppress
from pathlib import Path
from typing import Any

from veredit.bench.model import Case
from veredit.bench.running.entrants import Entrant
from veredit.core.files import file_digest, printable, stable_id


def of_entrant(entrant: Entrant, seed: int) -> dict[str, Any]:
    """Plain JSON. A server's address may hold a key, so only its hash is kept."""
    editor = entrant.editor
    kind, _, argument = entrant.editor_name.partition(":")
    identity = {
        "editor": printable(entrant.editor_name),
        "mode": entrant.mode,
        "masks": entrant.masks,
        "options": printable(str(sorted(entrant.options.items()))) if entrant.options else None,
        "loras": [[printable(it), _files(it) or _files(it.rpartition(":")[0])] for it in entrant.loras],
        "server": entrant.url and _hashed(entrant.url),
        "precision": entrant.precision != "auto" and entrant.precision,
        "restorer": entrant.mode in ("restored", "full") and printable(entrant.restorer),
    }
    if not isinstance(editor, str):
        # Two functions can share their name and their code, and differ in what they close over.
        identity |= {"name": printable(entrant.title), "code": _code(editor)}
    elif kind == "python":
        identity["code"] = _module(argument.rpartition(":")[0])
    elif kind == "diffusers":
        identity["weights"] = _files(argument.strip())
    return {name: value for name, value in identity.items() if value} | {"seed": seed}


def of_task(case: Case, entrant: dict[str, Any]) -> str:
    """Changes with the entrant's identity, and with the content of all that it is given."""
    given = [case.source, case.mask if entrant.get("masks") else None, *case.references]
    return stable_id(printable(case.id), case.instruction, [it and _content(it) for it in given], entrant)


def _content(path: Path) -> str | None:
    with suppress(OSError):
        return file_digest(path)[:16]
    return None


def _code(editor: Any) -> str | None:
    with suppress(OSError, TypeError):
        return _hashed(inspect.getsource(editor if inspect.isroutine(editor) else type(editor)))
    return None


def _module(place: str) -> str | None:
    """One in the current folder. An installed package counts by its name."""
    return _content(Path(place if place.endswith(".py") else f"{place.replace('.', '/')}.py").expanduser())


def _files(place: str) -> str | None:
    """Weights are too large to read each time, and training them again changes their dates."""
    if not place or not (path := Path(place).expanduser()).exists():
        return None
    files = sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]
    return _hashed(str([(it.name, it.stat().st_size, it.stat().st_mtime_ns) for it in files]))


def _hashed(text: str) -> str:
    return hashlib.sha256(printable(text).encode()).hexdigest()[:16]
