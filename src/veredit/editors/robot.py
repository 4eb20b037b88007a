"""Reads an instruction for the robot editor, which replaces human hands and does nothing else."""

import re
import unicodedata
from itertools import product

from veredit import language
from veredit.core.errors import UsageError
from veredit.embody.settings import Request
from veredit.robots.arms.catalogue import arm_called, arms
from veredit.robots.catalogue import DEFAULT_HAND, HandEntry, find_hand, hands, hands_named_in
from veredit.robots.embodiments import DEFAULT_PAIR, Embodiment, find_robot

_EXAMPLE = "Veredit replaces human hands with a robot's. Say, for example, 'give me Allegro hands'."
_CLAUSE_BREAK = re.compile(
    r"[.;,!?](?:\s|$)|\b(?:and|but|then|also|while)\b"
    r"|(?=\b(?:keeping|leaving|preserving|without|instead of|rather than|(?<!do )not)\b)"
)
_KEEPING = re.compile(r"(please )?(keep|leav|preserv|retain|maintain|match|ensur|make sure|without)")
_DECLINING = re.compile(r"(please )?(do not|don't|not|instead of|rather than)\b")
_EDITING = re.compile(
    r"(please )?(add|blur|brighten|change|colou?r|convert|crop|darken|delete|draw|erase|flip|give|insert|make"
    r"|move|paint|put|recolou?r|remove|replace|rotate|sharpen|swap|turn|use|zoom)\b"
)
_LIMB = re.compile(r"\b(hands?|arms?|forearms?|sleeves?|fingers)\b")
_ROBOTIC = re.compile(r"\b(robots?|robotic|mechanical|dexte?rous|bionic|humanoid)\b")
_ONE_SIDE = re.compile(r"\b(left|right|only one|just one) (hand|arm|one)\b")
_ARM_WORD = "robot arm"
_ARMS = re.compile(r"\brobot(ic)? arms?\b")
_NOT_HANDS = re.compile(r"^(remove|erase|delete) (the |my )?robot")
_TARGET = re.compile(r".*\b(?:with|by|into|to|for|use|me)\b(.*?)\b(?:hands?|robots?|grippers?)\b")
# As in "the hands holding the mug with ...", which says whose hands are meant and asks for nothing.
_DESCRIPTION = re.compile(r"(?<=hand)(s?) (?:that|which|\w+ing)\b.*?(?= (?:with|by|into|for)\b)")
_PLAIN = re.compile(
    r"please|can|could|would|should|will|you|i|we|want|need|see|d|like|me|my|our|his|her|their|your|its|s|the"
    r"|this|these|those|an?|all|both|two|some|each|every|pair|of|in|on|at|from|humans?|person|man|woman|user"
    r"|operator|wearer|real|visible|replaced?|swap|swapped|substitute|exchange|changed?|convert|transform"
    r"|turn|make|give|use|using|put|add|remove|erase|render|show|draw|embody|retarget|out|with|by|for|to|into"
    r"|as|be|become|look|instead|place|or|ones?|them|it|models?|realistic|new|matching|given|target|same"
    r"|poses?|positions?|picture|photo|image|frames?|video|clip|scene|first|egocentric|thanks|thank|grippers?|mounted|carrying"
)

_EVERYDAY_NAME = re.compile(r"\b(panda|orca|shadow|leap|ability)\b(?! ?\+| (hands?|arms?|grippers?)\b)")
_SWAP = re.compile(r"\b(hands?|arms?) (with|for|by|into) ")
_OWN_SWAP = re.compile(rf"\bmy {_SWAP.pattern}.*(\b(hands?|grippers?)\b|\+)")  # for an unknown robot
_NEVER_ROBOTS = ("remove", "recolour", "move", "resize", "count", "adjust", "reframe", "background", "text")


def asks_for_robot(step: str) -> bool:
    """Whether a single step is meant for the robot editor, which may still find fault with it."""
    words, changes = step.lower(), language.read(step).changes
    if changes and all(it.action in _NEVER_ROBOTS for it in changes):
        return False
    is_about_limbs = bool(_LIMB.search(words) or "gripper" in words)
    try:
        request = read_request(step)
    except UsageError:
        return is_about_limbs and bool(
            _ROBOTIC.search(words) or hands_named_in(step) or _OWN_SWAP.search(words)
        )
    if _EVERYDAY_NAME.search(words) and not (_ROBOTIC.search(words) or hands_named_in(step)):
        return bool(_SWAP.search(words))  # and not "put a panda in her arms"
    return is_about_limbs or not request.unread


def read_request(instruction: str) -> Request:
    """The robots that the instruction names, or else the default.

    Raises:
        UsageError: It plainly asks for something more or something else.
    """
    plain, arm_names = _without_arms(instruction)
    asked, kept, declined = _clauses(plain)
    text = " and ".join(asked)
    unwanted = [hand for clause in declined for hand in hands() if _is_named(hand, clause)]
    named = [hand for hand in hands_named_in(plain) if hand not in unwanted]
    if not named:
        for target in filter(None, map(_TARGET.match, asked)):
            if strange := _unread_words(target[1]):
                find_hand(" ".join(strange))
        if "gripper" in text:
            named = [find_hand("gripper")]
        elif not (_ROBOTIC.search(text) and _LIMB.search(text)):
            raise UsageError(f"The instruction {instruction!r} does not ask for robot hands. {_EXAMPLE}")
        if find_hand(DEFAULT_HAND) in unwanted:
            raise UsageError(
                "The instruction declines the default robot. Name one from `veredit robots list`."
            )

    for clause in asked:
        is_about_hands = _LIMB.search(clause) or any(_is_named(hand, clause) for hand in named)
        if _NOT_HANDS.search(clause) or (_EDITING.match(clause) and not is_about_hands):
            raise UsageError(f"This part cannot be done: {clause!r}. {_EXAMPLE}")
    if any(_ONE_SIDE.search(clause) for clause in (*asked, *kept, *declined)):
        raise UsageError(f"One hand cannot be replaced alone: every hand in view is. {_EXAMPLE}")
    unread = [word for clause in asked for word in _unread_words(_DESCRIPTION.sub(r"\1", clause))]
    arm_names = (arm_names or [DEFAULT_PAIR.partition("+")[0]]) if _ARMS.search(text) else []
    return Request(_paired(arm_names, [hand.name for hand in named]), instruction, " ".join(unread))


def _without_arms(instruction: str) -> tuple[str, list[str]]:
    """The instruction with "robot arm" in place of each arm's name, and those arms."""
    found: list[str] = []

    def replaced(match: re.Match[str]) -> str:
        if not (arm := arm_called(match[1])):
            return match[0]
        found.append(arm.name)
        if match[2] and not hands_named_in(f"{match[2]} hand {instruction[match.end() :][:12]}"):
            find_hand(match[2])  # which says what to ask for instead
        return f"{_ARM_WORD} {match[2].capitalize()} hand" if match[2] else _ARM_WORD

    spellings = sorted({it for arm in arms() for it in arm.spellings}, key=len, reverse=True)
    names = "|".join(r"[\s_-]?".join(re.findall(r"[^\W_]+", it)) for it in spellings)
    pattern = rf"(?<![^\W_])({names})(?:'?s)?(?:\s+(?:robot\s+)?arms?)?(?![^\W_])(?:\s*\+\s*(\w+))?"
    return re.sub(pattern, replaced, instruction, flags=re.IGNORECASE), list(dict.fromkeys(found))


def _paired(arm_names: list[str], hand_names: list[str]) -> list[Embodiment]:
    """As many arms as hands pair off in order. Otherwise every arm takes every hand."""
    if not arm_names or not hand_names:
        return [find_robot(name) for name in arm_names or hand_names or [DEFAULT_HAND]]
    pair_up = zip if len(arm_names) == len(hand_names) else product
    return [find_robot(f"{arm}+{hand}") for arm, hand in pair_up(arm_names, hand_names)]


def _clauses(instruction: str) -> tuple[list[str], list[str], list[str]]:
    """In lower case: those that ask for something, those that say what to keep, and those that decline."""
    text = unicodedata.normalize("NFKC", instruction).lower().replace("\u2019", "'")
    text = re.sub(r"\b(left and right|right and left)\b", "both", text)
    asked: list[str] = []
    kept: list[str] = []
    declined: list[str] = []
    current = asked
    for clause in filter(None, (" ".join(it.split()) for it in _CLAUSE_BREAK.split(text))):
        if _DECLINING.match(clause):
            current = declined
        elif _KEEPING.match(clause):
            current = kept
        elif _EDITING.match(clause):  # "keep the cup and the table" goes on keeping until the next verb
            current = asked
        current.append(clause)
    return asked, kept, declined


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def _is_named(hand: HandEntry, clause: str) -> bool:
    return hand.name in _words(clause) or hand in hands_named_in(clause)


def _unread_words(text: str) -> list[str]:
    names = {word for hand in hands() for spelling in hand.spellings for word in _words(spelling)}
    known = (_PLAIN, _LIMB, _ROBOTIC)
    words = [it for it in _words(text) if it not in names and not any(k.fullmatch(it) for k in known)]
    return [word for word in words if not hands_named_in(word)]
