"""Scores, intervals and events."""
