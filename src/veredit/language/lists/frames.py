"""Lists of names in the middle of a request: "take the cat, the dog and the bird away"."""

from veredit.language import nouns, verbs
from veredit.language.actions import read_clause
from veredit.language.lists.items import SIDE
from veredit.language.openers import OPENER
from veredit.language.patterns import compiled, either, opening, whole, within, without
from veredit.language.places import PLACE_START
from veredit.language.sentences import Group
from veredit.language.subjects import split_subject
from veredit.language.things import read_thing
from veredit.language.words import DEGREE, DETERMINER, PREPOSITIONS

_NAME = (
    rf"(?:the|his|her|its|their|my|that|this)(?: (?!{either(PREPOSITIONS)}\b|(?:the|an?)\b)[\w'-]+){{1,4}}"
)
_OF_IT = r"the (?:colou?rs?|size|scale|brightness|contrast|saturation|shape|material|texture) of "
_FIRST = rf"(?P<before>(?:(?!the |an? )[\w']+ )*(?:{_OF_IT})?)(?P<name>{_NAME})"
_AFTER = (
    rf"(?:away|out|off|upside|up|down|left|right|higher|lower|around|with|for|into|as|by|an?|some|{DEGREE})\b"
)
_TAKES_A_PLACE = rf"(?:{OPENER} )*{either(verbs.PUT | verbs.MOVE | verbs.CHANGE | verbs.PAINT)} "


def framed(group: Group) -> list[str] | None:
    """A request for each name, if the words before the first and after the last belong to them all."""
    first, *later = (piece.words for piece in group)
    start = whole(_FIRST, first)
    if not start or not all(whole(r",? (?:and|&) |, ", piece.joint) for piece in group[1:]):
        return None
    article = without(r"(?<='s) .*" if "'s " in start["name"] else " .*", start["name"])
    *middle, last = (
        words if opening(rf"{DETERMINER} |it\b", words) else f"{article} {words}" for words in later
    )
    before, names = start["before"], [start["name"], *middle]
    if whole(rf"\w+ {SIDE}", start["name"]) or within(
        r"\b(?:zoom|crop to|merge|combine|connect|join|mix|align)\b", before
    ):
        return None
    if before.lower().endswith("give ") and _divided(start["name"], before)[1]:
        return None
    if not all(map(_is_a_name, names)) or within(
        r"\b(?:each other|one another|together|hands?|arms?)\b", last
    ):
        return None
    is_whole = read_clause(first).action in ("remove", "adjust", "resize", "add")
    if _is_a_name(last):
        shares = within(rf"{_OF_IT}$|\b(?:on|off) $", before) and not opening(
            "swap|switch the|exchange", before
        )
        return [before + name for name in (*names, last)] if shares else None
    name, after = _divided(last, before)
    is_one_swap = opening("(?:with|for|into|by) an? ", after) and last != later[-1] and not middle
    if not after or is_one_swap or (is_whole and not within(_OF_IT, before)):
        return None
    return [f"{before}{it} {after}" for it in (*names, name)]


def paired(words: str) -> list[str] | None:
    """Reads "make the shirt and the hat red and blue, respectively"."""
    match = whole(r"(.{1,200}?) ((?:to |into |with )?)(\w+(?:, \w+)*),? and (\w+),? respectively", words)
    start = match and whole(rf"(.*?(?:{_OF_IT})?)((?:the|his|her) (?:(?! of ).)+)", match[1])
    if not (match and start):
        return None
    names, values = compiled(r",? and |, ").split(start[2]), [*match[3].split(", "), match[4]]
    if len(names) != len(values):
        return None
    names = [name if opening(rf"{DETERMINER} ", name) else f"the {name}" for name in names]
    return [f"{start[1]}{name} {match[2]}{value}" for name, value in zip(names, values, strict=True)]


def _is_a_name(words: str) -> bool:
    return bool(whole(_NAME, words)) and not _divided(words, "")[1] and read_thing(words.lower()) is not None


def _divided(words: str, before: str) -> tuple[str, str]:
    """A name, and what is said of it or done with it."""
    after = rf"{_AFTER}|{PLACE_START}" if opening(_TAKES_A_PLACE, before) else _AFTER
    if before.lower().endswith("give ") and (
        given := whole(rf"(.+ {either(nouns.PEOPLE | nouns.ANIMALS)}) (.+)", words)
    ):
        return given[1], given[2]
    match = within(rf"(?<!the)(?<!his)(?<!her) (?:{after})", words)
    parts = split_subject(words)
    if match and not (parts and len(parts[0]) < match.start()):
        parts = words[: match.start()], words[match.start() + 1 :]
    return parts if parts and whole(_NAME, parts[0]) else (words, "")
