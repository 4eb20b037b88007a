"""CoIE's comparison: what each way of editing gains over a baseline, by the number of changes."""

from veredit.bench.coie.sheet import CHANGE_BLOCKS, PAPERS_GAINS
from veredit.bench.leaderboard.board import NOTHING, Column, Leaderboard, Row
from veredit.bench.model import ALL
from veredit.core.errors import UsageError

PAPERS_ROW = "CoIE's paper (measured on other data)"


def relative_gain(new: float, base: float, *, higher_is_better: bool) -> float | None:
    """Positive if `new` is better. From a base of 0 it is 0 for no change, and otherwise None.

    >>> round(relative_gain(0.6, 0.4, higher_is_better=True), 2)
    0.5
    """
    if base == 0:
        return 0.0 if new == 0 else None
    return (new - base if higher_is_better else base - new) / abs(base)


def gains(board: Leaderboard, baseline: str) -> list[list[str]]:
    """A table, headings first: each editor's figures, with its gains over the row named `baseline`.

    Raises:
        UsageError: No row has that name.
    """
    names = [editor.name for editor in board.editors]
    if baseline not in names:
        raise UsageError(f"No row is called “{baseline}”. The rows are: {', '.join(names)}.")
    # Another model than CLIP has a column of its own, under a longer name.
    columns = [
        it
        for it in board.metrics.values()
        if it.name in PAPERS_GAINS
        or (it.name.partition(" (")[0] in PAPERS_GAINS and it.name not in board.unmeasured)
    ]
    table = [["Changes", "Editor", *(f"{it.name} {it.arrow}" for it in columns)]]
    blocks = {block.name: block for block in board.blocks}
    for label, name in [*CHANGE_BLOCKS.items(), (ALL, ALL)]:
        for ranked in blocks[name].tables if name in blocks else ():
            rows = {row.editor: row for row in ranked.rows}
            if base := rows.get(baseline):  # editors with masks are never compared with those without
                others = [
                    rows[it] for it in names if it in rows and it != baseline and not rows[it].is_baseline
                ]
                table += [
                    [str(label), _name(row), *(_cell(it, row, base) for it in columns)]
                    for row in (base, *others)
                ]
    papers = (f"{PAPERS_GAINS[it.name]:+.2%}" if it.name in PAPERS_GAINS else NOTHING for it in columns)
    return [*table, [NOTHING, PAPERS_ROW, *papers]]


def _name(row: Row) -> str:
    """A failed case counts as the worst value, which a gain over that row would otherwise hide."""
    return f"{row.editor} ({row.failed:,} failed)" if row.failed else row.editor


def _cell(column: Column, row: Row, base: Row) -> str:
    new, old = row.figures[column.name].value, base.figures[column.name].value
    # A failure does achieve no change. In any other column its value is only a penalty.
    is_penalty = not column.weighted and any(it.figures[column.name].failed for it in (row, base))
    if row is base or new is None or old is None or is_penalty:
        return column.number(new)
    gain = relative_gain(new, old, higher_is_better=column.higher_is_better)
    return f"{column.number(new)} ({'from 0' if gain is None else f'{gain:+z.1%}'})"
