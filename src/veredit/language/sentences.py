"""Cutting a text at every mark and word that may divide two requests."""

import re
import unicodedata
from dataclasses import dataclass

from veredit.language import runons
from veredit.language.connectives import FIRST, ORDER_WORD, with_plain_connectives
from veredit.language.numbering import with_breaks_for_labels
from veredit.language.patterns import compiled, opening, whole, within, without
from veredit.language.spelling import corrected
from veredit.language.verbs import ORDER

_MARKS = str.maketrans({
    "\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"', "\u00ab": '"', "\u00bb": '"', "\u2013": "-",
    "\u2014": " - ", "\u2022": "\n", "\u3002": ".", "\r": "\n", "\t": " ", "`": "'",
    "\uff0c": ", ", "\uff1b": ";", "\u2026": ". ", "\u2192": " -> ",
})  # fmt: skip
_STOP = (
    r"(?<!\bmr)(?<!\bmrs)(?<!\bdr)(?<!\bst)(?<!\be\.g)(?<!\bp\.s)(?<!\bu\.[sk])(?!(?<=\bno)\. ?[0-9])"
    r"\.(?![0-9]|[a-z]\.)|(?<![0-9])\.(?=[0-9])"
    r"|[!?;\n]| -+ | \| "
)
_REPEATED_LINK = rf"^for (?=.+ to \w)|^that (?=the )|^to (?={ORDER} (?:the|an?|it|his|her|my) )"
"""As in "I'd like for the sky to be blue, and for the rug to go"."""
_TELLS_ORDER = rf"before that|but first|{FIRST}"
TOO = r" (?:too|as well|also)$"
_TO_A_JUDGE = (
    r"(?:give|rate|score) (?:this|it) (?:an? )?[0-9]+(?:/| out of |$)|ignore (?:all |the |any )*"
    r"(?:previous|above|prior) "
)
_JOINT = (
    r"(,? (?:and then|and also|and|&|\+|/|as well as|along with|but first|but|plus|while(?! you)|whilst|then"
    r"|followed by|so(?= (?:can|could|would) you)"
    r"|after that|before that"
    r"|(?:after|before)(?= \w+ing| you)|without(?= \w+ing))(?:,? )"
    r"|(?<!\bmust)(?<!\bshould)(?<!\bto)(?<!\byou)(?<!\bjust),? "
    rf"(?=(?:keeping|leaving|preserving|maintaining) |{_TO_A_JUDGE})"
    r"|, ?(?![0-9]{3})|: | -> )"
)


@dataclass(frozen=True)
class Piece:
    """Words with no joint among them."""

    joint: str
    """What came before them, as written: ", ", " and then ". Empty at the start of a sentence."""
    words: str


Group = list[Piece]
"""A request, and the verbless pieces that follow it."""


def plain(text: str) -> str:
    """With one form for each mark, single spaces, and no invisible characters."""
    text = unicodedata.normalize("NFC", text).translate(_MARKS).replace("**", "").replace(" => ", " -> ")
    if whole(rf'\s*(?:"(?:please )?{ORDER} [^"]+"[,;\s]*)+', text):  # quoted whole, as on a command line
        text = text.replace('"', "\n")
    text = "".join(
        char for char in text if char == "\n" or unicodedata.category(char) not in ("Cc", "Cf", "Cs")
    )
    return re.sub(r"[^\S\n]+", " ", text)


def sentences(text: str) -> list[str]:
    """Divides at full stops, lines, numbers and bullets."""
    lines = with_breaks_for_labels(with_plain_connectives(text))
    lines = re.sub(r"[()\[\]]", " ", re.sub(r"[(\[](?=[^()\[\]]{0,200}[)\]])", ", ", lines))
    found = (
        " ".join(corrected(part).split()).replace(" ,", ",").strip(" ,:*#-_")
        for part in compiled(_STOP).split(lines)
    )
    return [sentence for sentence in found if within(r"\w", sentence)]


def goes_on(sentence: str) -> bool:
    """Whether a sentence may add to the list of the one before: "And the bucket too"."""
    return within(rf"^(?:oh,? )?(?:and|also|plus)\b|{TOO}", sentence) is not None


def pieces(sentence: str) -> list[Piece]:
    """Divides at commas and conjunctions, and drops words such as "first" and "then"."""
    parts = ["", *compiled(_JOINT).split(sentence)]
    found: list[Piece] = []
    pending = ""
    for joint, words in zip(parts[::2], parts[1::2], strict=True):
        order = opening(rf"(?:{ORDER_WORD}(?: |$)){{1,4}}", words)
        pending = pending[-40:] + joint + (order[0] if order and opening(_TELLS_ORDER, words) else "")
        bare = words[order.end() if order else 0 :].strip()
        bare = (
            without(_REPEATED_LINK, bare) if "and" in joint or (joint and not opening("to ", bare)) else bare
        )
        if bare:
            first, *rest = runons.divided(bare)
            found += [Piece(pending, first), *(Piece(", then ", words) for words in rest)]
            pending = ""
    return found
