"""What the planner makes of an instruction, for its author to take or leave."""

from dataclasses import dataclass
from functools import lru_cache

from veredit.chain.plan import Category
from veredit.chain.planning import category, load_planner
from veredit.core.errors import UsageError

MEANINGS: dict[Category, str] = {
    "add": "Bring in a thing that was not there.",
    "remove": "Take a thing away, with none of its kind left.",
    "replace": "Change a thing's kind, shape, colour or one of its parts.",
    "action": "Change what a person or an animal is doing.",
    "counting": "Change how many there are, with some both before and after.",
    "relation": "Change where things are in relation to each other.",
}


@dataclass(frozen=True)
class Advice:
    category: Category | None
    steps: tuple[str, ...]
    """The single edits that it reads. A pair should have one."""


@lru_cache(256)
def advice_on(instruction: str) -> Advice:
    try:
        steps = load_planner()(instruction)
    except UsageError:
        return Advice(None, ())
    return Advice(category(instruction), tuple(it.instruction for it in steps))
