"""The five files of the official evaluator. The JSON is strict: null for no value, and "inf" for infinity."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from veredit.bench.handedit import columns
from veredit.bench.handedit.job import Outcome
from veredit.formats.handedit import BadLine
from veredit.formats.handedit.samples import PATHS, REF_MASKS, REFS
from veredit.formats.tables.writing import markdown_table, markdown_text, write_csv, writing

Row = dict[str, Any]

_SPELLINGS = {
    **{names[0]: names for names in PATHS.values()},
    REFS[0]: REFS,
    REF_MASKS[0]: REF_MASKS,
}
_FIELDS = (
    "id",
    "dataset",
    "task",
    "instruction",
    "src_path",
    "pred_path",
    "gt_path",
    "test_mask_path",
    "gt_mask_path",
    "urdf_ref_paths",
    "urdf_mask_paths",
    "roi_mask_path",
    "human_mask_path",
    "robot_mask_path",
    "bg_mask_path",
    "object_mask_path",
    "urdf_ref_path",
    "target_name",
    "replacement_scope",
)
_REMARKS = ("error", "warning")
_ALSO_SHOWN = ("Fidelity", *columns.PSNR, *columns.SSIM)
_MOST_COLUMNS = 3


@dataclass(frozen=True)
class Files:
    folder: Path

    @property
    def per_sample_jsonl(self) -> Path:
        return self.folder / "per_sample.jsonl"

    @property
    def per_sample_csv(self) -> Path:
        return self.folder / "per_sample.csv"

    @property
    def summary(self) -> Path:
        return self.folder / "summary.json"

    @property
    def leaderboard_csv(self) -> Path:
        return self.folder / "leaderboard.csv"

    @property
    def leaderboard_md(self) -> Path:
        return self.folder / "leaderboard.md"


def row_of(outcome: Outcome, names: Sequence[str]) -> Row:
    """The manifest's fields, the columns, and last its other fields, which can never pass for a score."""
    sample, fields = outcome.sample, outcome.sample.fields
    row: Row = {
        name: next(filter(None, map(fields.get, _SPELLINGS.get(name, [name]))), "") for name in _FIELDS
    }
    row |= {
        "id": sample.id,
        "dataset": sample.dataset,
        "task": sample.task,
        "instruction": sample.instruction,
    }
    row |= {"target_name": sample.target or "", "replacement_scope": sample.scope or ""}
    row |= dict.fromkeys(names) | outcome.values
    remarks = [*filter(None, [outcome.unusable]), *outcome.problems], outcome.warnings
    row |= {name: " ".join(said) for name, said in zip(_REMARKS, remarks, strict=True) if said}
    others = (name for name in fields if name not in row and name not in (*_REMARKS, *columns.EVERY))
    return _strict(row | {name: fields[name] for name in others})


def row_of_bad_line(bad: BadLine, names: Sequence[str]) -> Row:
    blank = dict.fromkeys(_FIELDS, "") | dict.fromkeys(names)
    return blank | {"id": bad.id or "", "error": f"Line {bad.line}: {bad.problem}"}


def write_rows(files: Files, rows: Iterable[Row]) -> None:
    """With flat memory. The CSV is made from the JSON Lines, once its columns are known."""
    headings: dict[str, None] = {}
    with writing(files.per_sample_jsonl) as file:
        for row in rows:
            headings |= dict.fromkeys(row)
            file.write(json.dumps(row, allow_nan=False) + "\n")
    cells = ([row.get(name) for name in headings] for row in read_rows(files))
    write_csv(files.per_sample_csv, list(headings), cells)


def read_rows(files: Files) -> Iterator[Row]:
    with files.per_sample_jsonl.open(encoding="utf-8") as file:
        yield from map(json.loads, file)


def write_summary(files: Files, summary: Mapping[str, Row], remarks: Sequence[str]) -> None:
    """Also the two leaderboards."""
    with writing(files.summary) as file:
        file.write(json.dumps(summary, indent=2, allow_nan=False) + "\n")
    rows = _ranked(summary)
    write_csv(files.leaderboard_csv, list(rows[0]), (list(row.values()) for row in rows))
    first = ["dataset", "task", "n", "n_missing", *filter(None, [summary["_meta"]["sorted_by"]])]
    shown = [*first, *(name for name in rows[0] if name.endswith("_mean")), *columns.FID, "exp_name"]
    with writing(files.leaderboard_md) as file:
        file.write(markdown_table(shown, ([markdown_text(_cell(row[it])) for it in shown] for row in rows)))
        file.write("\n" + "".join(f"- {markdown_text(remark)}\n" for remark in remarks))


def short_table(summary: Mapping[str, Row]) -> list[list[str]]:
    """A row for each headline figure that was measured, and a column for the whole run and each group."""
    groups = {f"{row['dataset']}/{row['task']}": row for row in _ranked(summary)}
    if len(groups) > 1:
        groups = {"all": summary["_meta"]["all"], **(groups if len(groups) <= _MOST_COLUMNS else {})}
    table = [
        ["", *groups],
        *([name, *(str(it[name]) for it in groups.values())] for name in ("n", "n_missing")),
    ]
    for metric in columns.METRICS:
        name = metric.name if metric.of_whole else f"{metric.name}_mean"
        cells = [_cell(row.get(name), metric.digits) for row in groups.values()]
        if any(cells) and (metric.headline or metric.name in _ALSO_SHOWN):
            table.append([metric.name, *cells])
    return table


def _ranked(summary: Mapping[str, Row]) -> list[Row]:
    """The groups, best first. One without the figure is the worst, and ties go by what is missing."""
    by = summary["_meta"]["sorted_by"]
    groups = (row for name, row in summary.items() if name != "_meta")
    return sorted(groups, key=lambda row: (-(row.get(by) or 0), row["n_missing"] / row["n"]))


def _cell(value: object, digits: int = 4) -> str:
    return "" if value is None else f"{value:.{digits}f}" if isinstance(value, float) else str(value)


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _strict(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value
