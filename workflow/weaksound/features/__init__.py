"""Spectrograms, and their HDF5 cache."""
