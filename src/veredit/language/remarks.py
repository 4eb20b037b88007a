"""Clauses that only set the scene for a request, or urge that it be done well."""

from veredit.language.changes import Thing
from veredit.language.openers import verb_end
from veredit.language.patterns import opening, whole, within
from veredit.language.subjects import split_subject
from veredit.language.things import read_thing

_WELL_DONE = (
    r"(?:make sure|ensure|ensuring|make) (?:that )?(?:it|they|the (?:edit|result|change)) "
    r"(?:looks? |is |are )?"
    r"(?:natural|realistic|seamless|believable|blends?|match(?:es)?|fits?)\b.*"
    r"|blend (?:it|them) .*|fill (?:in )?the (?:gap|hole|space|area)\b.*"
    r"|(?:it|they|the (?:edit|result)) should (?:look (?:natural|realistic)|blend)\b.*"
    r"|(?:don't|do not) .*"
)


def urges_care(step: str) -> bool:
    """Whether a step, given that there are others, asks for no change of its own: "make it look natural"."""
    return whole(_WELL_DONE, step[:300]) is not None


def scene_set_by(step: str, following: str) -> list[Thing] | None:
    """What "there is a cup" mentions, if it leads up to a step such as "remove it". None for a request."""
    step = step[:300].lower()
    if verb_end(step) or not verb_end(following[:300]):
        return None
    refers_back = within(r"\b(?:it|them|him|her(?:$| an? ))\b", following[:300])
    if match := whole(r"(?:there(?:'s| is| are)|i (?:don't like|do not like|hate|see|have)) (.+)", step):
        subject = match[1] if refers_back else None
    elif opening(r"(?:this|here) is ", step):
        subject = ""
    else:
        subject, said = split_subject(step, needs_verb=True) or ("", "")
        describes = opening(
            r"(?:is|are|looks?|seems?) (?!gone|removed|replaced|added|now|changed|moved)", said
        ) and not opening("what if|i ", step)
        subject = subject if describes and (refers_back or " too " in said) else None
    if subject is None:
        return None
    thing = read_thing(subject)
    return [thing] if thing else []
