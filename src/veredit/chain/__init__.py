"""Chains of edits: plan an instruction, then edit, verify and retry step by step."""
