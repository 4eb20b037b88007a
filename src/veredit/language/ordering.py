"""The order in which requests are to be carried out, where it is not that of the words."""

from veredit.language.actions import read_clause
from veredit.language.connectives import FIRST
from veredit.language.openers import as_an_order
from veredit.language.patterns import opening, whole, within
from veredit.language.pronouns import Context, named
from veredit.language.sentences import Group, Piece

AFTER_OR_BEFORE = r"(after|before)(?: you)? "
_FIRST = r"(?<!the) first(?: of all)?$"
_LAST = r"(?<!the) (?:last(?: of all)?|at the very end)$"


def put_in_order(ordered: list[Group], sentence: list[Group]) -> None:
    """Appends a sentence's requests, with "A after B", "before A, B" and "A. Before that, B" as B, A."""
    waits = earlier = False
    for index, (first, *rest) in enumerate(sentence):
        lead = opening(AFTER_OR_BEFORE, first.words)
        words = as_an_order(first.words[lead.end() :] if lead else first.words)
        goes_on = whole(",? and ", first.joint) is not None and not lead
        is_next_gerund = earlier and goes_on and words != first.words
        earlier = is_next_gerund or bool(within(r"\bafter $|\bbut first|\bbefore that", first.joint))
        follows = lead and lead[1].lower() == "after"
        if follows and ordered and not rest and _recalls(words, ordered[-1]):
            continue
        if earlier and ordered:
            words = _with_subject_of(ordered[-1], words)
        elif follows and not ordered and sentence[index + 1 :]:
            words = _with_subject_of(sentence[index + 1], words)
        waits = waits and (goes_on or opening("before ", sentence[index - 1][0].words) is not None)
        place = 0 if within(FIRST, first.joint) else len(ordered) - bool(ordered and (earlier or waits))
        ordered.insert(place, [Piece("", words), *rest])
        waits = waits or bool(lead and not follows)


def _with_subject_of(later: Group, words: str) -> str:
    """Names the "it" of "move the cup after making it blue", which is about to come first."""
    target = read_clause(later[0].words).target
    return named(words, Context((target,))) if target and not read_clause(words).whole_picture else words


def _recalls(words: str, earlier: Group) -> bool:
    """Whether "after removing the car" speaks of a step that has been asked for already."""
    verb, *others = words.lower().split() or [""]
    said = " ".join(piece.words for piece in earlier).lower().split()
    return verb in said and set(others) <= {*said, "the", "it", "them", "that"}


def with_ends_placed(groups: list[Group]) -> list[Group]:
    """Moves "crop it last" to the end, and "remove the bird first" to the start."""
    ranked = []
    for first, *rest in groups:
        early, late = within(_FIRST, first.words), within(_LAST, first.words)
        words = first.words[: mark.start()] if (mark := early or late) else first.words
        ranked.append((bool(late) - bool(early), [Piece("", words), *rest]))
    return [group for _, group in sorted(ranked, key=lambda entry: entry[0])]
