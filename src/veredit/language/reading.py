"""From an instruction to a `Reading`."""

import re
from dataclasses import replace

from veredit.language import pronouns
from veredit.language.actions import LONGEST_CLAUSE, read_clause
from veredit.language.changes import Change, Reading, Thing
from veredit.language.clauses import sort
from veredit.language.keeps import kept_things
from veredit.language.quotes import Quotes
from veredit.language.sentences import plain


def read(instruction: str) -> Reading:
    """What an English instruction asks for, step by step. A step that no rule is sure of is `other`.

    >>> [(change.action, change.text) for change in read("Add a hat and make it red, please.").changes]
    [('add', 'Add a hat'), ('recolour', 'make the hat red')]
    """
    quotes = Quotes()
    found = sort(quotes.hide(plain(instruction)))
    changes: list[Change] = []
    earlier: list[Thing] = []
    for step in found.requests:
        change = read_clause(step)
        if (
            earlier
            and len(step) <= LONGEST_CLAUSE
            and (named := pronouns.resolved(step, change, earlier)) != step
        ):
            step, change = named, read_clause(named)
        earlier = [*pronouns.mentioned(change), *(() if change.action == "remove" else earlier)][:6]
        changes.append(_in_the_users_words(change, step, quotes))
    keeps = dict.fromkeys(thing for words in found.keeps for thing in kept_things(words))
    return Reading(tuple(changes), tuple(keeps), tuple(map(quotes.restore, found.asides)))


def _in_the_users_words(change: Change, step: str, quotes: Quotes) -> Change:
    """Gives back the quotations, and the capitals of what is to be written."""
    change = replace(change, text=quotes.restore(step), outcome=quotes.restore(change.outcome))
    if change.says is None:
        return change
    written = re.findall(re.escape(change.says), step, re.IGNORECASE)
    says = quotes.content(written[-1] if written else change.says)
    return replace(change, says=says, outcome=f'the text "{says}"')
