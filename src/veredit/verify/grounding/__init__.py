"""Tying an instruction's words to places in the pictures."""
