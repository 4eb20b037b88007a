"""The words that say where: "on the table", "in the top left corner", "up"."""

from veredit.language.changes import Place, Relation
from veredit.language.patterns import either, listed, opening, whole, within, without
from veredit.language.words import DEGREE, PICTURE

_PHRASES: dict[Relation, str] = {
    "on": "on onto upon atop on_top_of on_to on_the_top_of to_the_top_of at_the_top_of onto_the_top_of "
    "across all_over on_the_back_of on_the_side_of on_the_front_of on_the_surface_of on_the_edge_of",
    "in": "in into inside inside_of within in_to throughout in_the_middle_of in_the_center_of "
    "in_the_centre_of",
    "above": "above over",
    "below": "below under underneath beneath",
    "near": "near near_to nearby next_to beside besides by close_to closer_to nearer_to nearer at alongside "
    "along around against among amongst outside outside_of adjacent_to towards toward out_of through",
    "behind": "behind in_back_of",
    "front": "in_front_of infront_of ahead_of in_the_front_of",
    "between": "between in_between",
}
_RELATIONS = {phrase: relation for relation, phrases in _PHRASES.items() for phrase in listed(phrases)}
_LEADS = either({*_RELATIONS, "to", "from", "off", "off of"})
PLACE_START = rf"\b(?:(?:just|right|directly) )?{_LEADS}\b(?!-)|\b(?:left|right) of\b"
"""A pattern for the first words of a place."""

_X = {"left": -1, "right": 1, "leftward": -1, "rightward": 1}
_Y = {"top": -1, "upper": -1, "up": -1, "upward": -1, "higher": -1, "bottom": 1, "lower": 1, "down": 1,
      "downward": 1}  # fmt: skip
_SIDE_WORD = r"(?:left|right|top|upper|bottom|lower|middle|center|centre|central)"
_TO = r"(?:(?:over )?(?:in|on|at|to|into|onto|towards?|near|along|from|across) )"
_SIDE = (
    rf"{_TO}?(?:the )?(?:far |very )?(?P<side>{_SIDE_WORD}(?:[ -]{_SIDE_WORD})?)(?:[ -]hand)?"
    r"(?P<part> (?:side|corner|part|half|edge|area|section|portion|region))?"
)
_WAY = r"(?:up|down|left|right|higher|lower|(?:up|down|left|right)wards?)"
_DIRECTION = rf"(?:(?:to|towards?) (?:the )?)?{_WAY}(?:(?: and)? (?:to the )?{_WAY})?"
_AMOUNT = (
    rf"\b(?:{DEGREE}|(?:further|farther)(?! from| away)|more|(?:by )?(?:about )?\d+ ?"
    r"(?:%|px|pixels|percent|cm|inches)|(?:by )?(?:a few|\w+) (?:met(?:re|er)s?|feet|inches|pixels"
    r"|steps))(?!\w)"
)
IN_PICTURE = (
    rf"\b(?:in|to|from|of|on|into|within|across|out of|throughout|over) (?:{PICTURE}|the frame)\b(?!')"
)
_DEPTH = (
    r"(?:in|to|into|at|on|from|towards?) (?:the )?(?:far )?(?:(?P<back>back ?ground|back|distance)"
    r"|foreground|front)"
)


def _side_xy(words: str) -> tuple[int | None, int | None]:
    parts = [word.removesuffix("s") for word in words.replace("-", " ").split()]
    middle = 0 if within("middle|cent", words) else None
    return (
        next((_X[word] for word in parts if word in _X), middle),
        next((_Y[word] for word in parts if word in _Y), middle),
    )


def without_amount(words: str) -> str:
    """Less "a little" and "by 20 px"."""
    return without(_AMOUNT, words)


def direction(words: str) -> Place | None:
    """A way to go: "up", "a little to the left"."""
    words = without_amount(words)
    return Place(side_xy=_side_xy(words), is_direction=True) if whole(_DIRECTION, words) else None


def part_of_picture(words: str) -> Place | None:
    """A place that needs no other thing: "in the top left corner", "in the background"."""
    words = without(IN_PICTURE, words)
    if match := whole(_SIDE, words):
        return Place(side_xy=_side_xy(match["side"]))
    if match := whole(_DEPTH, words):
        return Place(depth="back" if match["back"] else "front")
    return None


def relation_and_rest(words: str) -> tuple[Relation | None, str] | None:
    """Splits "next to the cup" after its relation. That is None for "to" and "from", which state none."""
    words = without(r"^(?:just|directly|right(?! of))\b", words)
    if (match := opening(rf"{_SIDE} of (?P<rest>.+)", words)) and match["side"] in ("left", "right"):
        return ("left" if match["side"] == "left" else "right"), match["rest"]
    if match and match["side"] != "top":
        return ("in" if within("middle|cent", match["side"]) else "near"), match["rest"]
    if match := opening(rf"(?:to (?=\w+ \w+))??(?P<lead>{_LEADS}) (?P<rest>.+)", words):
        return _RELATIONS.get(match["lead"]), match["rest"]
    return None
