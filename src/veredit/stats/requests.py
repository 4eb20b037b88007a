"""The verb, the objects and the category of each request in an instruction."""

from dataclasses import dataclass
from functools import lru_cache

from veredit import language
from veredit.chain.planning.categories import category_of_change
from veredit.language import Action, Change, Thing, nouns, verbs
from veredit.language.openers import gist, order_end, plain_form
from veredit.language.patterns import listed, opening, within
from veredit.language.things import read_thing
from veredit.language.words import COPULAS, DETERMINER, FOREIGN, MODALS

REMEMBERED = 200_000
"""How many instructions' readings are kept, so that a dashboard reads each only once."""

_VERB_OF_ACTION: dict[Action, str] = {
    "add": "add", "remove": "remove", "replace": "replace", "recolour": "recolour", "move": "move",
    "resize": "resize", "adjust": "adjust", "text": "write",
}  # fmt: skip
_NOUN_OF_ACTION: dict[Action, str] = {
    "background": "background", "text": "text", "adjust": "picture", "reframe": "picture",
    "restyle": "picture",
}  # fmt: skip
_WHOLE_NAMES = listed("""
    hot_dog teddy_bear ice_cream traffic_light fire_hydrant stuffed_animal palm_tree french_fries trash_can
    remote_control parking_meter light_bulb hot_air_balloon polka_dot""")
"""Names of which the last word alone would mislead."""
_HELPERS = COPULAS | MODALS | {"has", "have", "had"}


@dataclass(frozen=True, slots=True)
class Request:
    category: str | None
    """None where the words were not understood."""
    verb: str
    objects: tuple[str, ...]
    """What is to change, and then what is to appear. Singular."""


@lru_cache(REMEMBERED)
def requests_in(instruction: str) -> tuple[Request, ...]:
    """In the order in which they are to be carried out.

    >>> [(it.verb, it.objects) for it in requests_in("Take out the golf balls, and turn the cat into a dog")]
    [('take out', ('ball',)), ('turn', ('cat', 'dog'))]
    """
    return tuple(map(_request, language.read(instruction).changes))


def _request(change: Change) -> Request:
    words = gist(change.text)
    if change.action == "other" and FOREIGN.intersection(words.split()):
        return Request(None, "", ())
    verb, named = _verb_and_phrase(words)
    things = [it for it in (change.target, change.new) if it]
    if change.action == "background":
        objects = ["background", *map(_noun, things)]
    elif things:
        objects = [_noun(it) for it in things]
    elif change.action in _NOUN_OF_ACTION or change.whole_picture:
        is_named = change.quality is not None and change.quality in words
        objects = [str(change.quality) if is_named else _NOUN_OF_ACTION.get(change.action, "picture")]
    else:
        objects = [_noun(thing)] if change.action == "other" and (thing := read_thing(named)) else []
    is_understood = change.action != "other" or verb or objects
    return Request(
        category_of_change(change).capitalize() if is_understood else None,
        verb or _VERB_OF_ACTION.get(change.action, "change"),
        tuple(dict.fromkeys(filter(None, objects))),
    )


def _verb_and_phrase(words: str) -> tuple[str, str]:
    """An order's verb and what follows it, or a statement's verb and its subject. Either may be empty."""
    if end := order_end(words):
        return words[:end], words[end:].strip()
    if not opening(rf"{DETERMINER} |(?:he|she|they) ", words):
        return "", ""
    parts = words.split()
    helper = next((index for index, word in enumerate(parts) if word in _HELPERS), 0)
    for index in range(helper + 1, len(parts)):
        word, is_after_an_article = parts[index], opening(f"{DETERMINER}$", parts[index - 1])
        plain = verbs.FROM_THIRD_PERSON.get(word) or verbs.FROM_PAST.get(word) or plain_form(word)
        is_a_verb = plain in verbs.DOINGS | verbs.ORDERS if plain != word else word in verbs.SURE_DOINGS
        if is_a_verb and plain not in _HELPERS and not is_after_an_article:
            return plain, " ".join(parts[: helper or index])
    return "", " ".join(parts[:helper])


def _noun(thing: Thing) -> str:
    """ "Golf ball" counts as "ball". Empty for what is no word."""
    name = thing.name.partition(":")[0]
    whole = next((it for it in _WHOLE_NAMES if name.endswith(it)), None)
    noun = whole or nouns.singular(nouns.head(name))
    return noun if within(r"^[^\W\d_][\w' -]*$", noun) else ""
