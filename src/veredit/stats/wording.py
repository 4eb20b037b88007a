"""Figures in words, for the page and the terminal alike."""

from collections.abc import Mapping

from veredit.stats.figures import MISSING, UNKNOWN, Figures


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def share(part: int, whole: int) -> str:
    """Rounding makes neither nothing of a few, nor all of most.

    >>> share(1, 8), share(1, 50_000), share(49_999, 50_000)
    ('12.5%', '<0.1%', '>99.9%')
    """
    text = f"{part / whole:.1%}"
    return {"0.0%": "<0.1%", "100.0%": ">99.9%"}.get(text, text) if 0 < part < whole else text


def known(counts: Mapping[str, int]) -> dict[str, int]:
    return {name: count for name, count in counts.items() if count and name not in MISSING}


def shares(counts: Mapping[str, int]) -> dict[str, str]:
    """Of the edits for which the answer is known. The others have none.

    >>> shares({"Needs a mask": 1, "Needs none": 3, "Not said": 96})
    {'Needs a mask': '25.0%', 'Needs none': '75.0%', 'Not said': ''}
    """
    whole = sum(known(counts).values())
    return {name: share(it, whole) if whole and name not in MISSING else "" for name, it in counts.items()}


def remarks(figures: Figures) -> dict[str, str]:
    """What limits the categories and the objects. Either may be empty."""
    unknown = figures.full.categories.get(UNKNOWN)
    categories = (
        figures.inferred and f"Inferred from the instruction for {counted(figures.inferred, 'edit')}.",
        unknown and f"Unknown for {counted(unknown, 'edit')}, whose words were not understood.",
    )
    without = figures.without_object
    return {
        "categories": " ".join(it for it in categories if it),
        "objects": f"No object was found in {counted(without, 'instruction')}." if without else "",
    }
