"""The order in which requests are to be carried out, where it is not that of the words."""

from veredit.language.openers import as_an_order
from veredit.language.patterns import opening, within
from veredit.language.sentences import Group, Piece

AFTER_OR_BEFORE = r"(after|before)(?: you)? "
_FIRST = r"(?<!the) (?:first(?: of all)?|before anything else)$"
_LAST = r"(?<!the) (?:last(?: of all)?|at the very end)$"


def put_in_order(ordered: list[Group], sentence: list[Group]) -> None:
    """Appends a sentence's requests, with "A after B", "before A, B" and "A. Before that, B" as B, A."""
    waits = False
    for first, *rest in sentence:
        lead = opening(AFTER_OR_BEFORE, first.words)
        earlier = within(r"\bafter $|\bbut first|\bbefore that", first.joint)
        words = as_an_order(first.words[lead.end() :] if lead else first.words)
        place = (
            0
            if within("(?:start|begin) by", first.joint)
            else len(ordered) - bool(ordered and (earlier or waits))
        )
        ordered.insert(place, [Piece("", words), *rest])
        waits = bool(lead and lead[1].lower() == "before")


def with_ends_placed(groups: list[Group]) -> list[Group]:
    """Moves "crop it last" to the end, and "remove the bird first" to the start."""
    ranked = []
    for first, *rest in groups:
        early, late = within(_FIRST, first.words), within(_LAST, first.words)
        words = first.words[: mark.start()] if (mark := early or late) else first.words
        ranked.append((bool(late) - bool(early), [Piece("", words), *rest]))
    return [group for _, group in sorted(ranked, key=lambda entry: entry[0])]
