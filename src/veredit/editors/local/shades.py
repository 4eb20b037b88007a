"""The paint that a request's words ask for."""

import re
from dataclasses import dataclass

import cv2
import numpy as np

from veredit.core.arrays import Floats
from veredit.language import Change, colours

# As each looks on a well-lit thing in a photograph, which is duller than on a screen.
_SRGB = {
    "red": "c01e24", "crimson": "b0132f", "scarlet": "d8231a", "maroon": "6a1620", "burgundy": "701a30",
    "wine red": "701a30", "brick red": "9c3a2c", "blood red": "8a1216", "ruby": "a8123a",
    "orange": "ea7a1c", "amber": "e89a1a", "apricot": "f0a868", "rust": "a8481e", "ginger": "b8602a",
    "yellow": "ecc92a", "mustard": "c9a022", "lemon": "f0e04a",
    "green": "2f9140", "lime": "8cca32", "olive": "6b7030", "emerald": "12905c", "mint": "9cdcb8",
    "jade": "2ea078", "sage": "93a784", "chartreuse": "a8d028", "forest green": "23582e",
    "army green": "4d562e", "sea green": "34946c",
    "blue": "245cc0", "light blue": "82b4e0", "pale blue": "b0cce4", "pastel blue": "a4c4e4",
    "navy": "1a2a58", "midnight blue": "141e46", "azure": "2c86dc", "cobalt": "1448ae",
    "indigo": "35348e", "sky blue": "7ab8e6", "baby blue": "a0c8ec", "powder blue": "a8c8e0",
    "ice blue": "bcd8ea", "royal blue": "2348b8", "cerulean": "1c80bc",
    "purple": "7434a4", "violet": "8044c4", "lavender": "b49cdc", "lilac": "c09ed4", "mauve": "a878a8",
    "plum": "6c2c68",
    "pink": "ec82ac", "magenta": "d02890", "fuchsia": "dc2c98", "hot pink": "f04898", "baby pink": "f4bcd0",
    "rose": "dc6c88", "salmon": "ee8c7c", "coral": "f07868", "peach": "f4b09c", "rose gold": "d49c94",
    "brown": "744628", "chocolate": "52301c", "bronze": "96642c", "copper": "ac6034", "chestnut": "6c3822",
    "auburn": "7c321c", "brunette": "4a3020", "caramel": "a86c34",
    "black": "1c1c1e", "white": "e8e8e6", "ivory": "ece6d2", "grey": "828284", "charcoal": "404246",
    "slate": "68727c", "silver": "b0b3b7", "gold": "cca035",
    "teal": "178686", "turquoise": "34c0bc", "cyan": "2cc4d8", "aqua": "48ccd0", "aquamarine": "70d8c4",
    "beige": "d0ba98", "tan": "c09c70", "cream": "eadcb8", "khaki": "b4a474", "taupe": "988876",
    "blond": "c9a268", "platinum": "dcd0b0",
}  # fmt: skip
_HAIR = {"red": "9a3a1c", "yellow": "d0ae58", "gold": "c49c50", "brown": "58381f", "white": "d4d2ce"}
# What each word multiplies chroma by, and how far it moves lightness toward black (-1) or white (1).
_TONES = {
    "dark": (0.75, -0.42), "darker": (0.8, -0.35), "deep": (0.95, -0.3), "light": (0.55, 0.5),
    "lighter": (0.65, 0.4), "pale": (0.38, 0.62), "pastel": (0.42, 0.6), "soft": (0.7, 0.25),
    "dull": (0.6, 0.0), "burnt": (0.85, -0.22), "bright": (1.15, 0.1), "vivid": (1.2, 0.05),
    "vibrant": (1.2, 0.05), "electric": (1.3, 0.15), "neon": (1.4, 0.3),
}  # fmt: skip
_ANY_OTHER = ("red", "blue", "green", "orange", "purple")
_LEAST_CHANGE_CIE76 = 45


@dataclass(frozen=True, eq=False)
class Shade:
    words: str
    lab: Floats
    is_plain: bool = False
    """Whether the words are a basic term alone, which many shades answer to."""


def asked_for(change: Change, *, is_hair: bool = False) -> Shade | None:
    """None if any other colour will do."""
    text = change.text.lower()
    if change.colour is None:
        return None
    stated = [
        it[0] for it in re.finditer(rf"\b{colours.COLOUR}\b", text) if colours.basic(it[0]) == change.colour
    ]
    words = (stated[-1] if stated else change.colour).replace("-", " ")
    special = [it for it in _SRGB if it != change.colour and re.search(rf"\b{it}\b", words)]
    usual = (is_hair and _HAIR.get(change.colour)) or _SRGB[change.colour]
    name = max(special, key=len, default="")
    lab = _lab(_SRGB.get(name, usual))
    tones = [_TONES[it] for it in words.split() if it in _TONES and it not in name.split()]
    for chroma, lightening in tones:
        lab[1:] *= chroma
        lab[0] += lightening * (100 - lab[0] if lightening > 0 else lab[0])
    return Shade(words, lab, is_plain=not (special or tones))


def unlike(old_lab: Floats, choice: int) -> Shade:
    """One of the colours that are plainly not the old one."""
    shades = [Shade(it, _lab(_SRGB[it])) for it in _ANY_OTHER]
    others = [it for it in shades if np.linalg.norm(it.lab[1:] - old_lab[1:]) > _LEAST_CHANGE_CIE76]
    return others[choice % len(others)]


def lab_of(levels: Floats) -> Floats:
    """CIELAB of (H, W, 3) sRGB from 0 to 255."""
    return cv2.cvtColor(levels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)


def levels_of(lab: Floats) -> Floats:
    return 255 * cv2.cvtColor(lab.astype(np.float32), cv2.COLOR_Lab2RGB)


def _lab(code: str) -> Floats:
    return lab_of(np.array([[list(bytes.fromhex(code))]], np.float32))[0, 0]
