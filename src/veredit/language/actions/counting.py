"""Requests for a number of things."""

from dataclasses import replace

from veredit.language import nouns
from veredit.language.changes import Change
from veredit.language.patterns import Rule, either, within, without
from veredit.language.places import direction
from veredit.language.things import read_place, read_thing
from veredit.language.verbs import LOWER, RAISE
from veredit.language.wording import indefinite
from veredit.language.words import NUMBER, number


def recount(what: str, count: str = "", verb: str = "") -> Change | None:
    """The request that there be `count` of `what` in the end, or more or fewer as `verb` says."""
    thing, total = read_thing(what), number(count)
    if thing is None:
        return None
    sign = (
        1 if verb in RAISE | {"more", "double"} else -1 if verb in LOWER | {"fewer", "less", "halve"} else 0
    )
    if total is None and not sign:
        return Change("other", "", thing)
    if total == 0:
        return Change("remove", "", thing)
    many = thing.phrase if " of " in thing.phrase else nouns.plural(thing.phrase)
    wanted = replace(
        thing, count=total, plural=total != 1, phrase=nouns.singular(many) if total == 1 else many
    )
    target = replace(thing, count=None, plural=True, phrase=many)
    return Change("count", "", target, count=total, sign=sign, outcome=indefinite(wanted) if total else "")


def _instead(count: str, what: str) -> Change | None:
    return None if within(r"\b(?:more|instead)\b", what) else recount(what, count)


def _duplicate(what: str, where: str = "", count: str = "") -> Change | None:
    """The place in "the cup on the table" tells which cup. That after "to" or "next to" is the copy's."""
    thing = read_thing(what)
    if thing is None:
        return Change("add", "") if what in ("it", "this", "that") else None
    copies = {"twice": 2, "thrice": 3}.get(count) or number(count.removesuffix(" times")) or 1
    phrase = nouns.plural(thing.phrase) if copies > 1 and not thing.plural else thing.phrase
    new = replace(
        thing, phrase=phrase, count=copies, plural=thing.plural or copies > 1, which=None, place=None, rank=1
    )
    place = direction(where) or read_place(without("^and \\w+ (?:it|them|the copy)", where), new)
    return Change("add", "", new=new, place=place, outcome=indefinite(new), original=thing)


def _doubled(verb: str, what: str) -> Change | None:
    thing = read_thing(what)
    return recount(what, verb=verb) if thing and thing.plural else None


_THERE = (
    r"(?:(?:let|have|make) there be|there (?:should|must|could) be|(?:can|could) there be|make|show|have"
    r"|i want|what if there were)"
)
_COUNT = rf"(?P<count>{NUMBER})"
RULES: tuple[Rule, ...] = (
    (
        rf"(?P<verb>{either(RAISE | LOWER)}|change|set|make|adjust|double|halve|bring|cut|let) the "
        r"(?:total )?"
        r"(?:number|count|amount|quantity) of "
        rf"(?P<what>.+?)(?: from {NUMBER})?(?:(?: up| down)?(?: to| be| equal)? (?:just |only )?{_COUNT})?",
        recount,
    ),
    (rf"the (?:total )?number of (?P<what>.+?) (?:\w+ )?(?:from \w+ )?(?:be|is|to) {_COUNT}", recount),
    (
        rf"(?:(?:make|let|can|could) it(?: be)?|it (?:should|could|must) be) (?:only |just )?{_COUNT} "
        rf"(?P<what>.+?)(?: instead of {NUMBER})?",
        _instead,
    ),
    (
        rf"(?:{_THERE}|leave|keep) (?:only|just|exactly|a total of) {_COUNT} (?:of )?(?P<what>.+?)(?: left)?",
        _instead,
    ),
    (
        rf"(?:{_THERE} )?{_COUNT} (?P<what>.+?),? (?:instead of {NUMBER}|rather than {NUMBER}|not {NUMBER}"
        r"|in total|in all)",
        _instead,
    ),
    (rf"(?:{_THERE} )?(?P<verb>fewer|less(?= \w+s\b)) (?P<what>.+)", recount),
    (rf"(?:duplicate|clone|copy) (?P<what>.+?) (?P<count>twice|thrice|{NUMBER} times)", _duplicate),
    (rf"(?:make|add|create) {_COUNT} (?:more )?(?:copies|duplicates|clones) of (?P<what>.+)", _duplicate),
    (
        r"(?:duplicate|clone|copy(?: and paste)?|(?:make|add|create|put|place) (?:a|another|one) "
        r"(?:copy|duplicate|clone) of) (?P<what>.+?)"
        r"(?P<where> (?:to|onto|into|next to|beside|and \w+ (?:it|them|the copy)) .+)?",
        _duplicate,
    ),
    (r"(?P<verb>double|halve) (?P<what>the (?:(?!size)[\w-]+ ?){1,3})", _doubled),
)
