"""Measuring editors and judges."""
