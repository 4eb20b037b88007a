"""The editor that needs no key and no GPU: it finds a thing, and works on its pixels."""

from veredit.editors.local.editor import LocalEditor

__all__ = ["LocalEditor"]
