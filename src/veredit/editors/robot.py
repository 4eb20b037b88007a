"""Reads an instruction for the robot editor, which replaces human hands and does nothing else."""

import re
import unicodedata

from veredit.core.errors import UsageError
from veredit.robots.catalogue import DEFAULT_HAND, HandEntry, find_hand, hands, hands_named_in

_EXAMPLE = 'Veredit can replace human hands with a robot\'s. Say, for example, "replace my hands with Allegro hands".'
_CLAUSE_BREAK = re.compile(
    r"[.;,!?](?:\s|$)|\b(?:and|but|then|while)\b|(?=\b(?:keeping|preserving|without)\b)"
)
_KEEPS = re.compile(
    r"(keep|keeping|leave|leaving|preserve|preserving|retain|maintain|without|do not|don't)\b"
)
_OTHER_EDITS = re.compile(
    r"(add|blur|brighten|change|colou?r|crop|darken|delete|draw|erase|flip|give|insert|make|move|paint|put"
    r"|recolou?r|remove|replace|rotate|swap|turn|zoom)\b"
)
_ROBOTIC = {"robot", "robots", "robotic", "mechanical", "dexterous", "dextrous", "android", "bionic"}
_LIMBS = {"hand", "hands", "arm", "arms", "forearm", "forearms", "sleeve", "sleeves", "fingers"}
_PLAIN = re.compile(
    r"please|can|could|would|you|i|want|d|like|me|my|our|his|her|their|your|its|the|this|these|those|a|an|s|all"
    r"|both|two|each|every|pair|of|in|on|from|human|humans|person|man|woman|user|operator|wearer|real|visible"
    r"|replaced?|swap|swapped|substitute|change|convert|transform|turn|make|give|use|using|put|render|show"
    r"|embody|retarget|out|with|by|for|to|into|as|be|become|look|instead|place|or|ones?|them|it|model|realistic"
    r"|picture|photo|image|frames?|video|clip|scene|first|egocentric|left|right"
)


def robots_requested(instruction: str) -> list[HandEntry]:
    """The robots that the instruction asks for: those it names, or else the default.

    Raises:
        UsageError: It asks for something more or something else, which would go undone.
    """
    named = hands_named_in(instruction)
    if re.search(r"\w\+\w", instruction):
        find_hand(re.findall(r"[\w-]+\+[\w-]+", instruction)[0])
    words = _requesting_words(instruction)
    names = {word for hand in hands() for spelling in hand.spellings for word in _words(spelling)}
    strange = [it for it in words if it not in names | _ROBOTIC | _LIMBS and not _PLAIN.fullmatch(it)]
    strange = [word for word in strange if not hands_named_in(f"{word} hands")]
    if not named and strange and re.search(r"\b(with|by|into|to|for|use)\b.*\bhands?\b", " ".join(words)):
        find_hand(" ".join(strange))
    if not named and not (_ROBOTIC.intersection(words) and _LIMBS.intersection(words)):
        raise UsageError(f"The instruction {instruction!r} does not ask for robot hands. {_EXAMPLE}")
    if strange:
        raise UsageError(f"The words {' '.join(strange)!r} ask for more than can be done. {_EXAMPLE}")
    if ("left" in words) != ("right" in words):
        raise UsageError(f"One hand cannot be replaced alone: every hand in view is. {_EXAMPLE}")
    return named or [find_hand(DEFAULT_HAND)]


def _requesting_words(instruction: str) -> list[str]:
    """All but the words of the clauses that say what to keep."""
    words, is_keeping = [], False
    for clause in _CLAUSE_BREAK.split(
        unicodedata.normalize("NFKC", instruction).lower().replace("\u2019", "'")
    ):
        clause = clause.strip()
        # "Keep the cup and the table" goes on keeping until the next verb.
        is_keeping = bool(_KEEPS.match(clause)) or (is_keeping and not _OTHER_EDITS.match(clause))
        if not is_keeping:
            words += _words(clause)
    return words


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())
