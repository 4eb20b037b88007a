"""Lists that share a verb: "give her a hat, a scarf and red hair" is three steps."""

from veredit.language import nouns, verbs
from veredit.language.lists.belonging import belongs
from veredit.language.lists.frames import framed, paired
from veredit.language.lists.items import HAVING, Item, Kind, kind_of, only_describes, split
from veredit.language.lists.sharing import share
from veredit.language.openers import order_end
from veredit.language.patterns import opening, whole, without
from veredit.language.places import PLACE_START
from veredit.language.remarks import is_talk
from veredit.language.sentences import TOO, Group, Piece
from veredit.language.subjects import split_subject
from veredit.language.things import is_definite
from veredit.language.words import DEGREE, DETERMINER

_LONGEST = 400
_THE = r"(?:the|his|her|its|their) "
_SOME = r"(?:an?|some|two|three) "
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
    if each := paired(everything) or framed(group):
        return each
    kind, end = kind_of(first.words)
    items = [Item(first.words[:end].strip(), *split(kind, first.words[end:].strip()))]
    for piece in rest:
        item = items[-1]
        if len(item.thing) + len(item.tail) > _LONGEST:
            return [everything]
        if following := _next_item(items, kind, piece, is_last=piece is rest[-1]):
            items.append(following)
        elif item.tail:
            item.tail += piece.joint + piece.words
        else:
            item.thing, item.tail = split(kind, item.thing + piece.joint + piece.words)
    if kind != "bare":
        share(items, kind)
    return [str(item) for item in items]


def _next_item(items: list[Item], kind: Kind, piece: Piece, is_last: bool) -> Item | None:
    """None if the piece only goes on with the item before it."""
    head, item, words = items[0].head, items[-1], without(TOO, piece.words)
    is_a_name = opening(_THE, words) and not split(kind, words)[1]
    if words != piece.words and is_a_name and kind in ("said", "linked"):
        return Item(head, words, item.tail)
    if kind == "placed":
        if "and" in piece.joint and _is_a_second_place(item, words):
            return Item(head, item.thing, words)
        if (subject := whole(f"(.+) {HAVING}", head)) and _does_something(words):
            return Item(subject[1], words)
        if subject and (other := _another_subject(subject[1], head, words)):
            return other
        if (verb := whole(r"(.*\bgive) .+", head)) and opening(rf"(?:him|her|the [\w ]+) {_SOME}", words):
            return Item(verb[1], words)
    if belongs(item, kind, Piece(piece.joint, words)):
        return None
    if kind == "placed" and (tail := _another_place(item, words)):
        return Item(head, item.thing, tail)
    if kind == "said" and item.tail:
        return _next_said(item, words, is_last)
    return Item(head, *split(kind, words))


def _another_subject(who: str, head: str, words: str) -> Item | None:
    """As at the end of "let the man wear a hat and the woman a scarf"."""
    cause, parts = whole(rf"(.*?)(?:{_THE}.+|him|her|he|she)", who), split_subject(words)
    if not (cause and parts and opening(_THE, words) and nouns.is_living(nouns.singular(parts[0].lower()))):
        return None
    verb = head[len(who) :] if opening(_SOME, parts[1]) else ""
    return Item(f"{cause[1]}{parts[0]}{verb}", parts[1])


def _next_said(item: Item, words: str, is_last: bool) -> Item | None:
    """What follows "the car should be red": "shiny", "the van blue", or "the van"."""
    link = match[0] if (match := opening(_LINKING, item.tail)) else ""
    if _is_predicate(words):
        return Item(item.head, item.thing, link + words if _is_a_look(words) else words)
    thing, tail = split("said", words)
    if tail:
        is_gapped = not opening(_LINKING, tail) and (_is_a_look(tail) or opening("an? ", tail))
        return Item(item.head, thing, link + tail if is_gapped else tail)
    if opening(_THE, words) and _is_a_look(item.tail.removeprefix(link)):
        return Item(item.head, words, item.tail if is_last and words.count(" ") < 2 else "")
    return None


def _is_a_look(words: str) -> bool:
    return only_describes(words) or whole(rf"(?:{DEGREE} )?(?:more|less) \w+", words) is not None


def _is_a_second_place(item: Item, words: str) -> bool:
    """As at the end of "put leaves on the path and on the bench"."""
    may_be_in_both = opening("from ", item.tail) or not is_definite(item.thing.lower())
    repeats = words.lower().partition(" ")[0] == item.tail.lower().partition(" ")[0]
    return bool(may_be_in_both and repeats and opening(rf"(?:{PLACE_START}) {_THE}", words))


def _another_place(item: Item, words: str) -> str:
    """Gives "to the woman" for the end of "add a hat to the man and the woman"."""
    lead = opening(rf"(?:{PLACE_START}) (?=(the|his|her|its|their) )", item.tail)
    if not lead or split("placed", words)[1] or opening(r"(?:an?|some) ", words):
        return ""
    kinds = {nouns.singular(nouns.head(name.lower())) for name in (item.tail, words)}
    are_alike = any(kinds <= alike for alike in (nouns.PEOPLE, nouns.ANIMALS, nouns.PARTS, nouns.SURFACES))
    if opening(_THE, words):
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
        _is_a_look(words)
        or first in verbs.DOINGS
        or order_end(words) is not None
        or first in verbs.FROM_PARTICIPLE
        or (" " not in words and not nouns.is_plural(first))
    )
