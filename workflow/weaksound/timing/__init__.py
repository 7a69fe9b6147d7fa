"""Exact times for the sounds that a model hears, from a second look at the audio."""
