"""Mixtures of recordings, and their weak labels."""
