"""Training a harmonizer without labels: spoil the look of real hands, and learn to restore it."""
