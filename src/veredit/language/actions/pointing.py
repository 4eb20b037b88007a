"""Words that point at the user's mask or reference picture, and so name nothing that could be looked for."""

from dataclasses import replace

from veredit.language.changes import Change, Thing
from veredit.language.patterns import compiled

_ANYTHING = r"(?:area|region|object|thing|part|item|bit|spot|portion|section|stuff|pixel)s?"
_MASKED = (
    rf"\b(?:(?:the |this |my )?(?:masked|selected|highlighted|marked|circled|brushed) {_ANYTHING}"
    rf"|(?:the|this|my) selection|th(?:is|at|ese) {_ANYTHING}(?! (?:of|on|in|near) )"
    rf"|(?:what(?:ever)?(?:'s| is)|everything|the {_ANYTHING}) (?:(?:in|inside|under|within) the mask"
    r"|masked|selected|(?:that )?i(?:'ve| have)? (?:masked|selected|marked)))\b"
)
_PICTURE = r"(?:image|picture|photo)"
_REFERENCE = (
    rf"(?:(?:the|this|my) )?(?:(?:reference|attached|provided|second|other|uploaded|supplied) {_PICTURE}"
    r"|(?:reference|ref)(?: object)?(?! book))"
)
_REWORDINGS = (
    (rf"^(add|insert|paste|put|place|use) th(?:is|ese)(?: {_ANYTHING})?(?=$| (?:to|on|in|at|as|next|near"
     r"|onto|into|under|beside|behind|above|below|here)\b)", r"\1 a reference"),
    (rf"(?<=\w )(with|for|by|into) th(?:is|ese)(?: one| {_ANYTHING}| {_PICTURE})?$", r"\1 a reference"),
    (rf"\b(?:the|this) (?:one|{_ANYTHING}) (?:from|in|of) {_REFERENCE}\b", "a reference"),
    (rf"(?:\bthe|\bthis|\ban?) ((?:(?!the |with )\w+ ){{1,3}})(?:from|in) {_REFERENCE}\b", r"a \1"),
    (rf"\b(?=the |this |my ){_REFERENCE}\b", "a reference"),
    (_MASKED, "the selection"),
)  # fmt: skip


def with_plain_pointers(words: str) -> str:
    """With "the selection" and "a reference" for all the ways to say them, so that any rule can read them."""
    for pattern, plain in _REWORDINGS:
        words = compiled(pattern).sub(plain, words)
    return " ".join(words.split())


def without_pointers(change: Change) -> Change:
    """With None where a rule took one of those for a thing."""
    if _is(change.target, "selection"):
        change = replace(change, target=None, outcome=change.outcome if change.new else "")
    if _is(change.new, "reference"):
        change = replace(change, new=None, outcome="")
    if _is(change.original, "selection"):
        change = replace(change, original=None, new=None, outcome="")
    if change.place and any(_is(anchor, "selection") for anchor in change.place.anchors):
        change = replace(change, place=None)
    return change


def _is(thing: Thing | None, name: str) -> bool:
    return thing is not None and thing.name == name
