"""Recordings and their rows, computed once and kept in shards."""
