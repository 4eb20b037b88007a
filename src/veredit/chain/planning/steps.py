"""What all planners share: refusing an empty request, and giving a step its category and its keeps."""

from veredit import language
from veredit.chain.plan import PlannedStep
from veredit.chain.planning.categories import category
from veredit.core.errors import UsageError
from veredit.language import Change, Keep, Reading, Thing


def read_request(instruction: str) -> Reading:
    """Raises UsageError if the instruction asks for nothing."""
    reading = language.read(instruction)
    if not reading.changes:
        raise UsageError(
            f"The instruction {instruction[:200]!r} asks for no change. "
            "Say what to change, such as 'remove the chair and make the couch green'."
        )
    return reading


def planned(step: str, whole: Reading) -> PlannedStep:
    """The step, with those keeps of the whole instruction that it does not contradict."""
    changes = language.read(step).changes
    keep = (it.words for it in whole.kept if not any(_contradicts(change, it) for change in changes))
    return PlannedStep(step, category(step), tuple(keep))


def _contradicts(change: Change, keep: Keep) -> bool:
    target, kept = change.target, keep.thing
    if change.whole_picture:
        return not keep.is_exception
    if target is None:
        return False
    takes_its_parts = change.action in ("remove", "replace") and kept.owner and _may_be(target, kept.owner)
    return bool(_may_be(target, kept) or (target.owner and _may_be(target.owner, kept)) or takes_its_parts)


def _may_be(one: Thing, other: Thing) -> bool:
    """Whether nothing tells two things apart, as "left" and "right" or "red" and "blue" do."""
    marks = ((one.which, other.which), (one.colour, other.colour), (one.place, other.place))
    if any(theirs and (mine != theirs) for mine, theirs in marks):
        return False
    if one.owner and other.owner and not _may_be(one.owner, other.owner):
        return False
    is_picked_out = one.which or one.colour or one.place or one.count
    return one.name == other.name and not (is_picked_out and other.plural and not one.plural)
