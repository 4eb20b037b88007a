"""`leaderboard.html`."""

from collections.abc import Mapping, Sequence

from markupsafe import escape

from veredit.bench.leaderboard.board import Leaderboard
from veredit.bench.leaderboard.markdown import as_markdown
from veredit.bench.model import Case, Entry


def as_page(board: Leaderboard, cases: Sequence[Case], entries: Mapping[str, Entry]) -> str:
    return f'<!doctype html><meta charset="utf-8"><pre>{escape(as_markdown(board))}</pre>'
