"""The words of an instruction that belong in a word cloud."""

import unicodedata
from functools import lru_cache

from veredit.language import nouns, verbs
from veredit.language.openers import plain_form
from veredit.language.patterns import listed
from veredit.language.words import COPULAS, DETERMINERS, FOREIGN, IMPERSONAL, MODALS, PERSONAL, PREPOSITIONS

REMEMBERED = 200_000
"""How many instructions' readings are kept, so that a dashboard reads each only once."""

SMALL_WORDS = (
    COPULAS | DETERMINERS | FOREIGN | IMPERSONAL | MODALS | PERSONAL | PREPOSITIONS
    | listed("""
        and or but then than also so too not no if what how why there here where when while which who i we you
        us do does has have had let please just very really only don't it's i'd i'm after before except
        itself somewhere de la que""")
)  # fmt: skip
_SURE_VERBS = (verbs.ORDERS | verbs.SURE_DOINGS) - verbs.ORDERS_OR_NOT


@lru_cache(REMEMBERED)
def words_in(instruction: str) -> frozenset[str]:
    """In lower case and in their plain form, without numbers and the small words.

    >>> sorted(words_in("Let's add 2 of the girl's <flowers>, please"))
    ['add', 'flower', 'girl']
    """
    text = unicodedata.normalize("NFKC", instruction).lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    # Marks too: in many scripts they are the vowels.
    letters = "".join(char if char in "'-" or unicodedata.category(char)[0] in "LM" else " " for char in text)
    words = (word.removesuffix("'s").strip("'-") for word in letters.split() if word not in SMALL_WORDS)
    return frozenset(_plain(word) for word in words if word not in SMALL_WORDS and len(word.encode()) > 1)


def _plain(word: str) -> str:
    if word not in nouns.ING_NOUNS and (verb := plain_form(word)) in _SURE_VERBS:
        return verb
    return nouns.singular(word) if word.isascii() else word
