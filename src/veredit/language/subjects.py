"""Where a subject ends and what is said of it begins: "the traffic light | green"."""

from veredit.language import colours, nouns
from veredit.language.patterns import opening, whole
from veredit.language.verbs import DOINGS, FROM_PARTICIPLE, FROM_PAST, FROM_THIRD_PERSON, SURE_DOINGS
from veredit.language.words import (
    COPULAS,
    DEGREE,
    DETERMINERS,
    IMPERSONAL,
    MATERIALS,
    MODALS,
    PERSONAL,
    PREPOSITIONS,
    is_adjective,
)

_LINKS = PREPOSITIONS | {"and", "that", "which", "who"}
_MEASURE = (
    rf"(?:{DEGREE}|more|less|twice|half|double|\S+ times|[0-9.]+ ?(?:x|%|percent)|made|out of focus)(?: |$)"
)


def _may_end_subject(words: list[str], index: int) -> bool:
    """Whether the word before `index` can be the last of a noun phrase."""
    last = words[index - 1]
    if index == 1 and last in IMPERSONAL | PERSONAL | {"there"}:
        return last not in ("her", "this", "that", "one") or words[1] not in nouns.PARTS | nouns.CLOTHES
    if last in ("orange", "light", "one", "female", "male"):
        return index > 1 or last == "light"
    return not (last in DETERMINERS or last in _LINKS or last.endswith(("'s", ",")) or is_adjective(last))


def _is_sure_verb(words: list[str], index: int) -> bool:
    word, after = words[index], words[index + 1 : index + 2]
    if word in MODALS:
        return (
            bool(after)
            and (
                word != "can"
                or (after[0] in DOINGS and after[0] != "be")
                or words[index - 1] not in ("trash", "soda", "tin", "garbage", "watering", "beer")
            )
            and not (word == "can" and (is_adjective(after[0]) or after[0] in _LINKS | MODALS))
        )
    if word in FROM_PAST and (
        word in ("had", "wore", "became") or not after or after[0] in DETERMINERS | {"into"}
    ):
        return word not in ("closed", "opened", "covered") or bool(after)
    if word in ("to", "not"):
        return bool(after) and after[0] in SURE_DOINGS
    return (
        word in COPULAS
        or word in SURE_DOINGS
        or FROM_THIRD_PERSON.get(word) in SURE_DOINGS
        or word in ("isn't", "shouldn't", "doesn't")
    )


def _is_complement(words: list[str], index: int) -> bool:
    rest = " ".join(words[index:])
    if colours.basic(rest) or colours.are_several(rest) or opening(_MEASURE, rest):
        return words[index] not in PREPOSITIONS and not (
            words[index] == "light" and words[index - 1] in ("traffic", "street")
        )
    if whole(r"\w{3,}ed (?:on|off|up|down|away|out)", rest):
        return True
    return (
        all(is_adjective(word) or word in MATERIALS or word == "and" for word in words[index:])
        and words[index] != "light"
    )


def _is_verb(words: list[str], index: int) -> bool:
    word = words[index]
    is_transitive = bool({"the", "his", "her", "its"} & set(words[index + 1 : index + 2]))
    return (
        word in DOINGS
        or (nouns.is_living(words[index - 1]) and word not in _LINKS and is_transitive)
        or word in FROM_THIRD_PERSON
        or (word in FROM_PARTICIPLE and word not in nouns.ING_NOUNS)
    )


def _is_other_start(words: list[str], index: int) -> bool:
    rest = " ".join(words[index:])
    return words[index] in ("a", "an", "into") or bool(
        is_adjective(words[index]) and whole(r"\S+ (?:with|in|of|by|than|like|up|off|out) .+", rest)
    )


def split_subject(text: str, needs_verb: bool = False) -> tuple[str, str] | None:
    """`needs_verb` refuses a bare complement, which only "make" and its like allow."""
    shown = text.split()
    words = [word.lower() for word in shown]
    ends = [index for index in range(1, len(words)) if _may_end_subject(words, index)]
    plain = [index for index in ends if not {"that", "which", "who"} & set(words[1:index][-2:])]
    tests = (_is_sure_verb,) if needs_verb else (_is_sure_verb, _is_complement, _is_verb, _is_other_start)
    for test in tests:
        for index in plain:
            if test(words, index):
                if test is _is_sure_verb or test is _is_complement:
                    index = next(
                        (i for i in plain if i < index and _acts(words, i) and not needs_verb), index
                    )
                return " ".join(shown[:index]), " ".join(shown[index:])
    if not needs_verb and ends and ends[0] == 1 and words[0] in IMPERSONAL | PERSONAL:
        return shown[0], " ".join(shown[1:])
    return None


def _acts(words: list[str], index: int) -> bool:
    """Whether a verb that may also be a noun has an object, as in "the man paint the wall red"."""
    return words[index] in DOINGS and words[index + 1] in DETERMINERS
