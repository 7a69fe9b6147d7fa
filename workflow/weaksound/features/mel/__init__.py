"""Mel magnitudes."""
