"""What the checks of a request's target share."""

from veredit.language import Thing, definite
from veredit.verify.grounding.case import Case
from veredit.verify.grounding.scene import SURE, Found
from veredit.verify.model import Answer


def picked_out(thing: Thing, found: list[Found]) -> bool:
    """Whether the words say which one is meant, and it was surely found. No other will do then."""
    return bool(found and (thing.which or thing.colour or thing.place)) and found[0].confidence >= SURE


def not_found(case: Case, thing: Thing) -> Answer:
    if case.before.can_find(thing):
        return Answer(None, f"The detector does not find {definite(thing)} in the source.")
    return Answer(None, f"No detector in use can look for {definite(thing)}.")


def sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:]}."
