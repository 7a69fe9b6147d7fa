"""Labelled recordings: fetching, indexing and splitting them."""
