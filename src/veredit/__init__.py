"""Veredit edits pictures by instruction, checks every edit, and turns the good ones into training data.

The commands are functions in `veredit.api`.
"""

from importlib.metadata import version

__version__ = version("veredit")
