"""Evidence from pixels alone."""
