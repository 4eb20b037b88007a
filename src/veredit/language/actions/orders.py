"""Requests that start with a verb of editing: "remove", "put", "change ... to"."""

from veredit.language import colours, nouns, verbs
from veredit.language.actions import basics
from veredit.language.actions.qualities import aspect_of, become, caption, recolour
from veredit.language.actions.statements import possess
from veredit.language.changes import Change
from veredit.language.patterns import Rule, compiled, either, whole, within, without
from veredit.language.phrases import divide
from veredit.language.things import is_definite, read_thing
from veredit.language.words import DEGREE, DETERMINER

_STATES = {
    "open": "open", "close": "closed", "shut": "closed", "empty": "empty", "clear": "empty", "clean": "clean",
    "break": "broken", "fold": "folded", "light": "lit", "melt": "melted", "straighten": "straight",
    "lengthen": "long", "shorten": "short", "widen": "wide", "raise": "raised", "lift": "raised",
    "whiten": "white", "smooth": "smooth", "bend": "bent", "tidy": "tidy", "slice": "sliced",
    "peel": "peeled",
}  # fmt: skip


def _change(words: str) -> Change | None:
    """Divides at the "to" that is not part of a place, as that of "next to" is."""
    for link in ("into|in to", "to", "for|with|as"):
        for match in compiled(rf"(?<!next)(?<!close) (?:{link}) (?!the (?:left|right) of)").finditer(words):
            what, how = words[: match.start()], words[match.end() :]
            if old := whole(r"(.+) from (.+)", what):
                names_it = old[1] == "it" and within(rf"^{DETERMINER} ", old[2])
                what = old[2] if names_it else old[1]
            if within(r"^(?:(?:have|wear|hold|look|show|face|stand|appear) |(?:smile|sit)\b)", how):
                return None
            return become(what, how, names_a_thing=True)
    return None


def _replace(old: str, link: str, new: str) -> Change | None:
    if link == "for" and not is_definite(old) and is_definite(new):
        old, new = new, old
    if is_definite(new) and link == "for" and not within("^the same", new):
        return basics.unsure(old)
    if aspect_of(old)[0] or (colours.basic(new) and " " not in new and new not in colours.ALSO_THINGS):
        return become(old, new)
    return basics.swap(old, new)


def _alter(what: str) -> Change | None:
    """A change with no end named: "change the colour of the ball"."""
    aspect, owner = aspect_of(what)
    if aspect.startswith("colo"):
        return recolour(owner)
    if whole(basics.BACKGROUND, what):
        return basics.backdrop("")
    return None


def _paint(what: str, how: str) -> Change | None:
    return recolour(aspect_of(what)[1], how) if is_definite(what) or not within(r"^an? ", what) else None


def _sized(verb: str, what: str, amount: str) -> Change | None:
    grows = verb in verbs.ENLARGE | verbs.RAISE or within(r"^up\b", amount)
    shrinks = verb in verbs.SHRINK | verbs.LOWER or within(r"^down\b", amount)
    return basics.resize(without("'s$", what), 1 if grows else -1 if shrinks else 0, f"{verb} {amount}")


def _give(words: str) -> Change | None:
    if match := whole(r"((?:an?|some) .+) to (.+)", words):
        return possess(match[2], match[1])
    match = whole(rf"(him|her|it|them|.+?) ({DETERMINER} .+)", words)
    if match and not within(r"\b(?:on|in|of|at|with|to|near|all|the)$", match[1]):
        return possess(match[1], match[2])
    known = either(nouns.PEOPLE | nouns.ANIMALS)
    if match := whole(rf"(him|her|me|it|them|.*?\b{known}s?(?: (?:on|in) the \w+)?|the \w+) (.+)", words):
        return possess(match[1], match[2])
    return None


def _fill(verb: str, what: str, new: str) -> Change | None:
    return basics.add(new, what, "in" if verb == "fill" else "near" if verb == "surround" else "on")


def _state(verb: str, what: str) -> Change | None:
    thing = read_thing(without(r"^(?:up|out)\b|\b(?:up|wide)$", what))
    if thing is None:
        return None
    outcome = caption(thing, _STATES[verb])
    if thing.owner:
        outcome = caption(thing.owner, after=f"with {outcome}")
    return Change("other", "", thing, outcome=outcome)


def _raised(verb: str, what: str) -> Change | None:
    thing = read_thing(what)
    if thing is None or thing.owner or within(r"\b(?:size|scale)\b", what):
        return None
    return basics.move(f"{what} {'down' if verb == 'lower' else 'up'}")


def _moved(what: str) -> Change | None:
    return (
        basics.move(what) if is_definite(what) or not within(rf"^{DETERMINER} ", what) else basics.add(what)
    )


_AMOUNT = rf"(?P<amount>(?: (?:up|down|by|to|{DEGREE}|[0-9]\S*|twice)\b.*)?)"
_RESIZE = either(verbs.RAISE | verbs.LOWER | {"double", "halve", "triple"})
RULES: tuple[Rule, ...] = (
    (
        rf"{either(verbs.REMOVE)} (?P<old>.+?),? (?:and |then |and then )?"
        r"(?:(?:replace|swap|substitute) (?:it|them) (?:with|by|for)) (?P<new>.+)",
        basics.swap,
    ),
    (
        rf"{either(verbs.REMOVE)} (?P<old>.+?),? (?:and|then|and then) "
        r"(?:put|add|place|insert) (?P<new>.+?)(?: there| in (?:its |their |the same |that )?"
        r"(?:place|spot))?",
        basics.swap,
    ),
    (rf"{either(verbs.REMOVE)} (?P<what>.+)", basics.remove),
    (
        r"(?:i|we) (?:hate|(?:don't|do not) (?:want|need|like))(?: to see)?(?: any)? (?P<what>(?!.* to ).+)",
        basics.remove,
    ),
    (
        r"take (?P<what>.+?) off(?: of)? (?P<owner>the .+|him|her)",
        lambda what, owner: basics.remove(f"{what} from {owner}"),
    ),
    (
        r"(?:take|get|wipe|cut|edit|throw|clear|crop) (?P<what>.+?) (?:out|away|off)"
        r"(?: (?:of |from )?(?:the|his|her|its) .+)?",
        basics.remove,
    ),
    (r"(?:clear|wipe|clean|strip) (?P<what>.+ (?:from|off) .+)", basics.remove),
    (r"hide (?P<what>(?!.* (?:behind|under|with|in|inside) ).+)", basics.remove),
    (r"use (?P<new>.+) as (?:the|a) (?:new )?(?:back ?ground|backdrop)", basics.backdrop),
    (
        rf"(?:an? )?(?P<new>(?:plain )?{colours.COLOUR}) (?:back ?ground|backdrop)",
        basics.backdrop,
    ),
    (rf"(?P<verb>raise|lift|lower) (?P<what>the .+?) (?:{DEGREE}|by .+)", _raised),
    (r"(?:edit|photoshop|pop)(?: in)? (?P<what>(?:an?|some) .+)", basics.add),
    (r"shave(?: off)? (?P<what>.+(?:beard|mo?ustache))(?: off)?", basics.remove),
    (
        rf"{either(verbs.REPLACE)} (?P<old>.+?)(?: out)? (?P<link>with(?= an? )|by|for) "
        r"(?P<new>(?!.* (?:with|for) an? ).+)",
        _replace,
    ),
    (rf"{either(verbs.REPLACE)} (?P<old>.+?)(?: out)? (?P<link>with|by|for) (?P<new>.+)", _replace),
    (
        r"(?:instead of|in place of) (?P<old>.+?),? (?:put|add|place|have|show|use|make it|let there be"
        r"|there should be) (?P<new>.+)",
        basics.swap,
    ),
    (rf"(?P<verb>{_RESIZE}) the (?:size|scale) of (?P<what>.+?){_AMOUNT}", _sized),
    (rf"(?P<verb>{_RESIZE}) (?P<what>.+?) (?:in )?size{_AMOUNT}", _sized),
    (
        rf"(?P<verb>{either(verbs.ENLARGE | verbs.SHRINK)}|scale|resize) (?!an? )(?:the size of )?"
        rf"(?P<what>.+?){_AMOUNT}",
        _sized,
    ),
    (
        rf"{either(verbs.PAINT)} (?P<what>.+?) (?:in )?(?P<how>(?:{colours.COLOUR}, )*{colours.COLOUR},? and "
        rf"{colours.COLOUR})",
        become,
    ),
    (
        rf"{either(verbs.PAINT)} (?P<what>.+?) (?:(?:in|to|with|into) )?(?P<how>(?:an? )?{colours.COLOUR}"
        r"(?: paint)?)",
        _paint,
    ),
    (r"(?:recolou?r|repaint) (?P<what>(?!.* (?:to|in|with|and) ).+)", recolour),
    (rf"{either(verbs.CHANGE | verbs.REPLACE | {'recolour', 'recolor'})} (?P<words>.+)", _change),
    (
        r"make (?P<what>.+?) into (?P<how>an? .+)",
        lambda what, how: (
            None if divide(what)[1] or within(rf"\b{either(verbs.DOINGS)}$", what) else become(what, how)
        ),
    ),
    (rf"{either(verbs.CHANGE | verbs.REPLACE)} (?P<what>.+)", _alter),
    (rf"{either(verbs.ADD)}(?: in(?= an? ))? (?P<what>.+)", basics.add),
    (
        r"(?:paint|bring in|throw in|put in|put up|set up|use|show|build|grow|drop|apply|spread) "
        r"(?P<what>(?:an?|some) .+|\w+ (?:to|on) .+)",
        basics.add,
    ),
    (rf"{either(verbs.PUT)} (?P<what>.+)", basics.put),
    (rf"{either(verbs.MOVE)} (?P<what>.+)", _moved),
    (r"cent(?:er|re) (?P<what>the .+)", lambda what: basics.move(f"{what} to the middle")),
    (r"give (?P<words>.+)", _give),
    (
        r"(?P<verb>fill|cover|top|decorate|surround|dress|equip|adorn|garnish)(?: up)? (?P<what>.+?)"
        r"(?: up)? (?:with|in) (?P<new>(?!the ).+)",
        _fill,
    ),
    (r"(?:turn|switch) (?P<how>on|off) (?P<what>.+)", become),
    (r"(?:turn|switch) (?P<what>.+) (?P<how>on|off)", become),
    (rf"(?P<verb>{either(_STATES)}) (?P<what>.+)", _state),
)
