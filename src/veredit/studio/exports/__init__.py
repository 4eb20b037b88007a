"""Taking accepted edits and people's judgements out of a project. See `docs/export.md`."""
