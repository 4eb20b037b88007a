"""Requests to write something, or to change what is written."""

from veredit.language import colours
from veredit.language.changes import Change
from veredit.language.patterns import Rule, either, opening, within, without
from veredit.language.places import part_of_picture
from veredit.language.quotes import QUOTE
from veredit.language.things import read_thing
from veredit.language.verbs import ADD, PUT, REMOVE
from veredit.language.words import is_adjective

_TEXT = (
    r"(?:text|words?|letters?|lettering|writing|caption|title|inscription|numbers?|name|headline|slogan"
    r"|phrase|message)"
)
_SAY = r"(?:says?|reads?|spells?(?: out)?|saying|reading)"
_WRITTEN_ON = rf"\b(?:{_TEXT}|signs?|label|banner|board|poster|plate|screen|billboard|logo|tag|cover)\b"


def _write(where: str = "", says: str = "") -> Change:
    bearer = without(
        rf"^(?:the |an? )?(?:\w+ )?{_TEXT}(?: {QUOTE}| \w+)? (?:on|in|of|at)\b|^"
        r"(?:on|onto|to|in|at|across)\b",
        where,
    )
    bearer = without(
        r" (?:in|with|using) (?:[\w-]+ ){0,3}(?:letters|font|text|lettering|script)$|(?<=^the word) .*",
        bearer,
    )
    place = part_of_picture(bearer)
    return Change("text", "", None if place else read_thing(bearer), place=place, says=says or None)


def _reword(where: str, says: str) -> Change | None:
    """Tells "change the text to SOLD" from "to red", "to be larger" and "to a logo"."""
    is_a_look = (
        colours.basic(says)
        or all(map(is_adjective, says.split()))
        or opening(r"(?:an?|be|the|bold|italics?|cursive)\b", says)
    )
    return None if is_a_look else _write(where, says)


def _say(where: str, verb: str, says: str) -> Change | None:
    """A sign reads a word, but a man reads a book."""
    sure = not verb.startswith("read") or within(f"{QUOTE}|^[0-9]+$", says) or within(_WRITTEN_ON, where)
    is_new = within(rf"^(?:an?|some|there) (?!{_TEXT})", where)
    return _write(where, without(" instead of .*", says)) if sure and not is_new else None


RULES: tuple[Rule, ...] = (
    (
        rf"(?!{either(ADD | PUT | REMOVE)} )(?:(?:make|let|have|change|edit|update|alter|modify|i want|can"
        r"|could) )?"
        rf"(?P<where>.+?)(?: to| should| must| could)? (?P<verb>{_SAY}):? (?P<says>.+)",
        _say,
    ),
    (
        rf"(?:write|print|inscribe|engrave|type|spell) (?:the {_TEXT} )?(?P<says>.+?)"
        r"(?P<where> (?:on|onto|in|at|across) .+)?",
        _write,
    ),
    (
        r"(?:add|put|insert|place|paint|draw) (?:(?:the|an?|some) )?"
        rf"(?:(?:\w+ )?{_TEXT}:? (?:that {_SAY} |{_SAY} )?)?"
        rf"(?P<says>{QUOTE}|[0-9]+)(?P<where> (?:on|onto|to|in|at|across) .+)?",
        _write,
    ),
    (
        r"(?:add|put|insert|place) (?:the )?(?:word|text|letter|number|name) (?P<says>(?!on |to |in |at ).+?)"
        r"(?P<where> (?:on|onto|to|in|at|across) .+)?",
        _write,
    ),
    (
        rf"(?:change|replace|swap|edit|update|modify|turn|alter|correct) (?:{QUOTE}|(?P<where>.+?))"
        rf"(?: from {QUOTE})? "
        rf"(?:to|with|into|for) (?:the {_TEXT} )?(?P<says>{QUOTE})(?: on .+)?",
        _write,
    ),
    (
        rf"(?:change|replace|edit|update) (?P<where>(?:the )?(?:word \w+|number [0-9]+|{_TEXT})"
        r"(?: (?:on|in) .+?)?)(?: from .+?)? (?:to|with|into) (?P<says>.+)",
        _reword,
    ),
)
