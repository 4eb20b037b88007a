"""Runs editors over a benchmark's cases, into one run folder."""
