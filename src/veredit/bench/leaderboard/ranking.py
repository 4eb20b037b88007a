"""From entries and their scores to a leaderboard."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import get_args

import numpy as np

from veredit.bench.leaderboard.board import (
    Block,
    Column,
    Comparison,
    Fault,
    Figure,
    Leaderboard,
    PublishedRow,
    Row,
    Table,
)
from veredit.bench.leaderboard.contest import Contest, whole_figures
from veredit.bench.leaderboard.editors import describe_editors, models_used, unmeasured_metrics
from veredit.bench.leaderboard.grid import Grid
from veredit.bench.leaderboard.remarks import remarks_on
from veredit.bench.leaderboard.statistics import Design, PairedTest
from veredit.bench.model import Case, Entry, Metric, Sheet
from veredit.core.errors import UsageError
from veredit.core.files import natural_key, printable
from veredit.metrics.bootstrap import DRAWS


def rank(sheet: Sheet, cases: Sequence[Case], entries: Sequence[Entry], *, seed: int = 0) -> Leaderboard:
    """Rank the entries in each block and on each metric. The order of entries and cases has no effect.

    Raises:
        UsageError: There is nothing to rank, or a name or an id is there twice.
    """
    _check("editor", "name", [printable(entry.name) for entry in entries])
    _check("case", "id", [case.id for case in cases])
    grid = Grid.of(
        sheet.metrics,
        sorted(entries, key=lambda entry: natural_key(entry.name)),
        sorted(cases, key=lambda case: natural_key(case.id)),
    )
    blocks = [block for name in sheet.blocks if (block := _block(sheet, grid, name, seed))]
    return Leaderboard(
        title=sheet.title,
        cases=len(cases),
        seed=seed,
        draws=DRAWS,
        metrics={metric.name: _column(metric) for metric in sheet.metrics},
        blocks=blocks,
        editors=describe_editors(sheet, grid, blocks),
        models=models_used(grid.entries),
        unmeasured=unmeasured_metrics(sheet, grid),
        notes=list(sheet.notes),
    )


def _check(thing: str, key: str, names: Sequence[str]) -> None:
    if not names:
        raise UsageError(f"There is no {thing} to rank. Give at least one.")
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise UsageError(f"{count} {thing}s have the {key} {name!r}. Give each one its own.")


def _column(metric: Metric) -> Column:
    ends = {"worst": metric.worst, "best": metric.best}
    fields = asdict(metric) | {name: end if math.isfinite(end) else None for name, end in ends.items()}
    return Column.model_validate(fields | {"higher_is_better": metric.higher_is_better})


def _block(sheet: Sheet, grid: Grid, name: str, seed: int) -> Block | None:
    if not (cases := [index for index, case in enumerate(grid.cases) if name in case.blocks]):
        return None
    design = Design.of([grid.cases[index] for index in cases], seed)
    tables = []
    for had_masks in sorted({it.had_masks for it in grid.entries if not it.is_baseline}) or [False]:
        entries = [at for at, it in enumerate(grid.entries) if it.is_baseline or it.had_masks == had_masks]
        tables.append(_table(sheet, grid.part(entries, cases), design, name, had_masks))
    published = [
        PublishedRow(
            name=row.name,
            had_masks=row.had_masks,
            source=row.source,
            values={metric: value for metric, value in row.values.items() if math.isfinite(value)},
        )
        for row in sheet.published
        if row.block == name
    ]
    return Block(
        name=name, cases=len(cases), clusters=design.cluster_count, tables=tables, published=published
    )


def _table(sheet: Sheet, grid: Grid, design: Design, block: str, had_masks: bool) -> Table:
    figures, comparisons = _contests(grid, design)
    figures |= {
        metric.name: whole_figures(grid, metric, block) for metric in sheet.metrics if metric.of_whole
    }
    ranked_by = next((name for name in sheet.ranked_by if any(it.rank for it in figures.get(name, ()))), None)
    rows = []
    for index, entry in enumerate(grid.entries):
        main = figures[ranked_by][index] if ranked_by else Figure()
        rows.append(
            Row(
                editor=entry.name,
                is_baseline=entry.is_baseline,
                rank=main.rank,
                rank_range=main.rank_range,
                faults={fault: int((grid.faults[index] == fault).sum()) for fault in get_args(Fault)},
                figures={metric.name: figures[metric.name][index] for metric in sheet.metrics},
            )
        )
    rows.sort(key=lambda row: (row.rank or math.inf, sum(row.faults.values())))
    table = Table(had_masks=had_masks, ranked_by=ranked_by, rows=rows, comparisons=comparisons, remarks=[])
    return table.model_copy(update={"remarks": remarks_on(table, sheet, design.cluster_count)})


def _contests(grid: Grid, design: Design) -> tuple[dict[str, list[Figure]], dict[str, list[Comparison]]]:
    """By metric. All are drawn at once, since drawing is what takes the time."""
    if not (contests := [Contest(grid, index, design) for index in range(len(grid.metrics))]):
        return {}, {}
    draws = design.drawn_means(
        np.array([it.values for it in contests]), np.array([it.shares for it in contests])
    )
    test = PairedTest(design, len(grid.entries))
    decided = {it.metric.name: it.decide(drawn, test) for it, drawn in zip(contests, draws, strict=True)}
    return (
        {name: figures for name, (figures, _) in decided.items()},
        {name: comparisons for name, (_, comparisons) in decided.items() if comparisons},
    )
