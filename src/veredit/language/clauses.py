"""Sorting the pieces of an instruction into requests, things to keep and asides."""

from dataclasses import dataclass, field
from itertools import pairwise

from veredit.language import asides, keeps
from veredit.language.lists import steps
from veredit.language.openers import OPENER, as_an_order, verb_end
from veredit.language.patterns import either, opening, whole, within, without
from veredit.language.places import PLACE_START
from veredit.language.sentences import Piece, pieces, sentences
from veredit.language.subjects import split_subject
from veredit.language.verbs import ADD, ORDERS_OR_NOT, REMOVE
from veredit.language.words import DETERMINER

_WISH = (
    r"(?:what if|how about|what about|there (?:should(?:n't)?|must|could|needs)|(?:can|could|should|would) "
    r"(?:it|there|the|he|she|they)"
    r"|(?:i|we)(?:'d| would| don't| do not)? (?:want|need|like|wish)|it (?:should|could|would|must)|the "
    r"(?:total )?number of|imagine|ensure|no more|instead of .* (?:put|add)|don't|do not)\b"
)
_HEADING = (
    r"(?:(?:can|could) you )?(?:do|make|apply|perform|follow|here are|i (?:want|need|would like)) "
    r"(?:the following|(?:these|the following|the|two|three|four|[0-9]|a few|some) (?:\w+ )?"
    r"(?:changes|edits|steps|things))(?: (?:in order|to (?:the|this) \w+))?"
    r"|(?:edit|change|modify) (?:the|this) \w+ as follows|(?:two|three|four|[0-9]) (?:things|changes|edits)"
    r"|steps|edits|changes|instructions?|tasks?|to ?do|note|important|p\.?s"
)
_VERB_OF_A_LIST = r"(remove|delete|erase|add)(?: the following| these)?(?: items| things| objects)?"
_IN_ITS_PLACE = (
    r"(?:(?:put|add|place|insert) .+ (?:in (?:its |their |the same |that )?(?:place|spot)|instead|there)|"
    r"(?:replace|swap|substitute) (?:it|them) (?:with|by|for) .+)"
)
_AFTER_OR_BEFORE = r"(after|before)(?: you)? "

Group = list[Piece]
"""A request, and the verbless pieces that follow it."""


@dataclass
class Sorted:
    """An instruction, sorted."""

    requests: list[str] = field(default_factory=list)
    """Each stands alone, but for its pronouns. In the order in which they are to be carried out."""
    keeps: list[str] = field(default_factory=list)
    asides: list[str] = field(default_factory=list)
    after_a_judge: set[str] = field(default_factory=set)
    """The clauses that follow words to a judge and order nothing, so may be more of the same."""
    has_met_a_judge: bool = False


def sort(text: str) -> Sorted:
    found = Sorted()
    text, found.asides = asides.take_markup(text)
    groups: list[Group] = []
    verb = ""
    for sentence in sentences(text):
        if asides.has_a_speaker(sentence):
            found.asides.append(sentence)
            found.has_met_a_judge = True
            continue
        sentence, pleases = asides.take_please(sentence)
        found.asides += pleases
        own, verb = _under_heading(_groups(pieces(sentence), found), verb)
        _put_in_order(groups, own)
    _share_objects(groups)
    for group in _with_halves_joined(groups):
        found.requests += steps(group)
    if verb and not found.requests:
        found.requests.append(verb)
    return found


def _under_heading(sentence: list[Group], verb: str) -> tuple[list[Group], str]:
    """Gives the verb of "remove these:" to the entries that follow it, and says which verb now holds."""
    groups: list[Group] = []
    for group in sentence:
        heading = whole(_VERB_OF_A_LIST, group[0].words)
        if heading and (group is sentence[-1] if len(group) == 1 else group[1].joint == ": "):
            verb, group = heading[1], group[1:]
        if group and verb and not _is_clause(group[0].words):
            group = [Piece(group[0].joint, f"{verb} {group[0].words}"), *group[1:]]
        if group:
            groups.append(group)
    return groups, verb


def _is_request(words: str) -> bool:
    """Whether the words order something, or wish for it."""
    words = words[:300]
    if (end := verb_end(words)) is not None and words[:end].lower() not in ORDERS_OR_NOT:
        return True
    if end and opening(rf" (?:{DETERMINER}|it|them|him|up|down|everything)\b", words[end:]):
        return True
    if opening(
        rf"{_WISH}|{OPENER} |\w{{3,}}(?<!ing)(?<!ly)(?<!ind)(?<!ear)(?<!ide) "
        r"(?:it$|the (?:image|picture|photo)$)",
        words,
    ):
        return not opening(r"(?:above|below|under|over|around|across|onto|into|from|with) ", words)
    return _has_subject(words, r"should|shouldn't|must|could|can|needs|has to|would")


def _has_subject(words: str, verbs: str) -> bool:
    parts = split_subject(words[:300], needs_verb=True)
    return bool(parts and opening(rf"(?:{verbs})\b", parts[1]) and not opening("which|that|who|so ", words))


def _is_clause(words: str) -> bool:
    return (
        _is_request(words)
        or bool(opening("it's|there's", words))
        or _has_subject(words, "is|are|was|were|becomes?")
    )


def _groups(sentence: list[Piece], found: Sorted) -> list[Group]:
    """The requests of a sentence. The rest goes to `found`."""
    groups: list[Group] = []
    last = ""
    for piece in sentence:
        words, is_without = piece.words, "without" in piece.joint.lower()
        order = within(r"\b(?:after|before) $", piece.joint)
        if order and not groups:  # only asides came before it, so it opens the sentence
            piece = Piece("", order[0] + words)
            words, order = piece.words, None
        if order:
            words = without(r"^you\b", as_an_order(f"after {words}").removeprefix("after "))
        elif opening(r"(?:once|when|after) you(?:'ve| have) ", words):
            words = as_an_order(words)
        if asides.is_courtesy(words) or whole(_HEADING, words):
            found.asides.append(words)
        elif asides.is_for_a_judge(words):
            found.asides.append(words)
            last, found.has_met_a_judge = "aside", True
        elif (kept := keeps.kept_words(f"without {words}" if is_without else words)) is not None:
            found.keeps.append(kept)
            last = "keep"
        elif groups and (is_without or (last != "lead" and _comments_on(groups[-1], piece))):
            groups[-1].append(piece)
        elif last == "keep" and within(r"\bas (?:it is|they are)$", words) and not _is_request(words):
            found.keeps.append(words)
        elif _is_clause(bare := without(rf"^(?:{_AFTER_OR_BEFORE})", words)):
            if last == "lead":
                groups[-1] = [Piece(groups[-1][0].joint, f"{groups[-1][0].words}, {words}")]
            else:
                groups.append([Piece(piece.joint, words)])
            if found.has_met_a_judge and not _is_request(bare):
                found.after_a_judge.add(words)
            last = "request"
        elif last == "keep":
            found.keeps.append(words)
        elif last == "aside" and groups and not opening(r"(?:an?|some|the) ", words):
            found.asides.append(words)
        elif groups:
            groups[-1].append(piece)
            last = "request"
        else:
            groups.append([piece])
            last = "lead" if opening(r"(?:in|on|at|to|for|instead of) ", words) else "request"
            if found.has_met_a_judge:
                found.after_a_judge.add(words)
    return groups


def _comments_on(group: Group, piece: Piece) -> bool:
    """Tells ", making it three in all" from the next of "by adding a hat, removing the dog"."""
    in_ing = within(r"(?:^|by |about |after |before |try |mind )\w+ing ", group[0].words[:300])
    return piece.joint == ", " and opening(r"\w+ing ", piece.words) is not None and not in_ing


def _put_in_order(ordered: list[Group], sentence: list[Group]) -> None:
    """Appends a sentence's requests, with "A after B", "before A, B" and "A. Before that, B" as B, A."""
    waits = False
    for first, *rest in sentence:
        lead = opening(_AFTER_OR_BEFORE, first.words)
        earlier = within(r"\bafter $|\bbut first|\bbefore that", first.joint)
        words = as_an_order(first.words[lead.end() :] if lead else first.words)
        ordered.insert(len(ordered) - bool(ordered and (earlier or waits)), [Piece("", words), *rest])
        waits = bool(lead and lead[1].lower() == "before")


def _with_halves_joined(groups: list[Group]) -> list[Group]:
    """Makes one request of "remove the cat and put a dog there", and of "add a cat and put it on the bed"."""
    joined: list[Group] = []
    for group in groups:
        before = joined[-1] if joined else []
        first = before[0].words if len(before) == 1 and len(before[0].words) < 300 else ""
        second = group[0].words[:300]
        where = whole(rf"(?:put|place|position|set) (?:it|them)( (?:{PLACE_START}).*)", group[0].words)
        if opening(rf"(?:{OPENER} )*{either(REMOVE)} ", first) and whole(_IN_ITS_PLACE, second):
            before += [Piece(" and ", group[0].words), *group[1:]]
        elif (
            where
            and opening(rf"(?:{OPENER} )*{either(ADD)} ", first)
            and not within(f"(?<!^){PLACE_START}", first)
        ):
            joined[-1] = [Piece("", first + where[1]), *group[1:]]
        else:
            joined.append(group)
    return joined


def _share_objects(groups: list[Group]) -> None:
    """Gives the first verb of "brighten and sharpen the sky" its object."""
    for group, following in reversed(list(pairwise(groups))):
        verb, words = group[0].words, following[0].words[:300]
        is_bare = len(group) == 1 and verb_end(verb[:300]) == len(verb)
        if is_bare and (
            match := whole(
                r"(?:brighten|darken|lighten|sharpen|blur|soften|enlarge|shrink|flip|rotate|crop|\w+ate)"
                r"( the .+| it)",
                words,
            )
        ):
            group[0] = Piece("", verb + match[1])
