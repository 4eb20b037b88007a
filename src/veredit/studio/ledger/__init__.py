"""Rewards: the `terms`, the `entries` that are only ever added to, and each annotator's `standing`."""
