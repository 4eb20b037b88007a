"""Pasting a generative editor's intended change back into the picture that it was given."""

from veredit.chain.pasting.paste import paste_back, unpasted
from veredit.chain.pasting.pasted import Pasted

__all__ = ["Pasted", "paste_back", "unpasted"]
