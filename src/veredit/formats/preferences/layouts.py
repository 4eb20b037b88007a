"""Each layout's fields: how it is recognised, and what one of its rows says."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from veredit.formats.manifests import ID, RESULT, SOURCE, picture_columns
from veredit.formats.preferences.model import Layout
from veredit.formats.tables import CellError, Row, Table, as_list, as_number, as_text, column_name

RATING = ("human.overall", "human_overall", "rating", "human", "human_score", "human_rating", "mos", "score")
GROUP = ("photo", "group", "photo_id", "group_id")
WINNER = picture_columns("winner", "chosen", "preferred", "better")
LOSER = picture_columns("loser", "rejected", "worse")
_SIDES = ("left_output_image", "right_output_image")
_CANDIDATES = ("candidate_1", "candidate_2", "candidate_3", "candidate_4")
PICTURES = {*SOURCE, *RESULT, *WINNER, *LOSER, *_SIDES, *_CANDIDATES, "output_images"}
OTHER_FIELDS = {*RATING, *GROUP, "vote_type", "ranking", "comparison_type", "task_type", "dimension"}

_VOTES = {"left": [1.0, 0.0], "right": [0.0, 1.0], "tie": [0.0, 0.0], "bothbad": [0.0, 0.0]}


@dataclass(frozen=True)
class Reading:
    """A row's candidates. The lists are of one length."""

    results: list[Any]
    human: list[float]
    ids: Sequence[str | None] | None = None
    """Where the layout names its candidates."""
    labels: dict[str, str] = field(default_factory=dict)


RowReader = Callable[[Row], Reading]


def recognise(table: Table) -> Layout:
    if "output_images" in table.columns:
        return "editscore"
    if table.find(["vote_type", *_SIDES]):
        return "genai"
    if table.find(_CANDIDATES):
        return "tiger"
    return "pairs" if table.find(WINNER) and table.find(LOSER) else "rated"


def rated(table: Table, rating: str) -> RowReader:
    results, ids = table.find(RESULT), table.find(ID)

    def read(row: Row) -> Reading:
        if (human := as_number(row.cells.get(rating), rating)) is None:
            raise CellError(f"The line has no `{rating}`. Rate the edit, or remove the line.")
        return Reading([row.first(results)], [human], [as_text(row.first(ids), "id")])

    return read


def pairs(table: Table) -> RowReader:
    winners, losers = table.find(WINNER), table.find(LOSER)

    def read(row: Row) -> Reading:
        ids = [as_text(row.cells.get(name), name) for name in ("winner_id", "loser_id")]
        return Reading([row.first(winners), row.first(losers)], [1, 0], ids if all(ids) else None)

    return read


def editscore(table: Table) -> RowReader:
    _require(table, "task_type", "dimension")

    def read(row: Row) -> Reading:
        results, keys = as_list(row.cells.get("output_images")), as_list(row.cells.get("key"))
        if len(results) != 2:
            raise CellError(f"`output_images` has {len(results)} pictures. Give two, the preferred first.")
        ids = [as_text(key, "key") for key in keys] if len(keys) == 2 else None
        labels = {name: column_name(_text(row, name)) for name in ("task_type", "dimension")}
        return Reading(results, [1, 0], ids, labels)

    return read


def genai(table: Table) -> RowReader:
    _require(table, "vote_type", *_SIDES)

    def read(row: Row) -> Reading:
        written = _text(row, "vote_type")
        if (vote := re.sub(r"[^a-z]|vote", "", written.lower())) not in _VOTES:
            raise CellError(
                f'`vote_type` is "{written}". Write leftvote, rightvote, tievote or bothbad_vote.'
            )
        return Reading([row.cells.get(side) for side in _SIDES], _VOTES[vote])

    return read


def tiger(table: Table) -> RowReader:
    """A ranking of K candidates is spread over a row for each pair of them, or stands whole in one row."""
    _require(table, "ranking", *_CANDIDATES[:2])

    def read(row: Row) -> Reading:
        human = _wins(_text(row, "ranking"))
        letters = sorted(human)
        if shown := as_text(row.cells.get("comparison_type"), "comparison_type"):
            letters = re.split(r"\s*VS\.?\s*", shown.upper())
            if sorted(letters) != sorted(human):
                raise CellError(f"`ranking` is not about the candidates of {shown}. Correct one of the two.")
        size = re.fullmatch(r"([234])(\.0|pair)?", str(row.first(["num_candidates", "dataset"])))
        labels = {"letters": "".join(letters), "k": size[1] if size else ""}
        # The benchmark's own scripts take the start of the id for the ranking.
        labels["ranking"] = str(row.cells.get("sample_id") or str(row.cells.get("id") or "").split("_")[0])
        results = [row.cells.get(name) for name in _CANDIDATES[: len(letters)]]
        return Reading(results, [human[letter] for letter in letters], labels=labels)

    return read


def _wins(ranking: str) -> dict[str, float]:
    """Of `B>A=C`, how many others each letter beats."""
    compact = re.sub(r"\s", "", ranking.upper())
    letters = compact[::2]
    if not re.fullmatch(r"[A-D]([>=][A-D])+", compact) or len(set(letters)) < len(letters):
        raise CellError(f'`ranking` is "{ranking}". Write it like A>B, A=B or C>A>B.')
    tiers = [tier.split("=") for tier in compact.split(">")]
    return {letter: sum(map(len, tiers[n + 1 :])) for n, tier in enumerate(tiers) for letter in tier}


def _require(table: Table, *names: str) -> None:
    for name in names:
        table.require([name])


def _text(row: Row, name: str) -> str:
    if (text := as_text(row.cells.get(name), name)) is None:
        raise CellError(f"The line has no `{name}`. Fill it in.")
    return text
