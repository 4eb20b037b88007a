"""Sorting the pieces of an instruction into requests, things to keep and asides."""

from dataclasses import dataclass, field

from veredit.language import asides, keeps
from veredit.language.lists import steps
from veredit.language.openers import OPENER, verb_end
from veredit.language.patterns import either, opening, whole, within, without
from veredit.language.sentences import Piece, pieces, sentences
from veredit.language.subjects import split_subject
from veredit.language.verbs import ORDERS_OR_NOT, REMOVE
from veredit.language.words import DETERMINER

_WISH = (
    r"(?:what if|how about|what about|there (?:should|is|are|must|could|needs)|(?:can|could|should|would) "
    r"(?:it|there|the|he|she|they)"
    r"|(?:i|we)(?:'d| would)? (?:want|need|like|wish)|it(?:'s| is| should| could| would| must)|imagine"
    r"|ensure|no more|instead of .* (?:put|add)|don't|do not)\b"
)
_HEADING = (
    r"(?:.* )?(?:the following|as follows|these (?:\w+ )?(?:changes|edits|steps|things))(?: .*)?|(?:\w+ )?"
    r"(?:steps|edits|changes|instructions?|tasks?|to ?do)|(?:do|make|i (?:need|want)) \w+ "
    r"(?:things|changes|edits)"
)
_IN_ITS_PLACE = (
    r"(?:(?:put|add|place|insert) .+ (?:in (?:its |their |the same |that )?(?:place|spot)|instead|there)|"
    r"(?:replace|swap|substitute) (?:it|them) (?:with|by|for) .+)"
)
_FINISH = (
    r"(?:(?:make sure|ensure|ensuring|make) (?:that )?(?:it|they|the (?:edit|result|change)) (?:\w+ )?"
    r"(?:natural|realistic|seamless|believable|blends?|match(?:es)?|fits?)\b.*"
    r"|blend (?:it|them) .*|fill (?:in )?the (?:gap|hole|space|area)\b.*)"
)


@dataclass
class Sorted:
    """An instruction, sorted."""

    requests: list[str] = field(default_factory=list)
    """Each stands alone, but for its pronouns. In the order in which they are to be carried out."""
    keeps: list[str] = field(default_factory=list)
    asides: list[str] = field(default_factory=list)


def _starts_request(piece: Piece) -> bool:
    words = piece.words[:300]
    if (end := verb_end(words)) is not None:
        if words[:end].lower() not in ORDERS_OR_NOT:
            return True
        return opening(rf" (?:{DETERMINER}|it|them|him|up|down|everything)\b", words[end:]) is not None
    if opening(rf"{_WISH}|{OPENER} ", words) or opening(
        r"\w{3,}(?<!ing)(?<!ly) (?:it$|the (?:image|picture|photo)$)", words
    ):
        return True
    parts = split_subject(words, needs_verb=True)
    return (
        parts is not None
        and opening(r"(?:should|must|could|can|needs|has to|would|is|are)\b", parts[1]) is not None
        and not opening("which|that|who", words)
    )


def sort(text: str) -> Sorted:
    found = Sorted()
    text, found.asides = asides.take_markup(text)
    groups: list[list[Piece]] = []
    for sentence in sentences(text):
        sentence, pleases = asides.take_please(sentence)
        found.asides += pleases
        groups += _in_order(_groups(pieces(sentence), found))
    for group in _with_replacements_joined(groups):
        found.requests += steps(group)
    if len(found.requests) > 1:
        idle = [bool(whole(rf"{_FINISH}|(?:don't|do not) .*", request[:300])) for request in found.requests]
        if not all(idle):
            found.asides += [request for request, skip in zip(found.requests, idle, strict=True) if skip]
            found.requests = [request for request, skip in zip(found.requests, idle, strict=True) if not skip]
    return found


def _groups(sentence: list[Piece], found: Sorted) -> list[list[Piece]]:
    """Each request of a sentence, with the verbless pieces that follow it. The rest goes to `found`."""
    groups: list[list[Piece]] = []
    last = ""
    for piece in sentence:
        words = piece.words
        if within(r"\b(?:without|after|before) $", piece.joint) or not piece.joint:
            words = without(r"^you\b(?= (?!must|should|are|can|will|need|have to))", words)
        kept = keeps.kept_words(f"without {words}" if "without" in piece.joint.lower() else words)
        if asides.is_courtesy(words) or whole(_HEADING, words[:100]):
            found.asides.append(words)
        elif asides.is_for_a_judge(words):
            found.asides.append(words)
            last = "aside"
        elif kept is not None:
            found.keeps.append(kept)
            last = "keep"
        elif "without" in piece.joint.lower() and groups:
            groups[-1].append(piece)
        elif _starts_request(Piece(piece.joint, without(r"^(?:after|before)(?: you)?\b|^that\b", words))):
            if groups and last == "lead":
                groups[-1] = [Piece(groups[-1][0].joint, f"{groups[-1][0].words}, {words}")]
            else:
                groups.append([Piece(piece.joint, words)])
            last = "request"
        elif last == "keep":
            found.keeps.append(words)
        elif last == "aside" and asides.goes_on(words):
            found.asides.append(words)
        elif groups:
            groups[-1].append(piece)
            last = "request"
        else:
            groups.append([piece])
            last = "lead" if opening(r"(?:in|on|at|to|for|instead of) ", words) else "request"
    return groups


def _in_order(groups: list[list[Piece]]) -> list[list[Piece]]:
    """Puts "A after B" and "before A, B" in the order B, A."""
    ordered: list[list[Piece]] = []
    waits = False
    for first, *rest in groups:
        lead = opening(r"(after|before)(?: you)? |that ", first.words)
        earlier = within(r"\bafter $|\bbut first", first.joint) or (
            lead and not lead[1] and "before" in first.joint
        )
        words = first.words[lead.end() :] if lead else first.words
        ordered.insert(
            max(len(ordered) - 1, 0) if earlier or waits else len(ordered), [Piece("", words), *rest]
        )
        waits = bool(lead and (lead[1] or "").lower() == "before")
    return ordered


def _with_replacements_joined(groups: list[list[Piece]]) -> list[list[Piece]]:
    """Makes one request of "remove the cat" and "put a dog in its place"."""
    joined: list[list[Piece]] = []
    for group in groups:
        before = joined[-1] if joined else []
        if (
            len(before) == 1
            and opening(rf"(?:{OPENER} )*{either(REMOVE)} ", before[0].words)
            and whole(_IN_ITS_PLACE, group[0].words[:300])
        ):
            before += [Piece(" and ", group[0].words), *group[1:]]
        else:
            joined.append(group)
    return joined
