"""Constant-Q magnitudes."""
