"""Writes a leaderboard's files, and takes away those of an earlier one."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from veredit.bench.leaderboard import samples
from veredit.bench.leaderboard.board import FORMAT, Leaderboard
from veredit.bench.leaderboard.editors import SAFE_NAME
from veredit.bench.leaderboard.markdown import as_markdown
from veredit.bench.leaderboard.spreadsheet import write_spreadsheet
from veredit.bench.model import Case, Entry
from veredit.core import progress
from veredit.core.errors import UsageError
from veredit.core.files import printable
from veredit.formats.tables.writing import writing


def write_leaderboard(
    board: Leaderboard, cases: Sequence[Case], entries: Sequence[Entry], folder: Path
) -> Path:
    """Write `leaderboard.{html,md,csv,json}` and each entry's `scores/<name>/`, and give the page's path.

    Raises:
        UsageError: The folder cannot be written to, or holds another program's `leaderboard.json`.
    """
    from veredit.bench.leaderboard.page import as_page

    by_name = {printable(entry.name): entry for entry in entries}
    earlier = _earlier_rows(folder / "leaderboard.json")
    for name in earlier.keys() - {editor.folder for editor in board.editors}:
        _remove_samples(folder / "scores" / name)
    if gone := [name for name in earlier.values() if name not in by_name]:
        progress.notify(
            f"The earlier leaderboard also had {', '.join(map(repr, gone))}, now gone from scores/ too. "
            "Name all rows in one command to rank them together: nothing is made or scored twice."
        )
    # The JSON is first, so that it lists every folder of scores even if the rest is cut short.
    _write(folder / "leaderboard.json", board.model_dump_json(indent=1) + "\n")
    for editor in board.editors:
        place = folder / "scores" / editor.folder
        samples.write_samples(by_name[editor.name], cases, board.metrics.values(), place)
    write_spreadsheet(board, folder / "leaderboard.csv")
    _write(folder / "leaderboard.md", as_markdown(board))
    _write(folder / "leaderboard.html", as_page(board, cases, by_name))
    return folder / "leaderboard.html"


def _write(path: Path, text: str) -> None:
    with writing(path) as file:
        file.write(printable(text))


def _earlier_rows(path: Path) -> dict[str, str]:
    """Their names, by their folders."""
    try:
        earlier = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    if not isinstance(earlier, dict) or earlier.get("format") != FORMAT:
        raise UsageError(
            f"{path} is not Veredit's, and would be overwritten. Move it, or choose another folder."
        )
    with suppress(KeyError, TypeError):
        return {it["folder"]: it["name"] for it in earlier["editors"] if SAFE_NAME.fullmatch(it["folder"])}
    return {}


def _remove_samples(folder: Path) -> None:
    """Whatever else is in the folder is the user's, and so is whatever a link leads to."""
    if not folder.is_symlink():
        with suppress(OSError):
            for name in samples.FILES:
                (folder / name).unlink(missing_ok=True)
            folder.rmdir()
