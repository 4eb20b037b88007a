"""Counting the records that a benchmark leaves out."""

from collections import Counter
from collections.abc import Mapping


def omissions(left_out: Mapping[str, str]) -> str:
    """`left_out` has the cause by each record's id.

    >>> omissions({"a": "failed", "b": "rejected", "c": "rejected"})
    'Records left out: 3 (2 rejected; 1 failed).'
    """
    causes = "; ".join(f"{count} {cause}" for cause, count in Counter(left_out.values()).most_common())
    return f"Records left out: {len(left_out)} ({causes})." if left_out else "No record was left out."
