"""Lists that share a verb: "give her a hat, a scarf and red hair" is three steps."""

from dataclasses import dataclass

from veredit.language import colours, nouns, verbs
from veredit.language.openers import OPENER, order_end
from veredit.language.patterns import either, listed, opening, whole, within
from veredit.language.phrases import divide
from veredit.language.places import PLACE_START
from veredit.language.remarks import is_talk
from veredit.language.sentences import Piece
from veredit.language.subjects import split_subject
from veredit.language.words import DEGREE, DETERMINER, DETERMINERS, PREPOSITIONS, is_adjective

_LONGEST = 400
_SET_PAIRS = listed("""
    salt_pepper fish_chips mac_cheese macaroni_cheese bread_butter butter_jelly rock_roll ham_cheese
    bed_breakfast spaghetti_meatballs cookies_cream stars_stripes up_down back_forth up_left up_right
    down_left down_right""")
_THERE = (
    r"(?:(?:let|have|can|could) there be|there (?:should be|must be|could be|is|are)|what if there "
    r"(?:was|were|is|are)|(?:i|we)(?:'d| would)? (?:want|need|like)(?= an? )|no more)"
)
_CAUSE = (
    r"(?:make|let|have|get|turn|paint|colou?r|dye|what if|can|could|(?:i|we)(?:'d| would)? "
    r"(?:want|need|like|love)(?: for)?)"
)
_HAVING = r"(?:(?:should|must|could|to|be|is|are|was|were) )*(?:wear|hold|carry|contain|hav|ha)(?:e|s|ing)?"
_ASPECT = r"(?:brightness|contrast|saturation|sharpness|colou?r|size|shape)"
_LINKING = r"(?:(?:should|must|could|needs?|to|be|is|are|look) )+"
_LINK = r"(?<!next)(?<!close) (?:to|into|with|for|by) "


@dataclass
class _Item:
    """One entry of a list: "add" "a hat" "to the man", or "make" "the car" "red"."""

    head: str
    thing: str
    tail: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, (self.head, self.thing, self.tail)))


def _kind(words: str) -> tuple[str, int]:
    """How a request is built, and where the words end that its list shares."""
    if match := opening(
        rf"(?:{OPENER} )*(?:{_THERE}|give (?:him|her|it|them|me|.+?(?= (?:an?|some) )|the \w+)|"
        r"(?:dress|fill|decorate) .+? (?:in|with)) ",
        words,
    ):
        return "placed", match.end()
    start = match.end() if (match := opening(rf"(?:{OPENER} )*{_CAUSE} ", words)) else 0
    end = order_end(words)
    if start or end is None:
        parts = split_subject(words[start:], needs_verb=not start)
        if parts and (having := opening(rf"{_HAVING} (?=\S)", parts[1])):
            return "placed", start + len(parts[0]) + 1 + having.end()
        if not (start and within(r"\bturn $", words[:start]) and within(_LINK, words)):
            return ("said", start) if start or parts else ("bare", 0)
    end = end or start
    linked = within(
        rf"\b{either((verbs.CHANGE | verbs.REPLACE) - {'set'})}$|(?:chang|replac|turn|swapp)ing$", words[:end]
    )
    return ("linked" if linked else "placed"), end


def _split(kind: str, words: str) -> tuple[str, str]:
    if kind == "said":
        return split_subject(words) or (words, "")
    if kind == "bare":
        return words, ""
    if kind == "linked":
        link = within(_LINK, words)
        return (words[: link.start()], words[link.start() + 1 :]) if link else (words, "")
    where = len(divide(words.lower())[2])
    return (words[: len(words) - where].strip(), words[len(words) - where :]) if where else (words, "")


def _only_describes(words: str) -> bool:
    return all(
        is_adjective(word) or whole(rf"{DEGREE}|more|less|a|bit", word) for word in words.lower().split()
    )


def _is_about_robots(before: str, words: str) -> bool:
    """The robot editor replaces arms and hands in one go: "give me a UR5 arm and a Shadow hand"."""
    limb = r"\b(?:hands?|(?:fore)?arms?|grippers?|wrists?)\b"
    if not opening(
        rf"(?:{OPENER} )*(?:replace|swap|substitute|change|turn|convert|give me|use|embody) ", before
    ):
        return False
    if within(r"\bgive me (?:an? )?\S+$", before):
        return not opening(rf"{DETERMINER} ", words) and (" " not in words or bool(within(limb, words)))
    is_robotic = within(r"\b(?:me|my|our|human|robot\w*|use)\b|(?:replace|swap) the (?:hand|arm)", before)
    return bool(is_robotic and within(limb, before) and within(limb, words))


def _belongs(item: _Item, kind: str, piece: Piece) -> bool:
    """Whether a piece goes on with the item before it, and is no new item."""
    before, words = str(item).lower(), piece.words.lower()
    last, first = nouns.head(before), words.partition(" ")[0]
    bare = not opening(rf"{DETERMINER} ", words)
    if not whole(
        r",? ?(?:and|and also|and then|then|&|\+|/|as well as|along with|plus|followed by)?,? ?", piece.joint
    ):
        return True
    if kind == "bare" and opening(r"should |must |could |needs ", words):
        return True
    if _is_about_robots(before, words) or (piece.joint == ", " and opening(r"the ones? ", words)):
        return True
    if within(r"\b(?:except|apart from|other than|but)\b", before) and not _split(kind, words)[1]:
        return True
    if f"{last} {first}" in _SET_PAIRS or (
        within(r"\bbetween\b", before)
        and not within(r"\bbetween .* and |\bbetween (?:the )?(?:two |\w+s$)|between them", before)
    ):
        return True
    if (
        last in colours.BASIC
        and opening(rf"{colours.COLOUR}\b", words)
        and not within(r"\ban orange$", before)
    ):
        is_own = (
            _split(kind, words)[1]
            and not _only_describes(words)
            and not opening(r"white (?:except|but)", words)
        )
        return kind == "placed" or not is_own
    if bare and not item.tail and is_adjective(last) and not within(r"\b(?:an|the) orange$", before):
        return kind != "bare" or not split_subject(before)
    if first in PREPOSITIONS or opening(
        r"(?:which|who|that(?! \w+$)|so|because|not|just|only|especially|including|such|similar|preferably"
        r"|maybe|all$|both$)\b",
        words,
    ):
        return True
    if first.endswith("ing") and first not in nouns.ING_NOUNS and (kind != "said" or piece.joint == ", "):
        return first in verbs.FROM_PARTICIPLE or bool(
            whole(rf"\w+(?: (?:{DETERMINER}|it|{PLACE_START}|with) .*)?", words)
        )
    if kind == "linked":
        return (
            not within(_LINK, words)
            if item.tail
            else bool(within(r"\b(?:swap|switch|exchange)\b", item.head) and not within(_LINK, words))
        )
    if kind == "said":
        return False
    if kind == "bare":
        return "," not in piece.joint and not (split_subject(before) and split_subject(words))
    if piece.joint == ", " and (
        _only_describes(words) or opening(rf"\w+(?:ed|ly) (?:{PLACE_START}|\w+ing)", words)
    ):
        return True
    if opening(r"(?:put|add|place|insert|replace|swap|substitute) ", words):
        return True
    described = within(r"\b(?:with|wearing|holding|carrying)\b", f"{item.thing} {item.tail}")
    return bool(described and not _split(kind, words)[1] and not opening("the ", words)) or bool(
        bare and not _split(kind, words)[1] and within(r"\w of (?!the )", item.thing) and not item.tail
    )


def steps(group: list[Piece]) -> list[str]:
    """A request and the verbless pieces after it, as requests that each have the verb."""
    first, *rest = group
    if rest and (
        lead := whole(r"((?:in|on|at|to|for) [^,]{1,100}, )(?!in |on |at |to |for )(.+)", first.words)
    ):
        return [lead[1] + step for step in steps([Piece("", lead[2]), *rest])]
    everything = first.words + "".join(piece.joint + piece.words for piece in rest)
    if not rest or any(len(piece.words) >= _LONGEST for piece in group) or is_talk(first.words):
        return [everything]
    kind, end = _kind(first.words)
    head = first.words[:end].strip()
    items = [_Item(head, *_split(kind, first.words[end:].strip()))]
    subject = (
        whole(r"(.+) (?:wear|hold|carry|contain|hav|ha)(?:e|s|ing)?", head) if kind == "placed" else None
    )
    for piece in rest:
        item = items[-1]
        if len(item.thing) + len(item.tail) > _LONGEST:
            return [everything]
        if subject and _does_something(piece.words):
            items.append(_Item(subject[1], piece.words))
        elif _belongs(item, kind, piece):
            if item.tail:
                item.tail += piece.joint + piece.words
            else:
                item.thing, item.tail = _split(kind, item.thing + piece.joint + piece.words)
        elif kind == "placed" and (tail := _another_place(item, piece.words)):
            items.append(_Item(head, item.thing, tail))
        elif kind == "said" and item.tail and _is_predicate(piece.words):
            link = opening(_LINKING, item.tail)
            shared = link[0] if link and _only_describes(piece.words) else ""
            items.append(_Item(head, item.thing, shared + piece.words))
        elif kind == "said" and item.tail and not _split(kind, piece.words)[1]:
            item.tail += piece.joint + piece.words
        else:
            thing, tail = _split(kind, piece.words)
            link = opening(_LINKING, item.tail) if kind == "said" and not opening(_LINKING, tail) else None
            is_gapped = link and tail and (_only_describes(tail) or opening("an? ", tail))
            items.append(_Item(head, thing, link[0] + tail if link and is_gapped else tail))
    if kind != "bare":
        _share(items, kind)
    return [str(item) for item in items]


def _another_place(item: _Item, words: str) -> str:
    """Gives "to the woman" for the end of "add a hat to the man and the woman"."""
    lead = opening(rf"(?:{PLACE_START}) (?=(the|his|her|its|their) )", item.tail)
    if not lead or _split("placed", words)[1] or opening(r"(?:an?|some) ", words):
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
        _only_describes(words)
        or first in verbs.DOINGS
        or order_end(words) is not None
        or first in verbs.FROM_PARTICIPLE
        or (" " not in words and not nouns.is_plural(first))
    )


def _share(items: list[_Item], kind: str) -> None:
    """Hands a tail back to the items that have none, and a "the" on."""
    tail = ""
    for item in reversed(items):
        if item.tail:
            tells_which = (
                kind == "placed"
                and opening("the ", item.thing)
                and not opening("from|to|off|onto|into", item.tail)
            )
            tail = "" if tells_which else item.tail
        item.tail = item.tail or tail
    if whose := whole(rf"(?:the )?{_ASPECT}( of .+)", items[-1].thing):
        for item in items[:-1]:
            item.thing += whose[1] if whole(rf"(?:the )?{_ASPECT}", item.thing) else ""
    if article := opening(r"(?:the|his|her|its|their) (?:\w+'s )?", items[0].thing):
        for item in items[1:]:
            if item.thing.lower().partition(" ")[0] not in DETERMINERS | {"it", "them", "him"}:
                item.thing = article[0] + item.thing
