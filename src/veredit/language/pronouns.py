"""Putting the name of an earlier thing where a later step says "it", "them" or "her"."""

import re
from dataclasses import replace

from veredit.language import nouns
from veredit.language.changes import Change, Thing
from veredit.language.patterns import compiled, opening, within
from veredit.language.verbs import DOINGS
from veredit.language.wording import definite
from veredit.language.words import DETERMINERS, PREPOSITIONS, is_adjective

_PRONOUN = r"\b(?:it|them|they|its|their|him|his|her|he|she)\b(?!'| place\b| so\b)"
_FEMALE = ("woman", "girl", "lady", "bride", "mother", "queen", "female")
_MALE = ("man", "boy", "guy", "gentleman", "groom", "father", "king", "male")


def mentioned(change: Change) -> list[Thing]:
    """What a later pronoun may stand for, the likeliest first."""
    anchors = change.place.anchors if change.place else ()
    subject = change.new or (None if change.action == "remove" else change.target)
    if subject and change.action == "recolour" and subject.colour:
        subject = replace(
            subject, phrase=nouns.plural(subject.name) if subject.plural else subject.name, colour=None
        )
    owners = [thing.owner for thing in (change.target, *anchors) if thing]
    return [thing for thing in (subject, *anchors, *owners) if thing]


def _fits(pronoun: str, thing: Thing) -> bool:
    kind = nouns.head(thing.name)
    if pronoun in ("them", "they", "their"):
        return thing.plural
    if pronoun in ("it", "its"):
        return not thing.plural and kind not in nouns.PEOPLE - {"baby"}
    wrong = _MALE if pronoun in ("her", "she") else _FEMALE
    return kind in nouns.PEOPLE | nouns.ANIMALS and kind not in (*wrong, "person") and not thing.plural


def _is_possessive(pronoun: str, after: str) -> bool:
    if pronoun != "her":
        return pronoun in ("its", "their", "his")
    words = after.lower().split()
    if not words or words[0] in DETERMINERS or words[0] in PREPOSITIONS:
        return False
    return words[0] in nouns.PARTS | nouns.CLOTHES or not (
        words[0] in DOINGS or all(map(is_adjective, words))
    )


def alone(change: Change) -> str:
    """Its text, with "the picture" for an "it" that means the picture."""
    if change.action == "restyle" or not change.whole_picture:
        return change.text
    return compiled(r"(?<=\w )it\b(?!')").sub("the picture", change.text, count=1)


def resolved(step: str, alone: Change, earlier: list[Thing]) -> str:
    """`alone` is how the step reads as it stands, and `earlier` what was mentioned, the latest first."""
    if alone.whole_picture and not (
        alone.action == "adjust" and earlier and earlier[0].name in ("sky", "background")
    ):
        return step

    def name(match: re.Match[str]) -> str:
        pronoun, before = match[0].lower(), step[: match.start()]
        owns = _is_possessive(pronoun, step[match.end() :]) and not within(r"\bgive $", before)
        own_subject = within(r"\b(?:the|an?) \w+", before) and (
            within(r"\b(?:with|have|has|so|that|as|like|where|if)\b", before)
            or (owns and not opening(r"(?:add|put|place|move) ", before))
        )
        thing = next((thing for thing in earlier if _fits(pronoun, thing)), None)
        if thing is None or own_subject:
            return match[0]
        words = definite(thing)
        return words + ("'" if words.endswith("s") and thing.plural else "'s") if owns else words

    return compiled(_PRONOUN).sub(name, step, count=1)
