"""An "and" or a comma inside one name: "the red, white and blue flag", "the Barnes & Noble sign"."""

import re

from veredit.language import colours, nouns
from veredit.language.openers import verb_end
from veredit.language.patterns import either, listed, opening, whole, within
from veredit.language.requests import is_clause
from veredit.language.sentences import Piece
from veredit.language.words import DETERMINERS, MATERIALS, PREPOSITIONS, is_adjective, number

_SET_PAIRS = listed("""
    salt_pepper fish_chips mac_cheese macaroni_cheese bread_butter butter_jelly butter_jam ham_cheese
    spaghetti_meatballs cookies_cream peaches_cream gin_tonic rum_coke bacon_eggs ham_eggs
    eggs_bacon salt_vinegar oil_vinegar rice_beans bangers_mash pie_mash biscuits_gravy chicken_waffles
    surf_turf sweet_sour chips_salsa chips_dip shrimp_grits franks_beans
    rock_roll rhythm_blues drum_bass bed_breakfast stars_stripes bride_groom cup_saucer bow_arrow bow_arrows
    horse_carriage horse_cart horse_buggy head_shoulders mortar_pestle pestle_mortar hammer_sickle yin_yang
    skull_crossbones ball_chain lock_key needle_thread dustpan_brush cap_gown suit_tie nuts_bolts arts_crafts
    snakes_ladders noughts_crosses hide_seek track_field pen_ink lost_found wear_tear bits_pieces odds_ends
    up_down back_forth up_left up_right down_left down_right more_more black_white""")
_INGREDIENTS = listed("""
    chicken beef pork lamb steak ham bacon sausage pepperoni turkey tuna salmon shrimp prawn fish egg cheese
    mozzarella feta ricotta mushroom onion tomato lettuce spinach leek potato carrot pepper olive basil herb
    garlic avocado cucumber bean pea rice kidney pineapple apple pear banana strawberry raspberry blackberry
    blueberry cherry rhubarb lemon lime orange mango fruit nut walnut almond raisin oat chocolate vanilla
    caramel mint ginger honey cinnamon cream custard jam jelly butter""")
_DISHES = listed("""
    pie sandwich soup salad cake pizza tart quiche omelette omelet burger stew curry pasta risotto wrap roll
    toastie bagel muffin cookie smoothie crumble casserole platter board sauce topping filling cheesecake""")
_OF_TWO_THINGS = listed("""
    set statue sculpture figurine poster sign logo emblem symbol pattern print motif design theme tattoo mural
    shop store stall stand combo""")
"""Nouns that are often named after two things at once."""
_KINDS_OF_THOSE = listed("""
    stop street road traffic exit parking shop store neon warning sale speed tv television tea chess swing
    drum train movie film wall company brand coffee gift food fruit market night music bike leopard""")
"""Before such a noun, these make a name of their own: "the car and stop sign"."""
_NOUNS_TOO = colours.ALSO_THINGS | listed("orange light square oval giant male female adult")
_SIDE = r"(?:left|right|top|bottom|front|back|middle|cent(?:re|er)|upper|lower)"
_BARE_SIDE = rf"(?:the )?{_SIDE}(?:[ -]{_SIDE})?(?:$| of | (?:side|edge|corner)s\b)"
_DEPTH = r"(?:fore|back)ground"
_BRAND = re.compile(r"(?P<article>\b(?i:the|an?|this|that|his|her|my) )?(?:[A-Z][a-z'.]* )*[A-Z][a-z'.]*$")
_LOOK_BACK = 120


def with_compounds_joined(sentence: list[Piece]) -> list[Piece]:
    joined: list[Piece] = []
    for piece in sentence:
        if joined and _continues(joined[-1].words[-_LOOK_BACK:], piece):
            joined[-1] = Piece(joined[-1].joint, joined[-1].words + piece.joint + piece.words)
        else:
            joined.append(piece)
    return joined


def _continues(before: str, piece: Piece) -> bool:
    if not whole(r",? (?:and|&) |, ", piece.joint):
        return False
    left, right = before.lower().replace(",", "").split(), piece.words[:_LOOK_BACK].lower().split()
    if not left:
        return False
    is_pair = "," not in piece.joint and (
        f"{left[-1]} {right[0]}" in _SET_PAIRS
        or (bool(number(left[-1])) and right[:2] in (["a", "half"], ["a", "quarter"]))
        or _is_a_proper_name(before, piece)
        or _name_one_thing(left, right)
    )
    is_pair |= opening(r"(?:in )?between (?!.* and )", before) is not None
    are_sides = within(rf"\b(?:the|{_SIDE},?) {_SIDE}$", before) and opening(_BARE_SIDE, piece.words)
    are_depths = within(rf"\b(?:in|from) the {_DEPTH}$", before) and whole(rf"(?:the )?{_DEPTH}", piece.words)
    if not (is_pair or are_sides or are_depths or _describe_one_thing(left, right)):
        return False
    is_a_subject = left[0] in DETERMINERS and not is_clause(before) and not verb_end(piece.words)
    return (
        is_a_subject or not is_clause(piece.words, before) or (_describes(right[0]) and _describes(left[-1]))
    )


def _describes(word: str) -> bool:
    return is_adjective(word) or word in colours.BASIC


def _describe_one_thing(left: list[str], right: list[str]) -> bool:
    """Whether adjectives that still wait for their noun are followed by another."""
    start = len(left)
    while start and (_describes(left[start - 1]) or (start < len(left) and left[start - 1] == "and")):
        start -= 1
    if start in (0, len(left)) or not (_describes(right[0]) or right[0] in MATERIALS):
        return False
    opener = left[start - 1]
    if left[-1] in _NOUNS_TOO and start == len(left) - 1:
        return opener in ("the", "a", "an") and right[0] in colours.NAMES
    return opener in ("the", "a", "an", "his", "its", "their", "my", "some", "from") or opener.endswith("'s")


def _is_a_proper_name(before: str, piece: Piece) -> bool:
    """Tells "the Tom and Jerry poster" and "Barnes & Noble" from "remove Tom and Anna"."""
    first = _BRAND.search(before)
    second = re.match(r"(?:the )?(?P<name>(?:[A-Z][a-z'.]*(?: |$))+)(?P<noun>[a-z]+)?", piece.words)
    if not (first and second) or second["name"].split()[0].lower() in DETERMINERS:
        return False
    if not (first.start() or first["article"]):  # the capital only opens the sentence
        return False
    has_a_noun = second["noun"] and second["noun"] not in PREPOSITIONS
    if piece.words.startswith("the "):
        return bool(first["article"] and second["noun"] in _OF_TWO_THINGS)
    return "&" in piece.joint or bool(first["article"] and has_a_noun)


def _name_one_thing(left: list[str], right: list[str]) -> bool:
    """As in "a leek and potato soup" and "the knife and fork set"."""
    if len(left) < 2 or len(right) < 2 or right[0] in DETERMINERS or nouns.is_plural(left[-1]):
        return False
    if left[-1] in _INGREDIENTS and right[0] in _INGREDIENTS:
        return opening(rf"{either(_DISHES)}s?\b|ice cream", " ".join(right[1:])) is not None
    is_its_own = _describes(right[0]) or right[0] in _KINDS_OF_THOSE | MATERIALS
    return left[-2] in ("the", "a", "an") and right[1] in _OF_TWO_THINGS and not is_its_own
