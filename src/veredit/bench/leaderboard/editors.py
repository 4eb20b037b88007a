"""What is said of each editor outside the tables: its failures, its worst cases, and what scored it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import get_args

import numpy as np

from veredit.bench.leaderboard.board import Block, Cause, Editor, Fault, WorstCase
from veredit.bench.leaderboard.grid import Grid, fault_of
from veredit.bench.model import Case, Entry, Sheet
from veredit.core.files import printable, stable_id

SAFE_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)\b)[a-z0-9]([\w.+-]{0,62}[a-z0-9])?", re.I | re.A)

_WORST_CASES = 4
_MOST_CAUSES = 8
_EXAMPLES = 5


def describe_editors(sheet: Sheet, grid: Grid, blocks: Sequence[Block]) -> list[Editor]:
    """In the order of the main block, with the do-nothing row last."""
    order = [row.editor for block in blocks for table in block.tables for row in table.rows]
    spellings = Counter(entry.name.casefold() for entry in grid.entries)
    editors = []
    for index, entry in enumerate(grid.entries):
        is_safe = SAFE_NAME.fullmatch(entry.name) and spellings[entry.name.casefold()] == 1
        editors.append(
            Editor(
                name=entry.name,
                folder=entry.name if is_safe else stable_id(entry.name),
                method=entry.method,
                had_masks=entry.had_masks,
                is_baseline=entry.is_baseline,
                causes=_causes(entry, grid.cases),
                worst=[] if entry.is_baseline else _worst(sheet, grid, index),
                notes=list(entry.notes),
            )
        )
    return sorted(editors, key=lambda it: (it.is_baseline, order.index(it.name) if order else 0))


def models_used(entries: Sequence[Entry]) -> dict[str, str]:
    return _merged(entry.scores.models for entry in entries)


def unmeasured_metrics(sheet: Sheet, grid: Grid) -> dict[str, str]:
    """Those of which no entry has a value, and why."""
    measured = {metric.name for metric, cases in zip(grid.metrics, grid.applies, strict=True) if cases.any()}
    for entry in grid.entries:
        for values in entry.scores.whole.values():
            measured.update(name for name, value in values.items() if np.isfinite(value))
    reasons = _merged(entry.scores.unmeasured for entry in grid.entries)
    return {
        metric.name: reasons.get(metric.name, "No prediction has a value for it.")
        for metric in sheet.metrics
        if metric.name not in measured
    }


def _merged(mappings: Iterable[Mapping[str, str]]) -> dict[str, str]:
    texts: dict[str, dict[str, None]] = {}
    for mapping in mappings:
        for key, text in mapping.items():
            texts.setdefault(key, {})[text] = None
    return {key: "; ".join(found) for key, found in texts.items()}


def _causes(entry: Entry, cases: Sequence[Case]) -> list[Cause]:
    ids: dict[Fault, dict[str, list[str]]] = {fault: {} for fault in get_args(Fault)}
    for case in cases:
        if found := fault_of(entry, case.id):
            fault, reason = found
            # With its file's name in it, each message would be a cause of its own.
            for path, words in (
                (entry.predictions.get(case.id), "its prediction"),
                (case.source, "its source"),
            ):
                reason = reason.replace(str(path), words).replace(path.name, words) if path else reason
            ids[fault].setdefault(printable(reason), []).append(case.id)
    causes = []
    for fault, by_reason in ids.items():
        groups = sorted(by_reason.items(), key=lambda group: -len(group[1]))
        if rest := [id for _, group in groups[_MOST_CAUSES:] for id in group]:
            groups[_MOST_CAUSES:] = [("Other causes, which the per-sample scores give.", rest)]
        causes += [
            Cause(fault=fault, reason=why, count=len(it), examples=it[:_EXAMPLES]) for why, it in groups
        ]
    return causes


def _worst(sheet: Sheet, grid: Grid, entry: int) -> list[WorstCase]:
    """On the metric that ranks, or on the next one that the editor has values of."""
    indices = {metric.name: index for index, metric in enumerate(grid.metrics)}
    candidates = (indices[name] for name in (*sheet.ranked_by, *indices) if name in indices)
    if (index := next((it for it in candidates if not np.isnan(grid.values[it, entry]).all()), None)) is None:
        return []
    metric, values = grid.metrics[index], grid.values[index, entry]
    order = np.argsort(values if metric.higher_is_better else -values, kind="stable")
    worst = []
    for at in order[: min(_WORST_CASES, np.count_nonzero(~np.isnan(values)))]:
        id = grid.cases[at].id
        reason = grid.entries[entry].scores.details.get(id, {}).get("reason")
        worst.append(WorstCase(id=id, metric=metric.name, value=values[at], reason=str(reason or "") or None))
    return worst
