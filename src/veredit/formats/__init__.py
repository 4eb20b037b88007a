"""Other people's data formats."""
