"""How much larger or smaller: "twice as big", "by 30%"."""

from veredit.language.patterns import within
from veredit.language.words import NUMBER, number

_WORDS = {
    "twice": 2.0,
    "double": 2.0,
    "triple": 3.0,
    "half": 0.5,
    "halve": 0.5,
    "third": 1 / 3,
    "quarter": 0.25,
}


def factor(words: str, sign: int) -> float | None:
    """The new size over the old, where one is stated. `sign` is the way that the other words point."""
    if match := within(r"(to )?\b([0-9]{1,4}(?:\.[0-9]+)?) ?(?:%|percent)( of| as)?", words):
        share = float(match[2]) / 100
        value = share if match[1] or match[3] or not sign else 1 + sign * share
    elif match := within(rf"\b([0-9]{{1,2}}\.[0-9]+|{NUMBER}) ?(?:x|times)\b", words):
        value = float(match[1]) if "." in match[1] else float(number(match[1]) or 0)
        value = 1 / value if sign < 0 and value > 1 else value
    elif match := within(r"\bby (?:a factor of )?([0-9](?:\.[0-9]+)?)$", words):
        value = float(match[1])
        value = 1 / value if sign < 0 and value > 1 else value
    elif match := within(rf"\b(by (?:an? )?)?({'|'.join(_WORDS)})\b", words):
        value = _WORDS[match[2]]
        if match[1] and sign and value < 1:
            value = 1 + sign * value
        elif sign < 0 and value > 1:
            value = 1 / value
    else:
        return None
    return value if value > 0 else None
