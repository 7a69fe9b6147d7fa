"""A linear multiple-instance model for recordings of any length, whose tags may be missing."""
