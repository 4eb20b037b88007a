"""Quoted text, which no rule may look into or divide."""

import re

_OPEN, _CLOSE = "\ue000", "\ue001"
QUOTE = f"{_OPEN}[0-9]+{_CLOSE}"
"""A pattern for the mark that stands in for a quotation."""

_QUOTED = re.compile(r""""[^"\n]{1,200}"|(?<![\w'])'(?!s\b)(?:[^'\n]|(?<=\w)'(?=\w)){1,200}'(?!\w)""")


class Quotes:
    """Takes the quotations out of a text, and puts them back."""

    def __init__(self) -> None:
        self._found: list[str] = []

    def hide(self, text: str) -> str:
        def mark(match: re.Match[str]) -> str:
            self._found.append(match[0])
            return f"{_OPEN}{len(self._found) - 1}{_CLOSE}"

        return _QUOTED.sub(mark, text.replace(_OPEN, "").replace(_CLOSE, ""))

    def restore(self, text: str) -> str:
        return re.sub(QUOTE, lambda match: self._found[int(match[0][1:-1])], text)

    def content(self, text: str) -> str:
        """The same, less the quotation marks."""
        return re.sub(QUOTE, lambda match: self._found[int(match[0][1:-1])][1:-1], text)
