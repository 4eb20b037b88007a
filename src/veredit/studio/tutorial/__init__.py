"""Stage 1: the tutorial, and the quiz whose pass unlocks work."""
