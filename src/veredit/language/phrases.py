"""Where a noun phrase ends, and what describes it or places it begins."""

from veredit.language import colours, nouns, places
from veredit.language.patterns import compiled, opening, within
from veredit.language.verbs import FROM_PARTICIPLE, SURE_DOINGS
from veredit.language.words import (
    DETERMINERS,
    PREPOSITIONS,
    is_adjective,
)

_DESCRIPTION = (
    r"\b(?:that|which|who|where|while|with|without|like|as|for|so|if|when|made|named|called|using)\b(?!-)"
)
_TIME = (
    r"(?:at|in|during) (?:the )?(?:sunset|sunrise|night|dusk|dawn|noon|winter|summer|autumn|spring|bloom"
    r"|flight)(?: (?:with|and) |$)"
)


def divide(words: str) -> tuple[str, str, str]:
    """A noun phrase, what describes it further, and where it is: "a man", "holding a cup", "on the left"."""
    split = words.split()
    end = len(words)
    for lead in compiled(places.PLACE_START).finditer(words, 1):
        before, rest = words[: lead.start()].split(), words[lead.end() :]
        describes = (lead[0] == "in" and _is_clothing(rest)) or opening(_TIME, words[lead.start() :])
        if not describes and before and before[-1] not in DETERMINERS:
            end = lead.start()
            break
    described = min(end, match.start()) if (match := compiled(_DESCRIPTION).search(words, 1)) else end
    if (match := within(r" in\b", words[:described])) and _is_clothing(words[match.end() :]):
        described = match.start()
    if match := within(f" {_TIME}", words[:described]):
        described = match.start()
    for index in range(1, len(words[:described].split())):
        if _starts_a_clause(split, index):
            described = len(" ".join(split[:index]))
            break
    return words[:described].strip(" ,"), words[described:end].strip(" ,"), words[end:].strip()


def _starts_a_clause(words: list[str], index: int) -> bool:
    """Whether a participle follows its noun, as in "a dog running", and is no part of it."""
    word, before, after = words[index], words[index - 1], words[index + 1 : index + 2]
    if before in DETERMINERS or before in PREPOSITIONS or before.endswith(("'s", ",")) or before == "and":
        return False
    if is_adjective(before) and not (before == "orange" and words[index - 2] in DETERMINERS):
        return False
    ends = not after or after[0] in PREPOSITIONS or after[0] in DETERMINERS
    if word.endswith("ing") and nouns.singular(word) not in nouns.ING_NOUNS and len(word) > 4:
        acts = nouns.singular(before) in nouns.PEOPLE | nouns.ANIMALS
        return ends or acts or FROM_PARTICIPLE.get(word) in SURE_DOINGS
    if word.endswith("ly") and after and after[0].endswith(("ing", "ed")):
        return word not in ("family", "butterfly", "jelly", "lily")
    past = (word.endswith("ed") and is_adjective(word)) or word in ("full", "worn", "held", "hung", "drawn")
    return past and bool(after) and (ends or after[0] == "next")


def _is_clothing(words: str) -> bool:
    """Whether the words after "in" say what someone wears."""
    first = (
        compiled(rf"{places.PLACE_START}|,| (?!cloth|stock|legg|wedd|swimm|bath)\w+ing\b")
        .split(words)[0]
        .strip()
    )
    worn = nouns.singular(nouns.head(first)) in nouns.CLOTHES - {"backpack", "ring"}
    return (worn and first not in ("the top", "top")) or bool(colours.basic(first))
