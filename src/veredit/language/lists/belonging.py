"""Which commas and "and"s do not divide a list."""

from veredit.language import colours, nouns, verbs
from veredit.language.lists.items import LINK, Item, Kind, only_describes, split
from veredit.language.openers import OPENER
from veredit.language.patterns import listed, opening, whole, within
from veredit.language.places import PLACE_START
from veredit.language.sentences import Piece
from veredit.language.subjects import split_subject
from veredit.language.words import DETERMINER, PREPOSITIONS, is_adjective

_SET_PAIRS = listed("""
    salt_pepper fish_chips mac_cheese macaroni_cheese bread_butter butter_jelly rock_roll ham_cheese
    bed_breakfast spaghetti_meatballs cookies_cream stars_stripes up_down back_forth up_left up_right
    down_left down_right more_more black_white bride_groom cup_saucer bow_arrow gin_tonic bacon_eggs
    horse_carriage horse_cart salt_vinegar head_shoulders""")
_DIVIDING = r",? ?(?:and|and also|and then|then|&|\+|/|as well as|along with|plus|followed by)?,? ?"
_COMMENT = (
    r"(?:which|who|that(?! \w+$)|so|because|not|just|only|especially|including|such|similar|preferably"
    r"|maybe|all$|both$)\b"
)
_WRITING = r"\b(?:says?|saying|reads|reading|write|the (?:text|words|caption)) [a-z]"
_LIMB = r"\b(?:hands?|(?:fore)?arms?|grippers?|wrists?)\b"


def belongs(item: Item, kind: Kind, piece: Piece) -> bool:
    """Whether a piece goes on with the item before it, and is no new item."""
    before, words = str(item).lower(), piece.words.lower()
    last, first = nouns.head(before), words.partition(" ")[0]
    if not whole(_DIVIDING, piece.joint) or _is_about_robots(before, words) or _completes(item, kind, piece):
        return True
    if not within(r"\ban orange$", before):
        if last in colours.BASIC and opening(rf"{colours.COLOUR}\b", words):
            return kind == "placed" or not split(kind, words)[1] or only_describes(words)
        is_bare = not opening(rf"{DETERMINER} ", words)
        is_unfinished = not item.tail and is_adjective(last) and not before.endswith("the orange")
        if is_bare and is_unfinished and not (kind == "bare" and split_subject(before)):
            return True
    points = first == "that" and "and" in piece.joint and " that " not in before
    if first in PREPOSITIONS or (opening(_COMMENT, words) and not points):
        return True
    if first.endswith("ing") and first not in nouns.ING_NOUNS and (kind != "said" or piece.joint == ", "):
        if "and" in piece.joint and not within(r"\wing\b", before) and whole(r"\w+ing \w+", words):
            return False
        return first in verbs.FROM_PARTICIPLE or bool(
            whole(rf"\w+(?: (?:{DETERMINER}|it|{PLACE_START}|with) .*)?", words)
        )
    match kind:
        case "linked":
            takes_two = item.tail or within(r"\b(?:swap|switch|exchange)\b", item.head)
            return bool(takes_two) and not within(LINK, words)
        case "said":
            return " with " in item.tail and not (opening("the ", words) or only_describes(words))
        case "bare":
            return "," not in piece.joint and not (split_subject(before) and split_subject(words))
        case "placed":
            return _describes(item, piece)


def _completes(item: Item, kind: Kind, piece: Piece) -> bool:
    """Whether the item opens something that the piece closes, such as "between" or words to be written."""
    before, words = str(item).lower(), piece.words.lower()
    if f"{nouns.head(before)} {words.partition(' ')[0]}" in _SET_PAIRS:
        return True
    if within(r"\bbetween\b", before) and not within(
        r"\bbetween .* and |\bbetween (?:the )?(?:two |\w+s$)|between them", before
    ):
        return True
    if within(r"\b(?:except|apart from|other than|but)\b", before) and not split(kind, words)[1]:
        return True
    if within(_WRITING, before) and not opening(rf"{DETERMINER} ", words):
        return not (
            within(rf"\b(?:text|words|caption) (?:{PLACE_START})", before) or within(PLACE_START, item.tail)
        )
    return bool(
        (kind == "bare" and opening(r"should |must |could |needs ", words))
        or (piece.joint == ", " and opening(r"the ones? ", words))
        or (
            within(r"\w (?:that|which|who) \w", before)
            and opening(rf"\w+s (?:{PLACE_START}|{DETERMINER} )", words)
            and not within(r"^(?:remove|delete|erase)", before)
        )
        or within(r"\b(?:zoom in on|crop (?:it )?to) the ", before)
        or (not item.tail and within(r"\b(?:each other|one another)\b", words))
    )


def _describes(item: Item, piece: Piece) -> bool:
    """As the ends of "a man with a cane and a pipe" and "a bowl of nuts and raisins" do."""
    words = piece.words.lower()
    if piece.joint == ", " and (
        only_describes(words) or opening(rf"\w+(?:ed|ly) (?:{PLACE_START}|\w+ing)", words)
    ):
        return True
    if opening(r"(?:put|add|place|insert|replace|swap|substitute) ", words):
        return True
    has_things = within(r"\b(?:with|wearing|holding|carrying)\b", f"{item.thing} {item.tail}")
    name, place = split("placed", words)
    if place:
        is_worn = nouns.singular(nouns.head(name)) in nouns.CLOTHES | nouns.PARTS
        return bool(has_things and is_worn and not item.tail and not opening("the ", words))
    if has_things:
        return not opening("the ", words)
    return not (opening(rf"{DETERMINER} ", words) or item.tail) and bool(
        within(r"\w of (?!the )", item.thing)
    )


def _is_about_robots(before: str, words: str) -> bool:
    """The robot editor replaces arms and hands in one go: "give me a UR5 arm and a Shadow hand"."""
    if not opening(
        rf"(?:{OPENER} )*(?:replace|swap|substitute|change|turn|convert|give me|use|embody) ", before
    ):
        return False
    if within(r"\bgive me (?:an? )?\S+$", before):
        return not opening(rf"{DETERMINER} ", words) and (" " not in words or bool(within(_LIMB, words)))
    is_robotic = within(
        r"\b(?:me|my|our|human|robot\w*|use)\b|(?:replace|swap) (?:the|both) (?:hand|arm|left$)", before
    )
    return bool(is_robotic and within(rf"{_LIMB}| left$", before) and within(_LIMB, words))
