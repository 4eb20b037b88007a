"""Editors: each reads an instruction in its own way."""
