"""From a judge's ratings to the `VLM` columns."""

import math
import reprlib
from collections.abc import Mapping
from typing import Any

from veredit.formats.tables import CellError, as_number, as_text
from veredit.formats.tables.cells import is_empty

MATCH = "target_embodiment_match"
SEMANTIC = ("robotness", MATCH, "interaction_preservation", "scene_preservation")
PERCEPTUAL = ("naturalness", "artifact_absence", "local_coherence")
IDENTITY = ("correct_ref_alignment", "nearest_wrong_ref_alignment", "identity_margin")
CHOSEN, RIGHT, IS_RIGHT = "chosen_reference", "correct_reference", "target_choice_correct"
REASONS = ("reasoning_sc", "reasoning_pq")
SHOWN = "references_shown"

_TOTALS = ("SC", "PQ", "VLM")
_RATINGS = (*SEMANTIC, *PERCEPTUAL, *IDENTITY)
NAMES = (*_TOTALS, *_RATINGS, IS_RIGHT, CHOSEN, RIGHT, SHOWN, *REASONS)
"""Everything that a verdict may hold."""

_MOST_MATCH_IF_WRONG = 3
_TRUTHS = {"true": 1, "yes": 1, "1": 1, "1.0": 1, "false": 0, "no": 0, "0": 0, "0.0": 0}


def column_of(name: str) -> str:
    """As the official evaluator spells it."""
    return name if name in ("VLM", *REASONS) else f"VLM-{name}"


NUMERIC_COLUMNS = tuple(map(column_of, (*_TOTALS, *SEMANTIC, *PERCEPTUAL, IS_RIGHT, *IDENTITY)))
"""Those that a summary averages."""


def number_between(value: Any, name: str, low: int, high: int) -> float | None:
    """None for no value. Anything else outside the range is a CellError, and is never clamped."""
    number = as_number(value, name)
    if number is not None and not low <= number <= high:
        raise CellError(f"`{name}` is {reprlib.repr(number)}. It must be from {low} to {high}.")
    return number


def completed(given: Mapping[str, Any]) -> dict[str, Any]:
    """A value or None for each of `NAMES`. Totals that are not given are worked out from the ratings.

    A wrong choice caps the match, unless `SC` is given, with which the ratings would then disagree.

    Raises:
        CellError: A value is out of its range, or of the wrong kind.

    >>> verdict = completed(dict.fromkeys(SEMANTIC, 5) | {CHOSEN: "B", "PQ": 0.5})
    >>> verdict[MATCH], verdict["SC"], verdict["VLM"]
    (3, 0.5, 0.5)
    """
    verdict: dict[str, Any] = {name: number_between(given.get(name), name, 0, 1) for name in _TOTALS}
    verdict |= {name: _whole(number_between(given.get(name), name, 1, 5)) for name in _RATINGS}
    verdict |= {name: as_text(given.get(name), name) or None for name in (CHOSEN, RIGHT, *REASONS)}
    verdict[SHOWN] = _whole(as_number(given.get(SHOWN), SHOWN))
    verdict[IS_RIGHT] = _is_right(given.get(IS_RIGHT), verdict[CHOSEN], verdict[RIGHT] or "A")
    if verdict[IS_RIGHT] == 0 and verdict[MATCH] is not None and verdict["SC"] is None:
        verdict[MATCH] = min(verdict[MATCH], _MOST_MATCH_IF_WRONG)
    for total, names in (("SC", SEMANTIC), ("PQ", PERCEPTUAL)):
        ratings = [verdict[name] for name in names]
        if verdict[total] is None and None not in ratings:
            verdict[total] = (min(ratings) - 1) / 4
    if verdict["VLM"] is None and None not in (verdict["SC"], verdict["PQ"]):
        verdict["VLM"] = math.sqrt(verdict["SC"] * verdict["PQ"])
    return {name: verdict[name] for name in NAMES}


def columns_of(verdict: Mapping[str, Any]) -> dict[str, Any]:
    return {column_of(name): value for name, value in verdict.items()}


def _is_right(stated: Any, chosen: str | None, right: str) -> int | None:
    if is_empty(stated):
        return None if chosen is None else int(chosen.strip().upper() == right)
    if (truth := _TRUTHS.get(str(stated).strip().lower())) is None:
        raise CellError(f"`{IS_RIGHT}` is {reprlib.repr(stated)}. Write true or false.")
    return truth


def _whole(number: float | None) -> float | None:
    return int(number) if number is not None and number.is_integer() else number
