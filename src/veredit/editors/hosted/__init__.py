"""Editors that are paid services: OpenAI, Gemini, Black Forest Labs and Ark.

`load_hosted` gives an `Editor`. A vendor's SDK is imported at the first edit.
"""

from veredit.editors.hosted.loading import VENDORS, load_hosted

__all__ = ["VENDORS", "load_hosted"]
