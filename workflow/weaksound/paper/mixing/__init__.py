"""Segments that are mixed from single events, and the labels that they keep."""
