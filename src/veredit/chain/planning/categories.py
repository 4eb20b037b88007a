"""HumanEdit's six categories of edit."""

from veredit import language
from veredit.chain.plan import Category
from veredit.language import Action, Change
from veredit.language.deeds import is_a_deed, is_an_arrangement
from veredit.language.patterns import within

_OF_ACTION: dict[Action, Category] = {
    "add": "add",
    "remove": "remove",
    "count": "counting",
    "move": "relation",
}
_ONE_MORE = r"\b(?:another|duplicate|clone|copy|an? (?:second|third|extra|additional)|more \w+s|one more)\b"


def category(instruction: str) -> Category:
    """That of the first change. What only alters looks, of a thing or of the whole picture, is `replace`.

    >>> [category(it) for it in ("make the car red", "let the cow smile", "add another cup", "brighten it")]
    ['replace', 'action', 'counting', 'replace']
    """
    changes = language.read(instruction).changes
    return category_of_change(changes[0]) if changes else "replace"


def category_of_change(change: Change) -> Category:
    if change.action in ("add", "remove") and within(r"\bnumber of\b|\bin (?:all|total)\b", change.text):
        return "counting"
    if change.action == "add" and within(_ONE_MORE, change.text):
        return "counting"
    if change.action == "remove" and within(r"\b(?:one|two|three|four|[1-9]|some|half) of the ", change.text):
        return "remove" if change.target and change.target.owner else "counting"
    if change.action == "text" and within(r"\b(?:add|write|put|print|insert|place|draw)\b", change.text):
        return "add"
    if change.action == "background" and within(r"\b(?:remove|delete|erase|rid)\b", change.text):
        return "remove"
    if change.action == "other" and not change.whole_picture:
        if is_a_deed(change):
            return "action"
        if is_an_arrangement(change):
            return "relation"
        if within(r"^(?:\w+ ){0,3}(?:remove|delete|erase|get rid|crop out|leave nothing)\b", change.text):
            return "remove"
        if within(r"^(?:\w+ ){0,2}(?:add|insert|put (?:in|an?))\b(?!.* instead)", change.text):
            return "add"
    return _OF_ACTION.get(change.action, "replace")
