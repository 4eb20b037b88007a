"""Two requests that are one change, and one verb that is two."""

from itertools import pairwise

from veredit.language.openers import OPENER, verb_end
from veredit.language.patterns import either, opening, whole, within
from veredit.language.places import PLACE_START
from veredit.language.sentences import Group, Piece
from veredit.language.verbs import ADD, REMOVE

_IN_ITS_PLACE = (
    r"(?:(?:put|add|place|insert) .+ (?:in (?:its |their |the same |that )?(?:place|spot)|instead|there)|"
    r"(?:replace|swap|substitute) (?:it|them) (?:with|by|for) .+)"
)
_WHERE = rf"(?:put|place|position|set|paste) (?:it|them|the copy)( (?:{PLACE_START}).*)"
_LIMBS = r"\b(?:hands|arms|grippers?)$"


def with_halves_joined(groups: list[Group]) -> list[Group]:
    """Makes one request of "remove the cat and put a dog there", and of "add a cat and put it on the bed"."""
    joined: list[Group] = []
    for group in groups:
        before = joined[-1] if joined else []
        first = before[0].words if len(before) == 1 and len(before[0].words) < 300 else ""
        second = group[0].words[:300]
        where = whole(_WHERE, second)
        new_limbs = within(_LIMBS, first) and whole(rf"(?:add|put|insert) .*{_LIMBS}", second)
        if opening(rf"(?:{OPENER} )*{either(REMOVE)} ", first) and (
            whole(_IN_ITS_PLACE, second) or new_limbs
        ):
            before += [Piece(" and ", group[0].words), *group[1:]]
        elif (
            where
            and opening(rf"(?:{OPENER} )*{either(ADD)} ", first)
            and not within(f"(?<!^){PLACE_START}", first)
        ):
            joined[-1] = [Piece("", first + where[1]), *group[1:]]
        elif where and opening(rf"(?:{OPENER} )*(?:duplicate|clone|copy) ", first):
            joined[-1] = [Piece("", f"{first} and {second}"), *group[1:]]
        elif whole(rf"(?:{OPENER} )*copy", first) and opening("paste ", second):
            joined[-1] = [Piece("", f"{first} and {second}"), *group[1:]]
        else:
            joined.append(group)
    return joined


def share_objects(groups: list[Group]) -> None:
    """Gives the first verb of "brighten and sharpen the sky" its object."""
    for group, following in reversed(list(pairwise(groups))):
        verb, words = group[0].words, following[0].words[:300]
        is_bare = len(group) == 1 and verb_end(verb[:300]) == len(verb)
        if is_bare and (
            match := whole(
                r"(?:\w+en|blur|enlarge|shrink|flip|rotate|crop|cent(?:re|er)|resize|recolou?r|\w+ate|\w+i[sz]e)"
                r"( (?:the|his|her|this|my) .+| it)",
                words,
            )
        ):
            group[0] = Piece("", verb + match[1])
