"""Measuring a survey's precision and recall by a random sample."""
