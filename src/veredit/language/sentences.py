"""Cutting a text at every mark and word that may divide two requests."""

import re
import unicodedata
from dataclasses import dataclass

from veredit.language.patterns import compiled, within, without
from veredit.language.spelling import corrected

_MARKS = str.maketrans({
    "\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"', "\u00ab": '"', "\u00bb": '"', "\u2013": "-",
    "\u2014": " - ", "\u2022": "\n", "\u3002": ".", "\r": "\n", "\t": " ", "`": "'",
})  # fmt: skip
_NUMBERING = (
    r"(?<!\S)(?:step ?[0-9]{1,2} ?[:.)-]?|\(?[0-9]{1,2}\)|\(?[a-h]\)|\([ivx]{1,4}\))(?= )|^ ?"
    r"(?:[0-9]{1,2}[.:](?![0-9])|[-*+](?= ))"
)
_STOP = (
    r"(?<!\bmr)(?<!\bmrs)(?<!\bdr)(?<!\bst)(?<!\be\.g)(?<!\bp\.s)\.(?![0-9]|[a-z]\.)|(?<![0-9])\.(?=[0-9])"
    r"|[!?;\n]| -+ | -> | \| "
)
_ORDER_WORD = (
    r"(?:then|also|next(?! to)|finally|lastly|first(?:ly)?|second(?:ly)?|third(?:ly)?|after "
    r"(?:that|this|which)|afterwards?|additionally|now"
    r"|in addition|(?:once|when) (?:that's|that is|you're|you are) done|at the same time|meanwhile"
    r"|to finish|last|and|but|plus|so|followed by|oh|to start)"
)
_JOINT = (
    r"(,? (?:and then|and also|and|&|\+|as well as|but|plus|while|whilst|then|followed by|after that|after"
    r"(?= \w+ing| you)|before(?= \w+ing| you| that)"
    r"|without(?= \w+ing)|(?=(?:keeping|leaving|preserving|maintaining) ))(?:,? |(?<= ))|, ?(?![0-9]{3})|: )"
)


@dataclass(frozen=True)
class Piece:
    """Words with no joint among them."""

    joint: str
    """What came before them, as written: ", ", " and then ". Empty at the start of a sentence."""
    words: str


def plain(text: str) -> str:
    """With one form for each mark, single spaces, and no invisible characters."""
    text = unicodedata.normalize("NFC", text).translate(_MARKS)
    text = "".join(
        char for char in text if char == "\n" or unicodedata.category(char) not in ("Cc", "Cf", "Cs")
    )
    return re.sub(r"[^\S\n]+", " ", text)


def sentences(text: str) -> list[str]:
    """Divides at full stops, lines, numbers and bullets."""
    if within(r"(?<!\S)1\. ", text):
        text = _without_inline_numbers(text)
    lines = "\n".join(compiled(_NUMBERING).sub("\n", line) for line in text.split("\n"))
    lines = re.sub(r"[()\[\]]", " ", re.sub(r"[(\[](?=[^()\[\]]{0,200}[)\]])", ", ", lines))
    found = (
        " ".join(corrected(part).split()).replace(" ,", ",").strip(" ,:*#-_")
        for part in compiled(_STOP).split(lines)
    )
    return [sentence for sentence in found if within(r"\w", sentence)]


def _without_inline_numbers(text: str) -> str:
    """Takes out "1. ", "2. " and so on, but only in that order, so that "rate it 10. " keeps its number."""
    expected = 1

    def take(match: re.Match[str]) -> str:
        nonlocal expected
        if int(match[1]) != expected:
            return match[0]
        expected += 1
        return "\n"

    return re.sub(r"(?<!\S)(?<!\bto )([0-9]{1,2})\. ", take, text)


def pieces(sentence: str) -> list[Piece]:
    parts = ["", *compiled(_JOINT).split(sentence)]
    found: list[Piece] = []
    pending = ""
    for joint, words in zip(parts[::2], parts[1::2], strict=True):
        bare = without(rf"^(?:{_ORDER_WORD}(?: |$)){{1,4}}", words)
        pending = joint if not pending or words.lower() != bare.lower() else pending + joint
        if bare:
            found.append(Piece(pending if found else "", bare))
            pending = ""
    return found
