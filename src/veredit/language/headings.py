"""Words that announce a list of requests: "make these changes:", "remove the following:"."""

from veredit.language.patterns import whole, within

_CHANGES = r"(?:changes?|edits?|steps?|things?|tweaks?|fixes|requests?|adjustments?|modifications?|tasks?)"
_HEADING = (
    rf"(?:(?:the|my|some|required|requested|needed|[0-9]|two|three|four) )?(?:{_CHANGES}|instructions?|plan"
    r"|list|to[ -]?do(?: list)?|notes?|important|p\.?s|brief)(?: needed| required| to make)?"
    r"|(?:\w+ ){0,4}do (?:this|these|both|all of (?:this|these))(?: for me| in order)?"
    r"|(?:edit|change|modify|fix|retouch|update) (?:the|this|my) (?:image|picture|photo)(?: for me| like this| so)?"
    r"|(?:here(?:'s| is| are)|this is) (?:what|my|the)\b.*|what i (?:want|need)|i (?:want|need|would like)(?: you to)?"
    r"|in (?:this |that )?order"
)
_ANNOUNCING = (
    r"\bas follows\b|\bthe following(?:$| (?:to|in|on|for)\b)|\b(?:the following|these|a few|a couple(?: of)?"
    rf"|some|several|two|three|four|five|[2-9]|one more|one last) (?:small |quick |little |more )?{_CHANGES}\b"
)
_VERB_OF_A_LIST = (
    r"(?:(?:can|could) you )?(remove|delete|erase|add|get rid of|blur)(?: the following| these)?"
    r"(?: items| things| objects)?"
)


def verb_of_list(words: str) -> str | None:
    """The verb that a heading such as "remove these" lends to the entries below it."""
    match = whole(_VERB_OF_A_LIST, words)
    return match[1] if match else None


def is_heading(words: str) -> bool:
    words = words[:300]
    if within(r"\b(?:add|remove|delete|erase|put|move|replace|rid|blur)\b", words):
        return False
    return bool(whole(_HEADING, words) or within(_ANNOUNCING, words))
