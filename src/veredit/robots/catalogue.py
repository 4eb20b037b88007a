"""The robot hands that Veredit knows, and the names that people call them by."""

import difflib
import functools
import re
import tomllib
import unicodedata
from pathlib import Path

from veredit.core.errors import UsageError
from veredit.robots.sources import HandEntry, is_at_hand, read_entry

__all__ = ["DEFAULT_HAND", "HandEntry", "find_hand", "hands", "hands_named_in", "is_arm", "is_at_hand"]

DEFAULT_HAND = "allegro"

_ARM = re.compile(r"(jaka(zu7)?|(kuka)?iiwa(7|14)?|kuka|(franka)?panda|franka|rm[67]5|ur5e?|xarm7?)(arm)?")
_LATIN = r"[0-9a-z\u00c0-\u024f]"
"""What would make a name part of a longer word. Scripts that use no spaces may touch it."""
_HAND_NOUN = r"(?:(?:robot|robotic|dexterous|dextrous)[\W_]+)?(?:hands?|robots?|grippers?)"
_CHOOSING = r"(\buse|\busing|(?<!robot )(?<!robotic )\bhands?\s+(with|by|to|into|for))\s+$"
_OWNERS = {"my", "his", "her", "their", "our", "your", "its"}
_KEEPERS = {"keep", "keeping", "preserve", "preserving", "retain", "leave", "remove", "erase", "without"}
_CASTERS = {"cast", "casts", "casting", "soft", "contact"}


def hands() -> list[HandEntry]:
    """Every hand, in order of name."""
    return list(_entries())


def find_hand(name: str) -> HandEntry:
    """The hand called `name`, in any case and punctuation, with or without the word "hand".

    >>> find_hand("Schunk (SVH)").name
    'svh'
    """
    key = _key(name)
    spellings = {_key(spelling): entry for entry in hands() for spelling in entry.spellings}
    if key in spellings:
        return spellings[key]

    known = _known_hands()
    if name.lower().endswith((".urdf", ".xacro")):
        raise UsageError(f"Robots from a URDF file, such as {name!r}, are not available. {known}")
    if "+" in name:
        alone = spellings.get(_key(name.rpartition("+")[2]))
        cure = f"Ask for {alone.name!r} to get that hand without an arm. " if alone else ""
        raise UsageError(f"Hands on arms, such as {name!r}, are not available. {cure}{known}")
    if is_arm(name):
        raise UsageError(f"{name!r} is an arm, and arms are not available. {known}")
    _refuse_rh5dg2(name)
    nearest = difflib.get_close_matches(key, spellings, n=1)
    hint = f" Did you mean {spellings[nearest[0]].name!r}?" if nearest else ""
    raise UsageError(f"Unknown robot {name!r}.{hint} {known}")


def is_arm(name: str) -> bool:
    """Whether this is the name of one of the HandEdit paper's arms."""
    return bool(_ARM.fullmatch(_key(name)))


def hands_named_in(text: str) -> list[HandEntry]:
    """The hands that an instruction names, in order of first mention.

    A name that is also an ordinary word counts only where it is used as a name. The RH5DG2 raises
    `UsageError`, so that no other hand silently takes its place.

    >>> [hand.name for hand in hands_named_in("Use Allegro hands and keep the shadow")]
    ['allegro']
    """
    text = unicodedata.normalize("NFKC", text)
    _refuse_rh5dg2(text)
    mentions = sorted(
        (
            (match.start(), match.end(), entry)
            for entry in hands()
            for spelling in entry.spellings
            for match in re.finditer(_pattern(spelling), text, re.IGNORECASE)
        ),
        key=lambda mention: mention[0],
    )
    # Backwards, so that "Leap" in "Leap and Shadow hands" can lean on the name that follows it.
    named: list[tuple[int, HandEntry]] = []
    for start, end, entry in reversed(mentions):
        listed = any(_joins_a_list(text[end:following]) for following, _ in named if following > end)
        if _key(text[start:end]) not in entry.ordinary_words or _used_as_name(text, start, end, listed):
            named.append((start, entry))
    return list({entry.name: entry for _, entry in reversed(named)}.values())


@functools.cache
def _entries() -> tuple[HandEntry, ...]:
    paths = sorted((Path(__file__).parent / "profiles").glob("*.toml"))
    return tuple(read_entry(path.stem, tomllib.loads(path.read_text("utf-8"))) for path in paths)


def _known_hands() -> str:
    return f"The hands are: {', '.join(entry.name for entry in hands())}."


def _refuse_rh5dg2(text: str) -> None:
    if "rh5dg2" in _key(text):
        raise UsageError(
            "The Inspire RH5DG2 is not available, since Veredit has no public model of it. "
            f"The nearest is 'rh56dfx'. {_known_hands()}"
        )


def _key(name: str) -> str:
    letters = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).lower())
    return re.sub(r"(robot)?hands?$", "", letters)


def _pattern(spelling: str) -> str:
    """Matches the spelling as whole words, however they are joined, without a final word "hand"."""
    stem = re.sub(r"( Hand|(?<=Orca)Hand)$", "", spelling)
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", stem)
    return rf"(?<!{_LATIN})" + r"[\s_-]?".join(pieces) + rf"(?:hands?|(?<=hand)s)?(?!{_LATIN})"


def _joins_a_list(gap: str) -> bool:
    return bool(re.fullmatch(r"\s*(,|/|,?\s*(and|or|&))\s*(the\s+|an?\s+)?", gap, re.IGNORECASE))


def _used_as_name(text: str, start: int, end: int, listed: bool) -> bool:
    """Whether an ordinary word, such as "shadow", is a robot's name here."""
    word, before, after = text[start:end], text[:start], text[end:]
    if re.search(r"hands?$", word, re.IGNORECASE):
        return True
    previous = re.findall(r"\w+", before.lower())
    governor = [it for it in previous if it not in ("a", "an", "the")][-1:]
    if (_OWNERS | _KEEPERS | _CASTERS).intersection(governor) or re.search(r"['\u2019]s?\s+$", before):
        return False
    if listed or re.match(rf"(?:['\u2019]s)?[\s_-]+{_HAND_NOUN}(?![^\W_])", after, re.IGNORECASE):
        return True
    ends_clause = re.match(r"\s*($|[.,;!?)]|and\b|or\b|instead\b|ones?\b)", after, re.IGNORECASE)
    capitalised = word[0].isupper() and not text.isupper() and not text.istitle()
    chosen = re.search(_CHOOSING, before, re.IGNORECASE)
    return bool(ends_clause and (chosen or (capitalised and previous) or not previous))
