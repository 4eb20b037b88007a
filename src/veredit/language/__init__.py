"""Reading instructions, by rule."""

from veredit.language.changes import (
    Action,
    Change,
    Keep,
    Place,
    Quality,
    Reading,
    Reframing,
    Relation,
    Thing,
    Which,
)
from veredit.language.pronouns import alone
from veredit.language.reading import read
from veredit.language.wording import definite, indefinite, place_words

__all__ = [
    "Action", "Change", "Keep", "Place", "Quality", "Reading", "Reframing", "Relation", "Thing", "Which",
    "alone", "definite", "indefinite", "place_words", "read",
]  # fmt: skip
