"""Reads an instruction for the robot editor, which replaces human hands and does nothing else."""

import re
import unicodedata

from veredit.core.errors import UsageError
from veredit.robots.catalogue import DEFAULT_HAND, HandEntry, find_hand, hands, hands_named_in, is_arm

_EXAMPLE = (
    "Veredit replaces human hands with a robot's: say, for example, 'replace my hands with Allegro hands'."
)
_CLAUSE_BREAK = re.compile(
    r"[.;,!?](?:\s|$)|\b(?:and|but|then|also|while)\b|(?=\b(?:keeping|leaving|preserving|without)\b)"
)
_KEEPING = re.compile(
    r"(please )?(keep|leav|preserv|retain|maintain|match|ensur|make sure|without|do not|don't)"
)
_EDITING = re.compile(
    r"(please )?(add|blur|brighten|change|colou?r|convert|crop|darken|delete|draw|erase|flip|give|insert|make"
    r"|move|paint|put|recolou?r|remove|replace|rotate|sharpen|swap|turn|use|zoom)\b"
)
_LIMB = re.compile(r"\b(hands?|arms?|forearms?|sleeves?|fingers)\b")
_ROBOTIC = re.compile(r"\b(robots?|robotic|mechanical|dexte?rous|bionic)\b")
# The words between "with" and "hands" say what the hands are to become.
_TARGET = re.compile(r".*\b(?:with|by|into|to|for|use|me)\b(.*?)\bhands?\b")
_PLAIN = re.compile(r"an?|the|some|two|both|pair|of|its|s|matching|new|realistic|target|given|left|right")


def robots_requested(instruction: str) -> list[HandEntry]:
    """The robots that the instruction asks for: those it names, or else the default.

    Raises:
        UsageError: It asks for something more or something else, which would go undone.
    """
    clauses = _requests(instruction)
    text = " and ".join(clauses)
    for word in re.findall(r"[\w-]+(?:\+[\w-]+)?", text):
        if "+" in word or is_arm(word):
            find_hand(word)  # which says what to ask for instead
    named = hands_named_in(instruction) if clauses else []
    strange = [word for clause in clauses for word in _strange_words(clause)]
    if strange and not named:
        find_hand(" ".join(strange))
    if not named and not (_ROBOTIC.search(text) and _LIMB.search(text)):
        raise UsageError(f"The instruction {instruction!r} does not ask for robot hands. {_EXAMPLE}")

    others = [it for it in clauses if _EDITING.match(it) and not (_LIMB.search(it) or _names_in(it))]
    if others or strange:
        raise UsageError(f"This part cannot be done: {(others or strange)[0]!r}. Leave it out. {_EXAMPLE}")
    if re.search(r"\b(left|right) (hand|arm|one)\b", text) and not {"left", "right"} <= set(text.split()):
        raise UsageError(f"One hand cannot be replaced alone: every hand in view is. {_EXAMPLE}")
    return named or [find_hand(DEFAULT_HAND)]


def _requests(instruction: str) -> list[str]:
    """The clauses, in lower case, without those that say what to keep."""
    text = unicodedata.normalize("NFKC", instruction).lower().replace("\u2019", "'")
    text = re.sub(r"\b(left and right|right and left)\b", "both", text)
    requests, is_keeping = [], False
    for clause in filter(None, (" ".join(it.split()) for it in _CLAUSE_BREAK.split(text))):
        # "Keep the cup and the table" goes on keeping until the next verb.
        is_keeping = bool(_KEEPING.match(clause)) or (is_keeping and not _EDITING.match(clause))
        if not is_keeping:
            requests.append(clause)
    return requests


def _strange_words(clause: str) -> list[str]:
    """What the clause asks of the new hands besides their being a known robot's, such as a colour."""
    target = _TARGET.match(clause)
    words = re.findall(r"[^\W_]+", target[1]) if target else []
    if words and words[0] in ("my", "your", "his", "her", "their", "our"):  # "use robots for my hands"
        return []
    return [it for it in words if not (_PLAIN.fullmatch(it) or _ROBOTIC.match(it) or _names_in(it))]


def _names_in(text: str) -> bool:
    names = {word for hand in hands() for it in hand.spellings for word in re.findall(r"[^\W_]+", it.lower())}
    return bool(names.intersection(re.findall(r"[^\W_]+", text)) or hands_named_in(text))
