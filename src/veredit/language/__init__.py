"""Reading instructions, by rule."""
