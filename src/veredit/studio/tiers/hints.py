"""Slips in a pair's words that a rule can be nearly sure of. It is no grammar checker."""

import re

from veredit.language import nouns
from veredit.language.patterns import either, listed

_NEED_NO_ARTICLE = listed("male female human model subject character chicken lamb duck top bow ring watch")
_COUNTABLE = (nouns.PEOPLE | nouns.ANIMALS | nouns.CLOTHES) - nouns.MASSES - nouns.PAIRS - _NEED_NO_ARTICLE
_COUNTABLE -= listed("sheep deer mum mom dad grandma grandpa")
_ORDERS = "add|remove|replace|delete|erase|put|insert|make|change|turn|move|give"
_LINKS = "to|on|in|from|with|into|at|by|near|behind|beside|under"

_QUOTED = re.compile(r'"[^"]*"|“[^”]*”')
_BARE = re.compile(
    rf"(?:^(?:{_ORDERS})|\b(?:with|into|from)) (?:{either(_COUNTABLE)})(?= (?:{_LINKS})\b|[.!]?$)", re.I
)
_DOUBLED = re.compile(r"(?<![\w-])(a|an|the|to|of|with|and|is|from) \1(?![\w-])", re.I)
# A capital A may be a label, and u, h, eu and one do not sound as they look.
_WRONG_ARTICLE = re.compile(
    r"(?:^A|(?<![\w-])a) (?!eu|ewe|one|once|ouija|and\b|are\b|instead\b|into\b|onto\b|above\b)[aeio][a-z]{2,}"
    r"|\b[Aa]n [bcdfgjklmnprstvwyz](?=[a-z]*[aeiouy])[a-z]{3,}"
)
_AN_ORDER = re.compile(rf"(?:{_ORDERS}) (?:a|an|the)\b", re.I)


def hints(instruction: str, description: str | None) -> list[str]:
    """Each is a sentence that can go to the author as it is.

    >>> hints("Add hat to the dog", "A dog in a orange hat")
    ['The instruction seems to lack an article: “Add hat”.', 'The description mixes up a and an: “a orange”.']
    """
    found = _slips("instruction", instruction) + _slips("description", description or "")
    if description and _AN_ORDER.match(description):
        found.append("The description gives an order. It should say what the result shows.")
    return found


def _slips(field: str, text: str) -> list[str]:
    text = _QUOTED.sub("“”", " ".join(text.split()))
    rules = {
        _BARE: "seems to lack an article",
        _WRONG_ARTICLE: "mixes up a and an",
        _DOUBLED: "repeats a word",
    }
    return [f"The {field} {fault}: “{it[0]}”." for rule, fault in rules.items() if (it := rule.search(text))]
