"""From an instruction to a `Reading`."""

import re
from dataclasses import replace
from itertools import pairwise

from veredit.language import pronouns, remarks
from veredit.language.actions import LONGEST_CLAUSE, read_clause
from veredit.language.changes import Change, Reading, Thing
from veredit.language.clauses import Sorted, sort
from veredit.language.keeps import kept_things
from veredit.language.quotes import Quotes
from veredit.language.sentences import plain

_REMEMBERED = 6
"""How many things back a pronoun may reach."""


def read(instruction: str) -> Reading:
    """What an English instruction asks for, step by step. A step that no rule is sure of is `other`.

    >>> [(change.action, change.text) for change in read("Add a hat and make it red, please.").changes]
    [('add', 'Add a hat'), ('recolour', 'make the hat red')]
    """
    quotes = Quotes()
    found = sort(quotes.hide(plain(instruction)))
    requests, idle = _less_remarks(found)
    changes: list[Change] = []
    earlier: list[Thing] = []
    brought: set[str] = set()
    for step, following in pairwise([*requests, ""]):
        if (scene := remarks.scene_set_by(step, following)) is not None:
            earlier = scene
            idle.append(step)
            continue
        change = read_clause(step)
        if (
            earlier
            and len(step) <= LONGEST_CLAUSE
            and (named := pronouns.resolved(step, change, earlier)) != step
        ):
            step, change = named, read_clause(named)
        earlier = [*pronouns.mentioned(change), *(() if change.action == "remove" else earlier)][:_REMEMBERED]
        if change.target and change.target.name in brought and not change.target.which:
            change = replace(change, on_new=True)
        if change.new and change.action in ("add", "replace"):
            brought.add(change.new.name)
        changes.append(_in_the_users_words(change, step, quotes))
    keeps = {thing: name for words in found.keeps for thing, name in kept_things(words).items()}
    asides = map(quotes.restore, found.asides + idle)
    return Reading(tuple(changes), tuple(keeps), tuple(asides), tuple(map(quotes.restore, keeps.values())))


def _less_remarks(found: Sorted) -> tuple[list[str], list[str]]:
    """The requests, and the remarks among them. Where all might be remarks, they count as requests."""
    requests: list[str] = []
    idle: list[str] = []
    for step in found.requests:
        rambles = step in found.after_a_judge and read_clause(step).action == "other"
        (idle if rambles or remarks.urges_care(step) else requests).append(step)
    return (requests, idle) if requests else (idle, [])


def _in_the_users_words(change: Change, step: str, quotes: Quotes) -> Change:
    """Gives back the quotations, and the capitals of what is to be written."""
    change = replace(change, text=quotes.restore(step), outcome=quotes.restore(change.outcome))
    if change.says is None:
        return change
    written = re.findall(re.escape(change.says), step, re.IGNORECASE)
    says = quotes.content(written[-1] if written else change.says)
    return replace(change, says=says, outcome=f'the text "{says}"')
