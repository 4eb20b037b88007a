"""Blind comparisons or ratings, as one table beside the pictures that it names."""

import json
from collections import Counter

from veredit.core import progress
from veredit.formats.tables.writing import writing
from veredit.studio.blind import tables
from veredit.studio.exports.model import Order, Written
from veredit.studio.project import Project, has_studio


def write_judgements(layout: tables.Layout, order: Order) -> Written:
    if not has_studio(order.folder.path):
        return Written(0, Counter())
    project, count = Project(order.folder.path), 0
    try:
        table = tables.table(project, layout, with_suspended=order.with_suspended)
    finally:
        project.db.close()
    with writing(order.out / f"{layout}.jsonl") as file:
        for row in progress.track(table.rows, "Exporting"):
            pictures = {column: order.inside(row[column]) for column in tables.PICTURES if column in row}
            if not all(pictures.values()):
                table.left_out["rows with a file that is missing or outside the project"] += 1
                continue
            for name in filter(None, pictures.values()):
                order.copy(name)
            file.write(json.dumps(row | pictures, ensure_ascii=False) + "\n")
            count += 1
    return Written(count, table.left_out)
