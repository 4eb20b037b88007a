"""Lists that share a verb: "give her a hat, a scarf and red hair" is three steps."""

from veredit.language import nouns, verbs
from veredit.language.lists.belonging import belongs
from veredit.language.lists.frames import framed
from veredit.language.lists.items import Item, kind_of, only_describes, split
from veredit.language.lists.sharing import share
from veredit.language.openers import order_end
from veredit.language.patterns import opening, whole
from veredit.language.places import PLACE_START
from veredit.language.remarks import is_talk
from veredit.language.sentences import Group, Piece
from veredit.language.words import DETERMINER

_LONGEST = 400
_LINKING = r"(?:(?:should|must|could|needs?|to|be|is|are|look) )+"


def steps(group: Group) -> list[str]:
    """A request and the verbless pieces after it, as requests that each have the verb."""
    first, *rest = group
    if rest and (
        lead := whole(r"((?:in|on|at|to|for) [^,]{1,100}, )(?!in |on |at |to |for )(.+)", first.words)
    ):
        return [lead[1] + step for step in steps([Piece("", lead[2]), *rest])]
    everything = first.words + "".join(piece.joint + piece.words for piece in rest)
    if not rest or any(len(piece.words) >= _LONGEST for piece in group) or is_talk(first.words):
        return [everything]
    if each := framed(group):
        return each
    kind, end = kind_of(first.words)
    head = first.words[:end].strip()
    items = [Item(head, *split(kind, first.words[end:].strip()))]
    subject = (
        whole(r"(.+) (?:wear|hold|carry|contain|hav|ha)(?:e|s|ing)?", head) if kind == "placed" else None
    )
    for piece in rest:
        item = items[-1]
        if len(item.thing) + len(item.tail) > _LONGEST:
            return [everything]
        if subject and _does_something(piece.words):
            items.append(Item(subject[1], piece.words))
        elif belongs(item, kind, piece):
            if item.tail:
                item.tail += piece.joint + piece.words
            else:
                item.thing, item.tail = split(kind, item.thing + piece.joint + piece.words)
        elif kind == "placed" and (tail := _another_place(item, piece.words)):
            items.append(Item(head, item.thing, tail))
        elif kind == "said" and item.tail and _is_predicate(piece.words):
            link = opening(_LINKING, item.tail)
            shared = link[0] if link and only_describes(piece.words) else ""
            items.append(Item(head, item.thing, shared + piece.words))
        elif kind == "said" and item.tail and not split(kind, piece.words)[1]:
            item.tail += piece.joint + piece.words
        else:
            thing, tail = split(kind, piece.words)
            link = opening(_LINKING, item.tail) if kind == "said" and not opening(_LINKING, tail) else None
            is_gapped = link and tail and (only_describes(tail) or opening("an? ", tail))
            items.append(Item(head, thing, link[0] + tail if link and is_gapped else tail))
    if kind != "bare":
        share(items, kind)
    return [str(item) for item in items]


def _another_place(item: Item, words: str) -> str:
    """Gives "to the woman" for the end of "add a hat to the man and the woman"."""
    lead = opening(rf"(?:{PLACE_START}) (?=(the|his|her|its|their) )", item.tail)
    if not lead or split("placed", words)[1] or opening(r"(?:an?|some) ", words):
        return ""
    kinds = {nouns.singular(nouns.head(name.lower())) for name in (item.tail, words)}
    are_alike = any(kinds <= alike for alike in (nouns.PEOPLE, nouns.ANIMALS, nouns.PARTS, nouns.SURFACES))
    if opening("(?:the|his|her|its|their) ", words):
        return lead[0] + words if opening("an? |some ", item.thing) or are_alike else ""
    return f"{lead[0]}{lead[1]} {words}" if are_alike else ""


def _does_something(words: str) -> bool:
    first, _, rest = words.lower().partition(" ")
    verb = verbs.FROM_PARTICIPLE.get(first, first)
    return verb in verbs.SURE_DOINGS or (
        verb in verbs.DOINGS and bool(opening(rf"{DETERMINER} |{PLACE_START}", rest))
    )


def _is_predicate(words: str) -> bool:
    first = words.lower().partition(" ")[0]
    return (
        only_describes(words)
        or first in verbs.DOINGS
        or order_end(words) is not None
        or first in verbs.FROM_PARTICIPLE
        or (" " not in words and not nouns.is_plural(first))
    )
