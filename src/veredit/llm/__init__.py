"""Chat models that can look at pictures."""
