"""Measures of scores and of events, and the tables that report them."""
