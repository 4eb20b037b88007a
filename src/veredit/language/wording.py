"""Things and places put back into words, for questions and captions."""

from veredit.language import nouns
from veredit.language.changes import Place, Thing
from veredit.language.patterns import opening, whole
from veredit.language.words import NUMBERS, ORDINALS

_NUMBER_WORDS = {value: word for word, value in NUMBERS.items()}
_RELATION_WORDS = {
    "left": "to the left of", "right": "to the right of", "front": "in front of",
}  # fmt: skip


def definite(thing: Thing) -> str:
    """As something known: "the woman's hair", "the left cup", "the cup on the table"."""
    words = f"{thing.which} {thing.phrase}" if thing.which else thing.phrase
    if thing.which in ("front", "back") and thing.owner is None and nouns.head(thing.name) not in nouns.PARTS:
        words = f"{thing.phrase} at the {thing.which}"
    if thing.rank > 1:
        words = f"{list(ORDINALS)[thing.rank - 1]} {thing.phrase} from the {thing.which}"
    if thing.owner is None:
        words = f"the {words}"
    elif thing.owner.place or not thing.owner.phrase.endswith(thing.owner.name):
        words = f"the {words} of {definite(thing.owner)}"
    else:
        words = f"{definite(thing.owner)}'s {words}"
    return f"{words} {place_words(thing.place)}".strip() if thing.place else words


def indefinite(thing: Thing) -> str:
    """As something new: "a red hat", "two cups", "some flowers", "water"."""
    if thing.count is not None and thing.count > 1:
        return f"{_NUMBER_WORDS.get(thing.count, thing.count)} {thing.phrase}"
    portion = whole(r"(.+?) of .+", thing.phrase)
    noun = portion[1] if portion else thing.name
    if nouns.is_plural(noun) if portion else thing.plural:
        return f"some {thing.phrase}"
    return thing.phrase if nouns.head(noun) in nouns.MASSES else with_article(thing.phrase)


def with_article(words: str) -> str:
    vowel = opening(r"(?!uni|use|ute|uku|ufo|eu|one\b|ewe)[aeiou]|hour|honest|8|1[18]\b", words)
    return f"an {words}" if vowel else f"a {words}"


def place_words(place: Place) -> str:
    """Such as "on the table", "in the top left corner" or "further up"."""
    if place.relation and place.anchors:
        anchors = " and ".join(dict.fromkeys(map(definite, place.anchors)))
        return f"{_RELATION_WORDS.get(place.relation, place.relation)} {anchors}"
    if place.side_xy is None:
        return {"front": "in the foreground", "back": "in the background", None: ""}[place.depth]
    x, y = place.side_xy
    across = {-1: "left", 1: "right"}.get(x or 0)
    if place.is_direction:
        ways = [{-1: "up", 1: "down"}.get(y or 0), across and f"to the {across}"]
        return "further " + " and ".join(filter(None, ways))
    height = {-1: "top", 1: "bottom"}.get(y or 0)
    if height:
        return f"in the {height} {across} corner" if across else f"at the {height}"
    return f"on the {across}" if across else "in the middle"
