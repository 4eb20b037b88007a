"""Noun phrases: "two of the woman's red cups on the table" as a `Thing`."""

from dataclasses import replace

from veredit.language import colours, nouns, places
from veredit.language.changes import Place, Relation, Thing, Which
from veredit.language.patterns import compiled, either, opening, whole, within, without
from veredit.language.quotes import QUOTE
from veredit.language.verbs import FROM_PARTICIPLE, SURE_DOINGS
from veredit.language.words import (
    ALL,
    COPULAS,
    DEFINITE,
    DETERMINERS,
    IMPERSONAL,
    MATERIALS,
    MODALS,
    NUMBER,
    PERSONAL,
    PREPOSITIONS,
    is_adjective,
    number,
)

PERSON = Thing("person", "person")

_WHICH: dict[str, Which] = {
    "left": "left", "leftmost": "left", "left-most": "left", "left-hand": "left", "right": "right",
    "rightmost": "right", "right-most": "right", "right-hand": "right", "top": "top", "topmost": "top",
    "upper": "top", "uppermost": "top", "bottom": "bottom", "lower": "bottom", "lowest": "bottom",
    "middle": "middle", "center": "middle", "centre": "middle", "central": "middle", "front": "front",
    "foreground": "front", "nearest": "front", "closest": "front", "back": "back", "rear": "back",
    "background": "back", "farthest": "back", "furthest": "back", "largest": "largest", "biggest": "largest",
    "bigger": "largest", "larger": "largest", "tallest": "largest", "smallest": "smallest",
    "smaller": "smallest", "tiniest": "smallest",
}  # fmt: skip
_WHICH_OF_SIDE: dict[tuple[int | None, int | None] | None, Which] = {
    (-1, None): "left", (1, None): "right", (None, -1): "top", (None, 1): "bottom", (0, 0): "middle",
}  # fmt: skip
_SET_NAMES = (
    r"hot dog|top hat|hot air balloon|hot tub|orange (?:juice|slice|tree|peel)|light "
    r"(?:bulb|switch|pole|post|fixture)"
    r"|golden retriever|french fries|high heel|high chair|stuffed (?:animal|toy)|green bean|bald eagle"
    r"|red panda"
    r"|hot chocolate|full moon|red wine|white wine"
)
_EMPTY_WORDS = (
    r"\b(?:existing|current|original|entire|whole|other|same|extra|additional|unwanted|single|main|visible)\b"
)
_QUANTITY = (
    r"(?:(?:just|only|exactly|about|at least) )?(?:(?P<part>all|both|each|some|any|most|half|several|a few|"
    rf"{NUMBER}) of (?={either(DEFINITE)} )|(?P<many>all|both|every|each|a few|few|several|many|multiple|"
    r"(?:a lot|lots|plenty|a couple|a number) of|a couple) )?"
    rf"(?:(?P<article>{either(DETERMINERS - {'all', 'both'})}|[0-9]{{1,3}}) )?"
    rf"(?:(?P<number>{NUMBER}|second|third) )?"
    r"(?P<more>more )?"
)
_DESCRIPTION = (
    r"\b(?:that|which|who|where|while|with|without|like|as|for|so|if|when|made|named|called|using)\b(?!-)"
)


def is_definite(words: str) -> bool:
    """Whether the words name something that is there already: "the cup", "one of them"."""
    return opening(rf"(?:(?:\w+ of )?(?:{either(DEFINITE | PERSONAL)}|it|them))\b", words) is not None


def _starts_a_clause(words: list[str], index: int) -> bool:
    """Whether a participle follows its noun, as in "a dog running", and is no part of it."""
    word, before, after = words[index], words[index - 1], words[index + 1 : index + 2]
    if before in DETERMINERS or before in PREPOSITIONS or before.endswith(("'s", ",")) or before == "and":
        return False
    if is_adjective(before) and not (before == "orange" and words[index - 2] in DETERMINERS):
        return False
    ends = not after or after[0] in PREPOSITIONS or after[0] in DETERMINERS
    if word.endswith("ing") and nouns.singular(word) not in nouns.ING_NOUNS and len(word) > 4:
        acts = nouns.singular(before) in nouns.PEOPLE | nouns.ANIMALS
        return ends or acts or FROM_PARTICIPLE.get(word) in SURE_DOINGS
    if word.endswith("ly") and after and after[0].endswith(("ing", "ed")):
        return word not in ("family", "butterfly", "jelly", "lily")
    past = (word.endswith("ed") and is_adjective(word)) or word in ("full", "worn", "held", "hung", "drawn")
    return past and bool(after) and (ends or after[0] == "next")


def divide(words: str) -> tuple[str, str, str]:
    """A noun phrase, what describes it further, and where it is: "a man", "holding a cup", "on the left"."""
    split = words.split()
    end = len(words)
    for lead in compiled(places.PLACE_START).finditer(words, 1):
        before, rest = words[: lead.start()].split(), words[lead.end() :]
        worn = lead[0] == "in" and _is_clothing(rest)
        if not worn and before and before[-1] not in DETERMINERS:
            end = lead.start()
            break
    described = min(end, match.start()) if (match := compiled(_DESCRIPTION).search(words, 1)) else end
    if (match := within(r" in\b", words[:described])) and _is_clothing(words[match.end() :]):
        described = match.start()
    for index in range(1, len(words[:described].split())):
        if _starts_a_clause(split, index):
            described = len(" ".join(split[:index]))
            break
    return words[:described].strip(" ,"), words[described:end].strip(" ,"), words[end:].strip()


def _is_clothing(words: str) -> bool:
    first = compiled(places.PLACE_START).split(words)[0].strip()
    return nouns.singular(nouns.head(first)) in nouns.CLOTHES - {"backpack", "top"} or bool(
        colours.basic(first)
    )


def read_thing(words: str) -> Thing | None:
    """None for the picture itself, for a bare "it", and for words that are no noun phrase."""
    thing, place = thing_and_place(words)
    if thing is None or place is None:
        return thing
    if which := place.depth or _WHICH_OF_SIDE.get(place.side_xy):
        return replace(thing, which=thing.which or which)
    return replace(thing, place=place)


def thing_and_place(words: str) -> tuple[Thing | None, Place | None]:
    """The same, with the place kept apart, as it is for something to be added."""
    if whole(ALL, words):
        return None, None
    core, description, where = divide(without(f"(?<=.){places.IN_PICTURE}", words))
    thing = _possessed(core)
    if thing is None:
        return None, None
    description = without(
        r"^(?:that|which|who)(?:'s| is| are)?\b|\b(?:located|placed|positioned|situated)\b", description
    )
    if whole(r"(?:with|in|wearing|holding|made|full|filled) .+", description) and not within(
        QUOTE, description
    ):
        thing = replace(thing, phrase=f"{thing.phrase} {description}")
    place = read_place(where, thing)
    if place and opening("from|off", where) and nouns.head(thing.name) in nouns.CLOTHES | nouns.PARTS:
        return replace(thing, owner=thing.owner or next(iter(place.anchors), None)), None
    return thing, place


def read_place(words: str, what: Thing | None = None) -> Place | None:
    """`what` is the thing placed, which decides what "to the man" means."""
    if not words:
        return None
    if place := places.part_of_picture(words):
        return place
    if (found := places.relation_and_rest(words)) is None:
        return None
    relation, rest = found
    if (second := compiled(places.PLACE_START).search(rest, 1)) and (
        place := places.part_of_picture(words[: len(words) - len(rest) + second.start()].strip())
    ):
        further = read_place(rest[second.start() :], what)
        return replace(further, side_xy=place.side_xy, depth=place.depth) if further else place
    names = rest.split(" and ", 1) if relation == "between" else [rest]
    anchors = tuple(anchor for name in names if (anchor := read_thing(name)))
    if len(anchors) < len(names) or anchors[0].name in ("side", "corner", "edge", "place", "top", "front"):
        return None
    if relation == "between" and len(anchors) == 1:
        anchors *= 2
    return Place(relation or implied_relation(what, anchors[0]), anchors)


def implied_relation(what: Thing | None, anchor: Thing) -> Relation:
    """Where a thing goes that is added "to" another, or given to it."""
    if nouns.head(anchor.name) in nouns.CONTAINERS:
        return "in"
    worn = what is not None and nouns.head(what.name) in nouns.CLOTHES | nouns.PARTS
    return "near" if nouns.head(anchor.name) in nouns.PEOPLE | nouns.ANIMALS and not worn else "on"


def _possessed(words: str) -> Thing | None:
    """Reads "the woman's hair", "her hair" and "the lid of the pot"."""
    if words in PERSONAL:
        return PERSON
    if match := whole(r"(.+(?:(?='s )|s(?=' )))'s? (.+)", words):
        some, owner = (
            opening(rf"({NUMBER}) of ", match[1]),
            read_thing(without(rf"^{NUMBER} of\b", match[1])),
        )
        thing = _counted(f"{some[0] if some else ''}the {match[2]}")
        return thing and replace(thing, owner=owner)
    quantity = opening(_QUANTITY, words)
    start = quantity.end() if quantity else 0
    if match := whole(r"(.+?) of (.+)", words[start:]):
        kind = nouns.singular(nouns.head(match[1]))
        outer, inner = _counted(words[:start] + match[1]), _possessed(match[2])
        if outer is None or inner is None:
            return outer
        if kind in nouns.PORTIONS and is_definite(match[2]):
            return inner
        if is_definite(match[2]) or kind in nouns.PARTS:
            return replace(outer, owner=inner)
        phrase = f"{outer.phrase} of {match[2]}"
        if kind in nouns.PORTIONS:
            count = outer.count if kind in ("slice", "piece") else None
            return replace(
                inner, phrase=phrase, count=count, plural=inner.plural or outer.plural, which=outer.which
            )
        return replace(outer, phrase=phrase)
    thing = _counted(words)
    return replace(thing, owner=PERSON) if thing and within(r"\b(?:his|her|my) ", words) else thing


def _counted(words: str) -> Thing | None:
    """Reads the articles and numbers, and hands on the rest."""
    match = opening(_QUANTITY, words)
    assert match is not None, "every part of the pattern is optional"
    article = match["article"] or ""
    thing = _described(words[match.end() :], is_new=article in ("a", "an", "another", "some"))
    if thing is None:
        return None
    count = number(match["part"] or "") or number(match["number"] or "") or number(article)
    if count is None and (
        article == "another" or (article == "a" and (match["number"] or " single " in words))
    ):
        count = 1
    if "both" in (match["part"], match["many"]):
        count = 2
    if count == 1:
        return replace(thing, count=1, plural=False, phrase=nouns.singular(thing.phrase))
    many = bool(count or match["many"] or article in ("these", "those"))
    if many and nouns.head(thing.name) not in nouns.MASSES:
        return replace(thing, count=count, plural=True, phrase=nouns.plural(thing.phrase))
    return replace(thing, count=count)


def _described(text: str, is_new: bool) -> Thing | None:
    """Reads adjectives and a noun."""
    words = (without(rf"{_EMPTY_WORDS}(?= )|{QUOTE}|^(?:new|far)(?= )", text.replace(",", ""))).split()
    which = None
    while len(words) > 1 and words[0] in _WHICH and not is_new and not opening(_SET_NAMES, " ".join(words)):
        which = _WHICH[words.pop(0)]
    if not 0 < len(words) < 9 or (len(words) == 1 and words[0] in IMPERSONAL - {"one"}):
        return None
    if any(word in COPULAS or word in MODALS - {"can"} or word in ("or", "not", "the") for word in words):
        return None
    if words[-1] in DETERMINERS - {"one"} or words[-1] in PREPOSITIONS or not within(r"\w", words[-1]):
        return None
    start = 0
    while start < len(words) - 1 and not opening(_SET_NAMES, " ".join(words[start:])):
        word = words[start]
        shaped = words[start + 1] in ("shaped", "colored", "coloured", "striped") and start + 2 < len(words)
        acting = word in FROM_PARTICIPLE and FROM_PARTICIPLE[word] in SURE_DOINGS - {"swim", "sleep"}
        toned = word in colours.BASIC and words[start + 1] in colours.BASIC
        if not (is_adjective(word) or shaped or acting or toned or word == "and" or word in MATERIALS):
            break
        start += 1
    stated = [colours.BASIC[word] for word in words[:start] if word in colours.BASIC]
    colour = stated[-1] if stated and (len(stated) == 1 or "and" not in words) else None
    noun = " ".join(words[start:])
    return Thing(nouns.singular(noun), " ".join(words), colour, plural=nouns.is_plural(noun), which=which)
