"""`leaderboard.csv`: a line for each editor in each table, and for each published row."""

from collections.abc import Iterator
from pathlib import Path

from veredit.bench.leaderboard.board import Block, Leaderboard, Row, Table
from veredit.formats.tables.writing import write_csv

_BEFORE = ("block", "editor", "kind", "had_masks", "rank", "rank_first", "rank_last", "ranked_by", "cases")
_FAULTS = ("missing", "unreadable", "unscored")
_AFTER = ("causes_in_all_blocks", "remarks", "method", "models", "not_measured", "source")
_ENDINGS = ("", " low", " high", " own")


def write_spreadsheet(board: Leaderboard, path: Path) -> None:
    figures = [
        name + ending
        for name, column in board.metrics.items()
        for ending in _ENDINGS
        if not (column.of_whole and ending in (" low", " high"))
    ]
    write_csv(
        path,
        [*_BEFORE, *_FAULTS, *figures, *_AFTER],
        (
            [*map(facts.get, _BEFORE + _FAULTS), *map(numbers.get, figures), *map(facts.get, _AFTER)]
            for block in board.blocks
            for facts, numbers in _lines(board, block)
        ),
    )


def _lines(board: Leaderboard, block: Block) -> Iterator[tuple[dict[str, object], dict[str, float | None]]]:
    for table in block.tables:
        for row in table.rows:
            numbers = {
                name + ending: number
                for name, it in row.figures.items()
                for ending, number in zip(
                    _ENDINGS, (it.value, *(it.interval or (None, None)), it.own_value), strict=True
                )
            }
            yield _facts(board, block, table, row), numbers
    for it in block.published:
        facts = {"block": block.name, "editor": it.name, "had_masks": it.had_masks, "source": it.source}
        yield facts | {"kind": "published, measured on other data"}, dict(it.values)


def _facts(board: Leaderboard, block: Block, table: Table, row: Row) -> dict[str, object]:
    editor = next(it for it in board.editors if it.name == row.editor)
    first, last = row.rank_range or (None, None)
    return {
        "block": block.name,
        "editor": row.editor,
        "kind": "does nothing" if row.is_baseline else "measured",
        "had_masks": table.had_masks,
        "rank": row.rank,
        "rank_first": first,
        "rank_last": last,
        "ranked_by": table.ranked_by,
        "cases": block.cases,
        **{str(fault): count for fault, count in row.faults.items()},
        "causes_in_all_blocks": " | ".join(f"{it.count} {it.fault}: {it.reason}" for it in editor.causes),
        "remarks": " ".join(table.remarks),
        "method": editor.method,
        "models": " | ".join(f"{role}: {model}" for role, model in board.models.items()),
        "not_measured": " | ".join(
            f"{', '.join(names)}: {why}" for why, names in board.unmeasured_by_reason().items()
        ),
    }
